"""What every kind of input is made into before its cells are interpreted."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from audit.arrays import Ints
from audit.config.typed import as_text
from audit.data.names import locate
from audit.data.sources.data_file import DataFile
from audit.errors import InputError, listing, suggest
from audit.results.inputs import Source

if TYPE_CHECKING:
    from audit.data.sources.conditions import ColumnFilter

BATCH_CELLS = 2_000_000


@dataclass
class Batch:
    cells: dict[int, pa.Array]  # by the column's position
    places: Ints  # each row's line or row number, for messages
    left_out: Counter[str] = field(default_factory=Counter)
    filtered_out: int = 0
    separator: str | None = None  # of its own file, in a table of several


class Table(ABC):
    """A source sets `title`, `columns` and `notes`, and gives its cells through `batches`."""

    title: str  # for messages
    columns: list[str]  # blank for a column without a name
    notes: list[str]
    rows: int | None = None  # if known before reading
    typed: bool = False  # the source tells text from numbers, and missing values from both
    unit: str = "row"  # what `Batch.places` counts
    file: DataFile | None = None  # if it is just one file
    in_python: bool = False  # the rows were given as an object
    separator: str | None = None  # between a text file's cells
    guessed_encoding: str | None = None  # if neither the config nor the file's bytes settle the encoding

    @abstractmethod
    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        """One pass over the columns at these positions. Every call starts again at the first row."""

    def dtypes(self, positions: Sequence[int]) -> dict[int, Any]:
        """The types that pandas gives these columns when they have no blanks, if the source keeps types."""
        return {}

    def positions(self, names: Iterable[str]) -> dict[str, int]:
        """Where each of these columns is. One InputError lists all that are absent or repeated."""
        found = locate(names, self.columns)
        if faults := [self.why_not_found(name, at) for name, at in found.items() if len(at) != 1]:
            raise InputError(*faults)
        return {name: at[0] for name, at in found.items()}

    def why_not_found(self, name: str, positions: Sequence[int]) -> str:
        """The message for a name that `locate` found at no position, or at several."""
        if not positions:
            return f"{self.title} has no column '{name}'.{suggest(name, filter(str.strip, self.columns))}"
        columns = listing(str(at + 1) for at in positions)
        return f"{self.title}: the name '{name}' is repeated, in columns {columns}. Rename or remove all but one."

    def place(self, number: int) -> str:
        return f"{self.title}, {self.unit} {number}"

    def listed_places(self, numbers: Sequence[int]) -> str:
        return f"{self.unit}s {listing(map(str, numbers))}"

    def narrow(self, conditions: Sequence["ColumnFilter"]) -> bool:
        """Lets later passes skip rows that can't meet the conditions. False if no row can."""
        return True

    def day_first(self) -> bool | None:
        """The order of day and month, if rows that were filtered out have shown it."""
        return None

    def why_empty(self) -> str:
        return f"{self.title} has no rows."

    @property
    def size(self) -> int:
        """The bytes that count towards the limit."""
        return self.file.size if self.file else 0

    def recorded(self) -> Source:
        """Its name and its hash, after a full pass. The reader adds the counts."""
        return Source(file=self.file and self.file.name, sha256=self.file and self.file.sha256)


def gathered(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Joins small batches, so that many small files or a narrow filter cost no more than one file."""
    held: list[Batch] = []
    kind, cells = None, 0
    for batch in batches:
        if len(batch.places):
            own = batch.separator, [column.type for column in batch.cells.values()]
            if cells and (own != kind or 2 * cells >= BATCH_CELLS):
                yield joined(held)
                held, cells = [], 0
            kind, cells = own, cells + len(batch.places) * max(len(batch.cells), 1)
        held.append(batch)
    if held:
        yield joined(held)


def joined(batches: Sequence[Batch]) -> Batch:
    """The batches as one. Those that have rows must have the same types."""
    filled = [batch for batch in batches if len(batch.places)] or batches[:1]
    columns = {at: [batch.cells[at] for batch in filled] for at in filled[0].cells}
    return Batch(
        {at: pa.concat_arrays(parts) if parts[1:] else parts[0] for at, parts in columns.items()},
        np.concatenate([batch.places for batch in filled]),
        sum((batch.left_out for batch in batches), Counter()),
        sum(batch.filtered_out for batch in batches),
        filled[0].separator,
    )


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
    return mixed(text, pa.array(numbers, pa.float64()))


def mixed(text: pa.Array, numbers: pa.Array, labelled: bool = False) -> pa.Array:
    """Cells as text and, where they have one, as a number. If `labelled`, the text is each number's label."""
    names = ["as typed", "as code" if labelled else "as number"]
    return pa.StructArray.from_arrays([text.cast(pa.string()), numbers], names)


def is_labelled(cells: pa.Array) -> bool:
    return is_mixed(cells) and cells.type.get_field_index("as code") == 1


def is_mixed(cells: pa.Array) -> bool:
    return pa.types.is_struct(cells.type) and cells.type.get_field_index("as typed") == 0


def is_text(cells: pa.Array) -> bool:
    return cells.type in (pa.string(), pa.large_string())


def plain(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    """As one ordinary array, with no chunks, dictionary or views."""
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    if pa.types.is_dictionary(cells.type):
        return plain(cells.dictionary).take(cells.indices)
    # Polars' text, which Arrow can't filter and, before version 18, can't cast.
    if cells.type == pa.string_view():
        return pa.array(cells.to_numpy(zero_copy_only=False), pa.large_string())
    return cells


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
