"""How kernels are compiled, and where the compiled code is kept."""

import hashlib
import os
import pickle
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.serialize import dumps

from audit.progress import log

_HERE = Path(__file__).parent

# An index of this type isn't checked for being negative, which shows in the hottest loops.
unsigned: Any = numba.uint64
_settings: Any = numba.config


@cache
def _cache_folder() -> str | None:
    """A writable folder named after all the kernels' source: Numba alone misses edits to a helper's file."""
    source = b"".join(path.read_bytes() for path in sorted(_HERE.glob("*.py")))
    name = f"kernels-{hashlib.sha256(source).hexdigest()[:16]}"
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 - never raises
    for parent in filter(None, [_settings.CACHE_DIR, _HERE / "__pycache__", Path(user_cache, "model-audit")]):
        with suppress(OSError):
            folder = Path(parent, name)
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return str(folder)
    return None


@cache
def _announce(cached: bool) -> None:
    if cached:
        log.info("Compiling the kernels that this needs. Each is compiled once per install.")
    else:
        log.info("Compiling kernels. Set NUMBA_CACHE_DIR to a writable folder to keep them between runs.")


def _checksum(content: bytes, codegen: Any) -> bytes:
    return hashlib.sha256(repr(codegen.magic_tuple()).encode() + content).digest()


class _Checksummed(CompileResultCacheImpl):
    """Damaged machine code can load without an error, and then crash the process or give wrong numbers.

    So can another processor's. Numba's index tells them apart, but two machines that compile into one folder at
    the same time both write its first file.
    """

    def reduce(self, compiled: Any) -> tuple[bytes, bytes]:
        content = dumps(super().reduce(compiled))
        return _checksum(content, compiled.codegen), content

    def rebuild(self, context: Any, stored: tuple[bytes, bytes]) -> Any:
        digest, content = stored
        if _checksum(content, context.codegen()) != digest:
            return None
        return super().rebuild(context, pickle.loads(content))


class _Cache(FunctionCache):
    """Says when compiling starts, and doesn't let a damaged file or a full disk end an audit."""

    _impl_class = _Checksummed

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            compiled = super().load_overload(signature, context)
        except Exception:  # a damaged pickle fails in any number of ways
            compiled = None
            with suppress(OSError):
                self.flush()  # or saving would trip over the same index
        if compiled is not None and tuple(compiled.signature.args) != tuple(signature):
            compiled = None  # two processes can race for one file with different types, too
        if compiled is None:
            _announce(cached=True)
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that couldn't be replaced
            super().save_overload(signature, compiled)


def kernel(function: Callable[..., Any]) -> Any:
    """Compiles on first call, without the GIL, and keeps the result on disk."""
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    folder = _cache_folder()
    if _settings.DISABLE_JIT:
        return compiled
    if folder is None:
        _announce(cached=False)
        return compiled
    users_folder, _settings.CACHE_DIR = _settings.CACHE_DIR, folder
    try:
        compiled._cache = _Cache(function)
    finally:
        _settings.CACHE_DIR = users_folder
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    """A small `helper` whose code is copied to where it is called."""
    return helper(function, forceinline=True)


def helper(function: Callable[..., Any], **options: Any) -> Any:
    """A function that is compiled along with each kernel that calls it.

    It can't allocate, and so doesn't count references to its arrays, which costs more than a step down a tree.
    """
    options |= {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(error_model="numpy", **options)(function)
