"""The index over a folder of runs."""

from contextlib import suppress
from pathlib import Path

from audit.monitoring.timeline import PastRun
from audit.progress import log
from audit.record.attempts import SUFFIX
from audit.record.folders import replace_file
from audit.record.latest import entry_of, link_latest
from audit.record.manifest import MANIFEST
from audit.record.overviews import Listing, attempts_in, forget_others, kept_overview, listing_of
from audit.report.index.attempt import Attempt
from audit.report.index.overview import Overview, overview_of
from audit.report.index.page import Monitored, index_csv, index_html
from audit.report.index.rows import HEADER

_SIGNATURE = b"\n<!-- written by model-audit -->\n"


def refresh_history(root: Path) -> None:
    """Rewrites the index of `root` and each `latest` link.

    It repeats until nothing has changed meanwhile, so runs that finish together need no lock.
    The runs are already on disk, so an error here is only logged.
    """
    try:
        shown = None
        while (found := _contents(root)) != shown:
            _write_index(root, *found)
            shown = found
    except OSError as error:
        log.warning("Couldn't update the index of %s: %s.", root, error.strerror)


def _contents(root: Path) -> tuple[dict[str, Listing], list[Path], list[Attempt]]:
    """What each history holds, the runs that were put here with --out, and the audits that left no run."""
    folders = [path for path in sorted(root.glob("*")) if path.is_dir() and not path.name.startswith(".")]
    histories = {folder.name: listing for folder in folders if (listing := listing_of(folder))}
    single = [folder for folder in folders if (folder / MANIFEST).exists()]
    return histories, single, attempts_in(sorted(root.glob(f"*{SUFFIX}")))


def _write_index(
    root: Path, histories: dict[str, Listing], single: list[Path], attempts: list[Attempt]
) -> None:
    overviews, damaged = _of_single_runs(single)
    for name, listing in histories.items():
        overview, unreadable = kept_overview(root / name, listing)
        damaged += unreadable
        if overview.latest:
            link_latest(root / name, Path(overview.folder).name)
        if overview.latest or overview.errors:
            overviews[name] = overview
    forget_others(root, histories)
    for folder in damaged:
        log.warning("The index can't read %s. Check it with `model-audit verify`.", root / folder)
    last = {attempt.name: attempt for attempt in attempts}
    # Once its note is deleted, a retired model that never ran leaves the page.
    names = [*(name for name, overview in overviews.items() if overview.latest), *last]
    models = [
        Monitored(overviews.get(name, Overview(name=name)), last.get(name)) for name in dict.fromkeys(names)
    ]
    if models or damaged:
        _replace_own(root / "index.html", b"", index_html(models, damaged).encode() + _SIGNATURE, _SIGNATURE)
        _replace_own(root / "index.csv", HEADER.encode(), index_csv(models).encode(), b"")


def _of_single_runs(folders: list[Path]) -> tuple[dict[str, Overview], list[str]]:
    """These have no history's folder, so their name and title must tell which belong together."""
    entries = {folder.name: entry_of(folder) for folder in folders}
    alike: dict[tuple[str, str], list[PastRun]] = {}
    readable = (PastRun(name, entry) for name, entry in entries.items() if entry)
    for run in sorted(readable, key=lambda run: run.entry.created):
        alike.setdefault((run.entry.name, run.entry.title), []).append(run)
    overviews = {runs[-1].folder: overview_of(runs) for runs in alike.values()}
    return overviews, [name for name, entry in entries.items() if not entry]


def _replace_own(path: Path, start: bytes, content: bytes, end: bytes) -> None:
    """A file that doesn't start and end as ours do is someone else's."""
    with suppress(FileNotFoundError):
        held = path.read_bytes()
        if not (held.startswith(start) and held.endswith(end)):
            log.warning("%s wasn't written by model-audit, so it was left as it is.", path)
            return
    replace_file(path, content)
