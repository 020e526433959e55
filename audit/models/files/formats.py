"""One file's bytes become an object. The format is told from the content, whatever the file's name."""

import re
from collections.abc import Sequence
from typing import Any

from audit.errors import InputError
from audit.models.files.other_formats import REMEDY, refuse_other_format
from audit.models.files.pickles import is_pickle, load_pickle, unpacked
from audit.models.files.skops_files import load_skops
from audit.models.files.versions import require_known_version
from audit.models.libraries.library import Library, imported
from audit.models.libraries.registry import LIBRARIES

_ZIP_START = b"PK\x03\x04"  # a skops file is a zip archive


def owning_library(content: bytes) -> Library | None:
    """The library whose own format this is."""
    for library in LIBRARIES.values():
        if library.file_start and re.match(library.file_start, content[:200], re.DOTALL):
            return library
    return None


def parse(content: bytes, name: str, allow_pickle: bool, trusted: Sequence[str]) -> Any:
    start = next(unpacked(content), b"")
    refuse_other_format(start, name)
    if content.startswith(_ZIP_START):
        imported("skops", "skops", name)
        return load_skops(content, name, trusted)
    if library := owning_library(content):
        library.imported(name)
        require_known_version(library, [content], name)
        return library.submodule().load(content)
    if not is_pickle(start):
        for library in LIBRARIES.values():
            if library.old_format and re.search(library.old_format, content[:300]):
                return _load_old_format(library, content, name)
        raise InputError(
            f"{name} isn't a model file that can be read. {REMEDY} Only joblib's files may be compressed."
        )
    if not allow_pickle:
        raise InputError(
            f"{name} is a pickle, and loading a pickle runs whatever code it holds. If you trust its source, "
            "set model.allow_pickle: true. Otherwise ask for a skops file or the library's own format."
        )
    return load_pickle(content, name)


def _load_old_format(library: Library, content: bytes, name: str) -> Any:
    """The installed version may be old enough to read it."""
    library.imported(name)
    try:
        return library.submodule().load(content)
    except ValueError as error:
        raise InputError(f"{name} {library.why_old}") from error
