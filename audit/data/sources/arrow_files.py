"""What Parquet and Feather files share, and the reading of Feather."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from audit.arrays import Ints
from audit.config.schema import ReadConfig
from audit.data.feeding.objects import type_in_pandas
from audit.data.sources.data_file import DataFile
from audit.data.sources.table import Batch, Table, from_pandas, gathered, plain

# The types of pandas that Arrow lacks, and that pandas notes in the file: periods, and those that can hold a blank.
_NOTED = re.compile(
    r"U?Int(8|16|32|64)|Float(32|64)|boolean|(u?int(8|16|32|64)|bool)\[pyarrow\]|period\[.+\]"
)


class ArrowFile(Table):
    file: DataFile
    typed = True

    def __init__(self, file: DataFile, schema: pa.Schema, rows: int) -> None:
        self.file, self.title, self.notes = file, file.name, []
        self.schema, self.stored, self.rows = schema, schema.names, rows
        described = schema.pandas_metadata or {}
        self._noted = {
            column.get("field_name"): column["numpy_type"]
            for column in described.get("columns", [])
            if _NOTED.fullmatch(str(column.get("numpy_type")))
        }
        # pandas stores an evenly spaced index as a description, not as a column.
        self.ranges = [
            index
            for index in described.get("index_columns", [])
            if isinstance(index, dict)
            and index["name"] not in (None, *self.stored)
            and len(range(index["start"], index["stop"], index["step"])) == rows
        ]
        self.columns = [*self.stored, *(str(index["name"]) for index in self.ranges)]

    def names_at(self, positions: Sequence[int]) -> dict[int, str]:
        """Of those that are stored as columns."""
        return {at: self.stored[at] for at in positions if at < len(self.stored)}

    def dtype_of(self, name: str, cells: pa.Array) -> Any:
        """One column's entry in `dtypes`, given any of its cells."""
        if name in self._noted:
            return pd.api.types.pandas_dtype(self._noted[name])
        if pa.types.is_dictionary(cells.type):  # Polars stores its levels in types that pandas doesn't take
            levels = plain(cells.dictionary).drop_null().to_pandas()
            return pd.CategoricalDtype(levels.unique(), ordered=cells.type.ordered)
        return type_in_pandas(plain(cells[:0]))

    def batch(self, part: pa.RecordBatch, positions: Sequence[int], rows: Ints) -> Batch:
        cells = {at: self._cells(part[name], name) for at, name in self.names_at(positions).items()}
        for at, index in enumerate(self.ranges, len(self.stored)):
            cells[at] = pa.array(index["start"] + index["step"] * rows)
        return Batch(cells, rows)

    def _cells(self, stored: pa.Array, name: str) -> pa.Array:
        if not self._noted.get(name, "").startswith("period"):
            return _sound(plain(stored))
        # A period is stored as a count from 1970, and the lowest integer is pandas' blank.
        counts = getattr(stored, "storage", stored).fill_null(np.iinfo(np.int64).min).to_numpy()
        return from_pandas(pd.Series(pd.arrays.PeriodArray(counts, self.dtype_of(name, stored))))


class Feather(ArrowFile):
    def __init__(self, file: DataFile, read: ReadConfig, wanted: Collection[str]) -> None:
        self.file = file
        with file.seekable() as stream:
            schema = pa.ipc.open_file(stream).schema
        super().__init__(file, schema, sum(map(len, self._parts([0] if schema.names else []))))

    def _parts(self, fields: Sequence[int]) -> Iterator[pa.RecordBatch]:
        options = pa.ipc.IpcReadOptions(included_fields=list(fields), use_threads=False)
        with self.file.seekable() as stream:
            reader = pa.ipc.open_file(stream, options=options)
            yield from map(reader.get_batch, range(reader.num_record_batches))

    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        return gathered(self._batches(positions))

    def _batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        done = 0
        for part in self._parts(sorted(self.names_at(positions))):
            with self.file.naming_damage():
                batch = self.batch(part, positions, np.arange(done, done + len(part)))
            done += len(part)
            yield batch

    def dtypes(self, positions: Sequence[int]) -> dict[int, Any]:
        names = self.names_at(positions)
        first = next(iter(self._parts(sorted(names))))
        return {at: self.dtype_of(name, first[name]) for at, name in names.items()}


def _sound(cells: pa.Array) -> pa.Array:
    """Raises for text that isn't UTF-8 and for dates off the calendar, which the reader lets through."""
    cells.validate(full=True)
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        pc.min_max(cells).as_py()
    return cells
