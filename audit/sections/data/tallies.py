"""A column reduced to its distinct values, which both the profile and drift are read from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.sections.data.result import FeatureProfile, Level
from audit.sections.privacy.values import Crowd
from audit.stats.columns import is_number, shown, text_codes
from audit.stats.dates import to_days, to_text

LEVELS_SHOWN = 5


@dataclass(frozen=True)
class Tally:
    values: np.ndarray  # ascending: numbers, or text
    rows: Ints
    shares: Floats  # of all rows, blank ones included
    missing: float
    dated: bool = False  # then the numbers are days since 1970

    @property
    def numeric(self) -> bool:
        return self.values.dtype != object

    def crowd(self, min_rows: int) -> Crowd:
        """The finite numbers with their counts, from which the privacy rules decide what may be shown."""
        finite = np.isfinite(self.values)
        return Crowd(self.values[finite], self.rows[finite], min_rows)


def tally(column: pd.Series, weight: Floats | None, dated: bool = False) -> Tally:
    if dated:
        column = pd.Series(to_days(column))
    if is_number(column):
        keys = column.to_numpy(dtype=float)
        present = ~np.isnan(keys)
    else:
        keys, names = text_codes(column)
        present = keys >= 0
    if weight is None:
        values, rows = np.unique(keys[present], return_counts=True)
        shares, missing = rows / len(keys), 1 - rows.sum() / len(keys)
    else:
        values, place, rows = np.unique(keys[present], return_inverse=True, return_counts=True)
        shares = np.bincount(place, weight[present]) / weight.sum()
        missing = weight[~present].sum() / weight.sum()
    values = values if is_number(column) else np.array(names, dtype=object)
    return Tally(values, rows, shares, float(missing), dated)


def describe(name: str, column: Tally, min_rows: int, redacted: bool) -> FeatureProfile:
    fields: dict[str, Any] = {}
    if column.numeric:
        fields = _figures(column, min_rows)
        if redacted:
            fields = {"mean": fields.get("mean")}
    elif not redacted:
        shared = np.flatnonzero(Crowd(column.values, column.rows, min_rows).shared)
        commonest = shared[np.argsort(-column.shares[shared], kind="stable")[:LEVELS_SHOWN]]
        fields["levels"] = [Level(name=column.values[at], share=column.shares[at]) for at in commonest]
    kind: Any = "date" if column.dated else "number" if column.numeric else "category"
    return FeatureProfile(
        feature=name, kind=kind, missing=column.missing, distinct=len(column.values), **fields
    )


def _figures(column: Tally, min_rows: int) -> dict[str, Any]:
    values, shares, crowd = column.values, column.shares, column.crowd(min_rows)
    if not shares.sum():
        return {}
    figures = {
        name: values[at] for name, at in (("minimum", 0), ("maximum", -1)) if column.rows[at] >= min_rows
    }
    if crowd.ends:
        figures["low"], figures["high"] = crowd.ends
    if crowd.span:
        reached = np.cumsum(shares) / shares.sum()
        middle = values[np.searchsorted(reached, [0.5 - 1e-10, 0.5 + 1e-10])]
        # Weights can put the median among the few extreme rows.
        if crowd.span[0] <= middle[0] and middle[1] <= crowd.span[1]:
            figures["median"] = (crowd.rounded(middle[0]) + crowd.rounded(middle[1])) / 2
    if column.dated:
        return {name: to_text(days) for name, days in figures.items()}
    if np.isfinite(values).all() and crowd.allows_mean(mean := np.average(values, weights=shares)):
        figures["mean"] = mean
    return {name: shown(figure, number=True) for name, figure in figures.items()}
