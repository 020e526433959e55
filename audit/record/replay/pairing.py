"""Pairs each value that a run recorded with the replayed value of the same name."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

# Another processor or library build may round differently.
RELATIVE, ABSOLUTE = 1e-9, 1e-12

# The keys that name a list's entries. Any other list goes by the first of `_USUAL_NAMES` that it has.
_NAMED_BY = {
    "absences": ("part",),
    "caps": ("method",),
    "comparison.details": ("measure", "feature", "segment", "group", "scenario"),
    "comparison.measures": ("measure", "scenario"),
    "comparison.ratios": ("segment", "group"),
    "evidence.correlations": ("features",),
    "evidence.protected_inputs": ("protected", "feature"),
    "evidence.proxies": ("protected", "feature"),
    "examples": ("id",),
    "examples.reasons": (),  # their order is what a person is told
    "frameworks": ("key",),
    "frameworks.clauses": ("clause",),
    "interactions.pairs": ("features",),
    "pairs": ("features",),
    "reasons.counts": ("factor", "text"),
}
_USUAL_NAMES = ("code", "name", "feature")
_SETS_OF_NAMES = {"evidence.segments.measures", "frameworks.clauses.sections"}
# Keys that hold the program's own sentences, wherever they are.
_WORDING = {
    "next_step",
    "against",
    "asks",
    "description",
    "importance_by",
    "message",
    "noise",
    "note",
    "notes",
    "trivial",
}
_MORE_WORDING = {"absences.reason", "frameworks.title", "frameworks.as_of"}
_COUNTS_BY_SENTENCE = {"data.test.left_out", "data.train.left_out"}
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


class _Nothing:
    def __repr__(self) -> str:
        return "nothing"


NOTHING = _Nothing()


class Place(NamedTuple):
    """Where a value is in results.json."""

    path: str = ""  # as it is shown: "dependence[age].grid[0]"
    keys: tuple[str, ...] = ()  # "dependence", "grid"
    entries: tuple[str, ...] = ()  # the names of the list entries on the way: "age"

    @property
    def field(self) -> str:
        return ".".join(self.keys)

    def at_key(self, key: str) -> "Place":
        return Place(f"{self.path}.{key}".lstrip("."), (*self.keys, key), self.entries)

    def at_entry(self, names: tuple[str, ...]) -> "Place":
        return Place(f"{self.path}[{', '.join(names)}]", self.keys, (*self.entries, *names))

    def at_position(self, position: int) -> "Place":
        return self._replace(path=f"{self.path}[{position}]")

    def is_within(self, field: str) -> bool:
        return f"{self.field}.".startswith(f"{field}.")


class ValuePair(NamedTuple):
    place: Place
    recorded: Any  # NOTHING for a list entry that only the replay has
    replayed: Any  # NOTHING for what only the run has

    @property
    def is_number(self) -> bool:
        return type(self.recorded) in (int, float)

    @property
    def is_wording(self) -> bool:
        named = self.place.keys[-1] in _WORDING or self.place.field in _MORE_WORDING
        return named and isinstance(self.recorded, str)

    @property
    def quotes_other_numbers(self) -> bool:
        """Whether two sentences differ in their numbers and in nothing else."""
        before, now = str(self.recorded), str(self.replayed)
        return before != now and _NUMBER.split(before) == _NUMBER.split(now)

    def agrees(self, output_size: float) -> bool:
        """`output_size` is that of the model's outputs, whose rounding shows in sums of contributions."""
        if not (isinstance(self.recorded, float) and isinstance(self.replayed, float)):
            return bool(self.recorded == self.replayed)
        size = output_size if self.place.keys[0] in ("examples", "integrity") else 1
        return math.isclose(self.recorded, self.replayed, rel_tol=RELATIVE, abs_tol=ABSOLUTE * size)


def paired(recorded: Any, replayed: Any, place: Place) -> Iterator[ValuePair]:
    """Walks two pieces of JSON. A key that only `replayed` has is passed over."""
    if isinstance(recorded, dict) and isinstance(replayed, dict):
        if place.field in _COUNTS_BY_SENTENCE:
            yield from paired(sorted(recorded.values()), sorted(replayed.values()), place)
            return
        for key, value in recorded.items():
            yield from paired(value, replayed.get(key, NOTHING), place.at_key(key))
    elif isinstance(recorded, list) and isinstance(replayed, list):
        yield from _paired_lists(recorded, replayed, place)
    else:
        yield ValuePair(place, recorded, replayed)


def _paired_lists(recorded: list[Any], replayed: list[Any], place: Place) -> Iterator[ValuePair]:
    if place.keys[-1] in _WORDING and all(isinstance(each, str) for each in recorded):
        yield ValuePair(place, " ".join(recorded), " ".join(map(str, replayed)))
    elif place.field in _SETS_OF_NAMES:
        for name in recorded:
            yield ValuePair(place.at_entry((name,)), name, name if name in replayed else NOTHING)
    elif keys := _naming_keys([*recorded, *replayed], place):
        before, now = _by_name(recorded, keys), _by_name(replayed, keys)
        for name in before | now:
            yield from paired(before.get(name, NOTHING), now.get(name, NOTHING), place.at_entry(name[0]))
    else:
        if len(recorded) != len(replayed):
            yield ValuePair(place, f"{len(recorded)} entries", f"{len(replayed)} entries")
        for position, (first, second) in enumerate(zip(recorded, replayed, strict=False)):
            yield from paired(first, second, place.at_position(position))


def _naming_keys(entries: list[Any], place: Place) -> tuple[str, ...]:
    if not entries or not all(isinstance(entry, dict) for entry in entries):
        return ()
    usual = tuple(key for key in _USUAL_NAMES if key in entries[0])[:1]
    return _NAMED_BY.get(place.field, usual)


def _by_name(entries: list[Any], keys: tuple[str, ...]) -> dict[tuple[tuple[str, ...], int], Any]:
    """Entries that share a name are told apart by their order."""
    seen: Counter[tuple[str, ...]] = Counter()
    found = {}
    for entry in entries:
        parts = (entry[key] for key in keys if entry.get(key) is not None)
        names = tuple(name for part in parts for name in (part if isinstance(part, list) else [part]))
        seen[names] += 1
        found[names, seen[names]] = entry
    return found
