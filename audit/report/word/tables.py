"""Tables: their grid, the widths of their columns, and their XML."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from audit.charts.text import width
from audit.report.word.elements import TWIPS, Xml, line, option, properties, shading, w
from audit.report.word.page import Printed
from audit.report.word.paragraphs import WordParagraph, one_space

MOST_COLUMNS = 63  # Word's limit
PADDING = 70  # twips on each side of a cell's text, as in the table style
# Text is measured in the charts' font. At this size in twips, it is as wide as 9 points of Arial.
_MEASURED_AT = 205
_SMALL_MEASURED_AT = 158  # and at this, as 7.5 points of Calibri
_WIDE_MEASURED_AT = 255  # and at this, as 9 points of bold Verdana or DejaVu Sans
_LONGEST_WORD = 1700  # twips. A longer one may be broken, unless it nearly fits the width asked for.
_STRETCH = 1.1
_BREAKS = re.compile(r"[ \n]|(?<=[a-z]-)")


@dataclass
class WordCell:
    source: Printed
    column: int
    span: int = 1
    merge: str | None = None  # "restart" where it spans rows, and "continue" in the rows below
    blocks: list["WordBlock"] = field(default_factory=list)
    fill: str | None = None
    borders: dict[str, str | None] = field(default_factory=dict)
    margins: dict[str, int] = field(default_factory=dict)

    def xml(self, widths: list[int]) -> Xml:
        sides = ("top", "left", "bottom", "right")
        lines = [line(side, self.borders.get(side), 24 if side == "left" else 4) for side in sides]
        margins = [w(side, w=self.margins[side], type="dxa") for side in sides if side in self.margins]
        position = {"bottom": "bottom", "middle": "center"}.get(self.source.css.get("vertical-align", ""))
        settings = w(
            "tcPr",
            w("tcW", w=sum(widths[self.column : self.column + self.span]), type="dxa"),
            w("gridSpan", val=self.span) if self.span > 1 else None,
            option("vMerge", self.merge),
            properties("tcBorders", *lines),
            shading(self.fill),
            properties("tcMar", *margins),
            option("vAlign", position),
        )
        return w("tc", settings, *(block.xml() for block in self.blocks))


@dataclass
class WordRow:
    cells: list[WordCell]
    is_header: bool = False
    may_split: bool = False

    def xml(self, widths: list[int]) -> Xml:
        lacking = len(widths) - sum(cell.span for cell in self.cells)
        height = max(cell.source.pixels("height") or 0 for cell in self.cells)
        settings = properties(
            "trPr",
            option("gridAfter", lacking),
            option("cantSplit", not self.may_split),
            option("trHeight", round(height * TWIPS)),
            option("tblHeader", self.is_header),
        )
        return w("tr", settings, *(cell.xml(widths) for cell in self.cells))


@dataclass
class WordTable:
    style: str  # its ID
    rows: list[WordRow]
    widths: list[int]
    banded: bool = False

    def xml(self) -> Xml:
        first_column = all(row.cells[0].source.tag == "th" for row in self.rows)
        # The bits ask for the style's first row and first column, and turn off its two kinds of band.
        look = 0x20 * self.rows[0].is_header | 0x80 * first_column | 0x200 * (not self.banded) | 0x400
        settings = w(
            "tblPr",
            w("tblStyle", val=self.style),
            w("tblW", w=sum(self.widths), type="dxa"),
            w("tblLayout", type="fixed"),
            w("tblLook", val=f"{look:04X}"),
        )
        columns = w("tblGrid", *(w("gridCol", w=each) for each in self.widths))
        return w("tbl", settings, columns, *(row.xml(self.widths) for row in self.rows))


WordBlock = WordParagraph | WordTable


def paragraphs_in(blocks: list[WordBlock]) -> Iterator[WordParagraph]:
    for block in blocks:
        if isinstance(block, WordParagraph):
            yield block
        else:
            yield from paragraphs_in(
                [each for row in block.rows for cell in row.cells for each in cell.blocks]
            )


def grid(table: Printed) -> list[tuple[Printed, WordRow]]:
    """Each row that has cells, and those cells in their columns, still empty."""
    rows = []
    for group in sorted(table.children, key=lambda group: {"thead": 0, "tfoot": 2}.get(group.tag, 1)):
        spanning: dict[int, tuple[WordCell, int]] = {}  # by column, with the last row that each covers
        for number, row in enumerate(child for child in group.children if child.tag == "tr"):
            spanning = {column: each for column, each in spanning.items() if each[1] >= number}
            if cells := _placed(row, number, spanning):
                rows.append((row, WordRow(cells, is_header=group.tag == "thead")))
    if len(rows) > 1 and all(cell.source.tag == "th" for cell in rows[0][1].cells):
        rows[0][1].is_header = True
    return rows


def _placed(row: Printed, number: int, spanning: dict[int, tuple[WordCell, int]]) -> list[WordCell]:
    """The cells of the row with that number, around those that reach down into it. It adds its own to `spanning`."""
    cells: list[WordCell] = []
    waiting, column = [child for child in row.children if child.tag in ("td", "th")], 0
    while waiting or any(start >= column for start in spanning):
        if column in spanning:
            above = spanning[column][0]
            cell = WordCell(above.source, column, above.span, "continue")
        elif waiting:
            source = waiting.pop(0)
            cell = WordCell(source, column, source.whole_number("colspan", 1, MOST_COLUMNS) or 1)
            if (down := source.whole_number("rowspan", 1, 65534)) > 1:
                cell.merge, spanning[column] = "restart", (cell, number + down - 1)
        else:
            cell = WordCell(Printed(row.element, {}, []), column)
        cells.append(cell)
        column += cell.span
    return cells


def column_widths(rows: list[WordRow], room: int) -> list[int]:
    """The widths that the page asks for. The other columns share the rest by the length of their texts.

    A column is then widened, at the cost of those with room to spare, until its words and numbers fit.
    """
    count = max(row.cells[-1].column + row.cells[-1].span for row in rows)
    asked, least, most = _needs(rows, count, room)
    for wishes in (_second_lines(rows, count), _wide_headings(rows, count)):
        if sum(roomier := [*map(max, least, wishes)]) <= room:
            least = roomier
    rest = max(room - sum(asked.values()), 1)
    demand = sum(each for column, each in enumerate(most) if column not in asked)
    wanted = [asked.get(column) or rest * each / demand for column, each in enumerate(most)]
    # Each column gets its least width, and the room that is left goes to those that want more.
    spare = [max(each * room / sum(wanted) - floor, 0) for each, floor in zip(wanted, least, strict=True)]
    share = max(room - sum(least), 0) / (sum(spare) or 1)
    widths = [floor + share * extra for floor, extra in zip(least, spare, strict=True)]
    # Rounding the edges, and not the widths, keeps their sum exact.
    edges = [round(edge * room / sum(widths)) for edge in accumulate(widths, initial=0.0)]
    return [right - left for left, right in pairwise(edges)]


def _needs(rows: list[WordRow], count: int, room: int) -> tuple[dict[int, float], list[float], list[float]]:
    """By column: the width that the page asks for, the least that keeps words whole, and that of its longest line."""
    asked: dict[int, float] = {}
    least, most = [4.0 * PADDING] * count, [4.0 * PADDING] * count
    for cell in _single_cells(rows):
        if pixels := cell.source.pixels("width", room / TWIPS):
            asked.setdefault(cell.column, pixels * TWIPS)
        content = _lines(cell.source)
        longest = max(_across(word) for word in _BREAKS.split(content))
        unbroken = max(_LONGEST_WORD, _STRETCH * asked.get(cell.column, 0))
        least[cell.column] = max(least[cell.column], min(longest, unbroken))
        most[cell.column] = max(most[cell.column], min(_across(content), room))
    return asked, least, most


def _single_cells(rows: Iterable[WordRow]) -> Iterator[WordCell]:
    return (cell for row in rows for cell in row.cells if cell.span == 1)


def _second_lines(rows: list[WordRow], count: int) -> list[float]:
    """For each column, the width at which no small line under a figure, such as its interval, wraps."""
    widths = [0.0] * count
    for cell in _single_cells(rows):
        for child in cell.source.children:
            if child.tag == "small" and child.is_block:
                across = min(_across(_lines(child), _SMALL_MEASURED_AT), _LONGEST_WORD)
                widths[cell.column] = max(widths[cell.column], across)
    return widths


def _wide_headings(rows: list[WordRow], count: int) -> list[float]:
    """For each column, the width at which its heading's words stay whole if a wide font stands in for ours."""
    widths = [0.0] * count
    for cell in _single_cells(row for row in rows if row.is_header):
        across = max(_across(word, _WIDE_MEASURED_AT) for word in _BREAKS.split(_lines(cell.source)))
        widths[cell.column] = max(widths[cell.column], min(across, _LONGEST_WORD))
    return widths


def _lines(source: Printed) -> str:
    parts = [one_space(each) if isinstance(each, str) else _lines(each) for each in source.content]
    return "\n" * (source.is_block or source.tag == "br") + "".join(parts)


def _across(content: str, size: float = _MEASURED_AT) -> float:
    return max(width(each, size) for each in content.split("\n")) + 2 * PADDING
