"""Rounding that joins scores which differ only by the order of a sum, as a forest's often do."""

import numpy as np

from audit.arrays import Floats

TIE_DECIMALS = 12
_BITS = 40  # about as many significant digits
# Nearer than this to 0 or 1, a fixed number of decimals would join scores that really differ.
_EDGE = 2.0**-14


def significant(values: Floats) -> Floats:
    """Rounded relative to each value's own size."""
    mantissa, exponent = np.frexp(values)
    return np.asarray(np.ldexp(np.rint(mantissa * 2.0**_BITS), exponent - _BITS))


def settled(scores: Floats) -> Floats:
    """Rounded to TIE_DECIMALS, so that 3 votes in 10 are 0.3, but more finely next to 0 and 1."""
    rounded = np.round(scores, TIE_DECIMALS)
    small = np.abs(scores) < _EDGE
    rounded[small] = significant(scores[small])
    np.copyto(rounded, scores, where=np.abs(1 - scores) < _EDGE)
    return rounded


def reaches(scores: Floats, threshold: float) -> np.ndarray:
    """Whether each settled score is at or above the threshold, which may itself be some row's score."""
    return np.asarray(scores >= settled(np.array([threshold], dtype=float))[0])
