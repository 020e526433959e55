"""The table in a file."""

from collections.abc import Collection

from audit.config.schema import ReadConfig
from audit.data.limits import MAX_COLUMNS
from audit.data.names import locate
from audit.data.sources.data_file import DataFile
from audit.data.sources.delimited import Delimited
from audit.data.sources.layout import lacks_names
from audit.data.sources.table import Table
from audit.errors import InputError


def open_table(file: DataFile, read: ReadConfig, wanted: Collection[str]) -> Table:
    """The `wanted` column names tell which sheet, separator and header row are right."""
    table: Table
    if file.kind == "parquet":
        from audit.data.sources.parquet import Parquet

        table = Parquet(file)
    elif file.kind == "workbook":
        from audit.data.sources.workbook import Workbook

        table = Workbook(file, read, wanted)
    else:
        table = Delimited(file, read, wanted)
    if len(table.columns) > MAX_COLUMNS:
        raise InputError(f"{file.name} has {len(table.columns):,} columns. The limit is {MAX_COLUMNS:,}.")
    unnamed = not table.typed and not read.header_row and lacks_names(table.columns)
    if unnamed and not any(locate(wanted, table.columns).values()):
        raise InputError(f"{file.name} has no row of column names. Add one, or set data.read.header_row.")
    return table
