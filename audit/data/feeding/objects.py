"""Values that `Dataset.X` can only hold as text or floats, and the way back to what pandas holds."""

import ast
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, time
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from audit.config.typed import as_text

_EXAMPLES = 20  # of each type


def _literal(text: str) -> Any:
    """The number, boolean or list that is written just so. Any other text, such as 007, stays text."""
    with warnings.catch_warnings(action="ignore"):
        value = ast.literal_eval(text)
    return value if as_text(value) == text else text


# By the name that pandas' `infer_dtype` has for the column.
_READERS: dict[str, Callable[[str], Any]] = {
    "date": lambda text: datetime.fromisoformat(text).date(),
    "time": time.fromisoformat,
    "decimal": Decimal,
    "bytes": str.encode,
    "datetime": datetime.fromisoformat,
    "mixed": _literal,
}


@dataclass(frozen=True)
class PythonObjects:
    """The type of a column of dates, decimals, or numbers mixed with text."""

    form: str  # a key of `_READERS`
    none_for_blank: bool = True
    places: int | None = None  # after a decimal's point, if that is fixed
    examples: tuple[Any, ...] = field(default=(), compare=False)  # of a DataFrame's own values

    def restored(self, column: pd.Series) -> pd.Series:
        places, distinct = pd.factorize(column)
        values = [*map(self._restored, distinct), None if self.none_for_blank else np.nan]
        return pd.Series(np.fromiter(values, object, len(values))[places], column.index, object)

    def _restored(self, value: Any) -> Any:
        with suppress(ValueError, SyntaxError, TypeError, ArithmeticError, MemoryError, RecursionError):
            value = _READERS[self.form](as_text(value))
            return value if self.places is None else Decimal(f"{value:.{self.places}f}")
        return value


@dataclass(frozen=True)
class LongIntegers:
    """The type of whole numbers that are held as text, because a float would lose their last digits."""

    dtype: Any

    def restored(self, column: pd.Series) -> pd.Series:
        whole = PythonObjects("mixed").restored(column)
        with suppress(TypeError, ValueError, OverflowError):
            return whole.astype(self.dtype)
        return whole


def type_of_objects(column: pd.Series | pd.Index) -> Any:
    """For a DataFrame's column that has the object dtype."""
    form = pd.api.types.infer_dtype(column)
    if form in ("string", "floating", "empty"):
        return column.dtype
    values = np.asarray(column)
    blanks, filled = values[pd.isna(values)], pd.Series(values[pd.notna(values)], dtype=object)
    exponents = {value.as_tuple().exponent for value in filled} if form == "decimal" else set()
    once = filled[~filled.map(repr).duplicated()] if form.startswith("mixed") else filled[:_EXAMPLES]
    # Text that looks like a number is the likeliest to be restored wrongly, so it has examples of its own.
    kinds = [f"{type(value)} {isinstance(value, str) and value[-1:].isdigit()}" for value in once]
    return PythonObjects(
        form if form in _READERS else "mixed",
        none_for_blank=any(blank is None for blank in blanks),
        places=max(-exponents.pop(), 0) if len(exponents) == 1 and exponents.isdisjoint("F") else None,
        examples=tuple(once.groupby(np.array(kinds)).head(_EXAMPLES)),
    )


def type_in_pandas(cells: pa.Array) -> Any:
    """For a column of a file or a query, given any of its cells."""
    kind = cells.type
    if pa.types.is_decimal(kind):
        return PythonObjects("decimal", places=max(kind.scale, 0))
    forms = {
        "date": pa.types.is_date(kind),
        "time": pa.types.is_time(kind),
        "bytes": pa.types.is_binary(kind) or pa.types.is_large_binary(kind),
        "mixed": pa.types.is_nested(kind),
    }
    form = next(filter(forms.get, forms), None)
    return PythonObjects(form) if form else cells[:0].to_pandas().dtype
