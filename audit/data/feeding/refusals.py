"""Trying the model on a few rows, so that values it can't take are named before the audit starts."""

import numpy as np
import pandas as pd

from audit.config.typed import as_text
from audit.errors import InputError, suggest
from audit.models.model import Feature, Model

_MOST_TRIED = 200


def refusals(model: Model, X: pd.DataFrame, title: str) -> list[str]:
    """Tries the first blank, infinity and unknown level of each feature."""
    unusual: list[tuple[Feature, int]] = []
    ordinary = np.ones(len(X), bool)
    for feature in model.features:
        blank = X[feature.name].isna().to_numpy()
        unknown = (
            ~blank & ~X[feature.name].isin(feature.levels).to_numpy() if feature.levels else blank & False
        )
        if X[feature.name].dtype == np.float64:
            unknown = np.isinf(X[feature.name].to_numpy())
        unusual += [(feature, int(rows.argmax())) for rows in (blank, unknown) if rows.any()]
        ordinary &= ~(blank | unknown)
    usual = int(ordinary.argmax())
    error = failure(model, X.iloc[sorted({usual, *(row for _, row in unusual)})])
    if error is None:
        return []
    problems = []
    plain = X.iloc[[usual]].mask(X.iloc[[usual]].isin([np.inf, -np.inf]), 1.0)  # where every row is unusual
    if not failure(model, plain):
        for feature, row in unusual[:_MOST_TRIED]:
            trial, value = plain.copy(), X[feature.name].iloc[row]
            trial[feature.name] = X[feature.name].iloc[[row]].set_axis(trial.index)
            if not failure(model, trial):
                continue
            place = f"{title}, row {row} (counting from 0): '{feature.name}'"
            if pd.isna(value):
                problems.append(
                    f"{place} is missing, and the model can't take that. Fill in or remove such rows."
                )
            elif not feature.levels:
                problems.append(
                    f"{place} holds '{value}', which is not finite, and the model can't take that. "
                    "Correct it or, if it means a missing value, list it under data.read.missing."
                )
            else:
                nearest = suggest(as_text(value), map(as_text, feature.levels))
                problems.append(
                    f"{place} holds '{as_text(value):.60}', a level that the model doesn't know. "
                    f"Correct or remove such rows.{nearest}"
                )
    return problems or [f"{title}: {error}"]


def failure(model: Model, rows: pd.DataFrame) -> InputError | None:
    try:
        model.predict(rows.reset_index(drop=True))
    except InputError as error:
        return error
    return None
