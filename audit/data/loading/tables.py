"""Opens the audited and the training data. No cell is interpreted yet, and no model is needed."""

from pathlib import Path
from typing import Any, Literal

from audit.config.schema import Config
from audit.data.loading.problems import ProblemList
from audit.data.mentions import COLUMN_KEYS, mentions
from audit.data.sources.data_file import DataFile
from audit.data.sources.frames import frame_table
from audit.data.sources.opening import open_table
from audit.data.sources.table import Table
from audit.errors import InputError
from audit.models.model import Model

_TITLES = {"path": "the data", "train": "the training data"}


def configured_table(
    config: Config, key: Literal["path", "train"], given: Any, problems: ProblemList, model: Model | None
) -> Table | None:
    """The table of `data.path` or `data.train`. None if there is none, or if it can't be opened.

    `given` is rows or a path to use in place of the key's. The names of a `model`'s features help to find
    a file's header, and name an array's columns.
    """
    if problems.in_doubt("data", key) or problems.in_doubt("data", "read"):
        return None
    source = getattr(config.data, key) if given is None else given
    features = model.names if model and model.named else config.data.features or []
    with problems.collecting("data", key):
        if isinstance(source, str | Path):
            wanted = [*features, *(name for _, name in mentions(config, COLUMN_KEYS))]
            return open_table(DataFile(Path(source)), config.data.read, wanted)
        if source is not None:
            return frame_table(source, _TITLES[key], features or (model.names if model else []))
        if key == "path":
            raise InputError("It is required. Give the path of the rows to audit.")
    return None
