"""Rank correlations between numeric features."""

import math

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.stats.columns import is_number
from audit.stats.sampling import sample

STRONG = 0.8
MAX_ROWS = 10_000
MIN_SHARED_ROWS = 20
MOST_PAIRS = 2_000
_NEARLY_STRONG = 0.5


def _spearman(X: pd.DataFrame, seed: int) -> tuple[list[str], Floats]:
    """Over the rows where both features are present; zero on the diagonal and where it is undefined."""
    rows = X.iloc[sample(len(X), MAX_ROWS, seed)]
    names = [name for name in X.columns if is_number(X[name])]
    # Doubled ranks are whole numbers, so these products are exact however many threads add them up.
    ranks = 2 * rows[names].astype(float).rank().to_numpy()
    present = (~np.isnan(ranks)).astype(float)
    ranks = np.nan_to_num(ranks)
    shared, sums = present.T @ present, ranks.T @ present
    spread = shared * (np.square(ranks).T @ present) - np.square(sums)
    scale = np.sqrt(np.maximum(spread * spread.T, 0))
    usable = (scale > 0) & (shared >= MIN_SHARED_ROWS) & ~np.eye(len(names), dtype=bool)
    matrix = np.divide(
        shared * (ranks.T @ ranks) - sums * sums.T, scale, out=np.zeros_like(scale), where=usable
    )
    # Where two features are blank in different rows, their ranks have gaps, so the close pairs are ranked again.
    gappy = shared < np.maximum.outer(shared.diagonal(), shared.diagonal())
    for i, j in _strongest(np.where(gappy, matrix, 0), _NEARLY_STRONG):
        both = ranks[:, [i, j]][present[:, i] * present[:, j] > 0].astype(np.int64)
        first, second = (_centred_ranks(column) for column in both.T)
        matrix[i, j] = matrix[j, i] = first @ second / math.sqrt(int(first @ first) * int(second @ second))
    return names, np.clip(matrix, -1, 1)


def _centred_ranks(codes: Ints) -> Ints:
    """Doubled ranks less their mean, found by counting, which is quicker than sorting."""
    counts = np.bincount(codes)
    return np.asarray((2 * np.cumsum(counts) - counts - len(codes))[codes])


def _strongest(matrix: Floats, least: float) -> list[tuple[int, int]]:
    first, second = np.nonzero(np.triu(np.abs(matrix) >= least))
    order = np.argsort(-np.abs(matrix[first, second]), kind="stable")[:MOST_PAIRS]
    return list(zip(first[order], second[order], strict=True))


def strongest_partners(X: pd.DataFrame, seed: int) -> dict[str, tuple[str, float]]:
    """Each numeric feature's most correlated other, with the signed correlation."""
    names, matrix = _spearman(X, seed)
    best = [int(np.abs(row).argmax()) for row in matrix]
    return {names[i]: (names[j], float(matrix[i, j])) for i, j in enumerate(best) if matrix[i, j]}


def strong_correlations(X: pd.DataFrame, seed: int) -> dict[tuple[str, str], float]:
    """The strongly correlated pairs of features, from the strongest down."""
    names, matrix = _spearman(X, seed)
    return {(names[i], names[j]): float(matrix[i, j]) for i, j in _strongest(matrix, STRONG)}
