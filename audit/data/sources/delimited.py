"""CSV and TSV files, as batches of text cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from audit.config.encoding import encoding_of
from audit.config.schema import ReadConfig
from audit.data.limits import MAX_LINE
from audit.data.sources.data_file import DataFile
from audit.data.sources.formats import READABLE
from audit.data.sources.layout import (
    EMPTY,
    FOOT_ROWS,
    HEAD_ROWS,
    Header,
    body,
    find_header,
    has_row_names,
    header_notes,
    listed_names_note,
    names_any,
)
from audit.data.sources.table import Batch, Table, joined, plain
from audit.errors import InputError
from audit.threads import made_ahead

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars", " ": "spaces"}
BLOCK = 1 << 23  # characters read at a time
_COLUMNS_A_BLOCK = 1000  # a wider table takes several, since each batch costs some calls for every column

# Python's own limit on a cell is shorter than a long note. It has only this one setting, for all readers.
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


class Delimited(Table):
    file: DataFile
    separator: str
    unit = "line"

    def __init__(self, file: DataFile, read: ReadConfig, wanted: Collection[str]) -> None:
        self.file, self.title = file, file.name
        with file.stream() as raw:
            self.encoding = codecs.lookup(read.encoding or encoding_of(raw)).name.removesuffix("-sig")
        # The UTF encodings show themselves. Any other bytes decode as Windows-1252, rightly or not.
        self.guessed_encoding = None if read.encoding or self.encoding.startswith("utf") else self.encoding
        given = read.header_row and read.header_row - 1
        with self._text() as stream:
            head = [self._line(stream, at + 1) for at in range(HEAD_ROWS + (given or 0))]
        head[0] = head[0].removeprefix("\ufeff")
        self._utf8("".join(head), 1)
        if not any(line.strip() for line in head):
            raise InputError(f"{self.title} is empty.")
        self.separator, header = _choose_separator(head, read.separator, [*wanted, *read.columns], given)
        named = given is None and names_any([_cells(line, self.separator) for line in head], read.columns)
        if read.columns and not named:
            self._take_listed_names(head, read)
        else:
            self._read_header(head, header, given)
        if self.separator != ",":
            self.notes.append(
                f"Cells are separated by {SEPARATORS.get(self.separator, repr(self.separator))}."
            )

    def _take_listed_names(self, head: list[str], read: ReadConfig) -> None:
        """They replace the line `header_row`, if that is set."""
        self.columns, self.above = list(read.columns), read.header_row or 0
        split = {
            separator: [_cells(line.rstrip(" \n"), separator) for line in head[self.above :]]
            for separator in ([read.separator] if read.separator else SEPARATORS)
        }
        fitting = {each: [len(row) for row in rows].count(len(self.columns)) for each, rows in split.items()}
        if any(fitting.values()):
            self.separator = max(fitting, key=lambda each: (fitting[each], each != " ", each != ","))
        self.notes = [
            listed_names_note(self.title, self.columns, split[self.separator]),
            *self._encoding_notes(),
        ]

    def _encoding_notes(self) -> list[str]:
        name = "Western European Windows text (cp1252)" if self.encoding == "cp1252" else self.encoding
        return [] if self.encoding == "utf-8" else [f"The file was read as {name}."]

    def _read_header(self, head: list[str], header: Header, given: int | None) -> None:
        # A name with a line break in it takes the header over several lines.
        start = header.row
        while given is None and start and head[start - 1].count('"') % 2 and head[header.row].count('"'):
            start -= 1
        reader = self._reader(head[start:])
        try:
            self.columns = [name.lstrip(" ") for name in next(reader, [])]
            self.above = start + reader.line_num
            rows = list(reader)
        except csv.Error as error:
            raise self._bad_quote(start + 1, error) from None
        self.notes = [*header_notes(start, self.unit), *self._encoding_notes()]
        quoted = head[start].count('"') >= 2 * len(self.columns)
        # The last of these rows may be cut short, unless the file ended first.
        if has_row_names(self.columns, rows[:-1] if head[-1] else rows, quoted, self.separator):
            self.columns.insert(0, "")
            self.notes.append("Each row starts with a row name, which has no column name and was skipped.")

    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        return made_ahead(self._batches(positions))

    def _batches(self, positions: Sequence[int]) -> Generator[Batch, None, None]:
        with self._text() as stream:
            for _ in range(self.above):
                stream.readline()
            line, held, size = self.above + 1, "", BLOCK * (1 + len(self.columns) // _COLUMNS_A_BLOCK)
            while True:
                block = stream.read(size)
                last = len(block) < size
                text = held + block + self._line(stream, line, before=(held, block))
                text = text.removeprefix("\ufeff") if line == 1 else text
                text += "" if not text or text.endswith("\n") else "\n"
                # The final rows may be totals or notes, so the last few are held until more are seen.
                cut = len(text)
                for _ in range(FOOT_ROWS):
                    cut = text.rfind("\n", 0, max(cut - 1, 0)) + 1
                batch, lines, unfinished = self._parse(text[:cut], line, positions)
                line, held = line + lines, unfinished + text[cut:]
                if last:
                    self._utf8(held, line)
                    yield joined([batch, self._irregular(held, line, positions, last=True)[0]])
                    return
                yield batch

    def _parse(self, text: str, line: int, positions: Sequence[int]) -> tuple[Batch, int, str]:
        """The batch, how many lines it took, and the text of a row that isn't finished."""
        encoded, lines = self._utf8(text, line), text.count("\n")
        names = [str(at) for at in range(len(self.columns))]
        kept = [names[at] for at in sorted({0, *positions})]
        table, block_size = None, MAX_LINE * (1 + len(names) // _COLUMNS_A_BLOCK)
        if lines and ('"' not in text or (f'{self.separator} "' not in text and '\n "' not in text)):
            with suppress(pa.ArrowInvalid):
                table = pyarrow.csv.read_csv(
                    pa.BufferReader(encoded),
                    pyarrow.csv.ReadOptions(column_names=names, block_size=block_size, use_threads=False),
                    pyarrow.csv.ParseOptions(
                        delimiter=self.separator, newlines_in_values=True, ignore_empty_lines=False
                    ),
                    pyarrow.csv.ConvertOptions(
                        column_types=dict.fromkeys(kept, pa.string()),
                        include_columns=kept,
                        null_values=[""],
                        strings_can_be_null=True,
                        check_utf8=False,
                    ),
                )
        # Arrow is fast but gives no line numbers, so its result is used only if each line is one full row.
        final = text[text.rfind("\n", 0, -1) + 1 :]
        if (
            table is None
            or len(table) != lines
            or any("\n" in cell for cell in _cells(final, self.separator))
        ):
            return self._irregular(text, line, positions, last=False)
        data = np.ones(lines, bool)
        unnamed = pc.indices_nonzero(pc.equal(pc.utf8_trim_whitespace(table["0"].fill_null("")), ""))
        if len(unnamed):
            each = text.split("\n")
            data[[at for at in unnamed.to_pylist() if not each[at].strip(f'{self.separator}" \t')]] = False
            table = table if data.all() else table.filter(data)
        cells = {at: plain(table[str(at)]) for at in positions}
        return Batch(cells, line + np.flatnonzero(data), +Counter({EMPTY: lines - len(table)})), lines, ""

    def _irregular(
        self, text: str, line: int, positions: Sequence[int], last: bool
    ) -> tuple[Batch, int, str]:
        lines = list(io.StringIO(text))
        reader = self._reader(lines)
        rows, starts, done = [], [], 0
        try:
            for row in reader:
                if reader.line_num == len(lines) and not last and row and row[-1].endswith("\n"):
                    break
                if reader.line_num > done + 1 or (row and row[-1].endswith("\n")):
                    # An unmatched quote would swallow the rows up to the next one.
                    next(self._reader(lines[done : reader.line_num], strict=True))
                rows.append(row)
                starts.append(line + done)
                done = reader.line_num
        except csv.Error as error:
            raise self._bad_quote(line + done, error) from None
        width = len(self.columns)
        least = max((at + 1 for at, name in enumerate(self.columns) if name.strip()), default=0)
        kept, left_out = body(rows, width, last)
        for at in kept:
            if len(rows[at]) < least or any(cell.strip() for cell in rows[at][width:]):
                raise InputError(
                    f"{self.place(starts[at])}: {len(rows[at])} cells, but the header has {width}. "
                    f"Mend the line, put values that hold {self.separator!r} in quotes, or check "
                    "data.read.separator and data.read.header_row."
                )
        cells = {
            position: pa.array([rows[at][position] or None for at in kept], pa.string())
            for position in positions
        }
        return Batch(cells, np.array(starts, int)[kept], left_out), done, "".join(lines[done:])

    def _reader(self, lines: list[str], strict: bool = False) -> Any:
        """Cells keep their spaces, as they do in Arrow, except for spaces before an opening quote."""
        text, aligned = "".join(lines), self.separator == " "
        if ' "' in text and not aligned:
            cell_start = f"(?<![^{re.escape(self.separator)}\\n])"
            text = re.sub(cell_start + r' *("(?:[^"]+|"")*+"?)', r"\1", text)
        return csv.reader(
            io.StringIO(text), delimiter=self.separator, skipinitialspace=aligned, strict=strict
        )

    def _bad_quote(self, line: int, error: csv.Error) -> InputError:
        return InputError(
            f"{self.place(line)}: a quote opens a cell and is not closed properly ({error}). "
            'Write a " inside a quoted cell as "".'
        )

    @contextmanager
    def _text(self) -> Iterator[IO[str]]:
        # Bytes that don't decode are kept as surrogates, for `_utf8` to find with their line.
        with self.file.stream() as raw, io.TextIOWrapper(raw, self.encoding, "surrogateescape") as stream:
            try:
                yield stream
            except UnicodeError:
                raise self._undecodable(self.title) from None

    def _utf8(self, text: str, line: int) -> bytes:
        try:
            encoded = text.encode()
        except UnicodeEncodeError as error:
            raise self._undecodable(self.place(line + text.count("\n", 0, error.start))) from None
        if "\0" in text:
            place = self.place(line + text.count("\n", 0, text.index("\0")))
            raise InputError(
                f"{place}: a null character. Give the table as {READABLE}. If it is text, remove the "
                "character, or set data.read.encoding, such as utf-16-le."
            )
        return encoded

    def _undecodable(self, place: str) -> InputError:
        return InputError(
            f"{place}: this is not {self.encoding} text. Give the table as {READABLE}. If it is text, "
            "save it as UTF-8, or set data.read.encoding to its encoding."
        )

    def _line(self, stream: IO[str], line: int, before: tuple[str, ...] = ()) -> str:
        text = stream.readline(MAX_LINE)
        if len(text) == MAX_LINE:
            line += sum(part.count("\n") for part in before)
            raise InputError(f"{self.place(line)}: over the limit of {MAX_LINE:,} characters for a line.")
        return text


def _choose_separator(
    head: list[str], chosen: str | None, wanted: Collection[str], given: int | None
) -> tuple[str, Header]:
    """The one that shows most of the wanted names, and the header that it gives."""
    headers = {
        separator: find_header([_cells(line, separator) for line in head], wanted, given)
        for separator in ([chosen] if chosen else SEPARATORS)
    }
    # Titles and names hold spaces too, so spaces separate cells only if nothing else shows the names.
    others = [header.known for separator, header in headers.items() if separator != " "]
    if others and (any(others) or headers[" "].known < 2):
        del headers[" "]
    # A decimal comma can split rows as evenly as the real separator does, but never the header.
    best = max(headers, key=lambda separator: (*headers[separator][:2], separator != ","))
    header = headers[best]
    return best if header.known or header.fit else max(headers, key=head[header.row].count), header


def _cells(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):  # a wrong separator can make one enormous cell
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return []
