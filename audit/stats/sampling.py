"""Seeded samples of rows."""

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints


def sample(rows: int, count: int, seed: int) -> Ints:
    """Up to `count` positions, in order."""
    return lowest_keys(np.random.default_rng(seed).random(rows), count)


def lowest_keys(keys: Floats, count: int) -> Ints:
    """The positions of up to `count` of the lowest, in order."""
    return np.arange(len(keys)) if len(keys) <= count else np.sort(np.argpartition(keys, count)[:count])


def evenly_spread(rows: int, most: int) -> Ints:
    """At most that many positions, from the first row to the last."""
    return np.linspace(0, rows - 1, min(rows, most)).astype(np.int64)


def take(X: pd.DataFrame, rows: Ints | slice) -> pd.DataFrame:
    return X.iloc[rows].reset_index(drop=True)


def pick(values: Floats | None, rows: Ints) -> Floats | None:
    return None if values is None else values[rows]


def shares(weight: Floats | None, rows: int) -> Floats:
    """Weights that add up to 1."""
    return np.full(rows, 1 / max(rows, 1)) if weight is None else weight / (weight.sum() or 1.0)


def draw_background(X: pd.DataFrame, weight: Floats | None, count: int, seed: int) -> pd.DataFrame:
    """Up to `count` rows, drawn in proportion to weight so that they need none. A row may be drawn twice."""
    if weight is None or np.ptp(weight) == 0:
        return take(X, sample(len(X), count, seed))
    random = np.random.default_rng(seed)
    order = random.permutation(len(X))
    cumulative = np.cumsum(weight[order])
    marks = (np.arange(count) + random.random()) / count * cumulative[-1]
    return take(X, np.sort(order[np.searchsorted(cumulative, marks, side="right")]))
