"""Which of a column's levels each key of `data.values` means."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

import pandas as pd

from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.data.parsing.levels import loose
from audit.stats.columns import MISSING, is_number, label_text

_ANSWERS: dict[Hashable, Hashable] = {"yes": Decimal(1), "no": Decimal(0)}


class LevelNames(NamedTuple):
    names: dict[str, dict[str, str]]  # by column, and by level as the data spells it
    problems: list[tuple[str, str]]  # a column, and what is wrong with its names
    unmatched: list[str]  # the columns that have none of the levels that are named


def level_names(config: Config, sides: Sequence[Dataset], classes: Sequence[str] = ()) -> LevelNames:
    """The name of each level, for the columns of `data.values`. `sides` are the audited and the training rows.

    A key that fits no level is kept, since other rows or the model itself may have that level.
    """
    found = LevelNames({}, [], [])
    for column, typed in config.data.values.items():
        features = [side.X[column] for side in sides if column in side.X]
        groups = [side.segments[column] for side in sides if column in _grouped(side)]  # type: ignore[index]
        distinct = _levels(features, typed) | set(classes if column == config.data.target else ())
        levels = distinct | {level.strip() for level in _levels(groups, typed)}
        meant = {key: _meant(key, typed, levels, distinct) for key in typed}
        if (features or groups or distinct) and typed and not any(meant.values()):
            found.unmatched.append(column)
        meant = {key: own or [_plain(key)] for key, own in meant.items()}
        if any(cells.isna().any() for cells in [*features, *groups]):
            levels.add(MISSING)
        found.problems.extend((column, fault) for fault in _faults(typed, meant, levels, distinct))
        found.names[column] = {level: typed[key].strip() for key, own in meant.items() for level in own}
    return found


def level_for(config: Config, column: str | None, typed: str, levels: Collection[str]) -> str:
    """The level that `data.values` gives this name, or else the text as it was typed."""
    named = config.data.values.get(column or "", {})
    for key, name in named.items():
        if loose(name) == loose(typed):
            return next(iter(_meant(key, named, set(levels), set(levels))), key)
    return typed


def _grouped(side: Dataset) -> Collection[Hashable]:
    return () if side.segments is None else side.segments.columns


def _levels(columns: Sequence[pd.Series], typed: Mapping[str, str]) -> set[str]:
    """An amount can have millions of values, so numbers count only if a key or a name could mean them."""
    keys = (_as_answer(text) for pair in typed.items() for text in pair)
    numbers = [float(key) for key in keys if isinstance(key, Decimal)]
    kept = (cells[cells.isin([*numbers, 0, 1])] if is_number(cells) else cells for cells in columns)
    return {label_text(level) for cells in kept for level in cells.dropna().unique()}


def _as_answer(text: str) -> Hashable:
    """As `loose`, except that yes and no are also 1 and 0."""
    return _ANSWERS.get(loose(text), loose(text))


def _meant(key: str, keys: Collection[str], levels: set[str], distinct: set[str]) -> list[str]:
    """The spellings of the level that a key means. `distinct` are those that the model tells apart."""
    alike = {level for level in levels if loose(level) == loose(key)}
    if not alike and all(_as_answer(level) in (0, 1) for level in levels):
        alike = {level for level in levels if _as_answer(level) == _as_answer(key)}
    # A key that is spelled exactly as one level doesn't also mean another that the model, or a key, tells apart.
    if key in distinct:
        alike -= distinct - {key}
    if key in levels:
        alike -= set(keys) - {key}
    return sorted(alike)


def _plain(key: str) -> str:
    return label_text(float(number)) if isinstance(number := loose(key), Decimal) else key


def _faults(
    typed: Mapping[str, str], meant: Mapping[str, list[str]], levels: set[str], distinct: set[str]
) -> Iterator[str]:
    """The messages may end up in a log, so they quote only what the config says."""
    by_level: dict[str, str] = {}
    by_name: dict[Hashable, str] = {}
    spellings = defaultdict(set)
    for level in levels.union(*meant.values()):
        spellings[loose(level)].add(level)
    for key, name in typed.items():
        if len(distinct.intersection(meant[key])) > 1:
            yield f"'{key}' fits several levels that differ only in spelling. Type each as the data has it."
        if others := {by_level.setdefault(level, key) for level in meant[key]} - {key}:
            yield f"'{min(others)}' and '{key}' are the same level. Keep one."
        elif not name.strip():
            yield f"'{key}' has a blank name. Give it one, or leave it out."
        elif (first := by_name.setdefault(loose(name), key)) != key:
            yield (
                f"'{first}' and '{key}' are both named '{name}', but a name doesn't merge levels. "
                "Give each its own, or merge them in the data."
            )
        elif spellings[loose(name)] and not spellings[loose(name)] & set(meant[key]):
            yield f"'{key}' is named '{name}', which is what other rows of the column are called. Choose another name."
