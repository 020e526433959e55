"""SHAP interaction values, row by row or as each pair's mean size (Lundberg, Erion and Lee, arXiv:1802.03888)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from audit.arrays import Floats, Ints
from audit.explainers.attribution import outputs_of
from audit.models.model import Model
from audit.models.routes.pair_terms import PairTerms
from audit.stats.classes import for_class
from audit.stats.sampling import shares, take
from audit.threads import slices

_CELLS = 8_000_000  # values held at once
_FEWEST_ROWS = 16  # at once; the kernel takes as long for fewer


class EffectSizes(NamedTuple):
    """One entry for each of the terms' pairs."""

    mean: Floats  # of the absolute values
    error: Floats  # that mean's standard error


def effects(terms: PairTerms, model: Model, X: pd.DataFrame, classes: Ints) -> Iterator[tuple[Ints, Floats]]:
    """Batches of rows' positions and their values, (pairs, rows), each for that row's class.

    A player paired with itself has its main effect: its SHAP value less half of each of its interactions.
    """
    alone, outputs = np.flatnonzero(terms.alone), outputs_of(model, classes)
    apart = np.flatnonzero(~terms.alone)
    halves = sparse.csr_array(
        (np.full(2 * len(apart), 0.5), (terms.pairs[apart].ravel(), apart.repeat(2))),
        shape=(len(model.players), len(terms.pairs)),
    )[terms.pairs[alone, 0]]
    size = max(_CELLS // max(len(terms.pairs), 1), _FEWEST_ROWS)
    for output in np.unique(outputs):
        of_output = np.flatnonzero(outputs == output)
        for batch in slices(len(of_output), size):
            rows = of_output[batch]
            values = np.ascontiguousarray(terms.values(take(X, rows), int(output)))
            values[alone] -= halves @ values
            yield rows, for_class(values.T, model.task, classes[rows]).T


def effect_sizes(
    terms: PairTerms, model: Model, X: pd.DataFrame, classes: Ints, weight: Floats | None
) -> EffectSizes:
    """Holds only a batch of rows at a time, however many pairs there are."""
    share = shares(weight, len(X))
    mean, cross, squares = np.zeros((3, len(terms.pairs)))
    for rows, values in effects(terms, model, X, classes):
        parts = np.abs(values, out=values)
        parts *= share[rows]
        mean += parts.sum(axis=1)
        cross += np.einsum("pr,r->p", parts, share[rows])
        squares += np.einsum("pr,pr->p", parts, parts)
    variance = squares - 2 * mean * cross + mean**2 * (share**2).sum()
    # Where all rows have the same size, what is left is rounding, which differs between processors.
    return EffectSizes(mean, np.sqrt(np.where(variance > 1e-6 * squares, variance, 0.0)))


def why_no_interactions(model: Model) -> str:
    return f"Interaction values need a model's trees or additive terms. {model.why_opaque or ''}".strip()
