"""Whether the numbers in a text file were float32 to the model, which the file itself can't show."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats
from audit.data.feeding.dtypes import with_dtypes
from audit.errors import InputError
from audit.models.model import Model

_ROWS, _CELLS = 2000, 500_000
_MOVED = 1e-4  # of the scores' range: more than rounding, so the row has crossed a threshold
_MANY_ROWS = 0.01  # by chance alone, a row lies that close to a threshold far less often
_NUDGE = 1e-5  # of a column's typical size: well above float32's rounding
_NEARLY_ALL = 0.9


def single_precision_types(model: Model, X: pd.DataFrame, dtypes: Mapping[str, Any]) -> dict[str, Any]:
    """The types of the model's numbers in training; empty if they were float64, or if it makes no difference.

    `dtypes` are those that other columns are given.
    """
    X = X.iloc[: max(min(_ROWS, _CELLS // X.shape[1]), 1)]
    numbers = X.select_dtypes(np.float64)
    if model.route.continuous or numbers.empty or model.landings is None:
        return {}
    single, whole = np.dtype(np.float32), (numbers % 1 == 0).all()
    readings: list[dict[str, Any]] = [
        {},
        dict.fromkeys(numbers, single),
        {name: np.dtype(np.int64) if whole[name] else single for name in numbers},
    ]
    if whole.all() or not whole.any():
        del readings[2]  # it is the same as one of the others
    models = [with_dtypes(model, {**dtypes, **reading}) for reading in readings]
    try:
        moved = _moved_rows(models, X)
        if not any(rows.any() for rows in moved):
            return {}
        landings = [each.landings(X) for each in models if each.landings]
        # Its thresholds lie on training values, but they can't be read, so the landings tell nothing.
        hidden = model.splits_on_values and not any(landings)
        # Each reading is tried alone, since a wrong one moves rows that were read rightly.
        suspect = [
            rows.mean()
            for rows in moved
            if hidden and rows.mean() > _MANY_ROWS and _falls_short(models[0], X[rows], numbers)
        ]
    except InputError:  # what the model can't take is named later
        return {}
    if suspect:
        raise InputError(
            f"{max(suspect):.0%} of rows get other scores when their numbers are float32, and neither the file nor "
            "the model shows which it was trained on. Set data.read.float32 to true or false, or use Parquet."
        )
    best = int(np.argmax(landings))
    # A few thresholds meet a value by coincidence, as when a midpoint is itself a value.
    return readings[best] if landings[best] > 1.1 * landings[0] + 1 else {}


def _moved_rows(models: list[Model], X: pd.DataFrame) -> list[Bools]:
    """For each model after the first, the rows that it scores differently. Empty if none can."""
    first, *others = (model.route.split_values(X) for model in models)
    if first is not None and all(
        np.array_equal(first, np.asarray(other), equal_nan=True) for other in others
    ):
        return []
    usual, *rivals = (model.predict(X) for model in models)
    moved = [_differ(usual, scores) for scores in rivals]
    is_random = np.any(moved) and _differ(usual, models[0].predict(X)).any()
    return [] if is_random else moved


def _falls_short(model: Model, rows: pd.DataFrame, numbers: pd.DataFrame) -> bool:
    """Whether the rows are rounded otherwise than in training, for XGBoost inside someone's own class.

    Its thresholds can't be read, but they lie on training values, which go the same way as slightly larger
    values. So if nudging the rows upwards changes their scores, they were rounded differently in training.
    """
    nudged = rows.assign(**{name: rows[name] + _NUDGE * numbers[name].abs().mean() for name in numbers})
    return bool(_differ(model.predict(rows), model.predict(nudged)).mean() > _NEARLY_ALL)


def _differ(usual: Floats, other: Floats) -> Bools:
    return np.asarray(np.abs(other - usual).max(axis=1) > _MOVED * (np.ptp(usual) or np.abs(usual).max()))
