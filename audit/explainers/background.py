"""The rows from which a SHAP background is drawn."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from audit.data.dataset import Dataset
from audit.models.routes.population import Population, WeightedRows
from audit.models.routes.route import FAST_ROWS
from audit.stats.sampling import lowest_keys, pick, take


@dataclass
class Candidates:
    """The rows on offer. `batches` may be gone through several times, and only what is asked for is read."""

    batches: Iterable[Dataset]
    seed: int

    @cached_property
    def pooled(self) -> Dataset:
        return pool(self.batches, self.seed)

    @cached_property
    def whole(self) -> Population:
        """Every row that has any weight."""
        return Population(self._weighted)

    def _weighted(self) -> Iterator[WeightedRows]:
        for batch in self.batches:
            if batch.weight is None:
                yield batch.X, np.ones(len(batch))
            elif len(rows := np.flatnonzero(batch.weight > 0)):
                yield take(batch.X, rows), batch.weight[rows]


def pool(batches: Iterable[Dataset], seed: int) -> Dataset:
    """The features and weights of up to FAST_ROWS rows: the same ones however the rows are cut into batches."""
    random, keys, kept = np.random.default_rng(seed), np.empty(0), None
    for batch in batches:
        X, weight = batch.X, batch.weight
        if kept is not None:
            X = pd.concat([kept.X, X], ignore_index=True)
            weight = None if weight is None or kept.weight is None else np.concatenate([kept.weight, weight])
        keys = np.concatenate([keys, random.random(len(batch))])
        rows = np.arange(len(X)) if weight is None else np.flatnonzero(weight > 0)
        rows = rows[lowest_keys(keys[rows], FAST_ROWS)]
        keys, X = keys[rows], take(X, rows)
        kept = Dataset(X, X[[]], batch.source, weight=pick(weight, rows))
    assert kept is not None
    return kept
