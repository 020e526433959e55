"""Every table in full, as CSV: all rows, at full precision."""

import csv
from io import StringIO

from audit.report.notes.table import notes_rows
from audit.sections.listed import SECTIONS
from audit.sections.results import Results
from audit.sections.tables import Row

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_tables(results: Results) -> dict[str, str]:
    """The tables that have rows, by file name."""
    tables = {
        f"{name}.csv": list(rows(results)) for section in SECTIONS for name, rows in section.tables.items()
    }
    tables["notes.csv"] = list(notes_rows(results))
    return {name: _csv(rows) for name, rows in tables.items() if rows}


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet would take for a formula, behind an apostrophe."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith(("\t", "\r")) else text


def _csv(rows: list[Row]) -> str:
    out = StringIO()
    # Text is always quoted, so that a spreadsheet that splits at semicolons finds no cell inside it.
    writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    columns = list(dict.fromkeys(column for row in rows for column in row))
    writer.writerow(columns)
    for row in rows:
        cells = (row.get(column) for column in columns)
        writer.writerow(spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in cells)
    return out.getvalue()
