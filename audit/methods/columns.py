"""A column reduced to its distinct values, which both the profile and drift are read from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.models.base import label_text
from audit.results.profiles import FeatureProfile, Level

MISSING = "missing"
LEVELS_SHOWN = 5


def is_number(column: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(column))


def text_codes(column: pd.Series) -> tuple[Ints, list[str]]:
    """Each row's place among the sorted levels, or -1 where it is blank."""
    codes, levels = pd.factorize(column)
    texts = [label_text(level) for level in levels]
    names = sorted(set(texts))
    place = {name: index for index, name in enumerate(names)}
    return np.array([*map(place.get, texts), -1])[codes], names


@dataclass(frozen=True)
class Tally:
    values: np.ndarray  # ascending: numbers, or text
    rows: Ints
    shares: Floats  # of all rows, blank ones included
    missing: float

    @property
    def numeric(self) -> bool:
        return self.values.dtype != object


def tally(column: pd.Series, weight: Floats | None) -> Tally:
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
    return Tally(values if is_number(column) else np.array(names, dtype=object), rows, shares, float(missing))


def describe(name: str, column: Tally, min_rows: int, redacted: bool) -> FeatureProfile:
    found = FeatureProfile(
        feature=name,
        kind="number" if column.numeric else "category",
        missing=column.missing,
        distinct=len(column.values),
    )
    if not column.numeric:
        commonest = np.argsort(-column.shares, kind="stable")[:LEVELS_SHOWN]
        shown = [at for at in commonest if column.rows[at] >= min_rows and not redacted]
        levels = [Level(name=column.values[at], share=column.shares[at]) for at in shown]
        return found.model_copy(update={"levels": levels})
    finite = np.isfinite(column.values)
    values, shares = column.values[finite], column.shares[finite]
    if not shares.sum() or (redacted and column.rows.sum() < min_rows):
        return found
    figures = {"mean": float(np.average(values, weights=shares))}
    if not redacted:  # each of these is some row's own value
        reached = np.cumsum(shares) / shares.sum()
        middle = values[np.searchsorted(reached, [0.5 - 1e-10, 0.5 + 1e-10])].mean()
        figures |= {"minimum": float(values[0]), "median": float(middle), "maximum": float(values[-1])}
    return found.model_copy(update=figures)
