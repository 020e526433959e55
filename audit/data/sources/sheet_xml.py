"""Searches an .xlsx sheet's XML for uncalculated formulas and huge sizes, which calamine misses."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree

from audit.data.limits import MAX_SHEET_CELLS
from audit.errors import InputError

_BLOCK = 1 << 24
_EXTENT = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')
# A formula's column, row, attributes and stored result, if it has one. Some writers give the tags a prefix.
_FORMULA = re.compile(
    rb'<(?:\w+:)?c (?=[^>]*?\br="([A-Z]+)(\d+)")([^>/]*)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*<[^>]*>)\s*'
    rb"(?:<(?:\w+:)?(?:v|is)\b[^>]*>([^<]*))?"
)


class SheetXml:
    """Finds nothing in other kinds of workbook."""

    def __init__(self, stream: IO[bytes], title: str) -> None:
        self.title = title
        self.parts: dict[str, str] = {}
        self.awaits_calculation = False
        if zipfile.is_zipfile(stream):
            self.archive = zipfile.ZipFile(stream)
            if "xl/workbook.xml" in self.archive.namelist():
                links = {
                    link.get("Id"): link.get("Target", "") for link in self._xml("_rels/workbook.xml.rels")
                }
                book = self._xml("workbook.xml")
                self.awaits_calculation = any(
                    entry.get("fullCalcOnLoad") in ("1", "true") for entry in book.iterfind("{*}calcPr")
                )
                for sheet in book.iterfind(".//{*}sheet"):
                    link = next(value for key, value in sheet.items() if key.endswith("}id"))
                    self.parts[sheet.get("name", "")] = "xl/" + links[link].removeprefix("/xl/")
        stream.seek(0)

    def require_bounded(self, sheet: str) -> None:
        """The reader allots memory for the whole rectangle, so one stray cell can end the process."""
        stated = _EXTENT.search(next(self._blocks(sheet, 4096), b""))
        if stated and 1 < _column(stated[1]) * int(stated[2]) <= MAX_SHEET_CELLS:
            return
        columns = rows = 0
        for block in self._blocks(sheet):
            cells = _FILLED.findall(block)
            columns = max([columns, *map(_column, {letters for letters, _ in cells})])
            rows = int(cells[-1][1]) if cells else rows
        if columns * rows > MAX_SHEET_CELLS:
            raise InputError(
                f"{self.title}, sheet '{sheet}' spans {rows:,} rows and {columns:,} columns, over the "
                f"limit of {MAX_SHEET_CELLS:,} cells. Clear any stray cells, or save the table as CSV."
            )

    def uncalculated(self, sheet: str) -> dict[int, set[int]]:
        """By column, the rows whose formulas have no result. Both count from 0.

        XlsxWriter stores 0 for every formula, and asks for the workbook to be calculated when it is opened.
        """
        absent, zeros, calculated = defaultdict(set), defaultdict(set), set()
        for block in self._blocks(sheet):
            for found in _FORMULA.finditer(block) if b"f>" in block or b' si="' in block else []:
                letters, row, attributes, result = found.groups()
                is_text = b't="str"' in attributes or b't="inlineStr"' in attributes
                if result is None or not (result or is_text):
                    absent[letters].add(int(row) - 1)
                elif result == b"0" and self.awaits_calculation:
                    zeros[letters].add(int(row) - 1)
                else:
                    calculated.add(letters)
        for letters in zeros.keys() - calculated:
            absent[letters] |= zeros[letters]
        return {_column(letters) - 1: rows for letters, rows in absent.items()}

    def _xml(self, part: str) -> ElementTree.Element:
        return ElementTree.fromstring(self.archive.read(f"xl/{part}"))

    def _blocks(self, sheet: str, size: int = _BLOCK) -> Iterator[bytes]:
        """Each begins with the unfinished row of the one before."""
        if sheet in self.parts:
            with self.archive.open(self.parts[sheet]) as part:
                rest = b""
                while block := part.read(size):
                    yield rest + block
                    rest = block.rpartition(b"</row>")[2]


def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
