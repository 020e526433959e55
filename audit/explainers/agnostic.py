"""SHAP values from a model's outputs alone, through the `shap` library's explainers."""

import warnings

import numpy as np
import pandas as pd

from audit import progress
from audit.arrays import Floats
from audit.models.model import Model

ENUMERATED_FEATURES = 6  # up to this many, every coalition is evaluated
_ORDERS = 100  # beyond that, at least this many orders of the features, each forwards and backwards
_BATCH_CELLS = 4_000_000


def agnostic_shap(
    model: Model, background: pd.DataFrame, seed: int, X: pd.DataFrame, output: int
) -> tuple[Floats, float]:
    values = np.empty(X.shape)
    users_state = np.random.get_state()  # shap seeds and draws from the global generator
    try:
        for row in range(len(X)):
            values[row] = _explain_row(model, background, X.iloc[[row]], output, seed)
            progress.advance(row + 1, len(X))
    finally:
        np.random.set_state(users_state)
    return values, float(model.output(background)[:, output].mean())


def _explain_row(model: Model, background: pd.DataFrame, row: pd.DataFrame, output: int, seed: int) -> Floats:
    """Seeded afresh, so that a row's values don't depend on which others are explained with it."""
    with warnings.catch_warnings(action="ignore"):
        import shap

    table = pd.concat([row, background], ignore_index=True)
    columns = {name: column.to_numpy() for name, column in table.items()}
    differs = np.column_stack([(codes := pd.factorize(c)[0])[1:] != codes[0] for c in columns.values()])
    # The model is asked about rows of places in `table`: 0 for the row's own value, or else a background row's.
    places = differs * np.arange(1, len(table))[:, None]
    features = table.shape[1]
    exact = features <= ENUMERATED_FEATURES
    # shap uses one order of the features for the whole background. Here each background row is a separate
    # output with its own order, so the same number of calls tries about a hundred times as many orders.
    places = places if exact else np.tile(places, (-(-_ORDERS // len(places)), 1))
    players = np.random.default_rng(seed).permuted(np.indices(places.shape)[1], axis=1)

    def outputs(absent: Floats) -> Floats:
        chosen = absent.astype(bool)[:, players] * places
        new = np.ones(chosen.shape[:2], bool)
        new[1:] = (chosen[1:] != chosen[:-1]).any(axis=2)
        rows = {
            name: pd.Series(column[at], dtype=column.dtype)
            for (name, column), at in zip(columns.items(), chosen[new].T, strict=True)
        }
        found = np.empty(new.shape)
        found[new] = model.output(pd.DataFrame(rows))[:, output]
        return np.take_along_axis(found, np.maximum.accumulate(new * np.indices(new.shape)[0]), axis=0)

    masker, own = shap.maskers.Independent(np.ones((1, features))), np.zeros((1, features))
    options = {"silent": True, "batch_size": max(1, _BATCH_CELLS // places.size)}
    if exact:
        found = shap.ExactExplainer(outputs, masker)(own, **options)
    else:
        found = shap.PermutationExplainer(outputs, masker, seed=seed)(
            own, max_evals=2 * features + 1, **options
        )
    by_player = found.values.reshape(features, -1).T
    return np.asarray((np.take_along_axis(by_player, players, axis=1) * (places > 0)).mean(axis=0))
