"""Finding columns by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from audit.text import fold


def locate(wanted: Iterable[str], columns: Sequence[str]) -> dict[str, list[int]]:
    """Every position that each name could mean.

    The exact spelling wins, then one that differs only by spaces at its ends, and last one in another letter case.
    """
    exact, folded = defaultdict(list), defaultdict(list)
    for position, column in enumerate(columns):
        exact[column.strip()].append(position)
        folded[fold(column)].append(position)

    def positions(name: str) -> list[int]:
        found = exact.get(name.strip()) or folded.get(fold(name), [])
        return [at for at in found if columns[at] == name] or found

    return {name: positions(name) for name in wanted}


def is_stored_index(column: str) -> bool:
    """Whether pandas made the column up when it saved an index."""
    return bool(re.fullmatch(r"|Unnamed: \d+|__index_level_\d+__", column.strip()))
