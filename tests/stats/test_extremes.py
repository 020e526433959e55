"""Naive Bayes and saturated models give probabilities far too small to square or to divide by."""

import numpy as np
import pytest

from audit.results.base import Estimate
from audit.stats import intervals


def scaled(unit, value, low, high):
    return Estimate(value=value * unit, low=low * unit, high=high * unit)


@pytest.mark.parametrize("unit", [1.0, 1e-160, 1e-300])
def test_a_ratio_does_not_depend_on_the_unit(unit):
    found = intervals.ratio(scaled(unit, 2, 1, 4), scaled(unit, 5, 4, 7))
    assert found.value == pytest.approx(0.4)
    # At each end r, the interval of first - r * second just reaches zero.
    assert 2 - 5 * found.low == pytest.approx(np.hypot(2 - 1, found.low * (7 - 5)))
    assert 5 * found.high - 2 == pytest.approx(np.hypot(4 - 2, found.high * (5 - 4)))


def test_what_floating_point_cannot_hold_is_left_out():
    assert intervals.ratio(scaled(1e9, 2, 1, 4), scaled(1e-305, 5, 4, 7)) == intervals.UNKNOWN
    found = intervals.event_rate(np.array([1.0, 0, 0]), np.array([1.0, 1, 1]), np.full(3, 1e-307)).estimate
    assert (found.value, found.high) == (pytest.approx(1e307 / 3), None)
