"""Values that are orders of magnitude beyond the rest of their column."""

import math
from typing import NamedTuple

import numpy as np

from audit.arrays import Bools, Floats
from audit.sections.privacy.values import round_to
from audit.sections.quality.result import FAR

FEWEST_VALUES = 50
# The furthest value must be this many times the percentile: more where the tail is long, within these limits.
_FURTHEST = 30, 1000
_BEYOND_TAIL = 5


class FarValues(NamedTuple):
    rows: Bools
    percentile: int
    usual: float  # the size at that percentile
    times: float | None


def sizes_of(values: Floats) -> Floats:
    """The absolute values, without zeros and blanks."""
    return np.abs(values[np.isfinite(values) & (values != 0)])


def far_values(values: Floats, least: int) -> FarValues | None:
    """None if the largest value is within reach of the column's own tail.

    Where over 1% of the rows are absurd, the 99th percentile is too, so the 95th is tried next.
    """
    sizes = sizes_of(values)
    shares = (0.5, 0.9, 0.95, 0.99, 0.995, 1)
    at = dict(zip(shares, np.sort(sizes)[[int(share * (len(sizes) - 1)) for share in shares]], strict=True))
    # `inner` and `usual` show how fast the tail grows, and `reached` is the value that must be far out. The 95th
    # percentile is a lower bar, so there a tenth of the rows beyond it must be far, and not just the largest.
    for percentile, inner, usual, reached in (
        (99, at[0.9], at[0.99], at[1]),
        (95, at[0.5], at[0.95], at[0.995]),
    ):
        tail = 1 - percentile / 100
        # A power law grows by the same factor each time that the rows left over fall tenfold.
        expected = min(usual / inner, 1e6) ** math.log10(max(len(sizes) * tail, 1))
        needed = np.clip(_BEYOND_TAIL * expected, *_FURTHEST)
        if reached >= needed * usual:
            rows = np.isfinite(values) & (np.abs(values) > FAR * usual)
            return FarValues(rows, percentile, float(usual), _times(np.abs(values[rows]) / usual, least))
    return None


def _times(ratios: Floats, least: int) -> float | None:
    if len(ratios) < least:
        return None
    ratio = float(np.sort(ratios)[-least])
    return round_to(ratio, ratio, 1, towards=-1) if math.isfinite(ratio) else None
