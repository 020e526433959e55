"""Each row's loss, as both the measures and permutation importance count it."""

import numpy as np
from scipy import special

from audit.arrays import Floats


def log_loss(given: Floats) -> Floats:
    """From the probability given to the outcome. It is clipped as scikit-learn clips it."""
    tiny = np.finfo(float).eps
    return -np.log(np.clip(given, tiny, 1 - tiny))


def pinball(y: Floats, quantile: float, predicted: Floats) -> Floats:
    return (y - predicted) * (quantile - (y < predicted))


@np.errstate(all="ignore")
def unit_deviance(y: Floats, power: float, mu: Floats) -> Floats:
    """Tweedie's. It isn't finite for an outcome or a prediction that the family can't have."""
    if power == 0:
        return np.square(y - mu)
    if power == 1:
        found = special.xlogy(y, y / mu) - y + mu
    elif power == 2:
        found = np.log(mu / y) + y / mu - 1
    else:
        a, b = 1 - power, 2 - power
        found = np.maximum(y, 0) ** b / (a * b) - y * mu**a / a + mu**b / b
    # Rounding can take a perfect prediction's deviance just below zero.
    return np.where((mu > 0) & ((y >= 0) | (power < 0)), 2 * np.maximum(found, 0), np.nan)
