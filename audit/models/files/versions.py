"""Refuses a model that was saved by a version of its library which the installed one may misread."""

import re
import sys
from collections.abc import Iterable

from audit.errors import InputError

_OLDEST_SKLEARN = (1, 5)
_SKLEARN = rb"_sklearn_version.{1,16}?(\d+\.\d+(?:\.\d+|\.dev\d+|rc\d+)*)"
# Where each booster writes its version, in its own files and so in pickles. LightGBM's is that of its format.
_BOOSTERS = {
    "xgboost": (
        "XGBoost",
        rb'version(?:"\s*:\s*\[\s*(\d+),\s*(\d+),|\[#L\x00{7}\x03i(?P<major>.)i(?P<minor>.)i)',
    ),
    "lightgbm": ("LightGBM", rb"tree\r?\nversion=v(\d+)"),
    "catboost": ("CatBoost", rb"Branch: tags\\?/v(\d+)\.(\d+)"),
}
# The objective's and the booster's names, each after its length in eight bytes.
OLD_XGBOOST = rb"\x00{7}[a-z]+:[a-z_:]+[\x04\x06\x08]\x00{7}(?:gbtree|gblinear|dart)"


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


def imported_boosters() -> list[str]:
    return [library for library in _BOOSTERS if sys.modules.get(library)]


def require_known_version(library: str, blocks: Iterable[bytes], name: str) -> None:
    """A booster reads a later version's model without complaint, and leaves out what it doesn't know."""
    title, pattern = _BOOSTERS[library]
    if not (found := search(blocks, pattern)):
        return
    in_bytes = [ord(part) for part in found.groupdict().values() if part]
    saved = tuple(in_bytes or [int(part) for part in found.groups() if part])
    installed = sys.modules[library].__version__
    if saved > _series(installed):
        version = ".".join(map(str, saved))
        raise InputError(
            f"{name} was saved by {title} {version}, and the installed {installed} may score it wrongly. "
            f'Run: pip install "{library}>={version}"'
        )


def old_xgboost(name: str) -> InputError:
    return InputError(
        f"{name} holds a model in XGBoost's old binary format, which XGBoost no longer reads. "
        "Load it with XGBoost 2.1 or the version that saved it, and call save_model('model.json')."
    )


def _series(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:2]))
