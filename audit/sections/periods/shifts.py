"""How far the score and each feature lie, in each period, from the other periods."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from audit.arrays import Bools, Floats, Ints
from audit.results.base import Estimate
from audit.sections.drift.psi import BIN_ROWS, MOST_LEVELS
from audit.sections.drift.result import MODERATE
from audit.sections.periods.apart import Apart, come_first, of_others, standing_apart
from audit.stats import intervals
from audit.stats.columns import is_number

FEW_ROWS = 50  # on fewer, a period's PSI is nearly all noise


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

    def _sides(self, reference: Bools) -> tuple[Floats, Floats]:
        """Each period's counts, and the others'. The only reference period is set against itself."""
        others = np.maximum(of_others(self.counts, reference), 0)
        return self.counts, np.where(others.any(axis=1, keepdims=True), others, self.counts)

    def _psi(self, reference: Bools) -> tuple[Floats, Floats, Floats]:
        """Each period's PSI, its variance, and what sampling alone adds to it on average."""
        own, others = self._sides(reference)
        n, m = own.sum(axis=1, keepdims=True), others.sum(axis=1, keepdims=True)
        # An empty bin counts as half a row, unless the other side has even less.
        q = np.where(own > 0, own / n, np.minimum(0.5 / n, others / m)) + 1e-300
        p = np.where(others > 0, others / m, np.minimum(0.5 / m, own / n)) + 1e-300
        logs = np.log(q / p)
        variance = _variance(q, logs + 1 - p / q) / n[:, 0] + _variance(p, 1 - logs - q / p) / m[:, 0]
        return ((q - p) * logs).sum(axis=1), variance, (own.shape[1] - 1) * (1 / n + 1 / m)[:, 0]

    def psi(self, reference: Bools) -> Floats:
        return self._psi(reference)[0]

    def estimates(self, reference: Bools) -> list[Estimate]:
        return [intervals.divergence(*map(float, each)) for each in zip(*self._psi(reference), strict=True)]

    def contrast(self, reference: Bools) -> tuple[Floats, Floats]:
        """The G-test, and the PSI less its noise."""
        sides = np.stack(self._sides(reference))
        due = sides.sum(axis=2, keepdims=True) * sides.sum(axis=0) / sides.sum(axis=(0, 2))[:, None]
        statistic = np.maximum(2 * special.rel_entr(sides, due).sum(axis=(0, 2)), 0)
        psi, _, noise = self._psi(reference)
        p_values = special.chdtrc(max(sides.shape[2] - 1, 1), statistic)
        return p_values, np.maximum(psi - noise, 0) / MODERATE

    def apart(self, level: float) -> Apart:
        return standing_apart(self.contrast, len(self.counts), level, come_first)


def _variance(shares: Floats, slopes: Floats) -> Floats:
    centred = slopes - (shares * slopes).sum(axis=1, keepdims=True)
    return np.asarray((shares * np.square(centred)).sum(axis=1))
