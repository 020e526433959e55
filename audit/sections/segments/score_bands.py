"""Whether a column's groups are merely bands of the score, as rating grades are."""

import numpy as np
import pandas as pd

from audit.arrays import Ints
from audit.data.scored import Scored

# Of the spread in ranks that exact bands of the same sizes would explain. Overrides and rounding cost a little.
_EXPLAINED = 0.9


def are_score_bands(codes: Ints, scored: Scored) -> bool:
    """Whether the groups explain nearly as much of the variance in the scores' ranks as exact bands would.

    `codes` numbers each row's group from 0.
    """
    sizes = np.bincount(codes)
    if scored.policy.task == "multiclass" or np.count_nonzero(sizes) < 2:
        return False
    ranks = (pd.Series(scored.order).rank().to_numpy() - 0.5) / len(codes) - 0.5
    filled = sizes > 0
    shares, means = sizes[filled] / len(codes), np.bincount(codes, ranks)[filled] / sizes[filled]
    most = (1 - np.sum(shares**3)) / 12
    return bool(np.sum(shares * means**2) >= _EXPLAINED * most)
