"""Variance inflation: how far a linear model's columns follow from each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import linalg, sparse
from threadpoolctl import threadpool_limits

from audit.arrays import Floats

# The work grows with the square of the columns for each row, and then with their cube.
MAX_COLUMNS = 1_000
_NOTHING_LEFT = 1e-10  # a share of variance below this is rounding
_BLOCK = 2_000


def variance_inflation(X: Any, groups: Sequence[Sequence[int]], weight: Floats) -> Floats:
    """Each group's factor: infinite if the others determine part of it, and NaN if it is constant.

    For one column it is 1 / (1 − R²) of its regression on the others and a constant. For several, such as a
    category's dummies, it is the generalised factor of Fox and Monette (1992) to the power of one over their
    degrees of freedom. That is on the same scale, and doesn't depend on which level is left out, if any.
    """
    with threadpool_limits(1, user_api="blas"):
        correlation = _correlation(X, weight / weight.sum())
        # Each group becomes uncorrelated columns, less those that its own others determine.
        bases = [_whitening(correlation[np.ix_(group, group)]) for group in groups]
        order, basis = np.concatenate(groups), linalg.block_diag(*bases)
        sizes, vectors = np.linalg.eigh(basis.T @ correlation[np.ix_(order, order)] @ basis)
        free = sizes > _NOTHING_LEFT
        found = np.full(len(groups), np.nan)
        for at, own in enumerate(np.split(vectors, np.cumsum([each.shape[1] for each in bases])[:-1])):
            if (own[:, ~free] ** 2).sum() > 1e-8:
                found[at] = np.inf
            elif len(own):
                inverse = own[:, free] / sizes[free] @ own[:, free].T
                found[at] = np.exp(np.linalg.slogdet(inverse)[1] / len(own))
    return found


def _correlation(X: Any, share: Floats) -> Floats:
    """With zeros for a constant column."""
    mean, covariance = X.T @ share, np.zeros((X.shape[1], X.shape[1]))
    for start in range(0, len(share), _BLOCK):
        block = X[start : start + _BLOCK]
        centred = (block.toarray() if sparse.issparse(block) else block) - mean
        centred *= np.sqrt(share[start : start + _BLOCK, None])
        covariance += centred.T @ centred
    spread = np.sqrt(np.diag(covariance))
    spread[spread <= 1e-12 * np.abs(mean)] = np.inf
    return covariance / spread / spread[:, None]


def _whitening(correlation: Floats) -> Floats:
    sizes, vectors = np.linalg.eigh(correlation)
    kept = sizes > _NOTHING_LEFT
    return vectors[:, kept] / np.sqrt(sizes[kept])
