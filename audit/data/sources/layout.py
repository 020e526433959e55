"""Where the table is in a sheet or a text file: what is above its header, and what is below its rows."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from audit.config.typed import as_text
from audit.errors import InputError
from audit.text import fold

HEAD_ROWS = 100
FOOT_ROWS = 50
EMPTY = "empty rows"

_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?", re.I)
_TOTAL = re.compile(r"((grand )?total[se]?|sum|summe|gesamt|totaal):?", re.I)
_ID = re.compile(r"(^|_)(no|nr|number|index|row|key)$|id$")

Row = Sequence[Any]


class Header(NamedTuple):
    known: int  # how many of the wanted names it holds
    fit: int  # the width of the table, if the rows below agree on it
    row: int  # from 0


def is_blank(cell: Any) -> bool:
    return isinstance(cell, str) and not cell.strip()


def filled(row: Row) -> int:
    return sum(not is_blank(cell) for cell in row)


def find_header(rows: Sequence[Row], wanted: Collection[str], given: int | None) -> Header:
    """The row with the most wanted names; without any, the first that is as wide as the table."""
    names = {fold(name) for name in wanted}
    counts = [filled(row) for row in rows]
    widths = Counter(len(row) for row, count in zip(rows, counts, strict=True) if count > 1)
    width = widths.most_common(1)[0][0] if widths else 1
    fullest = max((count for row, count in zip(rows, counts, strict=True) if len(row) == width), default=0)
    best, best_rank = Header(0, 0, given or 0), (0, False, False)
    for at, (row, count) in enumerate(zip(rows, counts, strict=True)):
        if given in (None, at):
            known = len(names.intersection(fold(as_text(cell)) for cell in row if not is_blank(cell)))
            # A stored index leaves the first name blank.
            wide = len(row) == width and count >= max(fullest - is_blank(row[0]), 1)
            if (rank := (known, wide, count > 0)) > best_rank:
                best, best_rank = Header(known, width if wide else 0, at), rank
            if best_rank == (len(names), True, True):  # no later row can do better
                break
    return best


def names_any(rows: Sequence[Row], names: Sequence[str]) -> bool:
    """Whether one of the rows is a header that has most of these names."""
    return 2 * find_header(rows, names, None).known > len(names)


def listed_names_note(title: str, names: Sequence[str], rows: Sequence[Row]) -> str:
    """For a table whose `names` come from the config. Raises unless most of its `rows` have a cell for each."""
    widths = Counter(len(row) for row in rows if filled(row))
    width = widths.most_common(1)[0][0] if widths else len(names)
    if width < len(names) or any(filled(row[len(names) :]) for row in rows if len(row) == width):
        raise InputError(
            f"{title} has {width:,} columns, but data.read.columns lists {len(names):,}. List them all, in order."
        )
    return "The column names were taken from the config."


def lacks_names(columns: Sequence[str]) -> bool:
    """Whether a header is really a row of numbers. pandas names unnamed columns 0, 1, 2."""
    numbers = [column.strip() for column in columns if _NUMBER.fullmatch(column.strip())]
    return 2 * len(numbers) > len(columns) and numbers != [str(at) for at in range(len(numbers))]


def has_row_names(
    columns: Sequence[str], rows: Sequence[Sequence[str]], quoted: bool, separator: str
) -> bool:
    """Whether each row starts with a label that the header has no name for, as in R's `write.table`.

    A stray separator or an unnamed last column also makes rows too long, and must not shift the columns.
    """
    rows = [row for row in rows if filled(row)]
    if {len(row) for row in rows} != {len(columns) + 1} or all(is_blank(row[-1]) for row in rows):
        return False
    labels = [row[0] for row in rows]
    if quoted:
        return len(set(labels)) == len(labels) and all(map(str.strip, labels))
    counted = all(map(str.isdecimal, labels)) and all(b - a == 1 for a, b in pairwise(map(float, labels)))
    return counted and len(rows) > 1 and separator != "," and not _ID.search(fold(columns[0]))


def header_notes(row: int, unit: str) -> list[str]:
    return [f"The column names are on {unit} {row + 1}; what is above them was skipped."] if row else []


def body(rows: Sequence[Row], width: int, last: bool) -> tuple[list[int], Counter[str]]:
    """Which rows are data, and why the others aren't. Only the `last` rows can end in totals or notes."""
    kept = [at for at, row in enumerate(rows) if not all(map(is_blank, row))]
    left_out = Counter({EMPTY: len(rows) - len(kept)})
    while last and len(kept) > 1:
        row, above = rows[kept[-1]], [rows[at] for at in kept[-FOOT_ROWS:-1]]
        if _is_total(row, above):
            left_out["totals below the table"] += 1
        elif width > 2 and _is_remark(row, above):
            left_out["notes below the table"] += 1
        else:
            break
        kept.pop()
    return kept, +left_out


def _is_total(row: Row, above: Sequence[Row]) -> bool:
    """Whether the row starts with a word such as 'Total' that isn't just a level of a category."""
    at = next(at for at, cell in enumerate(row) if not is_blank(cell))
    if not _TOTAL.fullmatch(as_text(row[at]).strip()):
        return False
    words = [text for other in above if at < len(other) and _is_words(text := as_text(other[at]))]
    return row[at] not in words and (len(set(words)) == len(words) or filled(row) < len(row))


def _is_remark(row: Row, above: Sequence[Row]) -> bool:
    """Whether the row has only words in its first cell, and they don't look like that column's values."""
    if filled(row) > 1 or not _is_words(text := as_text(row[0])):
        return False
    values = [as_text(other[0]) for other in above if filled(other) > 1 and not is_blank(other[0])]
    numbered = all(re.search(r"\d", value) for value in values) and not re.search(r"\d", text)
    return bool(values) and (
        numbered or len(text.split()) > max(1, *(len(value.split()) for value in values))
    )


def _is_words(text: str) -> bool:
    return bool(text.strip()) and not _NUMBER.fullmatch(text.strip())
