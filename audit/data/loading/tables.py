"""Opens the config's sources. No cell is interpreted yet, and no model is needed."""

from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from audit.config.schema import Config, SourceConfig, SourceKey
from audit.data.loading.problems import ProblemList
from audit.data.mentions import COLUMN_KEYS, mentions
from audit.data.sources.frames import frame_table
from audit.data.sources.opening import open_source
from audit.data.sources.sql.query import Query
from audit.data.sources.table import Table
from audit.errors import InputError
from audit.models.model import Model

_TITLES = {"path": "the data", "train": "the training data"}
_QUERY_TITLES = {"path": "the query", "train": "the training query", "outcomes": "the query for outcomes"}

Returned = TypeVar("Returned")
ChosenFiles = dict[SourceKey, dict[Path, str]]  # of some sources, the files to read and their names
_chosen: ContextVar[ChosenFiles] = ContextVar("chosen")


def reading_only(files: ChosenFiles, work: Callable[[], Returned]) -> Returned:
    """`work()`, during which those sources have no other files, however often they are opened."""
    token = _chosen.set(files)
    try:
        return work()
    finally:
        _chosen.reset(token)


def configured_table(
    config: Config, key: SourceKey, given: Any, problems: ProblemList, model: Model | None
) -> Table | None:
    """The table of `data.path`, `data.train` or `data.outcomes`. None if there is none, or if it can't be opened.

    `given` is rows, a path or a list of paths to use in place of the key's; its filter still applies. The names
    of a `model`'s features help to find a file's header, and name an array's columns.
    """
    needed = SourceConfig.model_fields if key == "path" else (key, "read")
    if any(problems.in_doubt("data", name) for name in needed):
        return None
    source = config.data.source(key)
    features = model.names if model and model.named else config.data.features or []
    wanted = [*features, *(name for _, name in mentions(config, COLUMN_KEYS))]
    with problems.collecting("data", "sql" if key == "path" and source.sql and given is None else key):
        if paths := _as_paths(given):
            return open_source(
                SourceConfig.model_construct(path=paths, where=source.where, read=source.read), wanted
            )
        if given is not None:
            return open_source(
                source, wanted, frame_table(given, _TITLES[key], features or (model.names if model else []))
            )
        if source.sql:
            return open_source(source, wanted, Query(source.sql, _QUERY_TITLES[key], config.data.id))
        if source.given:
            return open_source(source, wanted, only=_chosen.get({}).get(key), may_be_empty=key == "outcomes")
        if key == "path":
            raise InputError("It is required. Give the path of the rows to audit.")
        if getattr(config.data, key):
            raise InputError("It needs a path, or sql.")
    return None


def _as_paths(given: Any) -> list[Path]:
    """Empty unless `given` is a path or a list of them."""
    listed = given if isinstance(given, list | tuple) else [given]
    return list(map(Path, listed)) if all(isinstance(each, str | Path) for each in listed) else []
