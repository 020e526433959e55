"""Cells that are merged over several rows. A workbook stores their value in the first row only."""

import re
import zipfile
from collections.abc import Iterator
from typing import IO, NamedTuple
from xml.etree import ElementTree

from python_calamine import CalamineSheet, MergedCellsNotSupported

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SPANS_ROWS = re.compile(rb'number-rows-spanned="(?!1")')


class Merged(NamedTuple):
    """Rows and the column count from 0, and `last_row` is included."""

    first_row: int
    last_row: int
    column: int


def merged_down(sheet: CalamineSheet, workbook: IO[bytes]) -> list[Merged]:
    try:
        ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # calamine doesn't read them from OpenDocument
        return list(_in_open_document(workbook, sheet.name))
    return [Merged(first, last, column) for (first, column), (last, _) in ranges if last > first]


def _in_open_document(workbook: IO[bytes], sheet: str) -> Iterator[Merged]:
    content = zipfile.ZipFile(workbook).read("content.xml")
    if not _SPANS_ROWS.search(content):
        return
    tables = ElementTree.fromstring(content).iter(f"{_TABLE}table")
    table = next(each for each in tables if each.get(f"{_TABLE}name") == sheet)
    row = 0
    for cells in table.iter(f"{_TABLE}table-row"):
        column = 0
        for cell in cells:
            if (height := _count(cell, "number-rows-spanned")) > 1:
                yield Merged(row, row + height - 1, column)
            column += _count(cell, "number-columns-repeated")
        row += _count(cells, "number-rows-repeated")


def _count(element: ElementTree.Element, attribute: str) -> int:
    return int(element.get(_TABLE + attribute, 1))
