"""Whether a column holds numbers or levels, and how its values are shown."""

from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Ints
from audit.results.base import Value


def label_text(label: Any) -> str:
    """A class or a level as people type it: 1.0 is "1"."""
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    return label.decode() if isinstance(label, bytes) else str(label)


MISSING = "missing"


def is_number(column: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(column))


def shown(value: Any, number: bool) -> Value:
    if pd.isna(value):
        return None
    return float(value) if number and np.isfinite(value) else label_text(value)


def text_codes(column: pd.Series) -> tuple[Ints, list[str]]:
    """Each row's place among the sorted levels, or -1 where it is blank."""
    codes, levels = pd.factorize(column)
    texts = [label_text(level) for level in levels]
    names = sorted(set(texts))
    place = {name: index for index, name in enumerate(names)}
    return np.array([*map(place.get, texts), -1])[codes], names
