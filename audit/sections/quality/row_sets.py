"""Finds whether a set of rows is nearly one of many earlier sets, without comparing it with each."""

from collections import defaultdict

import numpy as np

from audit.arrays import Bools


class RowSets:
    """The rows are dealt into `least` parts. Sets that differ in fewer rows than that agree in some whole part."""

    def __init__(self, least: int) -> None:
        self.least = least
        self._sets: list[int] = []  # as bits
        self._with_part: dict[tuple[int, bytes], list[int]] = defaultdict(list)

    def add(self, rows: Bools) -> None:
        for part in self._parts(rows):
            self._with_part[part].append(len(self._sets))
        self._sets.append(_bits(rows))

    def has_near_twin(self, rows: Bools) -> bool:
        """Whether a set differs from this one in at least one row, but in fewer than `least`."""
        candidates = set[int]().union(*(self._with_part.get(part, ()) for part in self._parts(rows)))
        own = _bits(rows)
        return any(0 < (own ^ self._sets[at]).bit_count() < self.least for at in candidates)

    def _parts(self, rows: Bools) -> list[tuple[int, bytes]]:
        dealt = np.append(rows, np.zeros(-len(rows) % self.least, bool)).reshape(-1, self.least)
        return list(enumerate(map(bytes, np.packbits(dealt.T.copy(), axis=1))))


def _bits(rows: Bools) -> int:
    return int.from_bytes(np.packbits(rows).tobytes())
