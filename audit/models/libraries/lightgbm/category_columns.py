"""Which of LightGBM's columns are categories. It lists pandas categories' levels in order, but not their columns."""

from collections.abc import Sequence
from math import ceil, floor
from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.errors import InputError, listing
from audit.models.libraries.family import Input
from audit.models.model import Strays
from audit.stats.columns import label_text

# A cost counts the cells that don't fit, in thousandths of a column. It takes more than a few such cells to
# overrule LightGBM's own list of categories.
_WHOLE, _UNDECLARED = 1000, 100


class CategoryColumns:
    def __init__(self, ranges: list[str], levels: Sequence[list[Any]], declared: list[int]) -> None:
        """`ranges` has each column's training values: '[low:high]', a category's codes, or 'none'."""
        self.ranges, self.levels = ranges, levels
        self.seen = [
            [] if text == "none" else list(map(float, text.strip("[]").split(":"))) for text in ranges
        ]
        needed = np.array([self._levels_needed(at) for at in range(len(ranges))])
        # These two are (lists of levels, columns): whether the list can be that column's, and at what cost.
        self.fits = needed <= np.array([len(known) for known in levels])[:, None]
        self.costs = np.where(self.fits, 0.0, np.inf)
        self.in_doubt = not np.array_equal(*_cheapest(self.costs))
        # Unless it is told which columns are categories, LightGBM declares the unordered pandas ones.
        if len(declared) == len(levels):
            self.costs += _UNDECLARED * ~np.isin(np.arange(len(ranges)), declared)
        self.earliest, self.latest = _cheapest(self.costs)

    def _levels_needed(self, at: int) -> float:
        """How many levels a list needs, if the column's training values are to be its codes."""
        lowest = 0 if self.ranges[at].startswith("[") else -1
        codes = all(value.is_integer() and value >= lowest for value in self.seen[at])
        return max(self.seen[at], default=-1) + 1 if codes else np.inf

    def inputs(self) -> list[Input]:
        inputs = [
            Input("category", tuple(sorted(set(map(int, seen)) - {-1})))
            if seen and not text.startswith("[")
            else Input()
            for text, seen in zip(self.ranges, self.seen, strict=True)
        ]
        for known, fits, earliest, latest in zip(
            self.levels, self.fits, self.earliest, self.latest, strict=False
        ):
            if earliest == latest:
                inputs[latest] = Input("category", tuple(known), "categorical")
            else:
                for at in earliest + np.flatnonzero(fits[earliest : latest + 1]):
                    inputs[at] = Input("unknown", form="categorical")
        return inputs

    def place(self, strays: Strays) -> bool:
        """Gives each list the column whose cells fit it best. True if that changes anything."""
        before, costs = self.inputs(), self.costs.copy()
        for at in np.flatnonzero(self.fits.any(axis=0)).tolist():
            seen = self.seen[at] or [-(2.0**62), 2.0**62]  # a constant column's value isn't kept
            as_number = strays(at, range(floor(min(seen)), ceil(max(seen)) + 1))
            for row in np.flatnonzero(self.fits[:, at]).tolist():
                costs[row, at] += round(_WHOLE * (strays(at, self.levels[row]) - as_number))
        earliest, latest = _cheapest(costs)
        for known, first, last in zip(self.levels, earliest, latest, strict=True):
            # Levels that equal their codes give the same scores in either column.
            if first != last and list(known) != list(range(len(known))):
                raise InputError(
                    f"LightGBM doesn't keep which column had the levels {listing(map(label_text, known))}, and "
                    f"its columns {first + 1} and {last + 1} both fit. Give the rows as a DataFrame or Parquet "
                    "file in which the right one has the category type."
                )
        self.earliest = self.latest = earliest
        return self.inputs() != before


def _cheapest(costs: Floats) -> tuple[Ints, Ints]:
    """The earliest and the latest of the cheapest ways to give each row a column, from left to right."""
    return _earliest(costs), costs.shape[1] - 1 - _earliest(costs[::-1, ::-1])[::-1]


def _earliest(costs: Floats) -> Ints:
    """By dynamic programming. `totals[row, column]` is the least cost so far if that row takes that column."""
    totals = costs.copy()
    for row in range(1, len(totals)):
        totals[row] += np.concatenate([[np.inf], np.minimum.accumulate(totals[row - 1])[:-1]])
    places = [totals.shape[1]]
    for total in totals[::-1]:
        if not np.isfinite(total[: places[-1]]).any():
            return np.zeros(0, np.int64)
        places.append(int(total[: places[-1]].argmin()))
    return np.array(places[:0:-1], np.int64)
