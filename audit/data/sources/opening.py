"""The table in a source, or in one file."""

import re
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from audit.config.paths import names_one_file, short_names
from audit.config.schema import ReadConfig, SourceConfig
from audit.data.limits import MAX_COLUMNS
from audit.data.names import locate
from audit.data.sources.conditions import ColumnFilter
from audit.data.sources.data_file import DataFile
from audit.data.sources.file_lists import list_files
from audit.data.sources.filtered import Filtered
from audit.data.sources.formats import FORMATS, TEXT, FileFormat
from audit.data.sources.layout import lacks_names
from audit.data.sources.no_files import NoFiles
from audit.data.sources.sql.filtered_query import FilteredQuery
from audit.data.sources.sql.query import Query
from audit.data.sources.table import Table
from audit.data.sources.unreadable import refuse_by_start, refuse_url
from audit.errors import InputError

_START_BYTES = 4096


def open_source(
    source: SourceConfig,
    wanted: Collection[str],
    rows: Table | None = None,
    *,
    only: Mapping[Path, str] | None = None,
    may_be_empty: bool = False,
) -> Table:
    """The rows of the source that pass its filter. `rows` stand in for its files.

    The `wanted` column names tell which sheet, separator and header row are right. The rest is as in `list_files`.
    """
    for path in () if rows else source.path:
        refuse_url(path)
    conditions = [ColumnFilter(column, kept, source.read) for column, kept in source.where.items()]
    wanted = [*wanted, *source.where]
    open_file = partial(open_table, read=source.read, wanted=wanted)
    if rows:
        table = rows
    elif names_one_file(source.path):
        table = open_file(DataFile(source.path[0]))
        table.narrow(conditions)
    else:
        from audit.data.sources.several_files import SeveralFiles

        first, *others = short_names([source.path]).values()
        title = f"{first} and {len(others):,} more" if others else first
        files = list_files(source.path, only, may_be_empty)
        table = SeveralFiles(title, files, open_file, conditions) if files else NoFiles(title, wanted)
    if not conditions:
        return table
    return FilteredQuery(table, conditions) if isinstance(table, Query) else Filtered(table, conditions)


def open_table(file: DataFile, read: ReadConfig, wanted: Collection[str]) -> Table:
    """The table in one file. `wanted` is as in `open_source`."""
    table: Table = resolve_name(_format_of(file).table)(file, read, wanted)
    if len(table.columns) > MAX_COLUMNS:
        raise InputError(f"{file.name} has {len(table.columns):,} columns. The limit is {MAX_COLUMNS:,}.")
    unnamed = not (table.typed or read.header_row or read.columns) and lacks_names(table.columns)
    if unnamed and not any(locate(wanted, table.columns).values()):
        raise InputError(
            f"{file.name} has no row of column names. Add one, list them under data.read.columns, "
            "or set data.read.header_row."
        )
    return table


def _format_of(file: DataFile) -> FileFormat:
    with file.stream() as stream:
        start = stream.read(_START_BYTES)
    for each in FORMATS:
        if each.signature and re.match(each.signature, start, re.DOTALL):
            return each
    refuse_by_start(file.name, start)
    return TEXT
