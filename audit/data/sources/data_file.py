"""A data file's bytes: unpacked, hashed, and known not to have changed since."""

import bz2
import gzip
import hashlib
import io
import json
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from audit.data.limits import MAX_UNPACKED_BYTES
from audit.data.sources.formats import READABLE
from audit.data.sources.unreadable import refuse_by_parts
from audit.errors import InputError

_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda raw: io.BufferedReader(pa.CompressedInputStream(raw, "zstd")),
}
_WORKBOOK_PARTS = {"[Content_Types].xml", "content.xml"}
_DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    pa.ArrowException,
    UnicodeError,
    json.JSONDecodeError,
    OverflowError,
)


class DataFile:
    """Every read checks that the file is still the one first opened, so the hash is of the bytes read."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        self.path, self.name = path, name or path.name
        try:
            if path.exists() and not path.is_file():
                raise InputError(f"{path} is not a file. Give the table as {READABLE}.")
            # Later checks use the open file's status, and on Windows the path's status can differ from it.
            with path.open("rb") as raw:
                status = os.fstat(raw.fileno())
        except OSError as error:
            raise InputError(f"Can't read {path}: {error.strerror}. Check the path.") from None
        self.size, self._stamp = status.st_size, _stamp(status)

    @cached_property
    def sha256(self) -> str:
        with self._raw() as raw:
            return hashlib.file_digest(raw, "sha256").hexdigest()

    @contextmanager
    def stream(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes, to be read from start to end."""
        with self._raw() as raw, ExitStack() as stack:
            start = raw.peek(8)
            unpack = next((opener for sign, opener in _UNPACKERS.items() if start.startswith(sign)), None)
            if unpack:
                yield stack.enter_context(unpack(raw))
            elif start.startswith(b"PK\x03\x04"):
                yield self._member(raw, stack)
            else:
                yield raw

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes, to be read in any order. A packed file is unpacked into memory for that."""
        with self.stream() as stream:
            if isinstance(getattr(stream, "raw", None), io.FileIO):
                yield stream
                return
            unpacked = io.BytesIO()
            while block := stream.read(1 << 24):
                unpacked.write(block)
                self._limit(unpacked.tell())
            unpacked.seek(0)
            yield unpacked

    def _member(self, raw: IO[bytes], stack: ExitStack) -> IO[bytes]:
        archive = stack.enter_context(zipfile.ZipFile(raw))
        refuse_by_parts(self.name, archive.namelist())
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            self._limit(sum(part.file_size for part in archive.infolist()))
            raw.seek(0)
            return raw
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not Path(member.filename).name.startswith(".")
        ]
        if len(members) != 1:
            raise InputError(f"{self.name} holds {len(members)} files. Unpack it and name the one to read.")
        try:
            return stack.enter_context(archive.open(members[0]))
        except RuntimeError:  # encrypted, or packed by a method that Python lacks
            raise InputError(f"{self.name} can't be unpacked here. Unpack it first.") from None

    def _limit(self, unpacked: int) -> None:
        if unpacked > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{self.name} unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes. "
                "Save it as a CSV or plain Parquet file."
            )

    @contextmanager
    def _raw(self) -> Iterator[io.BufferedReader]:
        with self.naming_damage(), self.path.open("rb") as raw:
            watch = os.dup(raw.fileno())  # an unpacker may close `raw`
            try:
                self._unchanged(watch)
                yield raw
                self._unchanged(watch)
            finally:
                os.close(watch)

    @contextmanager
    def naming_damage(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            if isinstance(error, MemoryError):
                raise
            cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
            raise InputError(f"Can't read {self.name}: {cause}. Copy or export it again.") from None

    def _unchanged(self, descriptor: int) -> None:
        if _stamp(os.fstat(descriptor)) != self._stamp:
            raise InputError(f"{self.name} changed while it was being read. Run again when it is complete.")


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
