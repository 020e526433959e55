"""Tests of a rating scale, as in the ECB's instructions for reporting validation results (February 2019)."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special


def jeffreys_p(rows: float, events: float, probability: float) -> float:
    """The p-value of Jeffreys' test that a grade's probability isn't too low.

    For D events in N rows, it is the Beta(D + ½, N − D + ½) distribution function at that probability.
    """
    return float(special.betainc(events + 0.5, rows - events + 0.5, probability))


def binomial_p(rows: float, events: float, probability: float) -> float:
    """The chance of at least so many events. The counts need not be whole, so they can be effective ones."""
    return float(special.betainc(events, rows - events + 1, probability)) if events > 0 else 1.0


def concentration(sizes: ArrayLike) -> tuple[float, float]:
    """The coefficient of variation of the grades' shares, and the Herfindahl index: 0 if even, 1 if all in one."""
    shares = np.asarray(sizes) / np.sum(sizes)
    count = len(shares)
    variation = math.sqrt(count * np.square(shares - 1 / count).sum())
    return variation, max(1 + math.log((variation**2 + 1) / count) / math.log(count), 0.0)
