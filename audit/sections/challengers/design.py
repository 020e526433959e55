"""Any columns as the small, finite arrays that the benchmarks are fitted on."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.stats.columns import is_number, text_codes
from audit.stats.dates import to_days

_BINS, _LEVELS, _DUMMIES = 64, 40, 12
_FEWEST_OF_A_LEVEL = 5
_SCREENED_CELLS, _FEWEST_SCREENED = 3_000_000, 500


@dataclass(frozen=True)
class Design:
    """The training rows come first in both arrays, and then the rows to score."""

    binned: Floats  # a column a feature: the number of its bin or level, and NaN for a blank number
    categorical: list[bool]
    linear: Floats  # standardised numbers, and indicators of blanks and of the commonest levels


def design(train: pd.DataFrame, test: pd.DataFrame, dates: Collection[str]) -> Design | None:
    """None if no column varies. Bins, levels and scales come from the training rows alone."""
    known, binned, categorical, linear = len(train), [], [], []
    for name in train:
        column = pd.concat([train[name], test[name]], ignore_index=True)
        if number := name in dates or is_number(column):
            values = to_days(column) if name in dates else column.to_numpy(np.float64)
            codes, terms = _binned(values, known), _standardised(values, known)
        else:
            codes = _by_frequency(column, known)
            terms = (1.0 * (codes == level) for level in range(_DUMMIES))
        if len(pd.unique(codes[:known])) > 1:
            binned.append(codes)
            categorical.append(not number)
            linear += [term for term in terms if np.ptp(term[:known])]
    return Design(np.array(binned).T, categorical, np.array(linear).T) if linear else None


def _binned(values: Floats, known: int) -> Floats:
    """Binning here is quicker than the booster's own, takes infinities, and is alike in all its versions."""
    seen = np.sort(values[:known][~np.isnan(values[:known])])
    edges = np.unique(seen)
    if len(edges) > _BINS:
        edges = np.unique(seen[np.arange(1, _BINS) * len(seen) // _BINS])
    return np.where(np.isnan(values), np.nan, np.searchsorted(edges, values))


def _standardised(values: Floats, known: int) -> Iterator[Floats]:
    yield 1.0 * np.isnan(values)
    finite = np.sort(values[:known][np.isfinite(values[:known])])
    if not len(finite):
        return
    # The ends are drawn in so that a few wild values don't set the slope, unless nothing would then vary.
    low, median, high = finite[[len(finite) // 100, len(finite) // 2, -1 - len(finite) // 100]]
    low, high = (low, high) if low < high else finite[[0, -1]]
    if low < high:
        drawn_in = np.clip(np.where(np.isnan(values), median, values), low, high) / max(-low, high)
        yield (drawn_in - drawn_in[:known].mean()) / (drawn_in[:known].std() or 1.0)


def _by_frequency(column: pd.Series, known: int) -> Floats:
    """0 for the commonest level, which may be the blank, and so on. Rare and new levels share the last number."""
    codes = text_codes(column)[0] + 1
    counts = np.bincount(codes[:known], minlength=codes.max() + 1)
    common = np.argsort(-counts, kind="stable")[: min(_LEVELS, (counts >= _FEWEST_OF_A_LEVEL).sum())]
    numbers = np.full(len(counts), float(len(common)))
    numbers[common] = np.arange(len(common))
    return np.asarray(numbers[codes])


def most_related(X: pd.DataFrame, features: list[str], rows: Ints, targets: Floats, most: int) -> list[str]:
    """The features whose quartiles or levels, taken alone, explain most of `targets` (rows by outputs)."""
    if len(features) <= most:
        return features
    step = -(-len(rows) // max(_SCREENED_CELLS // len(features), _FEWEST_SCREENED))
    sample, targets = X.iloc[rows[::step]], targets[::step] - targets[::step].mean(axis=0)
    noise = np.square(targets).sum() / len(targets)
    numeric = {name for name, dtype in X.dtypes.items() if pd.api.types.is_numeric_dtype(dtype)}
    numbers = [name for name in features if name in numeric]
    block = sample[numbers].to_numpy(np.float64)
    quartiles = np.sort(block, axis=0)[np.arange(1, 4) * len(block) // 4]
    codes = sum(((block > edge).astype(np.int8) for edge in quartiles), 4 * np.isnan(block).astype(np.int8))
    coded = dict(zip(numbers, codes.T, strict=True))

    def explained(name: str) -> float:
        own = coded[name] if name in coded else pd.factorize(sample[name])[0] + 1
        counts = np.bincount(own)
        between = sum((np.bincount(own, each) ** 2 / np.maximum(counts, 1)).sum() for each in targets.T)
        freedom = np.count_nonzero(counts) - 1
        return float((between - freedom * noise) / np.sqrt(freedom)) if freedom else -np.inf

    best = set(sorted(features, key=explained, reverse=True)[:most])
    return [name for name in features if name in best]
