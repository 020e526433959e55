"""How far the score and each feature lie, in each period, from the other periods."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints
from audit.results.base import Estimate
from audit.sections.drift.bins import MOST_LEVELS
from audit.sections.drift.result import MODERATE
from audit.sections.periods.apart import Apart, come_first, of_others, standing_apart
from audit.stats import intervals
from audit.stats.columns import is_number
from audit.stats.psi import BIN_ROWS, g_test, psi


def bins_of(column: pd.Series, codes: Collection[float], most: int) -> Ints:
    """Up to `most` quantile bins, or the commonest levels. The blank and each special code have their own."""
    if not is_number(column):
        places = pd.factorize(column)[0] + 1
        ranks = np.argsort(np.argsort(-np.bincount(places), kind="stable"))
        return np.where(places == 0, 0, 1 + np.minimum(ranks[places], MOST_LEVELS * most // 10))
    numbers = column.to_numpy(np.float64)
    amounts = np.sort(numbers[~np.isnan(numbers) & ~np.isin(numbers, list(codes))])
    marks = np.unique(amounts[np.arange(1, most) * len(amounts) // most]) if len(amounts) else amounts
    # A value that fills a bin alone gets a bin to itself.
    heavy = np.searchsorted(amounts, marks, "right") - np.searchsorted(amounts, marks) >= len(amounts) / most
    bins = np.searchsorted(np.union1d(marks, np.nextafter(marks[heavy], -np.inf)), numbers) + 1 + len(codes)
    for at, code in enumerate(codes):
        bins[numbers == code] = 1 + at
    return np.where(np.isnan(numbers), 0, bins)


def bin_count(sizes: Floats) -> int:
    """As many bins, up to ten, as a typical period can fill."""
    return int(np.clip(np.median(sizes) // BIN_ROWS, 2, 10))


@dataclass(frozen=True)
class PeriodShares:
    """One distribution in every period."""

    counts: Floats  # effective rows, by period and bin

    @classmethod
    def of(cls, bins: Ints, periods: Ints, weight: Floats, sizes: Floats) -> Self:
        """`sizes` are the periods' effective rows."""
        width = bins.max() + 1
        mass = np.bincount(periods * width + bins, weight, len(sizes) * width).reshape(-1, width)
        mass = mass[:, mass.any(axis=0)]
        return cls(mass * (sizes / mass.sum(axis=1))[:, None])

    def _sides(self, reference: Bools) -> tuple[Floats, Floats, Floats, Floats]:
        """The other reference periods' shares and each period's own, and then their rows, as `psi` takes them.

        A period that is the only reference is set against itself.
        """
        others = np.maximum(of_others(self.counts, reference), 0)
        others = np.where(others.any(axis=1, keepdims=True), others, self.counts)
        other_rows, own_rows = others.sum(axis=1), self.counts.sum(axis=1)
        return others / other_rows[:, None], self.counts / own_rows[:, None], other_rows, own_rows

    def psi(self, reference: Bools) -> Floats:
        return psi(*self._sides(reference)).value

    def estimates(self, reference: Bools) -> list[Estimate]:
        by_period = zip(*psi(*self._sides(reference)), strict=True)
        return [intervals.divergence(*map(float, each)) for each in by_period]

    def contrast(self, reference: Bools) -> tuple[Floats, Floats]:
        """Each period's p-value by the G-test, and its PSI less its noise in multiples of a moderate shift."""
        sides = self._sides(reference)
        found = psi(*sides)
        return g_test(*sides), np.maximum(found.value - found.noise, 0) / MODERATE

    def apart(self, level: float) -> Apart:
        return standing_apart(self.contrast, len(self.counts), level, come_first)
