"""Every table in full, as CSV: all rows, at full precision."""

import csv
from collections.abc import Iterable
from io import StringIO
from typing import Any

from audit.report.notes.table import notes_rows
from audit.sections.listed import SECTIONS
from audit.sections.readable import readable
from audit.sections.results import Results
from audit.sections.tables import Row

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_tables(results: Results) -> dict[str, str]:
    """The tables that have rows, by file name."""
    tables = _tables(results)
    if results.data.values:
        named = _tables(readable(results))
        tables = {name: list(map(_with_names, rows, named[name])) for name, rows in tables.items()}
    tables["notes.csv"] = list(notes_rows(results))
    return {name: _csv(rows) for name, rows in tables.items() if rows}


def _tables(results: Results) -> dict[str, list[Row]]:
    return {
        f"{name}.csv": list(rows(results)) for section in SECTIONS for name, rows in section.tables.items()
    }


def _with_names(row: Row, named: Row) -> Row:
    """Programs join on the raw values, so the names get columns of their own."""
    return row | {f"readable_{column}": cell for column, cell in named.items() if cell != row[column]}


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet would take for a formula, behind an apostrophe."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")) else text


def csv_lines(rows: Iterable[Iterable[Any]]) -> str:
    out = StringIO()
    # Text is always quoted, so that a spreadsheet that splits at semicolons finds no cell inside it.
    writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for cells in rows:
        writer.writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in cells)
    return out.getvalue()


def _csv(rows: list[Row]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    return csv_lines([columns, *(map(row.get, columns) for row in rows)])
