"""Parquet files, a batch at a time."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile, read_metadata

from audit.config.schema import ReadConfig
from audit.data.names import locate
from audit.data.sources.arrow_files import ArrowFile
from audit.data.sources.conditions import ColumnFilter
from audit.data.sources.data_file import DataFile
from audit.data.sources.table import BATCH_CELLS, Batch, plain


class Parquet(ArrowFile):
    def __init__(self, file: DataFile, read: ReadConfig, wanted: Collection[str]) -> None:
        with file.seekable() as stream:
            parquet = ParquetFile(stream)
            super().__init__(file, parquet.schema_arrow, parquet.metadata.num_rows)
            groups = range(parquet.num_row_groups)
            self._sizes = np.array([parquet.metadata.row_group(at).num_rows for at in groups], np.int64)
        self._groups = list(groups)  # those that are read
        self._dtypes: dict[int, Any] = {}

    def narrow(self, conditions: Sequence[ColumnFilter]) -> bool:
        found = locate([condition.column for condition in conditions], self.stored)
        usable = [(each, found[each.column][0]) for each in conditions if len(found[each.column]) == 1]
        if not (usable and self.rows):
            return bool(self.rows or not conditions)
        with self.file.seekable() as stream:
            metadata = read_metadata(stream)
        leaves = [metadata.schema.column(at).path for at in range(metadata.num_columns)]
        groups = self._groups
        for condition, at in usable:
            field = self.schema.field(at)
            if leaves.count(field.name) == 1 and not pa.types.is_nested(field.type):
                leaf = leaves.index(field.name)
                groups = [
                    group
                    for group in groups
                    if _may_pass(condition, metadata.row_group(group).column(leaf).statistics, field.type)
                ]
        self._groups = groups or self._groups[:1]  # a message can then show a row that didn't pass
        return bool(groups)

    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        names = list(self.names_at(positions).values())
        size, done = max(BATCH_CELLS // max(len(names), 1), 1), 0
        ends = np.cumsum(self._sizes[self._groups])
        skipped_before = np.cumsum(self._sizes)[self._groups] - ends
        with self.file.seekable() as stream:
            parquet = ParquetFile(
                stream, buffer_size=1 << 16, pre_buffer=False, page_checksum_verification=True
            )
            for part in parquet.iter_batches(size, self._groups, names, use_threads=False):
                rows = np.arange(done, done + len(part))
                if skipped_before.any():
                    rows += skipped_before[np.searchsorted(ends, rows, side="right")]
                yield self.batch(part, positions, rows)
                done += len(part)
        if skipped := int(self._sizes.sum() - self._sizes[self._groups].sum()):
            yield Batch({at: pa.nulls(0) for at in positions}, np.arange(0), filtered_out=skipped)

    def dtypes(self, positions: Sequence[int]) -> dict[int, Any]:
        names = self.names_at(positions)
        if new := {at: name for at, name in names.items() if at not in self._dtypes}:
            with self.file.seekable() as stream:
                parquet = ParquetFile(stream, buffer_size=1 << 16, pre_buffer=False)
                first = next(parquet.iter_batches(1, columns=list(new.values()), use_threads=False))
            self._dtypes |= {at: self.dtype_of(name, first[name]) for at, name in new.items()}
        return {at: self._dtypes[at] for at in names}


def _may_pass(condition: ColumnFilter, statistics: Any, kind: pa.DataType) -> bool:
    """Whether a row group may have a row that passes."""
    if statistics is None or not statistics.has_min_max:
        return True
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    try:
        extremes = plain(pa.array([statistics.min, statistics.max], kind))
        return condition.may_lie_between(extremes, not statistics.has_null_count or statistics.null_count > 0)
    except (pa.ArrowException, OverflowError, ValueError):  # extremes that Python can't hold rule nothing out
        return True


def rows_in(path: Path) -> int | None:
    """From the footer alone. None for another format, and for a file that is still being written."""
    try:
        return int(read_metadata(path).num_rows) if path.is_file() else None
    except (OSError, pa.ArrowException):
        return None
