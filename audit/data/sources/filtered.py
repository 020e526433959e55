"""A table less the rows that `where` leaves out. Their other cells are never interpreted."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from audit.arrays import Bools
from audit.config.ranges import filter_in_words
from audit.data.names import locate
from audit.data.parsing.remarks import Remarks
from audit.data.sources.conditions import ColumnFilter, Passing
from audit.data.sources.table import Batch, Table, gathered, text_of
from audit.errors import InputError, listing, suggest
from audit.results.inputs import Source


class Filtered(Table):
    def __init__(self, table: Table, conditions: Sequence[ColumnFilter]) -> None:
        self.title, self.columns, self.notes = table.title, table.columns, table.notes
        self.typed, self.unit, self.in_python = table.typed, table.unit, table.in_python
        self.separator, self.guessed_encoding = table.separator, table.guessed_encoding
        self._table, self._settled = table, False
        self._conditions = list(zip(_positions(table, conditions), conditions, strict=True))
        self._example = ""  # a row that didn't pass
        self._selection: str | None = None  # a hash of the places of those that did, unless all did

    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        return gathered(self._passing_batches(positions))

    def _passing_batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        places, whole = hashlib.sha256(), True
        for batch in self._table.batches(sorted({*positions, *(at for at, _ in self._conditions)})):
            kept = self._passing(batch)
            left = len(kept) - int(kept.sum())
            if left and not self._example:
                self._example = self._described(batch, int(kept.argmin()))
            whole &= not (left or batch.filtered_out)
            places.update(batch.places[kept].astype("<i8").tobytes())
            yield replace(
                batch,
                cells={
                    at: batch.cells[at].filter(pa.array(kept)) if left else batch.cells[at]
                    for at in positions
                },
                places=batch.places[kept],
                filtered_out=batch.filtered_out + left,
            )
        self._selection = None if whole else places.hexdigest()

    def _judged(self, batch: Batch) -> list[Passing]:
        for _, condition in self._conditions:
            condition.numbers.separator = batch.separator or self.separator
        return [condition.passing(batch.cells[at], self.typed) for at, condition in self._conditions]

    def _passing(self, batch: Batch) -> Bools:
        if not len(batch.places):
            return np.zeros(0, bool)
        judged = self._judged(batch)
        if not self._settled and any(condition.unsettled() for _, condition in self._conditions):
            self._settled = True
            for later in self._table.batches(sorted({at for at, _ in self._conditions})):
                if len(later.places):
                    self._judged(later)
            judged = self._judged(batch)
        # A cell that can't be judged does no harm if another condition leaves its row out.
        possible = np.logical_and.reduce(
            [np.logical_or.reduce([rows, *(unclear for unclear, _ in doubts)]) for rows, doubts in judged]
        )
        remarks = Remarks(self._table)
        remarks.places = batch.places
        for (at, condition), (_, doubts) in zip(self._conditions, judged, strict=True):
            for unclear, why in doubts:
                why = f"{why} The filter can't tell whether to keep the row."
                remarks.fault(condition.column, unclear & possible, batch.cells[at], why)
        if remarks.problems:
            raise InputError(*remarks.problems)
        return np.asarray(possible)

    def _described(self, batch: Batch, row: int) -> str:
        cells = {
            each.column: text_of(batch.cells[at][row : row + 1])[0].as_py() for at, each in self._conditions
        }
        held = listing(f"{name} '{text:.60}'" if text else f"a blank {name}" for name, text in cells.items())
        return f" For example, {self.place(batch.places[row])} has {held}."

    def why_empty(self) -> str:
        where = filter_in_words({each.column: each.config.model_dump() for _, each in self._conditions})
        return f"{self.title} has no rows where {where}.{self._example} Check the filter."

    def day_first(self) -> bool | None:
        shown = (condition.dates.day_first for _, condition in self._conditions)
        return next((order for order in shown if order is not None), None)

    def dtypes(self, positions: Sequence[int]) -> dict[int, Any]:
        return self._table.dtypes(positions)

    def place(self, number: int) -> str:
        return self._table.place(number)

    def listed_places(self, numbers: Sequence[int]) -> str:
        return self._table.listed_places(numbers)

    def recorded(self) -> Source:
        source = self._table.recorded()
        selection = " ".join(filter(None, [source.selection, self._selection]))
        return source.model_copy(update={"selection": selection or None})


def _positions(table: Table, conditions: Sequence[ColumnFilter]) -> list[int]:
    found = locate([condition.column for condition in conditions], table.columns)
    problems = [
        f"{table.title} has the column '{name}' more than once, so it can't be filtered by it."
        if places
        else f"{table.title} has no column '{name}' to filter by.{suggest(name, filter(str.strip, table.columns))}"
        for name, places in found.items()
        if len(places) != 1
    ]
    if problems:
        raise InputError(*problems)
    return [found[condition.column][0] for condition in conditions]
