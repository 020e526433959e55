"""Tries what was learned against the model itself.

Contributions still add up if a column is given to the wrong input. Shuffling that input shows the mistake.
"""

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.errors import InputError
from audit.models.model import Model
from audit.models.routes.replacing import changed_rows, replaced_outputs
from audit.stats.sampling import evenly_spread

_ROWS, _MOST_GROUPS = 48, 24
_SHARE = 1e-5  # of the largest prediction, which allows for sums in float32
_TIMES_USUAL = 16


def predicts_shuffled_rows(model: Model, X: pd.DataFrame) -> bool:
    """Whether the route gives the model's own predictions when one input after another is shuffled.

    Any error that it has on the unshuffled rows is allowed for, since the fidelity check reports that itself.
    """
    if not model.route.rebuilds:
        return True
    rows = X.iloc[evenly_spread(len(X), _ROWS)].reset_index(drop=True)
    width, picks = X.shape[1], np.roll(np.arange(len(rows)), 1)[None]
    groups = [[], *(list(range(at, width, _MOST_GROUPS)) for at in range(min(width, _MOST_GROUPS)))]
    shuffled = pd.concat([changed_rows(rows, group, rows, picks) for group in groups], ignore_index=True)
    try:
        theirs = model.predict(shuffled)
    except InputError:  # it takes only values that go together, such as a start before an end
        return True
    outputs: Floats = np.concatenate(
        [each[0] for each in replaced_outputs(model, rows, groups, rows, picks, [1] * len(groups))]
    )
    gaps = np.abs((model.to_prediction(outputs) if model.to_prediction else outputs) - theirs).max(axis=1)
    allowed = _SHARE * np.abs(theirs).max() + _TIMES_USUAL * gaps[: len(rows)].max()
    # Rounding alone can carry one row across a step of a calibrator.
    return int((gaps > allowed).sum()) <= 1
