"""Trying the model on a few rows, so that values it can't take are named before the audit starts."""

from typing import Any

import numpy as np
import pandas as pd

from audit.config.typed import as_text
from audit.errors import InputError, suggest
from audit.models.model import Feature, Model

_MOST_TRIED = 200


def refusals(model: Model, X: pd.DataFrame, title: str) -> list[str]:
    """A problem for each value that makes the model raise an error. `title` names the table."""
    unusual, usual = _unusual_rows(model, X)
    error = failure(model, X.iloc[sorted({usual, *(row for _, row in unusual)})])
    if error is None:
        return []
    # Each unusual value is tried alone, placed in one ordinary row. If no row is ordinary, one is made by
    # replacing a row's infinities.
    plain = X.iloc[[usual]].mask(X.iloc[[usual]].isin([np.inf, -np.inf]), 1.0)
    problems = []
    for feature, row in [] if failure(model, plain) else unusual[:_MOST_TRIED]:
        trial = plain.copy()
        trial[feature.name] = X[feature.name].iloc[[row]].set_axis(trial.index)
        if failure(model, trial):
            why = _why_refused(feature, X[feature.name].iloc[row])
            problems.append(f"{title}, row {row} (counting from 0): '{feature.name}' {why}")
    return problems or [f"{title}: {error}"]


def _unusual_rows(model: Model, X: pd.DataFrame) -> tuple[list[tuple[Feature, int]], int]:
    """Each feature's first blank and first infinity or unknown level, and the first row with none of those."""
    unusual: list[tuple[Feature, int]] = []
    ordinary = np.ones(len(X), bool)
    for feature in model.features:
        column = X[feature.name]
        blank, strange = column.isna().to_numpy(), np.zeros(len(X), bool)
        if column.dtype == np.float64:
            strange = np.isinf(column.to_numpy())
        elif feature.levels:
            strange = ~blank & ~column.isin(feature.levels).to_numpy()
        unusual += [(feature, int(rows.argmax())) for rows in (blank, strange) if rows.any()]
        ordinary &= ~(blank | strange)
    return unusual, int(ordinary.argmax())


def _why_refused(feature: Feature, value: Any) -> str:
    if pd.isna(value):
        return "is missing, and the model can't take that. Fill in or remove such rows."
    if not feature.levels:
        return (
            f"holds '{value}', which is not finite, and the model can't take that. "
            "Correct it or, if it means a missing value, list it under data.read.missing."
        )
    nearest = suggest(as_text(value), map(as_text, feature.levels))
    return (
        f"holds '{as_text(value):.60}', a level that the model doesn't know. "
        f"Correct or remove such rows.{nearest}"
    )


def failure(model: Model, rows: pd.DataFrame) -> InputError | None:
    try:
        model.predict(rows.reset_index(drop=True))
    except InputError as error:
        return error
    return None
