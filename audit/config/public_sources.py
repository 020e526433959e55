"""A config's data sources in the form that may travel with a report."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from audit.config.paths import short_names
from audit.config.schema import SOURCE_KEYS, DataConfig, SourceKey
from audit.config.typed import one_alone
from audit.text import fold

MASK = "redacted"
# A column that a query only selects or sorts by. Any other use of it, such as in a CASE, may spell its values.
_LISTED_COLUMN = re.compile(
    r"""(?i)(?:\b(?:select|distinct|by)\b|,)\s*(?:\w+\.)*(?:\w+|"[^"]*"|`[^`]*`|\[[^]]*])\s*(?=,|;|$|from\b)"""
)
# A partition, which is masked by its key, a numbered part of one, or a wildcard.
_TELLS_NOTHING = re.compile(r"[^=]+=.*|part-\d.*|\*+(\.\w+)*")
_ENDING = re.compile(r"\.[a-z]\w*$")

Settings = dict[str, Any]  # of `data` or of one source, as they are stored


def source_settings(data: Settings, key: SourceKey) -> Settings:
    """One source's keys, even if only its path was given."""
    source = data if key == "path" else data.get(key) or {}
    return source if isinstance(source, dict) else {"path": source}


def with_short_paths(data: Settings, config: DataConfig, folder: Path | None) -> Settings:
    """`folder` is the config's own."""
    names = short_names([config.source(key).path for key in SOURCE_KEYS], folder)
    return _with_changed(data, "path", lambda paths: _each(paths, lambda path: names[Path(path)]))


def with_masked_values(data: Settings, redact: Collection[str]) -> Settings:
    """A filter, a query's condition or a folder such as sex=F gives the value of every row that is audited."""

    def masked(where: Settings) -> Settings:
        return {name: MASK if _reveals(name, redact) else kept for name, kept in where.items()}

    def masked_query(sql: Settings) -> Settings:
        head, *conditions = re.split(r"(?i)\b(?:where|having|on|qualify)\b", sql["query"])
        used = fold(",".join([_LISTED_COLUMN.sub(" ", head), *conditions]))
        named = (re.search(rf"(?<![^\W_]){re.escape(fold(name))}(?![^\W_])", used) for name in redact)
        return sql | {"query": MASK} if any(named) else sql

    def masked_paths(paths: str | list[str]) -> Any:
        mask = masked_file if isinstance(paths, list) and len(paths) > 1 else masked_path
        return _each(paths, lambda path: mask(path, redact))

    data = _with_changed(data, "sql", masked_query)
    data = _with_changed(data, "path", masked_paths)
    return _with_changed(data, "where", masked)


def masked_path(path: str, redact: Collection[str]) -> str:
    def masked(folder: re.Match[str]) -> str:
        return (
            f"{folder[1]}={MASK}" if folder[2] != "*" and _reveals(unquote(folder[1]), redact) else folder[0]
        )

    return re.sub(r"([^/=]+)=([^/]*)", masked, path)


def masked_file(path: str, redact: Collection[str]) -> str:
    """For one of several files. Nothing shows whether names such as north.csv or N/1.csv give a column's values."""
    if not redact:
        return path
    return "/".join(
        name if _TELLS_NOTHING.fullmatch(name) else MASK + "".join(_ENDING.findall(name))
        for name in masked_path(path, redact).split("/")
    )


def _reveals(column: str, redact: Collection[str]) -> bool:
    """Whether it is a redacted column or, by its name, one of its dummies."""
    return any(re.match(rf"{re.escape(fold(name))}([_=]|$)", fold(column)) for name in redact)


def _with_changed(data: Settings, name: str, change: Callable[[Any], Any]) -> Settings:
    """With that setting changed in every source that has it."""
    for key in SOURCE_KEYS:
        source = source_settings(data, key)
        if source.get(name):
            changed = source | {name: change(source[name])}
            data = (
                changed if key == "path" else data | {key: changed if source is data[key] else changed[name]}
            )
    return data


def _each(paths: str | list[str], change: Callable[[str], str]) -> Any:
    return one_alone([change(path) for path in ([paths] if isinstance(paths, str) else paths)])
