"""Each row's loss, as both the measures and permutation importance count it."""

import numpy as np
from scipy import special

from audit.arrays import Floats, Ints


def given_probability(y: Ints, scores: Floats, *, binary: bool, other: Floats | None = None) -> Floats:
    """The probability that the scores give to each row's own class. They may have a leading axis of sets.

    Binary scores are the probability of `y` being 1, and `other` is that of 0, where it is known more exactly.
    """
    if binary:
        return np.where(y == 1, scores, 1 - scores if other is None else other)
    return scores[..., np.arange(len(y)), y]


def log_loss(given: Floats) -> Floats:
    """`given` is the probability of each row's own class. It is clipped as scikit-learn clips it."""
    tiny = np.finfo(float).eps
    return -np.log(np.clip(given, tiny, 1 - tiny))


def r2_terms(y: Floats, predicted: Floats, mean: float) -> tuple[Floats, Floats]:
    """The squared errors of the predictions and of `y`'s mean. R² is one less the ratio of their totals."""
    # Rounding can leave the mean of equal values just off them, which would give R² a value.
    return np.square(y - predicted), np.square(y - mean) if np.ptp(y) else np.zeros(len(y))


def pinball(y: Floats, quantile: float, predicted: Floats) -> Floats:
    return (y - predicted) * (quantile - (y < predicted))


@np.errstate(all="ignore")
def unit_deviance(y: Floats, power: float, mu: Floats) -> Floats:
    """Tweedie's deviance of the prediction `mu`. It isn't finite where the power rules out `y` or `mu`."""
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
