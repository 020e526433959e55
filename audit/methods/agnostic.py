"""SHAP values from a model's outputs alone, through the `shap` library's explainers."""

import warnings

import numpy as np
import pandas as pd

from audit import progress
from audit.arrays import Floats
from audit.models.base import Model

ENUMERATED_FEATURES = 8  # up to this many, every coalition is evaluated
_COALITIONS = 500  # beyond that, about this many for each row
_FEWEST_ORDERS = 2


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

    # shap takes only numbers, and treats close ones as equal. So it is given small whole numbers that stand for
    # the values: 0 for the row's own, and otherwise the place of a background row.
    table = pd.concat([row, background], ignore_index=True)
    columns = {name: column.to_numpy() for name, column in table.items()}
    differs = np.column_stack([(codes := pd.factorize(c)[0])[1:] != codes[0] for c in columns.values()])
    if not differs.any():
        return np.zeros(table.shape[1])
    places = differs * np.arange(1.0, len(table))[:, None]

    def outputs(chosen: Floats) -> Floats:
        rows = {
            name: pd.Series(column[at], dtype=column.dtype)
            for (name, column), at in zip(columns.items(), chosen.T.astype(np.int64), strict=True)
        }
        return model.output(pd.DataFrame(rows))[:, output]

    masker = shap.maskers.Independent(places, max_samples=len(places))
    own, features = np.zeros((1, table.shape[1])), table.shape[1]
    if features <= ENUMERATED_FEATURES:
        return np.asarray(shap.ExactExplainer(outputs, masker)(own, silent=True, batch_size=256).values[0])
    per_order = 2 * features + 1
    budget = per_order * max(_FEWEST_ORDERS, _COALITIONS // per_order)
    explainer = shap.PermutationExplainer(outputs, masker, seed=seed)
    return np.asarray(explainer(own, max_evals=budget, silent=True, batch_size=256).values[0])
