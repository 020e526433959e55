"""Pickles and joblib files, and what to do when one doesn't fit this environment."""

import io
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from audit.errors import InputError
from audit.models.files import versions
from audit.models.libraries.registry import LIBRARIES

# How pickles begin: from protocol 2 on, and before it.
_STARTS = rb"\x80[\x02-\x05]|c[\w.]+\n\w+\n"
_PACKERS = {
    b"\x1f\x8b": "gzip",
    b"BZh": "bz2",
    b"\xfd7zXZ": "lzma",
    b"\x5d\x00\x00": "lzma",
    b"\x04\x22\x4d\x18": "lz4.frame",
}
_ZLIB = rb"\x78[\x01\x5e\x9c\xda]"
_ZLIB_BLOCK = 2**16  # which unpacks to at most a thousand times as much
_PACKAGES = {
    "category_encoders": "category-encoders",
    "cloudpickle": "cloudpickle",
    "dill": "dill",
    "feature_engine": "feature-engine",
    "imblearn": "imbalanced-learn",
    "sksurv": "scikit-survival",
} | {module: library.package for module, library in LIBRARIES.items()}


def is_pickle(start: bytes) -> bool:
    return re.match(_STARTS, start[:200]) is not None


def load_pickle(content: bytes, name: str) -> Any:
    if saved := versions.pickled_sklearn(unpacked(content)):
        versions.require_same_sklearn(saved, name)
    try:
        return _unpickled(content, name)
    except Exception as error:
        for library in versions.imported_libraries():
            if library.old_format and versions.search(unpacked(content), library.old_format):
                raise InputError(f"{name} {library.why_old}") from error
        raise
    finally:  # loaded or not, a later version is the first thing to put right
        for library in versions.imported_libraries():
            versions.require_known_version(library, unpacked(content), name)


def require_loadable_pickles(files: Mapping[str, bytes], python: str | None, name: str) -> None:
    """For a folder, whose own code may load any of its pickles. `python` is the version that saved it."""
    for content in files.values():
        start = b""
        with suppress(Exception):  # a file of another kind may begin as a compressed one does
            start = next(unpacked(content))
        if is_pickle(start) and (saved := versions.pickled_sklearn(unpacked(content))):
            versions.require_same_sklearn(saved, name)
        if is_pickle(start) and python:
            versions.require_same_python(python, unpacked(content), name)


def _unpickled(content: bytes, name: str) -> Any:
    import joblib

    try:
        return joblib.load(io.BytesIO(content))
    except AttributeError as error:
        if "__main__" not in str(error):
            raise
        wanted = re.findall(r"attribute '([\w.]+)'", str(error)) or ["a class or function"]
        raise InputError(
            f"{name} needs {wanted[0]}, which was defined in the script or notebook that saved it. "
            "Move that code to a module, import it from there, save the model again, "
            "and name the module's folder in model.code."
        ) from error


def missing_module(module: str, name: str) -> str:
    top = module.partition(".")[0]
    if top in _PACKAGES and find_spec(top) is None:
        return f"{name} needs {top}, which isn't installed. Run: pip install {_PACKAGES[top]}"
    if top in (*_PACKAGES, "numpy", "pandas", "scipy"):
        return f"{name} needs {module}, which this {top} lacks. Install the version that saved the model."
    return (
        f"{name} needs the module '{module}', which can't be imported. If it is the modelling team's own "
        "code, get it from them and name its folder in model.code; otherwise install the package that has it."
    )


def unpacked(content: bytes) -> Iterator[bytes]:
    """In blocks, with any of joblib's kinds of compression undone."""
    if re.match(_ZLIB, content):
        inflater = zlib.decompressobj()
        for start in range(0, len(content), _ZLIB_BLOCK):
            yield inflater.decompress(content[start : start + _ZLIB_BLOCK])
        return
    stream = io.BytesIO(content)
    module = next((name for start, name in _PACKERS.items() if content.startswith(start)), None)
    yield from iter(partial((import_module(module).open(stream) if module else stream).read, 2**20), b"")
