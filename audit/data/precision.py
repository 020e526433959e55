"""Whether the numbers in a text file were float32 to the model, which the file itself can't show."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.data.dtypes import with_dtypes
from audit.errors import InputError
from audit.models.base import Model

_ROWS, _CELLS = 2000, 500_000
_MOVED = 1e-4  # of the scores' range: more than rounding, so the row has crossed a threshold
_MANY_ROWS = 0.01  # by chance alone, a row lies that close to a threshold far less often


def single_precision_types(model: Model, X: pd.DataFrame, dtypes: Mapping[str, Any]) -> dict[str, Any]:
    """The types of the model's numbers in training; empty if they were float64, or if it makes no difference.

    `dtypes` are those that other columns are given.
    """
    X = X.iloc[: max(min(_ROWS, _CELLS // X.shape[1]), 1)]
    numbers = X.select_dtypes(np.float64)
    if model.linear or numbers.empty or model.landings is None:
        return {}
    single, whole = np.dtype(np.float32), (numbers % 1 == 0).all()
    readings = [
        {},
        dict.fromkeys(numbers, single),
        {name: np.dtype(np.int64) if whole[name] else single for name in numbers},
    ][: 3 if whole.any() and not whole.all() else 2]
    models = [with_dtypes(model, {**dtypes, **reading}) for reading in readings]
    try:
        moved = _share_moved(models, X)
        if not moved:
            return {}
        landings = [each.landings(X) for each in models if each.landings]
    except InputError:  # what the model can't take is named later
        return {}
    best = int(np.argmax(landings))
    if not landings[best] and moved > _MANY_ROWS and _could_be_single(numbers):
        raise InputError(
            f"{moved:.0%} of rows get other scores when their numbers are float32, and neither the file nor the "
            "model shows which it was trained on. Set data.read.float32 to true or false, or use Parquet."
        )
    # A few thresholds meet a value by coincidence, as when a midpoint is itself a value.
    return readings[best] if landings[best] > 1.1 * landings[0] + 1 else {}


def _share_moved(models: list[Model], X: pd.DataFrame) -> float:
    if models[0].trees:
        first, *others = (model.trees.encode(X) for model in models if model.trees)
        if all(np.array_equal(first, other, equal_nan=True) for other in others):
            return 0.0
    usual, *rivals = (model.predict(X) for model in models)
    if not np.array_equal(_moved(usual, models[0].predict(X)), np.zeros(len(X), bool)):
        return 0.0  # its scores are random
    return max(float(_moved(usual, scores).mean()) for scores in rivals)


def _moved(usual: Floats, other: Floats) -> Any:
    return np.abs(other - usual).max(axis=1) > _MOVED * (np.ptp(usual) or np.abs(usual).max())


def _could_be_single(numbers: pd.DataFrame) -> bool:
    """Whether each number is a float32, written in full or with the fewest digits that identify it."""
    values = numbers.to_numpy()[:100]
    single = values.astype(np.float32)
    return bool(((values == single) | (values == single.astype(str).astype(float)) | np.isnan(values)).all())
