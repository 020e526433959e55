"""The table in a Python object."""

from collections.abc import Iterator, Sequence
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from audit.data.feeding.dtypes import Boxed
from audit.data.feeding.objects import type_of_objects
from audit.data.sources.table import Batch, Table, from_pandas
from audit.errors import InputError
from audit.models.libraries.family import library_of
from audit.models.matrices import from_sparse


def in_memory(rows: Any) -> Any:
    """What Polars, DuckDB or Arrow holds or would compute, in pandas. Anything else is returned as it is.

    A query can give its rows in another order each time, so call this once and keep the result.
    """
    library = library_of(rows).lstrip("_")
    if library == "duckdb":
        return rows.df()
    if library == "polars" and hasattr(rows, "collect"):
        rows = rows.collect()
    return rows.to_pandas() if hasattr(type(rows), "to_pandas") else rows


def frame_table(rows: Any, title: str, names: list[str]) -> Table:
    """A DataFrame, records, one row as a Series or a dict, or an array with the columns `names` in order."""
    if rows is None or isinstance(rows, str | Path | Number):
        raise InputError(f"{title} is {rows!r}. Give the rows themselves, as a DataFrame or an array.")
    rows = in_memory(rows)
    if isinstance(rows, pd.Series) or (isinstance(rows, dict) and not any(map(np.ndim, rows.values()))):
        rows = pd.DataFrame([dict(rows)])
    elif isinstance(rows, dict) or (isinstance(rows, list) and rows and isinstance(rows[0], dict)):
        rows = pd.DataFrame(rows)
    if isinstance(rows, pd.DataFrame):
        if rows.columns.equals(pd.RangeIndex(len(names))) and not set(names) <= set(map(str, rows.columns)):
            rows = rows.set_axis(names, axis=1)
        return Frame(rows, title)
    rows = from_sparse(rows) if sparse.issparse(rows) else rows
    array = np.atleast_2d(rows if isinstance(rows, np.ndarray) else np.array(rows, dtype=object))
    if array.ndim != 2 or (names and array.shape[1] != len(names)):
        raise InputError(
            f"{title} has the shape {np.shape(array)}. Give a DataFrame, or rows of {len(names)} features."
        )
    return Frame(pd.DataFrame(array, columns=names or None), title)


class Frame(Table):
    typed = in_python = True

    def __init__(self, frame: pd.DataFrame, title: str) -> None:
        self.title, self.notes, self.rows = title, [], len(frame)
        self.values = [column for _, column in frame.items()]
        self.columns = [str(name) for name in frame.columns]
        for level, name in enumerate(frame.index.names):
            if name is not None and str(name) not in self.columns:
                self.columns.append(str(name))
                self.values.append(frame.index.get_level_values(level))

    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        yield Batch({at: from_pandas(self.values[at]) for at in positions}, np.arange(self.rows or 0))

    def dtypes(self, positions: Sequence[int]) -> dict[int, Any]:
        return {at: _dtype(self.values[at]) for at in positions}


def _dtype(column: pd.Series | pd.Index) -> Any:
    if column.dtype != object:
        return column.dtype
    if pd.api.types.infer_dtype(column) != "boolean":
        return type_of_objects(column)
    # pandas keeps booleans that have blanks among them as objects.
    if not column.hasnans:
        return np.dtype(bool)
    return Boxed.BOOLEANS_OR_NONE if any(cell is None for cell in column) else Boxed.BOOLEANS
