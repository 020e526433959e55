"""Whether a model gives a row the same score every time, whichever rows are sent with it."""

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.errors import InputError
from audit.models.model import Model
from audit.results.base import Unsteady
from audit.stats.sampling import evenly_spread

_TRIAL_ROWS = 256
# Of the largest score. Float32 sums differ by less when the batch changes their order.
_ROUNDING = 256 * 2.0**-24


def unsteadiness(model: Model, X: pd.DataFrame) -> Unsteady | None:
    """Scores a few rows twice, and then in two other batches."""

    def scored(positions: Ints) -> Floats:
        return model.predict(X.iloc[positions].reset_index(drop=True))

    trial = evenly_spread(len(X), _TRIAL_ROWS)
    first = scored(trial)
    if _differing_rows(first, scored(trial)):
        return "random"
    # The low scores and the high ones make batches that are as unlike the first as can be.
    order = np.argsort(first[:, 0], kind="stable")
    try:
        again = np.concatenate([scored(trial[half]) for half in np.array_split(order, 2) if len(half)])
    except InputError:
        return "batch"
    # Rounding alone can carry one row across a tree's threshold.
    return "batch" if _differing_rows(first[order], again) > 1 else None


def _differing_rows(first: Floats, second: Floats) -> int:
    return int((np.abs(first - second) > _ROUNDING * np.abs(first).max()).any(axis=1).sum())
