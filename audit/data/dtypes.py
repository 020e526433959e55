"""Handing a model its columns with the types that they have in the data, where that can change its scores."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from audit.config.typed import as_text
from audit.data.probing import failure
from audit.models.base import Model
from audit.models.family import codes_in

_ISO_DATE = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?"
_TRIAL_ROWS = 20


def with_dtypes(model: Model, X: pd.DataFrame, stored: Mapping[str, Any]) -> Model:
    """`Dataset.X` has only float64 and objects. But a scaler rounds otherwise in float32, which moves rows
    across a tree's thresholds, and people's own code may rely on integers, booleans, categories or dates.
    """
    unstated = {
        feature.name for feature in model.features if feature.kind == "unknown" and not feature.dropped
    }
    numbers = {
        feature.name: getattr(stored[feature.name], "numpy_dtype", stored[feature.name])
        for feature in model.features
        if feature.kind == "number" and pd.api.types.is_numeric_dtype(stored.get(feature.name))
    }
    dtypes = {name: stored[name] for name in unstated if stored.get(name, object) not in (object, np.float64)}
    single = any(
        dtype.kind == "f" and dtype.itemsize < 8
        for dtype in (numbers | dtypes).values()
        if hasattr(dtype, "itemsize")
    )
    dtypes |= numbers if single else {}
    trial = X.iloc[:_TRIAL_ROWS]
    # A text file can't say whether its dates were dates to the model.
    dates = {name: np.dtype("datetime64[ns]") for name in unstated if _are_dates(trial[name])}
    if not dtypes and not dates:
        return model
    for wanted in (dtypes, dtypes | dates):
        typed = replace(model.fed(partial(_cast, wanted)), single_precision_rows=single)
        if not failure(typed, trial):
            return typed
    return typed if failure(model, trial) else model


def _are_dates(column: pd.Series) -> bool:
    present = column.dropna()
    return column.dtype == object and len(present) > 0 and present.astype(str).str.fullmatch(_ISO_DATE).all()


def _cast(dtypes: Mapping[str, Any], rows: pd.DataFrame) -> pd.DataFrame:
    columns = {name: _as(column, dtypes[name]) if name in dtypes else column for name, column in rows.items()}
    return pd.DataFrame(columns, rows.index)


def _as(column: pd.Series, dtype: Any) -> Any:
    """Values that the type can't hold, such as a training row's blank among integers, keep the column as it is."""
    if isinstance(dtype, pd.CategoricalDtype):
        levels = dtype.categories if column.dtype != object else list(map(as_text, dtype.categories))
        codes = codes_in(levels, column)
        known = ((codes >= 0) | column.isna()).all()
        return pd.Categorical.from_codes(codes, dtype=dtype) if known else column.astype("category")
    try:
        if dtype.kind == "M":
            moments = pd.to_datetime(column, format="ISO8601")
            zone = getattr(dtype, "tz", None)
            return moments.dt.tz_localize(zone, ambiguous=np.ones(len(column), bool)).astype(dtype)
        with np.errstate(all="ignore"):
            cast = column.astype(dtype)
    except (TypeError, ValueError):
        return column
    return cast if dtype.kind not in "iub" or cast.astype(np.float64).equals(column) else column
