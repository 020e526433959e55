"""Which history is a model's. Each history's folder names its owner, so that no other model joins it."""

import hashlib
import inspect
import os
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any

from audit.config.reader import ConfigFile
from audit.config.schema import Config
from audit.progress import log
from audit.record.folders import locked, replace_file
from audit.record.latest import dated_runs, manifest_of

REPORTS = Path("reports")  # where histories are, from the working directory
OWNER = "owner.txt"
_OBJECT = "python:"
_NOT_SHAPING = {"random_state", "random_seed", "n_jobs", "thread_count", "verbose", "verbosity"}
_SAME_TITLE_AND_TARGET = 2  # the most that `_likeness` gives


@dataclass(frozen=True)
class Owner:
    """What tells a model from others, and stays the same when it is retrained."""

    # The config's path from the working directory. For a mapping, the model's path, or a key for an object.
    place: str
    file: str | None  # the config's file name
    config: Config | None  # None if the config can't be read
    sha256: str | None = None  # of the config's file

    @property
    def name(self) -> str:
        return Path(self.file).stem if self.file else "audit"


def owner_of(source: Any, config_file: ConfigFile | None, model: Any = None) -> Owner:
    """`source` is the config's path or its mapping, and `model` an object given in Python."""
    config = config_file.config if config_file and not config_file.problems else None
    if isinstance(source, str | Path):
        return Owner(
            _relative(Path(source)), Path(source).name, config, config_file.sha256 if config_file else None
        )
    known = config_file.config if config_file else Config()
    if model is None and known.model.path:
        return Owner(_relative(known.model.path), None, config)
    steps = [step for _, step in getattr(model, "steps", [("", model)])]
    # Functions all have one type, so their names tell them apart.
    kinds = [getattr(step, "__qualname__", type(step).__name__) for step in steps]
    traits: list[Any] = [kinds, known.data.target]
    if "title" in known.model_fields_set:
        traits.append(known.title)  # it names the model, which may then be retuned or get other features
    else:
        features = getattr(model, "feature_names_in_", None)
        traits += [[] if features is None else sorted(map(str, features)), *map(_chosen_parameters, steps)]
    return Owner(_OBJECT + hashlib.sha256(repr(traits).encode()).hexdigest()[:16], None, config)


def _chosen_parameters(step: Any) -> list[tuple[str, Any]]:
    """Those that shape the model. Defaults are left out, since each release of a library adds some."""
    if not hasattr(step, "get_params"):
        return []
    defaults = {name: each.default for name, each in inspect.signature(type(step)).parameters.items()}
    return sorted(
        (name, value)
        for name, value in step.get_params().items()
        if isinstance(value, str | int | float)
        and "__" not in name  # a nested estimator's, whose defaults aren't known here
        and name not in _NOT_SHAPING
        and value != defaults.get(name)
    )


def find_history(root: Path, owner: Owner, name: str | None = None) -> Path:
    """The owner's history, or one that it can take over, or else a new one, called `name` if that is free."""
    folder = Path(owner.place).parent.name.strip(".")
    qualified = [f"{folder}-{owner.name}"] if folder else []
    names = [name or owner.name, *qualified]
    existing = {path: _recorded_place(path) for path in sorted(root.glob("*")) if path.is_dir()}
    for history, place in existing.items():
        # If both the title and the target are new, the path is taken to hold another model now.
        if place and _same_place(place, owner.place) and _likeness(history, owner) > 0:
            return history
    for history in sorted(existing, key=lambda path: (path.name == owner.name, path.name not in names)):
        if _can_take_over(history, existing[history], owner, names):
            return history
    numbered = (f"{names[-1]}-{number}" for number in count(2))
    folders = (root / each for each in chain(names, numbered))
    return next(path for path in folders if not _recorded_place(path) and not dated_runs(path))


def claim_history(root: Path, owner: Owner, name: str | None = None) -> Path:
    """Finds the history, and records that it is this owner's."""
    root.mkdir(parents=True, exist_ok=True)
    with locked(root):
        history = find_history(root, owner, name)
        # A config that can't be read gives too little evidence to take over runs for good.
        if _recorded_place(history) == owner.place or (owner.config is None and dated_runs(history)):
            return history
        if history.name != (name or owner.name) and not history.exists():
            log.warning(
                "%s is another model's history, so this one's is %s.", root / (name or owner.name), history
            )
        history.mkdir(exist_ok=True)
        replace_file(history / OWNER, os.fsencode(owner.place) + b"\n")
    return history


def _can_take_over(history: Path, place: str | None, owner: Owner, names: list[str]) -> bool:
    """Whether the history is this model's, though its config has moved or it records no owner (`place`)."""
    if place:
        moved = not place.startswith(_OBJECT) and not Path(place).exists() and Path(owner.place).exists()
        return moved and owner.name in history.name and _likeness(history, owner) == _SAME_TITLE_AND_TARGET
    if history.name not in (*names, owner.name) or not dated_runs(history):
        return False
    contested = history.name == owner.name and (owner.file is None or _has_namesake(Path(owner.place)))
    return _likeness(history, owner) >= (_SAME_TITLE_AND_TARGET if contested else 1)


def _likeness(history: Path, owner: Owner) -> int:
    """How many of the title and the target match the history's newest run: 0, 1 or 2. With nothing to compare, 2."""
    newest = next(filter(None, map(manifest_of, reversed(dated_runs(history)))), None)
    if newest and newest["inputs"]["config"]["file"] != owner.file:
        return 0
    if newest is None or owner.config is None:
        return _SAME_TITLE_AND_TARGET
    if (
        owner.sha256 and newest["inputs"]["config"]["sha256"] == owner.sha256
    ):  # only --set can have changed them
        return _SAME_TITLE_AND_TARGET
    settings = newest["settings"]
    return (settings["title"] == owner.config.title) + (
        settings["data"]["target"] == owner.config.data.target
    )


def _has_namesake(config: Path) -> bool:
    """Whether a config of the same name is in the working directory, or in a folder in it or beside this one."""
    folders = [Path(), *Path().glob("*"), *config.parent.parent.glob("*")]
    others = (folder / config.name for folder in folders)
    return any(os.path.isfile(other) and not _same_place(str(other), str(config)) for other in others)  # noqa: PTH113 - never raises


def _same_place(first: str, second: str) -> bool:
    # A config that is a link takes its paths from the link's folder, so only folders are resolved.
    one, other = (Path(place).parent.resolve() / Path(place).name for place in (first, second))
    return one == other


def _recorded_place(history: Path) -> str | None:
    with suppress(OSError):
        return os.fsdecode((history / OWNER).read_bytes()).strip("\r\n\0") or None
    return None


def _relative(path: Path) -> str:
    with suppress(ValueError):  # on Windows, no relative path leads to another drive
        path = Path(os.path.relpath(path))
    return path.as_posix()
