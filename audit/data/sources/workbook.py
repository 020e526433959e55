"""Excel workbooks. A sheet is read whole."""

import warnings
from collections.abc import Collection, Iterator, Sequence
from typing import IO, Any
from xml.etree.ElementTree import ParseError

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from audit.config.schema import ReadConfig
from audit.config.typed import as_text
from audit.data.names import locate
from audit.data.sources.data_file import DataFile
from audit.data.sources.layout import (
    HEAD_ROWS,
    Header,
    body,
    filled,
    find_header,
    header_notes,
    listed_names_note,
    names_any,
)
from audit.data.sources.merged_cells import Merged, merged_down
from audit.data.sources.sheet_xml import SheetXml
from audit.data.sources.table import Batch, Table, from_objects
from audit.errors import InputError, listing, suggest


class Workbook(Table):
    def __init__(self, file: DataFile, read: ReadConfig, wanted: Collection[str]) -> None:
        self.file = file
        # calamine warns unless it is told whether to load merged cells, but it fails on OpenDocument if told to.
        with file.seekable() as stream, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            try:
                self._load(stream, file.name, read, wanted)
            except (CalamineError, ParseError, KeyError) as error:
                raise InputError(
                    f"Can't read {file.name} as a workbook: {error}. Save it again, without a password."
                ) from None

    def _load(self, stream: IO[bytes], file: str, read: ReadConfig, wanted: Collection[str]) -> None:
        xml = SheetXml(stream, file)
        book = CalamineWorkbook.from_filelike(stream)
        best, header = _best_sheet(book, xml, read, wanted)
        self.title = f"{file}, sheet '{best.name}'"
        self.notes = []
        if len(book.sheet_names) > 1:
            self.notes.append(f"Read from sheet {book.sheet_names.index(best.name) + 1} of the workbook.")
        rows: list[list[Any]] = best.to_python(skip_empty_area=False, preserve_errors=True)
        margin = best.start[1] if best.start else 0
        self.uncalculated = {column - margin: at for column, at in xml.uncalculated(best.name).items()}
        listed = read.columns and not (read.header_row is None and names_any(rows[:HEAD_ROWS], read.columns))
        above = read.header_row or 0 if listed else header.row + 1
        self.first = above + 1
        self.cells = [row[margin:] if margin else row for row in rows[above:]]
        self.merged = [
            Merged(first - above, last - above, column - margin)
            for first, last, column in merged_down(best, stream)
            if above <= first < len(rows)
        ]
        if listed:
            self.columns = list(read.columns)
            self.notes.append(listed_names_note(self.title, self.columns, self.cells[:HEAD_ROWS]))
        else:
            self.columns = [as_text(cell) for cell in rows[header.row][margin:]]
            self.notes += header_notes(header.row, self.unit)

    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        kept, left_out = body(self.cells, len(self.columns), last=True)
        self._require_calculated(positions, kept)
        cells = {position: from_objects(self._column(position, kept)) for position in positions}
        yield Batch(cells, self.first + np.array(kept, int), left_out)

    def _column(self, position: int, kept: list[int]) -> list[Any]:
        """The values as a reader sees them: a merged cell in each of its rows, and an error such as #DIV/0! as text."""
        cells = [row[position] for row in self.cells]
        for first, last, column in self.merged:
            if column == position:
                cells[first : last + 1] = [cells[first]] * len(cells[first : last + 1])
        shown = (cells[at] for at in kept)
        return [cell.value if isinstance(cell, CellError) else None if cell == "" else cell for cell in shown]

    def _require_calculated(self, positions: Sequence[int], kept: list[int]) -> None:
        """Formulas in other columns, or in the totals below the table, do no harm."""
        # A row that holds only such formulas looks empty.
        ignored = {at for at, row in enumerate(self.cells) if filled(row)}.difference(kept)
        problems = []
        for position in positions:
            below = {row + 1 - self.first for row in self.uncalculated.get(position, ())}
            if rows := sorted(at for at in below - ignored if 0 <= at <= max(kept[-1:], default=at)):
                problems.append(
                    f"{self.place(self.first + rows[0])}: '{self.columns[position]}' holds a formula that was "
                    "never calculated. Open the workbook in Excel and save it, or write the values instead."
                )
        if problems:
            raise InputError(*problems)


def _best_sheet(
    book: CalamineWorkbook, xml: SheetXml, read: ReadConfig, wanted: Collection[str]
) -> tuple[CalamineSheet, Header]:
    """The one whose header has most of the wanted names."""
    file, given = xml.title, read.header_row and read.header_row - 1
    found: dict[str, Header] = {}
    for name in _candidates(book.sheet_names, read.sheet, file):
        xml.require_bounded(name)
        sheet = book.get_sheet_by_name(name)
        head = sheet.to_python(skip_empty_area=False, nrows=HEAD_ROWS + (given or 0)) if sheet.height else []
        if len(head) > (given or 0):
            header = find_header(head, [*wanted, *read.columns], given)
            if all(header.known > other.known for other in found.values()):
                best = sheet
            found[name] = header
    if not found:
        raise InputError(f"{file} has no table. Check data.read.sheet and data.read.header_row.")
    rivals = [f"'{name}'" for name, other in found.items() if other.known == found[best.name].known]
    if len(rivals) > 1:
        raise InputError(f"{file}: the sheets {listing(rivals)} fit equally well. Set data.read.sheet.")
    return best, found[best.name]


def _candidates(sheets: list[str], chosen: str | None, file: str) -> list[str]:
    if chosen is None:
        return sheets
    if not (positions := locate([chosen], sheets)[chosen]):
        raise InputError(f"data.read.sheet: {file} has no sheet '{chosen}'.{suggest(chosen, sheets)}")
    return [sheets[at] for at in positions]
