"""Whether the model's levels show that a text file's encoding was guessed wrongly."""

import re
from collections.abc import Mapping

from audit.data.parsing.levels import Levels
from audit.data.sources.table import Table
from audit.models.model import Model

_NON_ASCII = r"[^\x00-\x7f]"


def misread_levels(model: Model, non_ascii: Mapping[str, set[str]], table: Table) -> list[str]:
    """A problem if a value is one of the model's levels with its accents garbled, such as 'Poznañ'.

    `non_ascii` has each feature's values that aren't plain ASCII. A level that is merely new is no problem.
    """
    features = [feature for feature in model.features if non_ascii.get(feature.name) and not feature.dropped]
    kept = model.kept_levels() if not all(feature.levels for feature in features) else []
    for feature in features:
        levels = [level for level in feature.levels or kept if isinstance(level, str) and not level.isascii()]
        if found := _garbled(sorted(non_ascii[feature.name]), levels):
            return [
                f"{table.title} was read as {table.guessed_encoding}, and '{feature.name}' then holds "
                f"'{found[0]:.60}' where the model has '{found[1]:.60}'. Set data.read.encoding to the "
                "file's encoding, such as cp1250 or cp1251, or save it as UTF-8."
            ]
    return []


def _garbled(values: list[str], levels: list[str]) -> tuple[str, str] | None:
    """An unknown value, and a level that differs from it only in its non-ASCII letters."""
    lookup = Levels(levels)
    places = {value: lookup.find(value) for value in values}
    unknown = [value.strip() for value, at in places.items() if at is None]
    # A letter that turns up in a matched level is read rightly, so its other levels are just absent.
    proven = {letter for at in places.values() if at is not None for letter in levels[at]}
    for level in levels if unknown else ():
        if not all(letter.isascii() or letter in proven for letter in level):
            shape = _shape(level.strip())
            if value := next(filter(shape.fullmatch, unknown), None):
                return value, level
    return None


def _shape(level: str) -> re.Pattern[str]:
    """Matches the level in any wrong encoding. A letter may take two bytes, and the second may look ASCII."""
    runs = re.findall(f"{_NON_ASCII}+|.", level, re.DOTALL)
    parts = (
        re.escape(run) if run.isascii() else f"{_NON_ASCII}.{{{len(run) - 1},{2 * len(run) - 1}}}"
        for run in runs
    )
    return re.compile("".join(parts), re.IGNORECASE)
