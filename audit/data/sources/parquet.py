"""Parquet files, a batch at a time."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from audit.config.schema import ReadConfig
from audit.data.sources.data_file import DataFile
from audit.data.sources.table import Batch, Table, plain

BATCH_CELLS = 2_000_000


class Parquet(Table):
    file: DataFile
    typed = True

    def __init__(self, file: DataFile, read: ReadConfig, wanted: Collection[str]) -> None:
        self.file, self.title, self.notes = file, file.name, []
        with file.seekable() as stream:
            parquet = ParquetFile(stream)
            self.stored, self.rows = parquet.schema_arrow.names, parquet.metadata.num_rows
            indexes = (parquet.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        # pandas stores an evenly spaced index as a description, not as a column.
        self.ranges = [
            index
            for index in indexes
            if isinstance(index, dict)
            and index["name"] not in (None, *self.stored)
            and len(range(index["start"], index["stop"], index["step"])) == self.rows
        ]
        self.columns = [*self.stored, *(str(index["name"]) for index in self.ranges)]

    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        stored = {at: self.stored[at] for at in positions if at < len(self.stored)}
        size, done = max(BATCH_CELLS // max(len(stored), 1), 1), 0
        with self.file.seekable() as stream:
            parquet = ParquetFile(
                stream, buffer_size=1 << 16, pre_buffer=False, page_checksum_verification=True
            )
            for part in parquet.iter_batches(size, columns=list(stored.values()), use_threads=False):
                rows = np.arange(done, done + len(part))
                cells = {at: _sound(plain(part[name])) for at, name in stored.items()}
                for at, index in enumerate(self.ranges, len(self.stored)):
                    cells[at] = pa.array(index["start"] + index["step"] * rows)
                yield Batch(cells, rows)
                done += len(part)

    def dtypes(self, positions: Sequence[int]) -> dict[int, Any]:
        stored = {at: self.stored[at] for at in positions if at < len(self.stored)}
        with self.file.seekable() as stream:
            parquet = ParquetFile(stream, buffer_size=1 << 16, pre_buffer=False)
            first = next(parquet.iter_batches(1, columns=list(stored.values()), use_threads=False))
        return {at: first[name].to_pandas().dtype for at, name in stored.items()}


def _sound(cells: pa.Array) -> pa.Array:
    """Raises for text that isn't UTF-8 and for dates off the calendar, which the reader lets through."""
    cells.validate(full=True)
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        pc.min_max(cells).as_py()
    return cells
