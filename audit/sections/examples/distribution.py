"""Where a value lies among a feature's values. Blanks and codes are left out of every figure but their own share."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.results.attribution import SEVERAL_VALUES
from audit.sections.examples.result import Placement
from audit.stats.columns import is_number, shown
from audit.stats.dates import to_days


class Distribution:
    def __init__(
        self,
        column: pd.Series,
        weight: Floats | None = None,
        dated: bool = False,
        codes: Collection[float] = (),
    ) -> None:
        self.number, self._dated = is_number(column), dated
        self._column, self._codes = column, list(codes)
        self._weight = np.ones(len(column)) if weight is None else weight
        values = column.to_numpy(np.float64) if self.number else np.full(len(column), np.nan)
        values = to_days(column) if dated else values
        present = np.isfinite(values) & (self._weight > 0) & ~np.isin(values, self._codes)
        values, weights = values[present], self._weight[present]
        if weight is None:
            self._sorted = np.sort(values)
        else:
            order = np.argsort(values, kind="stable")
            self._sorted, weights = values[order], weights[order]
        self._below = np.concatenate([[0.0], np.cumsum(weights)])
        self.mean = self.deviation = np.nan
        if len(values) and self._sorted[0] == self._sorted[-1]:
            self.mean = self._sorted[0]  # a sum's rounding would invent a spread
            self.deviation = 0.0 if len(values) > 1 else np.nan
        elif len(values):
            total = self._below[-1]
            self.mean = np.sum(self._sorted * weights) / total
            squares = np.sum(weights * (self._sorted - self.mean) ** 2)
            self.deviation = np.sqrt(squares / (total - np.sum(weights**2) / total))

    def percentile(self, values: Floats) -> Floats:
        """From 0 to 1, as `scipy.stats.percentileofscore` ranks; NaN for a missing value."""
        if not len(self._sorted):
            return np.full(len(values), np.nan)
        first, last = (np.searchsorted(self._sorted, values, side=side) for side in ("left", "right"))
        below, through = self._below[first], self._below[last]
        one_tied_row = (through - below) / np.maximum(last - first, 1)
        ranks = np.minimum((below + through + one_tied_row) / (2 * self._below[-1]), 1.0)
        return np.where(np.isnan(values), np.nan, ranks)

    @cached_property
    def mean_percentile(self) -> float:
        return float(self.percentile(np.array([self.mean]))[0])

    def z_score(self, values: Floats) -> Floats:
        return (values - self.mean) / (self.deviation or np.nan)

    def quantiles(self, shares: list[float]) -> Floats:
        """Of the rows, whatever their weights."""
        return np.quantile(self._sorted, shares) if len(self._sorted) else np.full(len(shares), np.nan)

    def place(self, value: Any) -> Placement:
        if isinstance(value, str) and value == SEVERAL_VALUES:
            return Placement(value=value)
        at = to_days(pd.Series([value])) if self._dated else np.array([value if self.number else np.nan])
        code = at[0] in self._codes
        if code or not (np.isfinite(at[0]) and len(self._sorted)):
            same = self._column.isna() if pd.isna(value) else self._column == value
            share = self._weight[same.to_numpy(bool)].sum() / self._weight.sum()
            return Placement(value=shown(value, self.number), share=share, code=code)
        z_score = self.z_score(at)[0]
        return Placement(
            value=shown(value, self.number),
            percentile=self.percentile(at)[0],
            mean_percentile=self.mean_percentile,
            z_score=z_score if np.isfinite(z_score) else None,
            beside_codes=bool(self._codes),
        )
