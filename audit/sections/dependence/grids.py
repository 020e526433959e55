"""The values at which a feature's dependence is computed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.arrays import Floats
from audit.results.base import Value
from audit.sections.privacy.values import Crowd
from audit.stats.columns import is_number, label_text, shown
from audit.stats.dates import to_days, to_text
from audit.stats.special_codes import code_name

# To see whether values are bunched, their range is cut into this many cells, whatever the grid's size.
_CELLS = 50
_FEWEST_JUDGED = 10  # distinct values
_COMMON = 0.02  # of the rows: such a value gets a point of its own on an uneven grid
_MOST_CODES = 6


@dataclass(frozen=True)
class Grid:
    points: NDArray[Any]  # numbers, levels or ISO dates; then any codes; NaN, last, where the data has blanks
    kind: Literal["number", "category", "date"]
    codes: Collection[float] = ()  # all of the feature's special codes, of which the common ones are points

    @property
    def values(self) -> list[Value]:
        return [
            code_name(point) if point in self.codes else shown(point, self.kind == "number")
            for point in self.points
        ]

    @property
    def present(self) -> Any:
        """The points that are neither codes nor blank."""
        return self.points[~pd.isna(self.points) & [point not in self.codes for point in self.points]]

    def shares(self, column: pd.Series, weight: Floats | None) -> Floats:
        """The share of rows at each point. A number or date counts towards the nearest point."""
        present, missing = self.present, column.isna().to_numpy()
        if self.kind == "category":
            at = pd.Index(present, dtype=object).get_indexer(column)
        else:
            points, values = (_as_numbers(each, self.kind == "date") for each in (pd.Series(present), column))
            at = np.searchsorted(points[:-1] / 2 + points[1:] / 2, values)
        if self.codes:
            at = np.where(column.isin(self.codes), pd.Index(self.points).get_indexer(column), at)
        of_blanks = len(self.points) - pd.isna(self.points[-1])
        at = np.where(missing, of_blanks, np.where(at < 0, len(self.points), at))
        counts = np.bincount(at, weight, minlength=len(self.points) + 1)
        return np.asarray(counts[: len(self.points)] / counts.sum())


def make_grid(
    column: pd.Series, size: int, dated: bool = False, min_rows: int = 1, codes: Collection[float] = ()
) -> Grid:
    """At most `size` points, and one each for blanks and common codes.

    A level, a code or an extreme value needs `min_rows` rows to be a point.
    """
    kind: Any = "date" if dated else "number" if is_number(column) else "category"
    points: NDArray[Any]
    if kind == "category":
        points = _level_points(column, size, min_rows)
    else:
        numbers = _as_numbers(column, dated)
        coded = np.isin(numbers, list(codes))
        points = _number_points(Crowd.of(numbers[~coded], min_rows), size)
        apart = _level_points(pd.Series(numbers[coded]), _MOST_CODES, min_rows)
        points = np.append(points[~np.isin(points, list(codes))], apart.astype(float))
    if dated and len(points):
        like = column.dropna().iloc[0]
        points = np.array(list(dict.fromkeys(to_text(days, like) for days in points)), dtype=object)
    if column.isna().any() or not len(points):
        points = np.append(points, np.nan)
    return Grid(points, kind, tuple(codes))


def _as_numbers(column: pd.Series, dated: bool) -> Floats:
    return to_days(column) if dated else column.to_numpy(np.float64)


def donors_for(X: pd.DataFrame, points: Mapping[str, NDArray[Any]]) -> pd.DataFrame:
    """A table whose columns hold each feature's points, since a model can only encode whole rows.

    Shorter lists repeat their last point, and the other columns repeat the first row of `X`.
    """
    length = max(map(len, points.values()))
    donors = X.iloc[np.zeros(length, np.int64)].reset_index(drop=True)
    for name, values in points.items():
        padded = values[np.minimum(np.arange(length), len(values) - 1)]
        donors[name] = pd.Series(padded, dtype=np.float64 if is_number(X[name]) else object)
    return donors


def _number_points(crowd: Crowd, size: int) -> Floats:
    distinct = crowd.values
    if crowd.ends is None:
        return distinct[crowd.shared]
    if len(distinct) < size:
        return np.unique([crowd.within(value) for value in distinct])
    low, high = _ends(np.repeat(distinct, crowd.rows))
    if low == high:  # nearly all rows share one value, so look at the others
        low, high = min(low, _ends(distinct)[0]), max(high, _ends(distinct)[1])
    low, high = crowd.within(low), crowd.within(high)
    if _bunched(distinct, low, high) or _skewed(crowd, low, high):
        return np.unique([crowd.within(value) for value in _quantile_points(crowd, size)])
    points = np.linspace(low, high, size)
    return np.unique(np.round(points) + 0.0 if (distinct == np.round(distinct)).all() else points)


def _bunched(distinct: Floats, low: float, high: float) -> bool:
    """Whether an even grid would spend most of its points where there are hardly any values."""
    inside = distinct[(distinct >= low) & (distinct <= high)]
    if len(inside) < _FEWEST_JUDGED:
        return False
    fullest_first = np.sort(np.histogram(inside, _CELLS, (low, high))[0])[::-1]
    in_a_fifth = fullest_first[: min(_CELLS, len(inside)) // 5].sum() / len(inside)
    return bool(in_a_fifth >= 0.75 or np.diff([low, *inside, high]).max() > (high - low) / 2)


def _skewed(crowd: Crowd, low: float, high: float) -> bool:
    """Whether half of the rows would share an eighth of an even grid."""
    median = crowd.values[np.searchsorted(np.cumsum(crowd.rows), crowd.rows.sum() / 2)]
    varied = ((crowd.values >= low) & (crowd.values <= high)).sum() >= _CELLS
    return bool(varied and 8 * min(median - low, high - median) < high - low)


def _quantile_points(crowd: Crowd, size: int) -> Floats:
    """The commonest values, and quantiles of the other rows. Each is a value that occurs, so none falls in a gap."""
    commonest = np.argsort(-crowd.rows, kind="stable")[: size // 4]
    common = commonest[crowd.rows[commonest] >= max(_COMMON * crowd.rows.sum(), 2)]
    others = np.repeat(np.delete(crowd.values, common), np.delete(crowd.rows, common))
    quantiles = np.quantile(others, np.linspace(0.05, 0.95, size - len(common)), method="inverted_cdf")
    return np.append(crowd.values[common], quantiles)


def _ends(ordered: Floats) -> Floats:
    """The 5th and 95th percentiles, by the rule of SciPy's `mquantiles`, as in scikit-learn before 1.10."""
    places = np.array([0.05, 0.95]) * (len(ordered) + 0.2) - 0.6
    return np.asarray(np.interp(places, np.arange(len(ordered)), ordered))


def _level_points(column: pd.Series, size: int, min_rows: int) -> Any:
    counts = column.value_counts(sort=False)
    counts = counts[counts >= min_rows]
    commonest = sorted(counts.index, key=lambda level: (-counts.at[level], label_text(level)))[:size]
    texts = any(isinstance(level, str) for level in commonest)
    return np.array(sorted(commonest, key=label_text if texts else None), dtype=object)
