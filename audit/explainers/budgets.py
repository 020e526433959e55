"""How many rows each method takes unless the config says."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from audit.data.dataset import Dataset
from audit.models.model import Model
from audit.stats.sampling import _lowest, pick, take

# Methods with a fast route use every row up to this many.
FAST_ROWS = 25_000
# Through a model's own predict, a row costs a hundred times as much or more.
_SLOW_ROWS = {"importance": 5_000, "dependence": 1_000, "shap": 100}
_FEWEST_SHAP_ROWS = 2_000
_SHAP_NODE_VISITS = 5_000_000_000


def default_rows(model: Model, method: str, interventional: bool = False) -> int:
    """A count that follows from the model alone, so that it is the same on any machine."""
    if method == "shap" and model.trees and not interventional:
        affordable = _SHAP_NODE_VISITS // max(len(model.trees.ensemble.nodes), 1)
        return next((count for count in (_FEWEST_SHAP_ROWS, 5_000, 10_000) if count >= affordable), FAST_ROWS)
    if method == "shap" and (model.trees or (model.library_shap and not interventional)):
        return _FEWEST_SHAP_ROWS
    return FAST_ROWS if model.trees or model.linear else _SLOW_ROWS[method]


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
        rows = rows[_lowest(keys[rows], FAST_ROWS)]
        keys, X = keys[rows], take(X, rows)
        kept = Dataset(X, X[[]], batch.source, weight=pick(weight, rows))
    assert kept is not None
    return kept
