"""Refuses a model that was saved by a version of its library which the installed one may misread."""

import platform
import re
import sys
from collections.abc import Iterable, Mapping
from importlib import metadata

from audit.errors import InputError
from audit.models.libraries.library import Library
from audit.models.libraries.registry import LIBRARIES

_OLDEST_SKLEARN = (1, 5)
_SKLEARN = rb"_sklearn_version.{1,16}?(\d+\.\d+(?:\.\d+|\.dev\d+|rc\d+)*)"


def search(blocks: Iterable[bytes], pattern: bytes) -> re.Match[bytes] | None:
    """The first match in content that comes in blocks. A match may be at most 100 bytes long."""
    tail = b""
    for block in blocks:
        window = tail + block
        if (found := re.search(pattern, window, re.DOTALL)) and found.end() < len(window):
            return found
        tail = window[-100:]
    return None


def pickled_sklearn(blocks: Iterable[bytes]) -> str | None:
    """Read from the bytes, since a pickle from another version may not load at all."""
    found = search(blocks, _SKLEARN)
    return found[1].decode() if found else None


def require_same_sklearn(saved: str, name: str) -> None:
    """Another minor version may load without complaint and then predict wrongly."""
    from sklearn import __version__ as installed

    if (series := _series(saved)) == _series(installed):
        return
    wanted = saved if saved.replace(".", "").isdecimal() else f"{series[0]}.{series[1]}.*"
    remedy = f'Run: pip install "scikit-learn=={wanted}", or fit the model again with the installed version.'
    if series < _OLDEST_SKLEARN:
        remedy = "An audit can't run on a version before 1.5, so fit the model again with the installed one."
    raise InputError(
        f"{name} was saved by scikit-learn {saved}, and the installed {installed} may score it wrongly. {remedy}"
    )


def require_same_python(saved: str, blocks: Iterable[bytes], name: str) -> None:
    """cloudpickle stores a script's functions as bytecode, which another Python misreads or crashes on."""
    series = _series(saved)
    if series != sys.version_info[:2] and search(blocks, rb"\x8c\x08CodeType"):
        raise InputError(
            f"{name} holds code that Python {saved} compiled, which this Python {platform.python_version()} "
            f"can't run. Audit it with Python {series[0]}.{series[1]}, or move its classes and functions to a "
            "module and save it again."
        )


def other_than_installed(saved: Mapping[str, str]) -> list[str]:
    """The packages that are installed in another minor version than the model was saved with."""
    found = []
    for package, version in sorted(saved.items()):
        if (installed := _installed(package)) and _series(installed) != _series(version):
            found.append(f"{package} {version} (here {installed})")
    return found


def _installed(package: str) -> str | None:
    if package == "python":
        return platform.python_version()
    # A library may be installed under another package's name, as a build without GPU support is.
    for library in imported_libraries():
        if library.package == package:
            return str(sys.modules[library.module].__version__)
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def imported_libraries() -> list[Library]:
    return [library for module, library in LIBRARIES.items() if sys.modules.get(module)]


def require_known_version(library: Library, blocks: Iterable[bytes], name: str) -> None:
    """A booster reads a later version's model without complaint, and leaves out what it doesn't know."""
    if not library.version_mark or not (found := search(blocks, library.version_mark)):
        return
    # See `Library.version_mark`: a named group holds a number as one byte, and any other holds digits.
    in_bytes = [ord(part) for part in found.groupdict().values() if part]
    saved = tuple(in_bytes or [int(part) for part in found.groups() if part])
    installed = sys.modules[library.module].__version__
    if saved > _series(installed):
        version = ".".join(map(str, saved))
        raise InputError(
            f"{name} was saved by {library.title} {version}, and the installed {installed} may score it wrongly. "
            f'Run: pip install "{library.package}>={version}"'
        )


def _series(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:2]))
