"""What one pass over a table has to say: problems for the user, and notes for the report."""

from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from audit.arrays import Bools, Ints
from audit.data.sources.table import Table, text_of
from audit.errors import listing


class UnreadCells:
    """Takes the place of `Remarks` for a caller that only needs to know which cells couldn't be read."""

    def __init__(self) -> None:
        self.found: list[tuple[Bools, str]] = []

    def fault(self, name: str, rows: Bools, cells: pa.Array, why: str) -> None:
        self.found.append((rows, why))

    def note(self, what: str, name: str, cells: int | np.integer | None = None) -> None:
        pass


class Remarks:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.places: Ints = np.empty(0, int)  # of the current batch
        self._faults: dict[tuple[str, object], tuple[str, int]] = {}
        self._notes: dict[str, Counter[str]] = defaultdict(Counter)

    def fault(self, name: str, rows: Bools, cells: pa.Array, why: str | Callable[[str], str]) -> None:
        """Reports a column's first cell with this fault, and counts the rest. `why` may use its text."""
        if not rows.any():
            return
        key = name, why if isinstance(why, str) else None
        if key not in self._faults:
            first = int(rows.argmax())
            text = (text_of(cells.slice(first, 1))[0].as_py() or "").strip()
            held = f"holds '{text:.60}'" if text else "is blank"
            reason = why if isinstance(why, str) else why(text)
            self._faults[key] = f"{self.table.place(self.places[first])}: '{name}' {held}, {reason}", 0
        message, count = self._faults[key]
        self._faults[key] = message, count + int(rows.sum())

    def note(self, what: str, name: str, cells: int | np.integer | None = None) -> None:
        """Notes travel with the report, so they hold counts and known names, and never a value."""
        if cells is None or cells:
            self._notes[what][name] += int(cells or 0)

    def has_fault(self, name: str | None) -> bool:
        return any(faulty == name for faulty, _ in self._faults)

    def forget(self, name: str) -> None:
        self._faults = {key: fault for key, fault in self._faults.items() if key[0] != name}
        for counts in self._notes.values():
            counts.pop(name, None)

    @property
    def problems(self) -> list[str]:
        return [
            message + (f" In all, {count:,} rows have this problem." if count > 1 else "")
            for message, count in self._faults.values()
        ]

    @property
    def notes(self) -> list[str]:
        return [
            f"{what}: {listing(f'{name} ({count:,})' if count else name for name, count in counts.items())}."
            for what, counts in self._notes.items()
            if counts
        ]
