"""A beam search for groups of rows, each picked by up to three conditions, whose gaps add up most clearly.

This is subgroup discovery. A group's merit is the squared z-score of its total gap, less a cost for each condition.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from audit.arrays import Bools, Floats
from audit.sections.weak_spots.binning import BINS, Binned, Run

Spot = tuple[Run, ...]  # in the order of the columns

MOST_TESTED = 20
_MOST_COLUMNS = 40  # that may take part in a spot, so that the time isn't quadratic in the features
_BEAM = 12
_MOST_CONDITIONS = 3
# What a condition, and a second end to its range, must add to the squared z-score. Noise alone adds about this.
_CONDITION_COST, _END_COST = 9.0, 3.0
_SAME_ROWS = 0.7  # two spots that share this much of their rows are one
_PAIR_ROWS = 8192  # multiplied at a time


class Ranked(NamedTuple):
    merit: float  # the squared z-score, less the conditions' costs
    spot: Spot


def inside(spot: Spot, bins: np.ndarray) -> Bools:
    """`bins` is (rows, columns)."""
    meets = np.ones(len(bins), bool)
    for column, first, last in spot:
        meets &= (bins[:, column] >= first) & (bins[:, column] <= last)
    return meets


class SpotFinder:
    def __init__(
        self, columns: Sequence[Binned], bins: np.ndarray, gaps: Floats, variances: Floats, least: int
    ):
        """`bins` is (rows, columns). A spot holds from `least` rows to half of them."""
        self.columns, self.bins, self.least = columns, bins, least
        # Whole numbers add up exactly in any order, so every machine breaks ties alike.
        unit = np.sqrt(variances.mean()) / 1024
        self.amounts = np.stack([np.ones(len(gaps)), np.rint(gaps / unit), np.rint(variances / unit**2)])
        self.runs = [_allowed_runs(column) for column in columns]

    def best(self) -> list[Spot]:
        """The candidates to test, best first, without near-duplicates."""
        singles = sorted(self._extended((), range(len(self.columns))), reverse=True)
        leading = sorted(each.spot[0].column for each in singles[:_MOST_COLUMNS])
        found = self._distinct(singles, _BEAM)
        starts = [each.spot for each in found]
        for size in range(2, _MOST_CONDITIONS + 1):
            grown = [each for spot in starts for each in self._extended(spot, leading)]
            grown += self._coarse_pairs(leading) if size == 2 else []
            refined = [self._refined(each) for each in self._distinct(grown, _BEAM)]
            found, starts = found + refined, [each.spot for each in refined if len(each.spot) == size]
        return [each.spot for each in self._distinct(found, MOST_TESTED) if each.merit > 0]

    def _merits(self, sums: Floats) -> Floats:
        """Squared z-scores from sums of `amounts`; minus infinity for too few rows or too many."""
        rows, gap, variance = sums
        usable = (rows >= self.least) & (rows <= len(self.bins) / 2) & (variance > 0)
        return np.where(usable, np.square(gap) / np.maximum(variance, 1), -np.inf)

    def _cost(self, spot: Spot) -> float:
        inner = (first > 0 and last < self.columns[column].ranges - 1 for column, first, last in spot)
        return _CONDITION_COST * len(spot) + _END_COST * sum(inner)

    def _extended(self, spot: Spot, columns: Iterable[int]) -> list[Ranked]:
        """For each of the columns, the spot with the best further condition on that column."""
        rows = np.flatnonzero(inside(spot, self.bins))
        amounts, found = self.amounts[:, rows], []
        for column in sorted(set(columns) - {run.column for run in spot}):
            first, last, costs = self.runs[column]
            bins = self.bins[rows, column].astype(np.intp) + 1
            totals = np.cumsum([np.bincount(bins, amount, BINS + 1) for amount in amounts], axis=1)
            merits = self._merits(totals[:, last + 1] - totals[:, first]) - costs
            if len(merits) and np.isfinite(merits[at := merits.argmax()]):
                grown = tuple(sorted([*spot, Run(column, int(first[at]), int(last[at]))]))
                found.append(Ranked(merits[at] + costs[at] - self._cost(grown), grown))
        return found

    def _coarse_pairs(self, columns: Sequence[int]) -> list[Ranked]:
        """Pairs of broad conditions, for a spot that neither of its features shows alone."""
        runs = [run for column in columns for run in self._broad_runs(column)]
        if not runs:
            return []
        of, first, last = np.array(runs).T
        sums = np.zeros((3, len(runs), len(runs)))
        for start in range(0, len(self.bins), _PAIR_ROWS):
            bins = self.bins[start : start + _PAIR_ROWS, of]
            meets = ((bins >= first) & (bins <= last)).astype(float)
            for total, amount in zip(sums, self.amounts[:, start : start + _PAIR_ROWS], strict=True):
                total += (meets.T * amount) @ meets
        merits = np.where(of[:, None] < of, self._merits(sums), -np.inf)
        best = np.argsort(-merits, axis=None, kind="stable")[: 2 * _BEAM]
        pairs = [(merits.flat[at], (runs[at // len(runs)], runs[at % len(runs)])) for at in best]
        return [Ranked(merit - self._cost(spot), spot) for merit, spot in pairs if np.isfinite(merit)]

    def _broad_runs(self, column: int) -> list[Run]:
        """The values below and above the median, and the four commonest levels."""
        counts, ranges = np.bincount(self.bins[:, column], minlength=BINS), self.columns[column].ranges
        levels = ranges + np.argsort(
            -counts[ranges : ranges + len(self.columns[column].levels)], kind="stable"
        )
        runs = [Run(column, int(at), int(at)) for at in levels[:4] if counts[at] >= self.least]
        if ranges > 1:
            below = np.cumsum(counts[:ranges])
            middle = int(np.abs(below[:-1] - below[-1] / 2).argmin())
            runs += [Run(column, 0, middle), Run(column, middle + 1, ranges - 1)]
        return runs

    def _refined(self, found: Ranked) -> Ranked:
        """Each condition in turn is chosen again given the others, or dropped if it doesn't earn its cost."""
        for column in [run.column for run in found.spot] * 2:
            others = tuple(run for run in found.spot if run.column != column)
            without = self._merits(self.amounts @ inside(others, self.bins)) - self._cost(others)
            found = max(found, Ranked(float(without), others), *self._extended(others, [column]))
        return found

    def _distinct(self, ranked: Iterable[Ranked], most: int) -> list[Ranked]:
        kept: list[tuple[Ranked, Bools]] = []
        for each in sorted(set(ranked), reverse=True):
            rows = inside(each.spot, self.bins)
            if all((rows & other).sum() < _SAME_ROWS * (rows | other).sum() for _, other in kept):
                kept.append((each, rows))
            if len(kept) == most:
                break
        return [each for each, _ in kept]


def _allowed_runs(column: Binned) -> tuple[np.ndarray, np.ndarray, Floats]:
    """The first and last bin of every range and level, and the cost of those with two ends."""
    first, last = np.triu_indices(column.ranges)
    levels = column.ranges + np.arange(len(column.levels))
    first, last = np.r_[first, levels], np.r_[last, levels]
    return first, last, _END_COST * ((first > 0) & (last < column.ranges - 1))
