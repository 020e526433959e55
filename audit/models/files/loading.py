"""Reads a model's file. The bytes that are hashed are the bytes that are loaded."""

import hashlib
import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from audit.config.schema import ModelConfig
from audit.errors import InputError
from audit.models.calling import first_line, quiet
from audit.models.files.other_formats import REMEDY, refuse_other_format
from audit.models.files.pickles import is_pickle, load_pickle, unpacked
from audit.models.files.skops_files import load_skops
from audit.models.files.versions import require_known_version
from audit.models.libraries.library import Library
from audit.models.libraries.registry import LIBRARIES

MAX_FILE_BYTES = 8 * 2**30
_ZIP_START = b"PK\x03\x04"  # a skops file is a zip archive


@dataclass(frozen=True)
class LoadedModel:
    estimator: Any
    file: str  # a bare name
    sha256: str


def load_model(config: ModelConfig) -> LoadedModel:
    if config.path is None:
        raise InputError("model.path is missing. Give the path of the model's file.")
    name = config.path.name
    content = _read(config.path)
    sha256 = hashlib.sha256(content).hexdigest()
    if config.sha256 is not None and config.sha256.strip().lower() != sha256:
        raise InputError(
            f"{name} has the SHA-256 {sha256}, but model.sha256 is {config.sha256}. It wasn't loaded. "
            "Get the approved file, or change model.sha256 if this one is right."
        )
    try:
        with quiet():
            return LoadedModel(_parse(content, name, config), name, sha256)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"{name} can't be loaded: {first_line(error)} It may be damaged, or saved by another version "
            "of its library. Copy or save it again."
        ) from error


def _read(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"model.path: {path} isn't a file. Give the path of the model's own file.")
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise InputError(
                f"{path.name} has {size:,} bytes, and the limit for a model is {MAX_FILE_BYTES:,}."
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"model.path: {path} can't be read: {error.strerror}. Check the path.") from error


def _parse(content: bytes, name: str, config: ModelConfig) -> Any:
    start = next(unpacked(content), b"")
    refuse_other_format(start, name)
    if content.startswith(_ZIP_START):
        _require("skops", "skops", name)
        return load_skops(content, name, config.trusted)
    for library in LIBRARIES.values():
        if library.file_start and re.match(library.file_start, content[:200], re.DOTALL):
            _require(library.module, library.package, name)
            require_known_version(library, [content], name)
            return library.reader().load(content)
    if not is_pickle(start):
        for library in LIBRARIES.values():
            if library.old_format and re.search(library.old_format, content[:300]):
                return _load_old_format(library, content, name)
        raise InputError(
            f"{name} isn't a model file that can be read. {REMEDY} Only joblib's files may be compressed."
        )
    if not config.allow_pickle:
        raise InputError(
            f"{name} is a pickle, and loading a pickle runs whatever code it holds. If you trust its source, "
            "set model.allow_pickle: true. Otherwise ask for a skops file or the library's own format."
        )
    return load_pickle(content, name)


def _load_old_format(library: Library, content: bytes, name: str) -> Any:
    """The installed version may be old enough to read it."""
    _require(library.module, library.package, name)
    try:
        return library.reader().load(content)
    except ValueError as error:
        raise InputError(f"{name} {library.why_old}") from error


def _require(module: str, package: str, name: str) -> None:
    try:
        import_module(module)
    except ImportError as error:
        raise InputError(
            f"{name} needs {module}, which isn't installed. Run: pip install {package}"
        ) from error
