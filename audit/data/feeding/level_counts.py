"""How many rows have each level, counted batch by batch, since `explain` never holds a whole table."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from audit.models.model import Feature

_MOST_KEPT = 50_000  # levels that the model doesn't list: a column of free text mustn't fill the memory
_FEW_NUMBERS, _NUMBERS_TRIED = 40, 1000


class LevelCounts:
    """Covers the categories, and the features of unstated type whose numbers may be codes for text."""

    def __init__(self, features: Sequence[Feature]) -> None:
        self._features = {each.name: each for each in features if each.kind != "number" and not each.dropped}
        self.by_feature: dict[str, Counter[Any]] = defaultdict(Counter)  # in the order of first appearance
        self.filled: Counter[str] = Counter()

    def add(self, columns: Mapping[str, Any]) -> None:
        """`columns` has an array for each feature, or is empty."""
        for name, feature in list(self._features.items()) if columns else ():
            values = columns[name]
            if values.dtype != object and not self.filled[name] and not _may_be_codes(values):
                del self._features[name]
                continue
            codes, distinct = pd.factorize(values)
            sizes, counts = np.bincount(codes[codes >= 0]), self.by_feature[name]
            counts.update(dict(zip(distinct.tolist(), sizes.tolist(), strict=True)))
            self.filled[name] += int(sizes.sum())
            if len(counts) > 2 * _MOST_KEPT + len(feature.levels):
                listed = {level: counts[level] for level in feature.levels}
                self.by_feature[name] = Counter(dict(counts.most_common(_MOST_KEPT)) | listed)


def _may_be_codes(numbers: Any) -> bool:
    head = numbers[~np.isnan(numbers)][:_NUMBERS_TRIED]
    return len(np.unique(head)) <= max(_FEW_NUMBERS, len(head) // 4)
