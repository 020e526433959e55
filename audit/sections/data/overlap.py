"""Audited rows that the model has already seen."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints
from audit.data.dataset import Dataset
from audit.data.scored import weights
from audit.sections.data.result import FeatureProfile, Overlap
from audit.stats.columns import is_number

_MANY_VALUES = 50
_SINGLE_WHOLE = 2**24  # single precision holds every whole number up to this
_LARGE_TRIED = 200
# If fewer than this share of identical rows also resemble another row, the rest are taken as copies.
_FEW = 0.1


def overlap(test: Dataset, train: Dataset, features: list[FeatureProfile]) -> Overlap:
    """`features` describes the training rows."""
    seen, audited = _fingerprints_of_both(test, train)
    repeated = audited.isin(seen).to_numpy()
    ids = None
    if len(test.ids.columns) and list(test.ids.columns) == list(train.ids.columns):
        mine, theirs = (
            pd.util.hash_pandas_object(d.ids, index=False, categorize=False) for d in (test, train)
        )
        ids = int(mine.isin(theirs).sum())
    return Overlap(
        rows=int(repeated.sum()),
        share=float(np.average(repeated, weights=weights(test))),
        chance=_chance(train, seen, features),
        ids=ids,
    )


def repeated_rows(test: Dataset, train: Dataset) -> Bools:
    """Whether each audited row equals a training row, as `overlap` counts them."""
    seen, audited = _fingerprints_of_both(test, train)
    return np.asarray(audited.isin(seen))


def _fingerprints_of_both(test: Dataset, train: Dataset) -> list[pd.Series]:
    """The training rows' come first."""
    pairs = [(train.X[name], test.X[name]) for name in test.X]
    if all(data.y is not None and not np.isnan(data.y).any() for data in (test, train)):
        pairs.append((pd.Series(train.y), pd.Series(test.y)))
    return list(map(_fingerprints, zip(*(_in_one_precision(*pair) for pair in pairs), strict=True)))


def _in_one_precision(first: pd.Series, second: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Both columns in single precision, so that a copy is still found after a file has rounded it.

    Large whole numbers are often codes or timestamps, so they stay exact unless one side has lost digits.
    """
    if not (is_number(first) and is_number(second)):
        return first, second
    sides = [column.to_numpy(float) for column in (first, second)]
    whole = all(np.array_equal(side, np.rint(side), equal_nan=True) for side in sides)
    with np.errstate(over="ignore"):
        if whole and not any(map(_stored_as_single, sides)):
            return first.astype(float), second.astype(float)
        return first.astype(np.float32), second.astype(np.float32)


def _stored_as_single(whole: Floats) -> bool:
    large = whole[np.abs(whole) > _SINGLE_WHOLE][:_LARGE_TRIED]
    single = large.astype(np.float32)
    return bool((large == single).all() or (large == single.astype(str).astype(float)).all())


def _fingerprints(columns: Sequence[pd.Series]) -> pd.Series:
    """A 64-bit hash of each row's values."""
    mixed = np.zeros(len(columns[0]), dtype=np.uint64)
    for column in columns:
        values = column.to_numpy()
        if is_number(column):
            values = values.astype(float) + 0.0  # zero and NaN each have several bit patterns
            values[np.isnan(values)] = np.nan
        mixed = mixed * np.uint64(1_000_003) + pd.util.hash_array(values)
    return pd.Series(mixed)


def _copies(values: pd.Series) -> Ints:
    """For each row, the number of rows that have its value, itself included."""
    codes, _ = pd.factorize(values, use_na_sentinel=False)
    return np.bincount(codes)[codes]


def _chance(train: Dataset, fingerprints: pd.Series, features: list[FeatureProfile]) -> float:
    """The share of new rows that would equal a training row by coincidence.

    It is estimated by the share of training rows that equal another training row.
    """
    copies = _copies(fingerprints)
    twinned = copies > 1
    finest_first = sorted(features, key=lambda feature: -feature.distinct)
    if twinned.any() and len(features) > 1 and finest_first[0].distinct >= _MANY_VALUES:
        # Identical rows that resemble no other row are taken as copies and left out, since chance would also
        # produce near matches.
        names = [feature.feature for feature in finest_first]
        if finest_first[0].distinct >= (1 / copies).sum() / 2:
            twinned &= _copies(train.X[names[0]]) > copies
        halves = [
            _copies(_fingerprints([train.X[name] for name in names[start::2]])) > copies for start in (0, 1)
        ]
        crowded = twinned & (halves[0] | halves[1])
        if crowded.sum() < _FEW * twinned.sum():
            twinned = crowded
    return float(np.average(twinned, weights=weights(train)))
