"""Turns rows of features into what the estimator was fitted on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from audit.errors import InputError
from audit.models.base import label_text
from audit.models.family import Input, codes_in


def as_frame(rows: pd.DataFrame, inputs: Sequence[Input], names: Sequence[str] | None) -> pd.DataFrame:
    """A copy, since a step may write to its input. Without `names`, the columns keep their own."""
    frame = rows.reset_index(drop=True).copy()
    for at, wanted in enumerate(inputs):
        if wanted.kind == "category" or wanted.form == "categorical" or wanted.blank_is_none:
            frame.isetitem(at, _converted(frame.iloc[:, at], wanted))
    if names is not None:
        frame.columns = pd.Index(names)
    return frame


def as_array(frame: pd.DataFrame) -> Any:
    values = frame.to_numpy()
    return np.array(values, np.float64 if values.dtype.kind in "iub" else None, order="C")


def _plain(level: Any) -> Any:
    return str(level) if isinstance(level, str) else level


def _converted(column: pd.Series, wanted: Input) -> Any:
    if wanted.form == "categorical":
        if not wanted.levels:
            return column if pd.api.types.is_numeric_dtype(column) else column.astype("category")
        return pd.Categorical.from_codes(codes_in(wanted.levels, column), pd.Index(wanted.levels).map(_plain))
    if wanted.form == "text":
        places, distinct = pd.factorize(column)
        if (places < 0).any():
            raise InputError(
                f"Column '{column.name}' has missing values, and CatBoost takes none in a category. "
                "Fill them with the text that stood for them in training."
            )
        return pd.Series(np.array([label_text(value) for value in distinct], object)[places], dtype=object)
    if wanted.levels and all(isinstance(level, int | float) for level in wanted.levels):
        numbers = column.infer_objects()
        if pd.api.types.is_numeric_dtype(numbers) and not (wanted.blank_is_none and numbers.hasnans):
            return numbers
    if wanted.blank_is_none:
        return pd.Series(np.where(column.isna(), np.array(None), column.to_numpy(object)), dtype=object)
    return column.astype(object)
