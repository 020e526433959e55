"""The index over a folder of runs."""

from contextlib import suppress
from pathlib import Path

from audit.progress import log
from audit.record.attempts import SUFFIX
from audit.record.folders import replace_file
from audit.record.latest import dated_runs, link_latest, manifest_of
from audit.record.manifest import MANIFEST
from audit.report.index import Attempt, IndexEntry, index_html

_SIGNATURE = b"\n<!-- written by model-audit -->\n"


def refresh_history(root: Path, trends: bool = True) -> None:
    """Rewrites the index of `root` and each `latest` link. `trends` says whether to draw the charts.

    It repeats until nothing has changed meanwhile, so runs that finish together need no lock.
    The runs are already on disk, so an error here is only logged.
    """
    try:
        shown = None
        while (found := (_runs(root), _attempts(root))) != shown:
            runs, attempts = shown = found
            for model in dict.fromkeys(run.parent for run in runs):
                link_latest(model)
            _write_index(root, runs, attempts, trends)
    except OSError as error:
        log.warning("Couldn't update the index of %s: %s.", root, error.strerror)


def _runs(root: Path) -> list[Path]:
    """Each model's from oldest to newest."""
    single = [found.parent for found in root.glob(f"*/{MANIFEST}") if not found.parent.name.startswith(".")]
    return sorted(single) + [run for model in sorted(root.glob("*")) for run in dated_runs(model)]


def _attempts(root: Path) -> list[Attempt]:
    attempts = []
    for note in sorted(root.glob(f"*{SUFFIX}")):
        with suppress(OSError, ValueError):  # cleared just now, or someone else's file
            attempts.append(Attempt.model_validate_json(note.read_bytes()))
    return attempts


def _write_index(root: Path, runs: list[Path], attempts: list[Attempt], trends: bool) -> None:
    index = root / "index.html"
    if index.exists() and not index.read_bytes().endswith(_SIGNATURE):
        log.warning("%s wasn't written by model-audit, so it was left as it is.", index)
    elif runs or attempts:
        entries = [(run.relative_to(root).as_posix(), _entry(run)) for run in runs]
        replace_file(index, index_html(entries, attempts, trends).encode() + _SIGNATURE)


def _entry(run: Path) -> IndexEntry | None:
    with suppress(ValueError):
        return IndexEntry.model_validate((manifest_of(run) or {}).get("summary"))
    log.warning("The index can't read %s. Check it with `model-audit verify`.", run)
    return None
