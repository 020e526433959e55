"""Each feature as small whole numbers, so that a range or a level is a run of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.arrays import Floats
from audit.config.typed import as_text
from audit.results.numbers import value
from audit.sections.privacy.values import round_to
from audit.sections.weak_spots.result import Condition
from audit.stats.bands import edges_passed
from audit.stats.columns import is_number
from audit.stats.special_codes import code_name

BINS = 48
_NOT_SEARCHED = BINS - 1  # rare levels
_QUANTILES = np.array([0.02, *np.arange(1, 20) / 20, 0.98])
_FEW_VALUES = 20


class Run(NamedTuple):
    """The bins of one column from `first` to `last`, both included."""

    column: int
    first: int
    last: int


@dataclass(frozen=True)
class Binned:
    """The first bins are ordered ranges. After them come single levels: codes, categories and the blank."""

    feature: str
    bins: NDArray[np.uint8]  # one for each row
    edges: Floats  # the highest value of each range but the last
    ranges: int
    sole_values: Floats  # for each range, its one value, or NaN if it has several
    levels: list[str | None]  # None is the blank
    codes: list[float]

    def condition(self, run: Run) -> Condition:
        if run.first >= self.ranges:
            level = self.levels[run.first - self.ranges]
            return Condition(feature=self.feature, level=level, blank=level is None)
        if run.first == run.last and not np.isnan(self.sole_values[run.first]):
            return Condition(feature=self.feature, level=value(self.sole_values[run.first]))
        bounds = np.concatenate([[-np.inf], self.edges, [np.inf]])
        low, high = bounds[run.first], bounds[run.last + 1]
        return Condition(
            feature=self.feature,
            low=low if np.isfinite(low) else None,
            high=high if np.isfinite(high) else None,
            without=[code for code in self.codes if low < code <= high],
        )


def binned(column: pd.Series, codes: list[float], least: int) -> Binned:
    """`codes` are the feature's special codes. No edge or level stands for fewer than `least` rows."""
    if is_number(column):
        return _of_numbers(str(column.name), column.to_numpy(np.float64), codes, least)
    places, distinct = pd.factorize(column, sort=False)
    counts = np.bincount(places[places >= 0], minlength=len(distinct))
    common = [at for at in np.argsort(-counts, kind="stable")[: BINS - 2] if counts[at] >= least]
    bin_of = np.full(len(distinct) + 1, _NOT_SEARCHED, np.uint8)
    bin_of[[*common, -1]] = np.arange(len(common) + 1)
    levels = [*(as_text(distinct[at]) for at in common), None]
    return Binned(str(column.name), bin_of[places], np.empty(0), 0, np.empty(0), levels, [])


def _of_numbers(feature: str, numbers: Floats, codes: list[float], least: int) -> Binned:
    amounts = np.sort(numbers[~np.isnan(numbers) & ~np.isin(numbers, codes)])
    edges = _edges(amounts, least)
    bins = edges_passed(edges, numbers, touching=False)
    ranges = len(edges) + 1 if len(amounts) else 0
    for at, code in enumerate(codes):
        bins[numbers == code] = min(ranges + 1 + at, _NOT_SEARCHED)
    bins[np.isnan(numbers)] = ranges
    sole_values = np.empty(0)
    if ranges:
        ends = np.searchsorted(amounts, edges, side="right")
        lowest, highest = amounts[np.r_[0, ends]], amounts[np.r_[ends, len(amounts)] - 1]
        sole_values = np.where(lowest == highest, lowest, np.nan)
    levels = [None, *map(code_name, codes)][: _NOT_SEARCHED - ranges]
    return Binned(feature, bins, edges, ranges, sole_values, levels, codes)


def _edges(amounts: Floats, least: int) -> Floats:
    """Round numbers near the quantiles, or values that many rows share. `amounts` are sorted."""
    if len(amounts) < 2 * least:
        return np.empty(0)
    distinct = np.unique(amounts)
    marks = distinct if len(distinct) <= _FEW_VALUES else amounts[(_QUANTILES * len(amounts)).astype(int)]
    marks = np.unique(marks[np.isfinite(marks)])
    shared = np.searchsorted(amounts, marks, side="right") - np.searchsorted(amounts, marks) >= least
    steps = np.gradient(marks) if len(marks) > 1 else np.abs(marks) + 1
    edges = np.array(
        [
            mark if kept else round_to(mark, step, 1)
            for mark, step, kept in zip(marks, steps, shared, strict=True)
        ]
    )
    below, first = np.unique(np.searchsorted(amounts, edges, side="right"), return_index=True)
    return edges[first][(below >= least) & (below <= len(amounts) - least)]
