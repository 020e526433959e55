"""Reads a model's files, each once, so that the bytes that are hashed are the bytes that are loaded."""

import hashlib
import os
import posixpath
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from audit.errors import InputError

MAX_FILE_BYTES = 8 * 2**30
# Tools leave these in a folder. They are neither hashed nor loaded.
_LITTER = {"__pycache__", ".DS_Store", ".ipynb_checkpoints", ".git", "Thumbs.db"}


class ModelFolder:
    """`files` holds what has been read, by its path in the folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.files: dict[str, bytes] = {}

    def inside(self, name: object) -> str:
        """A path that one of the model's files names, in its plain form. It may not lead out of the folder."""
        plain = posixpath.normpath(str(name).replace("\\", "/"))
        leaves = PureWindowsPath(plain).anchor or plain.split("/")[0] == ".."
        if leaves or not (self.path / plain).resolve().is_relative_to(self.path.resolve()):
            raise InputError(
                f"The model names the file '{name}', which leads outside its folder, so nothing was loaded. "
                "Save the model again with all its files in the folder, and with copies in place of links."
            )
        return plain

    def read(self, name: object) -> bytes:
        return self.read_given(self.inside(name))

    def read_given(self, name: str) -> bytes:
        """The user named this file, so it may be a link to anywhere."""
        if name not in self.files:
            self.files[name] = _read(self.path / name, sum(map(len, self.files.values())))
        return self.files[name]

    def read_all(self, name: object = ".") -> dict[str, bytes]:
        """Every file under one of its folders, by its path from there."""
        top, found = self.path / self.inside(name), {}
        if not top.is_dir():
            raise InputError(
                f"The model names the folder '{name}', which isn't in {self.path}. Copy it again."
            )
        for parent, folders, files in os.walk(top):
            folders[:] = sorted(set(folders) - _LITTER)
            for each in folders:
                self.inside(Path(parent, each).relative_to(self.path).as_posix())
            for path in (Path(parent, each) for each in sorted(set(files) - _LITTER)):
                found[path.relative_to(top).as_posix()] = self.read(path.relative_to(self.path).as_posix())
        return found

    def hashes(self) -> dict[str, str]:
        return {name: hashlib.sha256(self.files[name]).hexdigest() for name in sorted(self.files)}


@dataclass(frozen=True)
class Contents:
    """What a folder says of itself. It has either one model file, or a function that loads it."""

    file: str | None = None
    load: Callable[[str | None], Any] | None = None  # takes `model.output`, and runs the folder's code
    code: Mapping[str, bytes] = field(default_factory=dict)
    features: list[str] | None = None
    trusted: tuple[str, ...] = ()  # types in a skops file that whoever saved it vouches for
    versions: Mapping[str, str] = field(default_factory=dict)  # it was saved with, by package or "python"


def _read(path: Path, already: int) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"model.path: {path} isn't a file. Give the path of the model's own file.")
        if (size := already + path.stat().st_size) > MAX_FILE_BYTES:
            what = "The model's files have at least" if already else f"{path.name} has"
            raise InputError(f"{what} {size:,} bytes, and the limit for a model is {MAX_FILE_BYTES:,}.")
        return path.read_bytes()
    except OSError as error:
        remedy = "Copy all the model's files again." if already else "Check the path."
        raise InputError(f"model.path: {path} can't be read: {error.strerror}. {remedy}") from error
