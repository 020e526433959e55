"""Folders and files that appear whole or not at all, and never in place of an earlier run."""

import errno
import os
import re
import secrets
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from audit.errors import InputError, listing

_DATED = re.compile(r"(\d{8}T\d{6}Z)(?:-(\d+))?")
_CLAIM = ".partial"
_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# A process that may be killed reports each unfinished file here, so that another can remove it.
on_partial_file: ContextVar[Callable[[Path], None] | None] = ContextVar("on_partial_file", default=None)


@dataclass(frozen=True)
class Destination:
    """A folder that must be new or empty or, if `dated`, one that gains a subfolder for each run."""

    path: Path
    dated: bool = False

    def check(self) -> None:
        """Refuses a place that can't be used, and leaves nothing there."""
        try:
            nearest = next(p for p in (self.path, *self.path.absolute().parents) if os.path.lexists(p))
            if not nearest.is_dir():
                raise InputError(f"{nearest} is not a folder. Give a new or empty folder with --out.")
            if nearest == self.path and not self.dated and any(nearest.iterdir()):
                raise InputError(_occupied(nearest))
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            if error.errno in _FULL:
                raise
            raise InputError(
                f"Can't write to {self.path}: {error.strerror}. Give another folder with --out."
            ) from None

    def publish(self, files: Mapping[str, bytes | Path], created: datetime) -> Path:
        """Writes the files, in order, and returns their folder. A Path stands for that file's content."""
        if self.dated:
            return _publish_dated(files, self.path, created)
        folder = self.path.resolve()
        if folder.is_dir() and not _replaceable(folder):
            _publish_inside(files, folder)
            return self.path
        with _staged(files, _hidden(folder.parent), like=folder) as staging:
            if not _claim(staging, folder):
                raise InputError(_occupied(self.path))
        return self.path


def folder_stamp(created: datetime) -> str:
    return f"{created:%Y%m%dT%H%M%SZ}"


def run_order(folder_name: str) -> tuple[str, int] | None:
    """Sorts dated folders from oldest to newest; None for any other name."""
    match = _DATED.fullmatch(folder_name)
    return (match[1], int(match[2] or 1)) if match else None


def replace_file(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def replace_link(path: Path, folder_name: str) -> None:
    with replacing(path) as partial:
        partial.symlink_to(folder_name, target_is_directory=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes other processes wait their turn, where the system can. The lock ends with its holder."""
    with _opened(folder) as descriptor:
        if descriptor is not None:
            import fcntl

            with suppress(OSError):  # some network file systems lock no folders
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden path beside `path`, which takes its place if the block ends well."""
    partial = _hidden(path.parent)
    if report := on_partial_file.get():
        report(partial.absolute())
    try:
        yield partial
        if not partial.is_symlink():
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
        partial.replace(path)
        _sync(path.parent)
    except OSError as error:
        name_full_disk(error, path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def name_full_disk(error: OSError, place: Path) -> None:
    """Adds the place to a full-disk error, which doesn't name one."""
    if error.errno in _FULL:
        error.filename = str(place)


def _publish_dated(files: Mapping[str, bytes | Path], parent: Path, created: datetime) -> Path:
    stamp = folder_stamp(created)
    folders = (parent / (stamp if number == 1 else f"{stamp}-{number}") for number in count(1))
    with _staged(files, _hidden(parent)) as staging:
        return next(folder for folder in folders if _claim(staging, folder))


def _replaceable(folder: Path) -> bool:
    """Whether a new folder can be renamed over this one unnoticed. A container's volume, for one, can't."""
    if os.name == "nt":
        return False
    own, parent = folder.stat(), folder.parent.stat()
    group = parent.st_gid if parent.st_mode & stat.S_ISGID else os.getegid()
    return (
        not os.path.ismount(folder)
        and not folder.samefile(Path.cwd())
        and os.access(folder.parent, os.W_OK)
        and (own.st_uid, own.st_gid) == (os.geteuid(), group)
    )


def _publish_inside(files: Mapping[str, bytes | Path], folder: Path) -> None:
    """Moves finished files up one by one. The staging folder has a fixed name, so only one run gets it."""
    try:
        (folder / _CLAIM).mkdir()
    except FileExistsError:
        raise InputError(_occupied(folder)) from None
    with _staged(files, folder / _CLAIM) as staging:
        if any(entry != staging for entry in folder.iterdir()):
            raise InputError(_occupied(folder))
        for entry in dict.fromkeys(name.split("/")[0] for name in files):
            (staging / entry).rename(folder / entry)
        _sync(folder)


@contextmanager
def _staged(files: Mapping[str, bytes | Path], staging: Path, like: Path | None = None) -> Iterator[Path]:
    staging.mkdir(parents=True, exist_ok=True)
    try:
        if like and like.is_dir():
            shutil.copystat(like, staging)  # a private folder stays private
        for name, content in files.items():
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            _write(staging / name, content)
        for folder in {staging, *((staging / name).parent for name in files)}:
            _sync(folder)
        yield staging
    except OSError as error:
        name_full_disk(error, staging.parent)
        raise
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _claim(staging: Path, folder: Path) -> bool:
    """Renames `staging` to `folder` in one step. False if that folder already has something in it."""
    try:
        staging.rename(folder)
    except OSError as error:
        if error.errno in (errno.ENOTEMPTY, errno.EEXIST, errno.ENOTDIR):
            return False
        raise
    _sync(folder.parent)
    return True


def _hidden(parent: Path) -> Path:
    return parent / f".{secrets.token_hex(6)}.partial"


def _write(path: Path, content: bytes | Path) -> None:
    with path.open("xb") as file:
        if isinstance(content, Path):
            with content.open("rb") as source:
                shutil.copyfileobj(source, file)
        else:
            file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _sync(folder: Path) -> None:
    with _opened(folder) as descriptor:
        if descriptor is not None:
            os.fsync(descriptor)


@contextmanager
def _opened(folder: Path) -> Iterator[int | None]:
    if os.name == "nt":  # Windows opens no folders
        yield None
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _occupied(folder: Path) -> str:
    held = listing(sorted(entry.name for entry in folder.iterdir()), most=4)
    return (
        f"{folder} already holds {held}, and nothing is overwritten. Give a new or empty folder with --out."
    )
