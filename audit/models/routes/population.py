"""A SHAP background of every row, for the routes that need only means over it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd

from audit.arrays import Floats

WeightedRows = tuple[pd.DataFrame, Floats]
Sums = Callable[[pd.DataFrame, Floats], Floats]  # given rows and their weights, some weighted sums
_BLOCK_ROWS = 16_384


@dataclass(eq=False)
class Population:
    """Rows and their weights. They are read anew for each mean, so they needn't fit in memory."""

    batches: Callable[[], Iterable[WeightedRows]]
    rows: int | None = None  # None: not counted yet
    means: dict[Sums, Floats] = field(default_factory=dict)  # those found so far

    def __len__(self) -> int:
        if self.rows is None:
            self.rows = sum(len(weights) for _, weights in self.batches())
        return self.rows


Background: TypeAlias = pd.DataFrame | Population


def mean_over(background: Background, sums: Sums) -> Floats:
    """The weighted means. A population is read only once for the same `sums`."""
    if not isinstance(background, Population):
        return _mean([(background, np.ones(len(background)))], sums)[0]
    if sums not in background.means:
        background.means[sums], background.rows = _mean(background.batches(), sums)
    return background.means[sums]


def _mean(batches: Iterable[WeightedRows], sums: Sums) -> tuple[Floats, int]:
    """Also counts the rows, to spare a pass over a file."""
    total, weight, rows = np.zeros(1), 0.0, 0
    for X, weights in _blocks(batches):
        total, weight, rows = total + sums(X, weights), weight + weights.sum(), rows + len(X)
    return total / weight, rows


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
