"""Rows that are aligned with a model."""

from dataclasses import dataclass

import pandas as pd

from audit.arrays import Floats
from audit.results.inputs import Source


@dataclass(frozen=True)
class Dataset:
    """Every frame has a range index, and every array one entry a row."""

    # The model's features, in its order. Numbers are float64. Categories have the object dtype
    # and hold the model's own levels, with NaN for missing.
    X: pd.DataFrame
    ids: pd.DataFrame  # text, a column for each part of the ID; no columns when rows go by number
    source: Source
    y: Floats | None = None  # values, or positions in the model's classes; NaN where a row has no label
    weight: Floats | None = None
    exposure: Floats | None = None
    score: Floats | None = None
    dates: pd.Series | None = None
    # The columns of `segments`, `protected` and `grades`, as numbers or text.
    segments: pd.DataFrame | None = None
    start: int = 0  # the number of its first row, if it is one batch of many

    def __len__(self) -> int:
        return len(self.X)
