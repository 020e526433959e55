"""Several files as one table. A partition folder, such as month=2026-01, gives its files a column."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from audit.arrays import Bools
from audit.config.ranges import number_in
from audit.data.feeding.objects import PythonObjects
from audit.data.names import locate
from audit.data.sources.conditions import ColumnFilter
from audit.data.sources.data_file import DataFile
from audit.data.sources.file_lists import ListedFile
from audit.data.sources.parquet import rows_in
from audit.data.sources.table import Batch, Table, gathered, is_text, mixed
from audit.errors import InputError, listing
from audit.results.inputs import Source
from audit.results.origin import joint_sha256
from audit.text import fold

_LINES = 1 << 40  # a row's place is its file's number times this, plus its place in that file
_ONLY_DATA = "If it isn't part of the data, move it, or name the files by a pattern such as *.csv."


@dataclass
class _Member:
    listed: ListedFile
    file: DataFile
    table: Table
    found: dict[str, list[int]] = field(default_factory=dict)  # where it has each of the joint columns


class SeveralFiles(Table):
    """Columns are matched by name. Files in which no row can meet the `conditions` are neither read nor hashed."""

    def __init__(
        self,
        title: str,
        files: Sequence[ListedFile],
        open_file: Callable[[DataFile], Table],
        conditions: Sequence[ColumnFilter],
    ) -> None:
        self.title, self._open_file = title, open_file
        self._keys = list(dict.fromkeys(key for file in files for key in file.partitions))
        self._unread: dict[str, int | None] = {}  # by name, each such file's rows if they are known
        self._empty: list[DataFile] = []
        self._members = self._opened(files, conditions)
        tables = [member.table for member in self._members]
        self.columns = self._joint_columns()
        self.typed = all(table.typed for table in tables)
        self.rows = _total([table.rows for table in tables])
        self.guessed_encoding = next(filter(None, (table.guessed_encoding for table in tables)), None)
        self.notes = [
            note if count == len(tables) else f"In {count:,} of the {len(tables):,} files: {note}"
            for note, count in Counter(note for table in tables for note in table.notes).items()
        ]

    def _opened(self, files: Sequence[ListedFile], conditions: Sequence[ColumnFilter]) -> list[_Member]:
        """The files to read. The others are noted in `_unread` or `_empty`."""
        first = next(filter(None, map(self._member, files)), None)
        if first is None:
            raise InputError(f"Every file in {self.title} is empty.")
        self._empty = []  # those before it are met again below
        # Where the files hold such a column themselves, it may say more than their folders do.
        self._from_folders = [key for key, at in locate(self._keys, first.table.columns).items() if not at]
        possible = self._possible(files, conditions)
        members = []
        for listed, is_possible in zip(files, possible, strict=True):
            if not is_possible:
                self._unread[listed.name] = rows_in(listed.path)
            elif member := first if listed is first.listed else self._member(listed):
                if member.table.narrow(conditions):
                    members.append(member)
                else:
                    self._unread[listed.name] = member.table.rows
        if any(member.table.rows != 0 for member in members):  # one without rows may lack the columns too
            self._empty += [member.file for member in members if member.table.rows == 0]
            members = [member for member in members if member.table.rows != 0]
        if not members:  # one file still has to show the columns
            del self._unread[first.listed.name]
            return [replace(first, table=self._open_file(first.file))]
        return members

    def _possible(self, files: Sequence[ListedFile], conditions: Sequence[ColumnFilter]) -> Bools:
        """Whether each file may hold a row that passes, going by its folders' names alone."""
        possible = np.ones(len(files), bool)
        for condition in conditions:
            if len(found := locate([condition.column], self._from_folders)[condition.column]) == 1:
                key = self._from_folders[found[0]]
                # A file outside such folders may hold the column itself.
                outside = np.array([key not in file.partitions for file in files])
                cells = _folder_cells([file.partitions.get(key) for file in files])
                possible &= outside | condition.may_pass(cells)
        return possible

    def _member(self, listed: ListedFile) -> _Member | None:
        file = DataFile(listed.path, listed.name)
        # Spark writes a part even if it has no rows for it. Any other empty file is an export that failed.
        if not file.size and listed.path.name.startswith("part-"):
            self._empty.append(file)
            return None
        try:
            return _Member(listed, file, self._open_file(file))
        except InputError as error:
            raise InputError(*(f"{problem} {_ONLY_DATA}" for problem in error.problems)) from None

    def _joint_columns(self) -> list[str]:
        columns: list[str] = []
        headers = dict.fromkeys(tuple(member.table.columns) for member in self._members)
        for header in [*headers, self._keys]:
            known = locate(header, columns)
            columns += [name for name in header if not known[name]]
        places = {header: _places(columns, header) for header in headers}
        for member in self._members:
            member.found = places[tuple(member.table.columns)]
        return columns

    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        return gathered(self._each_files_batches(positions))

    def _each_files_batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        origins = [{at: self._origin(member, at) for at in positions} for member in self._members]
        kinds = self.dtypes(positions) if self.typed else {}
        numeric = {at for at, dtype in kinds.items() if pd.api.types.is_numeric_dtype(dtype)}
        for number, (member, origin) in enumerate(zip(self._members, origins, strict=True)):
            # With no column of its own to read, a file would not show how many rows it has.
            own = sorted({place for place in origin.values() if isinstance(place, int)}) or [0]
            for batch in member.table.batches(own):
                cells = {
                    at: _alike(batch.cells[place], at in numeric)
                    if isinstance(place, int)
                    else self._folder_columns[place].take(np.full(len(batch.places), number))
                    for at, place in origin.items()
                }
                places = number * _LINES + batch.places
                yield replace(batch, cells=cells, places=places, separator=member.table.separator)

    def _origin(self, member: _Member, position: int) -> int | str:
        """The column's position in that file, or else the key of the partition folder that gives it."""
        name = self.columns[position]
        found = member.found[name]
        key = next((key for key in member.listed.partitions if fold(key) == fold(name)), None)
        if key is not None and (key in self._from_folders or not found):
            return key
        if len(found) > 1:
            raise InputError(f"{member.table.title} has the column '{name}' more than once. Keep one.")
        if not found:
            other = next((each.table.title for each in self._members if each.found[name]), "another folder")
            raise InputError(
                f"{member.table.title} has no column '{name}', though {other} has. Add or rename it. {_ONLY_DATA}"
            )
        return found[0]

    @cached_property
    def _folder_columns(self) -> dict[str, pa.Array]:
        """By partition key, each file's value."""
        return {
            key: _folder_cells([member.listed.partitions.get(key) for member in self._members])
            for key in self._keys
        }

    def dtypes(self, positions: Sequence[int]) -> dict[int, Any]:
        found: dict[int, list[Any]] = defaultdict(list)
        for member in self._members:
            origin = {at: self._origin(member, at) for at in positions}
            own = sorted({place for place in origin.values() if isinstance(place, int)})
            stored = member.table.dtypes(own) if own and member.table.rows != 0 else {}
            for at, place in origin.items():
                if isinstance(place, str):
                    found[at] += _folder_dtype(member.listed.partitions[place])
                elif place in stored:
                    found[at].append(stored[place])
        return {at: _common_dtype(dtypes) for at, dtypes in found.items() if dtypes}

    def place(self, number: int) -> str:
        file, line = divmod(int(number), _LINES)
        return self._members[file].table.place(line)

    def listed_places(self, numbers: Sequence[int]) -> str:
        return listing(f"[{self.place(number)}]" for number in numbers)

    @property
    def size(self) -> int:
        return sum(member.file.size for member in self._members)

    def recorded(self) -> Source:
        self._refuse_copies()
        read = [*(member.file for member in self._members), *self._empty]
        files = {file.name: file.sha256 for file in read}
        order = [member.file.name for member in self._members]
        reordered = order != sorted(order, key=lambda name: name.split("/"))
        return Source(
            file=self.title,
            sha256=joint_sha256(files),
            files=dict(sorted(files.items())),
            unread_files=len(self._unread),
            unread_rows=_total(list(self._unread.values())),
            selection=hashlib.sha256(ascii(order).encode()).hexdigest() if reordered else None,
        )

    def _refuse_copies(self) -> None:
        seen: dict[tuple[Any, ...], _Member] = {}
        for member in self._members:
            first = seen.setdefault((member.file.sha256, *member.listed.partitions.items()), member)
            if first is not member and any(len(batch.places) for batch in member.table.batches([0])):
                raise InputError(
                    f"{first.file.name} and {member.file.name} are exact copies, so their rows would count "
                    "twice. Remove one."
                )


def _places(columns: Sequence[str], header: Sequence[str]) -> dict[str, list[int]]:
    """As `locate`, except that a column which is spelled exactly as one name doesn't stand for another."""
    exact = set(columns)
    return {
        name: [at for at in found if header[at] == name or header[at] not in exact]
        for name, found in locate(columns, header).items()
    }


def _total(counts: Sequence[int | None]) -> int | None:
    return None if None in counts else sum(filter(None, counts))


def _alike(cells: pa.Array, numeric: bool) -> pa.Array:
    """Keeps one file's text from turning a column that others store as numbers into levels."""
    return mixed(cells, pa.nulls(len(cells), pa.float64())) if numeric and is_text(cells) else cells


def _folder_cells(values: Sequence[str | None]) -> pa.Array:
    """A folder's name has no type, so month=01 can be read as text or as a number."""
    text = pa.array(values, pa.string())
    if any(_folder_dtype(value) == [np.dtype(object)] for value in set(values)):
        return text
    numbers = [None if value is None or number_in(value) is None else float(value) for value in values]
    return mixed(text, pa.array(numbers, pa.float64()))


def _folder_dtype(value: str | None) -> list[Any]:
    """Empty for a blank."""
    if value is None:
        return []
    if number_in(value) is not None:
        return [np.dtype(np.int64 if value.lstrip("-+").isdecimal() else np.float64)]
    return [np.dtype(bool if value.lower() in ("true", "false") else object)]


def _common_dtype(dtypes: Sequence[Any]) -> Any:
    """Numbers if any file stores numbers, since a column that is all blank can have any type."""
    if all(isinstance(dtype, pd.CategoricalDtype) for dtype in dtypes):
        levels = dict.fromkeys(level for dtype in dtypes for level in dtype.categories)
        return pd.CategoricalDtype(list(levels), ordered=all(dtype.ordered for dtype in dtypes))
    distinct = list(dict.fromkeys(dtypes))
    distinct = [dtype for dtype in distinct if pd.api.types.is_numeric_dtype(dtype)] or distinct
    if objects := [dtype for dtype in distinct if isinstance(dtype, PythonObjects)]:
        return objects[0]
    if len(distinct) > 1 and pd.api.types.is_numeric_dtype(distinct[0]):
        return np.result_type(*(getattr(dtype, "numpy_dtype", dtype) for dtype in distinct))
    return distinct[0] if len(distinct) == 1 else np.dtype(object)
