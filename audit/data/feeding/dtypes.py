"""Handing a model its columns with the types that it was trained on. `Dataset.X` has only float64 and objects."""

from collections.abc import Mapping
from dataclasses import replace
from enum import Enum
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from audit.config.typed import as_text
from audit.data.feeding.objects import LongIntegers, PythonObjects
from audit.models.matrices import codes_in
from audit.models.model import Model


class Boxed(Enum):
    """Columns of Python objects, which no pandas type describes."""

    WHOLE_NUMBERS = "integers, with NaN for a blank"
    NONE_FOR_BLANK = "values, with None for a blank"
    BOOLEANS = "True and False, with NaN for a blank"
    BOOLEANS_OR_NONE = "True and False, with None for a blank"


def holding_blanks(dtype: Any) -> Any:
    """The type that pandas gives a stored column of this type if it has a blank anywhere."""
    kind = dtype.kind if isinstance(dtype, np.dtype) else ""
    return {"i": np.dtype(np.float64), "u": np.dtype(np.float64), "b": Boxed.BOOLEANS_OR_NONE}.get(
        kind, dtype
    )


def types_that_matter(model: Model, stored: Mapping[str, Any]) -> dict[str, Any]:
    """Of the data's own types, those that can change the model's scores.

    People's own code may rely on integers, booleans, categories or dates. A scaler also rounds differently in
    float32, which moves rows across a tree's thresholds.
    """
    unstated = {
        feature.name: stored[feature.name]
        for feature in model.features
        if feature.kind == "unknown"
        and not feature.dropped
        and stored.get(feature.name, object) not in (object, np.float64)
    }
    numbers = {
        feature.name: getattr(stored[feature.name], "numpy_dtype", stored[feature.name])
        for feature in model.features
        if feature.kind == "number" and pd.api.types.is_numeric_dtype(stored.get(feature.name))
    }
    return unstated | numbers if _has_single_precision(unstated | numbers) else unstated


def with_dtypes(model: Model, dtypes: Mapping[str, Any]) -> Model:
    if not dtypes:
        return model
    return replace(model.fed(partial(_cast_all, dtypes)), single_precision_rows=_has_single_precision(dtypes))


def _has_single_precision(dtypes: Mapping[str, Any]) -> bool:
    return any(getattr(dtype, "kind", "") == "f" and dtype.itemsize < 8 for dtype in dtypes.values())


def _cast_all(dtypes: Mapping[str, Any], rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: cast(column, dtypes.get(name)) for name, column in rows.items()}, rows.index)


def cast(column: pd.Series, dtype: Any) -> Any:
    """The column in that type. It is left as it is if the type can't hold a value, such as a blank integer."""
    if dtype is None:
        return column
    if isinstance(dtype, Boxed):
        return _boxed(column, dtype)
    if isinstance(dtype, PythonObjects | LongIntegers):
        return dtype.restored(column)
    if isinstance(dtype, pd.CategoricalDtype):
        return _categorical(column, dtype)
    if isinstance(dtype, np.dtype) and dtype.kind in "iub" and column.dtype == np.float64:
        # The commonest case, in a fraction of the time that pandas takes.
        values = column.to_numpy()
        with np.errstate(all="ignore"):
            whole = values.astype(dtype)
        return whole if (whole == values).all() else column
    try:
        if dtype.kind == "M":
            return _moments(column, getattr(dtype, "tz", None)).astype(dtype)
        if isinstance(dtype, pd.PeriodDtype):  # a year has been read as a number
            return column.map(as_text, na_action="ignore").astype(dtype)
        with np.errstate(all="ignore"):
            typed = column.astype(dtype)
    except (TypeError, ValueError):
        return column
    return typed if dtype.kind not in "iub" or typed.astype(np.float64).equals(column) else column


def _moments(column: pd.Series, zone: Any) -> pd.Series:
    """Times on the zone's clock. An offset marks the second pass through the hour that autumn repeats."""
    clock = column.replace(r"(:\d\d(?:\.\d+)?)[-+]\d\d:\d\d$", r"\1", regex=True) if zone else column
    first = (clock == column).to_numpy() if zone else "raise"
    moments = pd.to_datetime(clock, format="ISO8601")
    return moments.dt.tz_localize(zone, ambiguous=first, nonexistent="shift_forward")


def _boxed(column: pd.Series, dtype: Boxed) -> pd.Series:
    places, distinct = pd.factorize(column)
    if dtype is Boxed.WHOLE_NUMBERS:
        distinct = [int(value) if value % 1 == 0 else value for value in distinct]
    elif dtype is not Boxed.NONE_FOR_BLANK:
        distinct = [bool(value) if value in (0, 1) else value for value in distinct]
    blank = None if dtype in (Boxed.NONE_FOR_BLANK, Boxed.BOOLEANS_OR_NONE) else np.nan
    return pd.Series(np.array([*distinct, blank], object)[places], column.index, object)


def _categorical(column: pd.Series, dtype: pd.CategoricalDtype) -> Any:
    levels = dtype.categories if column.dtype != object else list(map(as_text, dtype.categories))
    codes = codes_in(levels, column)
    known = ((codes >= 0) | column.isna()).all()
    return pd.Categorical.from_codes(codes, dtype=dtype) if known else column.astype("category")
