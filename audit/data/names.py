"""Finding columns by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from audit.text import fold


def locate(wanted: Iterable[str], columns: Sequence[str]) -> dict[str, list[int]]:
    """Every position that each name could mean. The exact spelling wins over a folded one."""
    exact, folded = defaultdict(list), defaultdict(list)
    for position, column in enumerate(columns):
        exact[column.strip()].append(position)
        folded[fold(column)].append(position)
    found = {name: exact.get(name.strip()) or folded.get(fold(name), []) for name in wanted}
    return {
        name: [at for at in positions if columns[at] == name]
        if _told_apart(name, columns, positions)
        else positions
        for name, positions in found.items()
    }


def _told_apart(name: str, columns: Sequence[str], positions: list[int]) -> bool:
    return len(positions) > 1 and any(columns[at] == name for at in positions)


def is_stored_index(column: str) -> bool:
    """Whether pandas made the column up when it saved an index."""
    return bool(re.fullmatch(r"|Unnamed: \d+|__index_level_\d+__", column.strip()))
