"""Rank correlations between numeric features."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.arrays import Floats, Ints
from audit.stats.columns import is_number
from audit.stats.sampling import sample
from audit.threads import slices, spread

STRONG = 0.8
MAX_ROWS = 10_000
MIN_SHARED_ROWS = 20
MOST_PAIRS = 2_000
# With more numeric features than the first figure, only so many leading ones are compared with all the others.
MOST_FOR_ALL_PAIRS, LEADING_FEATURES = 1_000, 100
_NEARLY_STRONG = 0.5
_BLOCK = 250  # features multiplied at once

Ranks = NDArray[np.uint16]  # (features, rows), doubled so that tied ranks are whole numbers too; 0 is a blank


class _Correlations(NamedTuple):
    """Of some features with all. Zero for a feature with itself, and where it is undefined."""

    names: list[str]
    chosen: Ints  # positions among the names, ascending
    matrix: Floats  # (chosen, names)

    def strongest(self, least: float) -> list[tuple[int, int]]:
        """Places in the matrix, from the strongest down. A pair of two chosen features is listed once."""
        reaching = np.abs(self.matrix) >= least
        reaching[:, self.chosen] = np.triu(reaching[:, self.chosen])
        first, second = np.nonzero(reaching)
        order = np.argsort(-np.abs(self.matrix[first, second]), kind="stable")[:MOST_PAIRS]
        return list(zip(first[order], second[order], strict=True))


def strongest_partners(X: pd.DataFrame, seed: int, features: Collection[str]) -> dict[str, tuple[str, float]]:
    """For each of these features that is numeric, its most correlated other, with the signed correlation."""
    names, chosen, matrix = _spearman(X, seed, features)
    best = [int(np.abs(row).argmax()) for row in matrix]
    return {names[chosen[i]]: (names[j], float(matrix[i, j])) for i, j in enumerate(best) if matrix[i, j]}


def strong_correlations(
    X: pd.DataFrame, seed: int, features: Collection[str] | None = None
) -> dict[tuple[str, str], float]:
    """The strongly correlated pairs, from the strongest down: all of them, or those with one of `features`."""
    found, pairs = _spearman(X, seed, X.columns if features is None else features), {}
    for i, j in found.strongest(STRONG):
        first, second = sorted((found.chosen[i], j))
        pairs[found.names[first], found.names[second]] = float(found.matrix[i, j])
    return pairs


def _spearman(X: pd.DataFrame, seed: int, features: Collection[str]) -> _Correlations:
    """Over the rows where both features are present."""
    rows, wanted = sample(len(X), MAX_ROWS, seed), set(features)
    columns = {str(name): column for name, column in X.items() if is_number(column)}
    names = list(columns)
    chosen = np.flatnonzero([name in wanted for name in names])
    if not len(chosen):
        return _Correlations(names, chosen, np.zeros((0, len(names))))
    ranks = np.array([_doubled_ranks(each.iloc[rows].to_numpy(np.float64)) for each in columns.values()])
    matrix, shared = _of_ranks(ranks[chosen], ranks)
    matrix[np.arange(len(chosen)), chosen] = 0
    # Where two features are blank in different rows, their ranks have gaps, so the close pairs are ranked again.
    filled = np.count_nonzero(ranks, axis=1)
    gappy = shared < np.maximum.outer(filled[chosen], filled)
    place = {feature: at for at, feature in enumerate(chosen.tolist())}
    for i, j in _Correlations(names, chosen, np.where(gappy, matrix, 0)).strongest(_NEARLY_STRONG):
        matrix[i, j] = _on_shared_rows(ranks[[chosen[i], j]])
        if j in place:
            matrix[place[j], chosen[i]] = matrix[i, j]
    return _Correlations(names, chosen, np.clip(matrix, -1, 1))


def _doubled_ranks(values: Floats) -> Ranks:
    present, ranks = ~np.isnan(values), np.zeros(len(values), np.uint16)
    _, place, tied = np.unique(values[present], return_inverse=True, return_counts=True)
    ranks[present] = (2 * np.cumsum(tied) - tied + 1)[place]
    return ranks


def _of_ranks(some: Ranks, every: Ranks) -> tuple[Floats, Floats]:
    """(some, every): Pearson's correlation of the ranks, and the number of rows that have both."""
    own, own_present = some.astype(np.float64), 1.0 * (some > 0)
    own_squares = np.square(own)
    matrix, counts = np.zeros((2, len(some), len(every)))

    def fill(block: slice) -> None:
        # These are whole numbers, so their products are exact however many threads add them up.
        other, present = every[block].T.astype(np.float64), 1.0 * (every[block].T > 0)
        shared, own_sums, other_sums = own_present @ present, own @ present, own_present @ other
        own_spread = shared * (own_squares @ present) - np.square(own_sums)
        other_spread = shared * (own_present @ np.square(other)) - np.square(other_sums)
        scale = np.sqrt(np.maximum(own_spread * other_spread, 0))
        usable = (scale > 0) & (shared >= MIN_SHARED_ROWS)
        np.divide(shared * (own @ other) - own_sums * other_sums, scale, out=matrix[:, block], where=usable)
        counts[:, block] = shared

    spread(fill, slices(len(every), _BLOCK))
    return matrix, counts


def _on_shared_rows(pair: Ranks) -> float:
    first, second = map(_centred_ranks, pair[:, pair.all(axis=0)].astype(np.int64))
    return float(first @ second / math.sqrt(int(first @ first) * int(second @ second)))


def _centred_ranks(codes: Ints) -> Ints:
    """Doubled ranks less their mean, found by counting, which is quicker than sorting."""
    counts = np.bincount(codes)
    return np.asarray((2 * np.cumsum(counts) - counts - len(codes))[codes])
