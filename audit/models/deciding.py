"""A classifier's decisions, without scoring every row a second time."""

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.models.model import Model
from audit.models.scores import best_scoring
from audit.stats.sampling import evenly_spread

_TRIAL_ROWS = 256
_NEAR_TIE = 1e-5  # a library may compare its scores in float32, or before the link


def own_decisions(model: Model, X: pd.DataFrame, prediction: Floats) -> Ints:
    """What `model.decide` gives for the rows, whose `prediction` is at hand.

    A stock classifier's decision rises with its score. So if the closest call on each side goes to the class
    with the best score, every row does, wherever the model has its cut-off.
    """
    assert model.decide
    if model.decides_by_score and len(X) > 4 * _TRIAL_ROWS:
        best, lead = best_scoring(prediction, model.probabilistic), _lead(prediction, model.probabilistic)
        tied = lead <= _NEAR_TIE
        closest = pd.Series(lead)[~tied].groupby(best[~tied]).idxmin().to_numpy(np.int64)
        asked = np.unique(np.concatenate([np.flatnonzero(tied), closest, evenly_spread(len(X), _TRIAL_ROWS)]))
        own = model.decide(X.iloc[asked].reset_index(drop=True))
        if np.array_equal(own[~tied[asked]], best[asked][~tied[asked]]):
            best[asked] = own
            return best
    return model.decide(X)


def _lead(prediction: Floats, probabilistic: bool) -> Floats:
    """How far the best score is ahead of the next, or a binary model's score from the middle."""
    if prediction.shape[1] == 1:
        return np.abs(prediction[:, 0] - 0.5 * probabilistic)
    second, first = np.partition(prediction, -2, axis=1)[:, -2:].T
    return np.asarray(first - second)
