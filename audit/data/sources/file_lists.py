"""The files that a source's folders, patterns and names stand for."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from audit.config.paths import DataPath, has_wildcard, is_partition, split_path, told_apart
from audit.errors import InputError
from audit.text import escaped

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_OF_THE_SYSTEM = {"thumbs.db", "desktop.ini"}
# These keep deleted and rewritten rows in old files, and only their logs tell which files are live.
_LOGS = {
    "_delta_log": "a Delta Lake table",
    "metadata/*.metadata.json": "an Iceberg table",
    ".hoodie": "a Hudi table",
}


class ListedFile(NamedTuple):
    path: Path
    name: str  # the same wherever the source is copied to
    partitions: dict[str, str | None]  # the values that its folders give, as month=2026-01 does


def list_files(
    paths: Sequence[Path], only: Mapping[Path, str] | None = None, may_be_empty: bool = False
) -> list[ListedFile]:
    """In the order of the `paths`, and within a folder or a pattern in the order of the files' own paths.

    `only` has the files to keep, with their names. If `may_be_empty`, a folder needn't hold a file yet.
    """
    found: list[tuple[Path, Path]] = []
    for path in paths:
        entry = split_path(path)
        try:
            files = sorted(set(_files_of(entry)), key=lambda file: file.parts)
            missed = not (files or (may_be_empty and _is_waiting(entry)))
        except OSError as error:
            raise InputError(f"Can't read {error.filename}: {error.strerror}. Check the path.") from None
        if missed:
            raise InputError(f"No file {'matches' if entry.pattern else 'is in'} {path}. Check the path.")
        found += [(file, file.relative_to(entry.root)) for file in files if only is None or file in only]
    _refuse_repeats([file for file, _ in found])
    names = only or told_apart({file: len(within.parts) for file, within in found})
    return [ListedFile(file, escaped(names[file]), _partitions(within)) for file, within in found]


def _is_waiting(entry: DataPath) -> bool:
    """Whether it starts in a folder without files. A pattern that misses a folder's files may be mistyped."""
    top = Path(entry.pattern or "*").parts[0]
    return has_wildcard(top) and not any(_walk(entry.start, ()))


def _files_of(entry: DataPath) -> Iterator[Path]:
    start = entry.start
    if not (entry.pattern or start.is_dir()):
        yield start
        return
    matches = glob.glob(entry.pattern, root_dir=start, recursive=True) if entry.pattern else [""]  # noqa: PTH207
    matches = [match for match in matches if not any(map(_is_ignored, Path(match).parts))]
    for folder in {above for match in matches for above in (start / match).parents}:
        _refuse_logged(folder)
    for match in matches:
        yield from _walk(start / match, ())


def _walk(path: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Links are followed, unless they lead back to a folder `above`."""
    if not path.is_dir():
        yield path
    elif (real := path.resolve()) not in above:
        _refuse_logged(path)
        for inner in path.iterdir():
            if not _is_ignored(inner.name):
                yield from _walk(inner, (*above, real))


def _is_ignored(name: str) -> bool:
    """Hidden files, Excel's locks, and what Spark and Hadoop write beside the data."""
    if name.startswith("_"):
        return not is_partition(name)
    return (
        name.startswith((".", "~$")) or name.endswith((".crc", "_$folder$")) or name.lower() in _OF_THE_SYSTEM
    )


def _refuse_logged(folder: Path) -> None:
    for sign, kind in _LOGS.items():
        if glob.glob(sign, root_dir=folder):  # noqa: PTH207 (pathlib raises for a folder that can't be listed)
            raise InputError(
                f"{folder.name} is {kind}, whose files can hold deleted and outdated rows. Export its rows "
                "as plain Parquet, or load it with its own library and hand the frame to audit.run."
            )


def _refuse_repeats(files: Sequence[Path]) -> None:
    seen: dict[str, Path] = {}
    for file in files:
        if first := seen.get(real := os.path.realpath(file)):
            twice = f"{file} is named twice" if first == file else f"{first} and {file} are one file"
            raise InputError(f"{twice}, so its rows would count twice. Name each file once.")
        seen[real] = file


def _partitions(file: Path) -> dict[str, str | None]:
    pairs = (folder.split("=", 1) for folder in file.parent.parts if is_partition(folder))
    return {unquote(key): None if value in ("", _NO_VALUE) else unquote(value) for key, value in pairs}
