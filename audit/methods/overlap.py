"""Audited rows that the model has already seen."""

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.data.dataset import Dataset
from audit.methods.columns import is_number
from audit.methods.outcomes import weights
from audit.results.profiles import FeatureProfile, Overlap

_MANY_VALUES = 50
_FEW = 0.1  # features that repeat each other leave some chance twins alone, but not nearly all


def overlap(test: Dataset, train: Dataset, features: list[FeatureProfile]) -> Overlap:
    """`features` describes the training rows."""
    with_labels = all(data.y is not None and not np.isnan(data.y).any() for data in (test, train))
    seen = _fingerprints(train.X, train.y if with_labels else None)
    repeated = _fingerprints(test.X, test.y if with_labels else None).isin(seen).to_numpy()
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


def _fingerprints(X: pd.DataFrame, y: Floats | None = None) -> pd.Series:
    """64 bits a row. Numbers count to single precision, so that a trip through a file doesn't hide a copy."""
    columns = [column for _, column in X.items()]
    mixed = np.zeros(len(X), dtype=np.uint64)
    for column in columns if y is None else [*columns, pd.Series(y)]:
        values = column.to_numpy()
        if is_number(column):
            exact = values.astype(float)
            # Whole numbers stay exact: large ones are often codes or timestamps.
            with np.errstate(over="ignore"):
                values = np.where(exact == np.rint(exact), exact, exact.astype(np.float32)) + 0.0
            values[np.isnan(values)] = np.nan
        mixed = mixed * np.uint64(1_000_003) + pd.util.hash_array(values)
    return pd.Series(mixed)


def _copies(values: pd.Series) -> Ints:
    codes, _ = pd.factorize(values, use_na_sentinel=False)
    return np.bincount(codes)[codes]


def _chance(train: Dataset, fingerprints: pd.Series, features: list[FeatureProfile]) -> float:
    """A fresh row meets its twin in training about as often as a training row does."""
    copies = _copies(fingerprints)
    twinned = copies > 1
    finest_first = sorted(features, key=lambda feature: -feature.distinct)
    if twinned.any() and len(features) > 1 and finest_first[0].distinct >= _MANY_VALUES:
        # Coincidence also makes rows that agree in part. Twins that no other row comes near are copied records.
        names = [feature.feature for feature in finest_first]
        if finest_first[0].distinct >= (1 / copies).sum() / 2:
            twinned &= _copies(train.X[names[0]]) > copies
        halves = [_copies(_fingerprints(train.X[names[start::2]])) > copies for start in (0, 1)]
        crowded = twinned & (halves[0] | halves[1])
        if crowded.sum() < _FEW * twinned.sum():
            twinned = crowded
    return float(np.average(twinned, weights=weights(train)))
