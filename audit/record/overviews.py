"""Each model's part of the index, kept on disk so that an audit redraws only its own."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from audit.monitoring.timeline import PastRun
from audit.record.attempts import ERRORS
from audit.record.folders import replace_file
from audit.record.latest import dated_runs, entry_of
from audit.record.manifest import MANIFEST, sha256
from audit.report.index.attempt import Attempt
from audit.report.index.overview import Overview, overview_of
from audit.report.templating import built_in
from audit.results.base import Record
from audit.version import __version__

KEPT = ".index"
Listing = list[tuple[str, int, int]]  # the files that an overview is made from, each with its size and time


class KeptOverview(Record):
    made_from: str  # a hash of the listing and of the program
    overview: Overview
    unreadable: list[str]


def listing_of(history: Path) -> Listing:
    names = [f"{run.name}/{MANIFEST}" for run in dated_runs(history)]
    names += [f"{ERRORS}/{note.name}" for note in _error_notes(history)]
    return [(name, *_size_and_time(f"{history}/{name}")) for name in names]


def kept_overview(history: Path, listing: Listing) -> tuple[Overview, list[str]]:
    """The history's overview, and the folders of the runs that can't be read."""
    path = history.parent / KEPT / f"{history.name}.json"
    made_from = sha256(ascii([_program(), history.name, listing]).encode())
    with suppress(OSError, ValueError):
        kept = KeptOverview.model_validate_json(path.read_bytes())
        if kept.made_from == made_from:
            return kept.overview, kept.unreadable
    entries = {f"{history.name}/{run.name}": entry_of(run) for run in dated_runs(history)}
    runs = [PastRun(folder, entry) for folder, entry in entries.items() if entry]
    overview = overview_of(runs, attempts_in(_error_notes(history)), history.name)
    unreadable = [folder for folder, entry in entries.items() if not entry]
    with suppress(OSError):  # the index is whole without it
        path.parent.mkdir(exist_ok=True)
        kept = KeptOverview(made_from=made_from, overview=overview, unreadable=unreadable)
        replace_file(path, kept.model_dump_json().encode())
    return overview, unreadable


def forget_others(root: Path, names: Collection[str]) -> None:
    """Nothing stays of a history that has been deleted."""
    for path in (root / KEPT).glob("*.json"):
        if path.stem not in names:
            path.unlink(missing_ok=True)


def attempts_in(notes: Iterable[Path]) -> list[Attempt]:
    attempts = []
    for note in notes:
        with suppress(OSError, ValueError):  # cleared just now, or someone else's file
            attempts.append(Attempt.model_validate_json(note.read_bytes()))
    return attempts


def _error_notes(history: Path) -> list[Path]:
    return sorted((history / ERRORS).glob("*.json"))


def _size_and_time(path: str) -> tuple[int, int]:
    with suppress(OSError):
        status = os.stat(path)  # noqa: PTH116 - making a Path would take longer than the call
        return status.st_size, status.st_mtime_ns
    return 0, 0


@cache
def _program() -> str:
    return sha256(ascii([__version__, built_in()]).encode())
