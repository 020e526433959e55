"""What every kind of input is made into before its cells are interpreted."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from audit.arrays import Ints
from audit.config.typed import as_text
from audit.data.sources.data_file import DataFile


@dataclass
class Batch:
    cells: dict[int, pa.Array]  # by the column's position
    places: Ints  # each row's line or row number, for messages
    left_out: Counter[str] = field(default_factory=Counter)


class Table(ABC):
    """A source sets `title`, `columns` and `notes`, and gives its cells through `batches`."""

    title: str  # for messages
    columns: list[str]  # blank for a column without a name
    notes: list[str]
    rows: int | None = None  # if known before reading
    typed: bool = False  # the source tells text from numbers, and missing values from both
    unit: str = "row"  # what `Batch.places` counts
    file: DataFile | None = None  # None for rows that were given as an object
    separator: str | None = None  # between a text file's cells
    guessed_encoding: str | None = None  # if neither the config nor the file's bytes settle the encoding

    @abstractmethod
    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        """One pass over the columns at these positions. Every call starts again at the first row."""

    def dtypes(self, positions: Sequence[int]) -> dict[int, Any]:
        """The types that pandas gives these columns, if the source keeps them."""
        return {}

    def place(self, number: int) -> str:
        return f"{self.title}, {self.unit} {number}"


def from_pandas(column: pd.Series | pd.Index) -> pa.Array:
    if isinstance(column.dtype, pd.SparseDtype | pd.PeriodDtype | pd.IntervalDtype):
        column = np.asarray(column)
    try:
        cells = plain(pa.array(column, from_pandas=True))
    except (pa.ArrowException, OverflowError, TypeError):
        cells = None
    if cells is None or isinstance(cells.type, pa.BaseExtensionType):
        return from_objects(
            [None if gap else cell for cell, gap in zip(column, pd.isna(column), strict=True)]
        )
    return cells


def from_objects(values: Sequence[Any]) -> pa.Array:
    """Cells of mixed types. Each number is kept as a number as well as text, so it is never parsed again."""
    numbers = [
        float(cell) if isinstance(cell, Real) and not isinstance(cell, bool) else None for cell in values
    ]
    if numbers.count(None) == values.count(None) and not any(isinstance(cell, int) for cell in values):
        return pa.array(numbers, pa.float64())
    text = pa.array([None if cell is None else as_text(cell) for cell in values], pa.string())
    return pa.StructArray.from_arrays([text, pa.array(numbers, pa.float64())], ["as typed", "as number"])


def is_mixed(cells: pa.Array) -> bool:
    return pa.types.is_struct(cells.type) and cells.type.get_field_index("as typed") == 0


def is_text(cells: pa.Array) -> bool:
    return cells.type in (pa.string(), pa.large_string(), pa.string_view())


def plain(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    return cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells


def text_of(cells: pa.Array) -> pa.Array:
    """Cells as a person would type them."""
    if is_mixed(cells):
        return cells.field(0)
    if is_text(cells) or pa.types.is_integer(cells.type) or pa.types.is_null(cells.type):
        return cells.cast(pa.string())
    if pa.types.is_nested(cells.type) or isinstance(cells.type, pa.BaseExtensionType):
        return pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()], pa.string())
    coded = pc.dictionary_encode(cells)
    spelled = [
        cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else as_text(cell)
        for cell in coded.dictionary.to_pylist()
    ]
    return pc.if_else(
        pc.is_null(cells, nan_is_null=True), None, pa.array(spelled, pa.string()).take(coded.indices)
    )
