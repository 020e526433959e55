"""Whether a feature is a dummy, a copy or a band of another column, found by its values."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.data.parsing.levels import loose
from audit.sections.segments.banding import MOST_UNNAMED_CODES
from audit.sections.segments.result import How
from audit.stats.columns import is_number, label_text

# A feature is first tried on this many rows, which rules out nearly all. Only the rest are tried on every
# row.
SCREENED_ROWS = 500
# A column counts as derived from another if it has no exception, where an unrelated one would have this many.
EXCEPTIONS_BY_CHANCE = 10
# A feature with more levels than this, such as a postcode, is left to the search for proxies.
MOST_SOURCE_LEVELS = 20


class _Column:
    """Values as numbers, with NaN for a blank. Text is numbered in no particular order."""

    def __init__(self, series: pd.Series) -> None:
        self.series, self.ordered = series, is_number(series)
        self.screened = self._numbers(len(series) // SCREENED_ROWS + 1)

    @cached_property
    def whole(self) -> Floats:
        return self._numbers(1)

    def _numbers(self, step: int) -> Floats:
        if self.ordered:
            return np.asarray(self.series.to_numpy(dtype=float)[::step])
        codes = pd.factorize(self.series.to_numpy()[::step])[0]
        return np.where(codes < 0, np.nan, codes)


def related_features(X: pd.DataFrame, columns: Mapping[str, pd.Series]) -> Iterator[tuple[str, str, How]]:
    """Each feature that gives one of the columns away, with that column's name and how."""
    known = {name: _Column(column) for name, column in columns.items()}
    for feature in X:
        if feature in known:
            yield feature, feature, "itself"
            continue
        values = _Column(X[feature])
        yield from (
            (feature, name, how) for name, column in known.items() if (how := _relation(column, values))
        )


def _relation(column: _Column, feature: _Column) -> How | None:
    if _named_for_a_level(column.series, feature.series):
        return "dummy"
    if _follows(column, feature, MOST_UNNAMED_CODES):
        return "derived"
    return "source" if _follows(feature, column, MOST_SOURCE_LEVELS) else None


def _named_for_a_level(column: pd.Series, feature: pd.Series) -> bool:
    """Whether the feature is named like a dummy of the column, as sex_F, sex=F and C(sex)[T.F] are.

    The name finds a dummy that is set in too few rows for its values to show the relation.
    """
    name = re.escape(str(column.name))
    match = re.search(rf"(?i)(?:^|[\W_]){name}\)?(?:\[T\.|[\W_]+)(.+?)\]?$", str(feature.name))
    if not match or feature.nunique() > 2:
        return False
    return loose(match[1]) in {loose(label_text(level)) for level in column.dropna().unique()}


def _is_orderly(y: Floats) -> bool:
    """Whether `y`, sorted by another column, looks like a rescaling of it, its bands, or one band's dummy.

    Such values change direction at most twice, or never return to an earlier value.
    """
    runs = y[np.append(True, y[1:] != y[:-1])]
    rising = runs[1:] > runs[:-1]
    few_bands = len(runs) == len(np.unique(runs)) <= min(MOST_SOURCE_LEVELS, len(y) / 2)
    return bool(few_bands or np.count_nonzero(rising[1:] != rising[:-1]) <= 2)


def _follows(first: _Column, second: _Column, most_levels: int) -> bool:
    """Whether the second is a function of the first, and not just because few values are repeated."""
    if _support(first.screened, second.screened, first.ordered, most_levels) is None:
        return False
    return (_support(first.whole, second.whole, first.ordered, most_levels) or 0) >= EXCEPTIONS_BY_CHANCE


def _support(x: Floats, y: Floats, ordered: bool, most_levels: int) -> int | None:
    """How strong the evidence is that `y` is a function of `x`. None if any row contradicts it.

    The strength is roughly the number of contradictions that an unrelated `y` would show.
    """
    # A blank may have been filled in on its way to the model.
    rows = np.flatnonzero(~np.isnan(x) & ~np.isnan(y))
    rows = rows[np.argsort(x[rows])]
    x, y = x[rows], y[rows]
    tied = x[1:] == x[:-1]
    if not len(rows):
        return 0
    if (tied & (y[1:] != y[:-1])).any():
        return None
    by_value, support = y[np.append(True, ~tied)], []
    if len(by_value) <= most_levels:
        support.append(_off_the_commonest(y[1:][tied]))
    if ordered and _is_orderly(by_value):
        support.append(_off_the_commonest(by_value))
    return max(support, default=None)


def _off_the_commonest(values: Floats) -> int:
    return len(values) - int(np.unique(values, return_counts=True)[1].max(initial=0))
