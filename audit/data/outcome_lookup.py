"""Labels from a source of their own, matched to rows by ID."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from audit.arrays import Floats, Ints
from audit.data.dataset import Dataset
from audit.errors import InputError
from audit.results.inputs import Source

Ids = Mapping[str, Any]  # by ID column, an array of text

# What pandas adds when it saves whole numbers or days as text.
_PADDING = r"^(-?\d+)\.0+$|^(\d{4}-\d\d-\d\d)[ T]00:00:00(?:\.0+)?$"
_MOST_NEAR = 0.01  # of the rows matched; so few IDs can resemble others by chance
NONE_MATCHED = "None of their IDs is among the outcomes, so these rows have no labels."


class OutcomeLookup:
    """IDs are compared as text. Where either side stores them as numbers, leading zeros can't count."""

    def __init__(self, rows: Dataset, title: str, numbered: Collection[str]) -> None:
        """`numbered` are the ID columns that are stored as numbers."""
        assert rows.y is not None
        self.title, self.source, self._numbered = title, rows.source, frozenset(numbered)
        self._ids = {str(name): column.to_numpy() for name, column in rows.ids.items()}
        self._labels = np.append(rows.y, np.nan)
        self._indexes: dict[frozenset[str] | None, pd.Series] = {}
        self.audited: Matching | None = None  # of the last pass over the audited rows

    def __len__(self) -> int:
        return len(self._labels) - 1

    def labels(self, matches: Ints) -> Floats:
        return self._labels[matches]

    def matches(self, ids: Ids, numbered: Collection[str]) -> Ints:
        """Each ID's row among the outcomes, or -1."""
        return self._find(ids, self._numbered.union(numbered))

    def near_matches(self, ids: Ids) -> Ints:
        """Likewise, despite leading zeros and letter case."""
        return self._find(ids, None)

    def id_at(self, row: int) -> str:
        return " / ".join(column[row] for column in self._ids.values())

    def _find(self, ids: Ids, numbered: frozenset[str] | None) -> Ints:
        if numbered not in self._indexes:
            keys = pd.Index(_keys(self._ids, numbered), dtype=object)
            again = keys.duplicated()
            if numbered is not None and again.any():
                first, second = np.flatnonzero(keys == keys[again][0])[:2]
                raise InputError(
                    f"{self.title}: the IDs '{self.id_at(first)}' and '{self.id_at(second)}' would match the "
                    "same row. Remove one, or store the IDs as text on both sides."
                )
            self._indexes[numbered] = pd.Series(np.flatnonzero(~again), keys[~again])
        rows = self._indexes[numbered]
        return np.append(rows.to_numpy(), -1)[
            rows.index.get_indexer(pd.Index(_keys(ids, numbered), dtype=object))
        ]


class Matching:
    """What one pass over a table found among the outcomes."""

    def __init__(self, outcomes: OutcomeLookup) -> None:
        self.outcomes, self.unmatched = outcomes, 0
        self.taken = np.zeros(len(outcomes), bool)
        self.source: Source | None = None  # of the table, once it has been read
        self._near = np.full(len(outcomes), None, object)  # an unmatched ID that resembles each outcome's

    def add(self, ids: Ids, numbered: Collection[str]) -> Ints:
        """Each row's match, or -1."""
        matches = self.outcomes.matches(ids, numbered)
        self.taken[matches[matches >= 0]] = True
        if (lone := matches < 0).any():
            self.unmatched += int(lone.sum())
            rest = {name: column[lone] for name, column in ids.items()}
            near = self.outcomes.near_matches(rest)
            for at in np.flatnonzero(near >= 0):
                self._near[near[at]] = " / ".join(column[at] for column in rest.values())
        return matches

    def problems(self, title: str) -> list[str]:
        near = np.flatnonzero(pd.notna(self._near) & ~self.taken)
        if len(near) <= _MOST_NEAR * self.taken.sum():
            return []
        others = f" In all, {len(near):,} IDs differ in this way." if len(near) > 1 else ""
        return [
            f"{title} has the ID '{self._near[near[0]]}', and {self.outcomes.title} has "
            f"'{self.outcomes.id_at(near[0])}', so they don't match. Write the IDs alike in both.{others}"
        ]

    def recorded(self, source: Source) -> Source:
        """The table's source, with that of its labels."""
        self.source = source
        labels = self.outcomes.source.model_copy(update={"rows_used": int(self.taken.sum())})
        return source.model_copy(update={"outcomes": labels, "unmatched": self.unmatched})

    def why_not_for_training(self) -> str | None:
        """Training rows that share IDs with other, audited rows would get those rows' labels."""
        audited = self.outcomes.audited
        if not self.taken.any():
            return NONE_MATCHED
        if audited and audited.source and self.source and self.source.same_rows(audited.source):
            return None
        if audited and (audited.taken & self.taken).any():
            return "They share IDs with the audited rows, so the outcomes weren't joined to them."
        return None


def _keys(ids: Ids, numbered: Collection[str] | None) -> Any:
    """Without `numbered`, all leading zeros and letter case are ignored."""
    parts = []
    for name, column in ids.items():
        text = pc.replace_substring_regex(pa.array(column, pa.string()), _PADDING, r"\1\2")
        if numbered is None or name in numbered:
            text = pc.replace_substring_regex(text, r"^0+(\d+)$", r"\1")
        parts.append(pc.utf8_lower(text) if numbered is None else text)
    return pc.binary_join_element_wise(*parts, "\x1f").to_numpy(zero_copy_only=False)
