"""The table in a file."""

import re
from collections.abc import Collection
from pkgutil import resolve_name

from audit.config.schema import ReadConfig
from audit.data.limits import MAX_COLUMNS
from audit.data.names import locate
from audit.data.sources.data_file import DataFile
from audit.data.sources.formats import FORMATS, TEXT, FileFormat
from audit.data.sources.layout import lacks_names
from audit.data.sources.table import Table
from audit.data.sources.unreadable import refuse_by_start
from audit.errors import InputError

_START_BYTES = 4096


def open_table(file: DataFile, read: ReadConfig, wanted: Collection[str]) -> Table:
    """The `wanted` column names tell which sheet, separator and header row are right."""
    table: Table = resolve_name(_format_of(file).table)(file, read, wanted)
    if len(table.columns) > MAX_COLUMNS:
        raise InputError(f"{file.name} has {len(table.columns):,} columns. The limit is {MAX_COLUMNS:,}.")
    unnamed = not table.typed and not read.header_row and lacks_names(table.columns)
    if unnamed and not any(locate(wanted, table.columns).values()):
        raise InputError(f"{file.name} has no row of column names. Add one, or set data.read.header_row.")
    return table


def _format_of(file: DataFile) -> FileFormat:
    with file.stream() as stream:
        start = stream.read(_START_BYTES)
    for each in FORMATS:
        if each.signature and re.match(each.signature, start, re.DOTALL):
            return each
    refuse_by_start(file.name, start)
    return TEXT
