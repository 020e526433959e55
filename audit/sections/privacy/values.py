"""Which of a column's values may be stored, and what stands in for the others."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints
from audit.sections.data.result import Period

_DIGITS = 3


@dataclass(frozen=True)
class Crowd:
    """A column's distinct values, and how many rows have each.

    A value that at least `least` rows share identifies nobody, so it is stored exactly. Others are rounded.
    """

    values: np.ndarray  # ascending
    rows: Ints
    least: int

    @classmethod
    def of(cls, numbers: Floats, least: int) -> Self:
        values, rows = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
        return cls(values, rows, least)

    @property
    def shared(self) -> Bools:
        return self.rows >= self.least

    @cached_property
    def span(self) -> tuple[float, float] | None:
        """The values of the `least`-th row from each end, unrounded. None if there are too few rows."""
        first = np.searchsorted(np.cumsum(self.rows), self.least)
        last = len(self.rows) - 1 - np.searchsorted(np.cumsum(self.rows[::-1]), self.least)
        return (float(self.values[first]), float(self.values[last])) if first <= last else None

    @cached_property
    def ends(self) -> tuple[float, float] | None:
        """What to show in place of the minimum and maximum: at least `least` rows lie at or beyond each."""
        if self.span is None:
            return None
        low, high = self.rounded(self.span[0], towards=1), self.rounded(self.span[1], towards=-1)
        return (low, high) if low <= high else None

    def rounded(self, value: float, towards: int = 0) -> float:
        """The value rounded, if it belongs to fewer than `least` rows, and otherwise unchanged.

        It keeps three significant digits, or more if the column's span is smaller than the value.
        """
        at = min(int(np.searchsorted(self.values, value)), len(self.values) - 1)
        if not value or at < 0 or self.values[at] != value or self.rows[at] >= self.least:
            return float(value)
        width = self.span[1] - self.span[0] if self.span else 0.0
        return round_to(value, min(abs(value), width or math.inf), _DIGITS, towards)

    def within(self, value: float) -> float:
        """The value moved inside the ends, and rounded."""
        value = self.rounded(value)
        return value if self.ends is None else min(max(value, self.ends[0]), self.ends[1])

    def allows_mean(self, mean: float) -> bool:
        """Whether the mean may be shown. One outside the span is set by a few extreme rows, and reveals their
        total.
        """
        low, high = self.span or (-math.inf, math.inf)
        slack = 1e-12 * abs(mean)
        return bool(self.rows.sum() >= self.least and low - slack <= mean <= high + slack)


def round_to(value: float, size: float, digits: int, towards: int = 0) -> float:
    """Rounds to the decimal place at which `size` has `digits` significant digits.

    `towards` is 1 to round up, -1 to round down, and 0 for the nearest.
    """
    decimals = digits - 1 - math.floor(math.log10(size))
    nearest = round(float(value), decimals)
    if (nearest - value) * towards < 0:
        nearest = round(nearest + towards * 10.0**-decimals, decimals)
    return nearest + 0.0


def period(dates: pd.Series, least: int, redacted: bool) -> Period | None:
    """The period that the dates cover, without the few earliest and latest rows.

    It is given in days if enough rows share its first and last day, and otherwise in months.
    """
    days = dates.dropna().to_numpy().astype("datetime64[D]")
    crowd = Crowd.of(days.astype(float), least)
    if crowd.span is None:
        return None
    first, last = (np.datetime64(int(day), "D") for day in crowd.span)
    if redacted or min((days == first).sum(), (days == last).sum()) < least:
        first, last, days = (each.astype("datetime64[M]") for each in (first, last, days))
    outside = int(((days < first) | (days > last)).sum())
    return Period(first=str(first), last=str(last), undated=int(dates.isna().sum()), outside=outside)
