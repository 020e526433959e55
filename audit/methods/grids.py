"""The values at which a feature's dependence is computed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.arrays import Floats
from audit.methods.columns import is_number
from audit.methods.distribution import shown
from audit.models.base import label_text
from audit.results.base import Value


@dataclass(frozen=True)
class Grid:
    points: NDArray[Any]  # an array of numbers or of levels; NaN, last, where the data has missing values
    number: bool

    @property
    def values(self) -> list[Value]:
        return [shown(point, self.number) for point in self.points]

    @property
    def present(self) -> Any:
        return self.points[~pd.isna(self.points)]

    def shares(self, column: pd.Series, weight: Floats | None) -> Floats:
        """Of the rows at, or for numbers nearest to, each point."""
        present, missing = self.present, column.isna().to_numpy()
        if self.number:
            at = np.searchsorted(present[:-1] / 2 + present[1:] / 2, column.to_numpy(np.float64))
        else:
            at = pd.Index(present, dtype=object).get_indexer(column)
        at = np.where(missing, len(present), np.where(at < 0, len(self.points), at))
        counts = np.bincount(at, weight, minlength=len(self.points) + 1)
        return np.asarray(counts[: len(self.points)] / counts.sum())


def make_grid(column: pd.Series, size: int) -> Grid:
    number = is_number(column)
    points = _number_points(column.to_numpy(np.float64), size) if number else _level_points(column, size)
    if column.isna().any() or not len(points):
        points = np.append(points, np.nan)
    return Grid(points, number)


def donors_for(X: pd.DataFrame, points: Mapping[str, NDArray[Any]]) -> pd.DataFrame:
    """Whole rows that carry each feature's points, the shorter lists padded; other values are the first row's."""
    length = max(map(len, points.values()))
    donors = X.iloc[np.zeros(length, np.int64)].reset_index(drop=True)
    for name, values in points.items():
        padded = values[np.minimum(np.arange(length), len(values) - 1)]
        donors[name] = pd.Series(padded, dtype=np.float64 if is_number(X[name]) else object)
    return donors


def _number_points(values: Floats, size: int) -> Floats:
    values = np.sort(values[np.isfinite(values)])
    distinct = np.unique(values)
    if len(distinct) < size:
        return distinct
    low, high = _ends(values)
    if low == high:  # nearly all rows share one value, so look at the others
        low, high = min(low, _ends(distinct)[0]), max(high, _ends(distinct)[1])
    points = np.linspace(low, high, size)
    return np.unique(np.round(points) + 0.0) if (distinct == np.round(distinct)).all() else points


def _ends(ordered: Floats) -> Floats:
    """The 5th and 95th percentiles, by the rule of SciPy's `mquantiles`, as in scikit-learn before 1.10."""
    places = np.array([0.05, 0.95]) * (len(ordered) + 0.2) - 0.6
    return np.asarray(np.interp(places, np.arange(len(ordered)), ordered))


def _level_points(column: pd.Series, size: int) -> Any:
    counts = column.value_counts(sort=False)
    commonest = sorted(counts.index, key=lambda level: (-counts.at[level], label_text(level)))[:size]
    texts = any(isinstance(level, str) for level in commonest)
    return np.array(sorted(commonest, key=label_text if texts else None), dtype=object)
