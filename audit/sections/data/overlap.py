"""Audited rows that the model has already seen."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints
from audit.data.dataset import Dataset
from audit.data.scored import weights
from audit.sections.data.result import OVERLAP_SHARE, FeatureProfile, Overlap
from audit.stats.columns import is_number

_MANY_VALUES = 50
_SINGLE_WHOLE = 2**24  # single precision holds every whole number up to this
_LARGE_TRIED = 200
_RAKINGS = 10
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
    share, twinned = float(np.average(repeated, weights=weights(test))), _twinned(train, seen, features)
    chance = float(np.average(twinned, weights=weights(train)))
    if chance and share - chance >= OVERLAP_SHARE:
        # A population that has drifted towards the commonest rows repeats more of them by coincidence.
        chance = max(chance, _share_in_audited_mix(twinned, test, train))
    return Overlap(rows=int(repeated.sum()), share=share, chance=chance, ids=ids)


def repeated_rows(test: Dataset, train: Dataset) -> Bools:
    """Whether each audited row equals a training row, as `overlap` counts them."""
    seen, audited = _fingerprints_of_both(test, train)
    return np.asarray(audited.isin(seen))


def _fingerprints_of_both(test: Dataset, train: Dataset) -> list[pd.Series]:
    """The training rows' come first."""
    return list(map(_fingerprints, zip(*_compared_columns(test, train), strict=True)))


def _compared_columns(test: Dataset, train: Dataset) -> list[tuple[pd.Series, pd.Series]]:
    """Each feature and the label, in the training rows and then in the audited ones."""
    pairs = [(train.X[name], test.X[name]) for name in test.X]
    if all(data.y is not None and not np.isnan(data.y).any() for data in (test, train)):
        pairs.append((pd.Series(train.y), pd.Series(test.y)))
    return [_in_one_precision(*pair) for pair in pairs]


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


def _twinned(train: Dataset, fingerprints: pd.Series, features: list[FeatureProfile]) -> Bools:
    """The training rows that equal another. New rows would equal one by coincidence about as often."""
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
    return twinned


def _share_in_audited_mix(twinned: Bools, test: Dataset, train: Dataset) -> float:
    """The share of `twinned` training rows, once they are weighted to resemble the audited rows.

    The weights come from raking (Deming and Stephan, 1940), on each coarse column and on how crowded a row's
    neighbourhood is. A row's own twins don't count as neighbours, so a copy looks like any other row.
    """
    size = len(train)
    columns = [pd.concat(pair, ignore_index=True) for pair in _compared_columns(test, train)]

    def training_rows_alike(part: list[pd.Series]) -> Ints:
        codes, distinct = pd.factorize(_fingerprints(part))
        return np.bincount(codes[:size], minlength=len(distinct))[codes]

    twins, middle = training_rows_alike(columns), len(columns) // 2
    halves = columns[::2], columns[1::2], columns[:middle], columns[middle:]
    crowding = [np.log2(1 + training_rows_alike(half) - twins).astype(int) for half in halves if half]
    coded = (pd.factorize(column, use_na_sentinel=False)[0] for column in columns)
    margins = [*(codes for codes in coded if codes.max() < _MANY_VALUES), *crowding]
    wanted = [np.bincount(codes[size:], weights(test), codes.max() + 1) for codes in margins]
    mix = np.array(weights(train), float)
    for _ in range(_RAKINGS):
        for codes, totals in zip(margins, wanted, strict=True):
            found = np.bincount(codes[:size], mix, len(totals))
            mix *= np.divide(totals, found, out=np.zeros(len(found)), where=found > 0)[codes[:size]]
    return min(float(mix[twinned].sum() / weights(test).sum()), 1.0)  # rounding can take it just past 1
