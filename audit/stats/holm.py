"""Holm's (1979) correction for making several tests."""

import numpy as np
from numpy.typing import ArrayLike

from audit.arrays import Floats


def holm(p_values: ArrayLike) -> Floats:
    """Adjusted p-values. If nothing is amiss, the chance that any of them is under α is at most α."""
    given = np.asarray(p_values, dtype=float)
    order = np.argsort(given, kind="stable")
    adjusted = np.empty(len(given))
    adjusted[order] = np.maximum.accumulate(given[order] * np.arange(len(given), 0, -1))
    return np.minimum(adjusted, 1.0)
