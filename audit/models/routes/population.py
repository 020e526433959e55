"""A SHAP background of every row, for the routes that need only means over it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from audit.arrays import Floats

WeightedRows = tuple[pd.DataFrame, Floats]
_BLOCK_ROWS = 16_384


@dataclass(frozen=True)
class Population:
    """Rows and their weights. They are read anew for each mean, so they needn't fit in memory."""

    batches: Callable[[], Iterable[WeightedRows]]
    rows: int

    def __len__(self) -> int:
        return self.rows


Background: TypeAlias = pd.DataFrame | Population


def mean_over(background: Background, sums: Callable[[pd.DataFrame, Floats], Floats]) -> Floats:
    """The weighted mean of some numbers. Given rows and their weights, `sums` gives the weighted sums."""
    batches = (
        background.batches()
        if isinstance(background, Population)
        else [(background, np.ones(len(background)))]
    )
    total, weight = np.zeros(1), 0.0
    for X, weights in _blocks(batches):
        total, weight = total + sums(X, weights), weight + weights.sum()
    return total / weight


def _blocks(batches: Iterable[WeightedRows]) -> Iterator[WeightedRows]:
    """The rows in blocks of one size, so that a sum has the same bits however they were cut into batches."""
    left: WeightedRows | None = None
    for X, weights in batches:
        if left:
            X, weights = pd.concat([left[0], X], ignore_index=True), np.concatenate([left[1], weights])
        full = len(X) - len(X) % _BLOCK_ROWS
        for start in range(0, full, _BLOCK_ROWS):
            yield X.iloc[start : start + _BLOCK_ROWS], weights[start : start + _BLOCK_ROWS]
        left = (X.iloc[full:], weights[full:]) if full < len(X) else None
    if left:
        yield left
