"""A model's dated runs, and the `latest` link among them."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from audit.progress import log
from audit.record.folders import replace_link, run_order

if TYPE_CHECKING:
    from audit.monitoring.entry import IndexEntry
    from audit.monitoring.timeline import PastRun

LATEST = "latest"
DEMO_RUN = "run"  # a demo's dated folder holds its inputs, and its run under this name


def dated_runs(model: Path) -> list[Path]:
    """In the order in which they were made."""
    places = {run: place for run in model.glob("*") if (place := run_order(run.name))}
    return sorted((run for run in places if not (run / DEMO_RUN).exists()), key=places.__getitem__)


def link_latest(model: Path, folder_name: str) -> None:
    link, latest = model / LATEST, model / folder_name
    if link.exists() and not link.is_symlink():
        log.warning("%s isn't a link, so it was left as it is. The latest run is %s.", link, latest)
    elif link.resolve() != latest.resolve():
        try:
            replace_link(link, folder_name)
        except OSError as error:
            log.warning("Couldn't point %s at %s: %s.", link, folder_name, error.strerror)


def split_latest(baseline: Path) -> tuple[Path, str] | None:
    """The history, and the file if any, that a path such as HISTORY/latest/report.pdf names."""
    for link, file in ((baseline, ""), (baseline.parent, baseline.name)):
        if link.name == LATEST and (not link.exists() or run_order(link.resolve().name)):
            return link.parent, file
    return None


def past_runs(model: Path, now: datetime) -> list["PastRun"]:
    """The readable runs that were made by then, from oldest to newest, each with its folder's name."""
    from audit.monitoring.timeline import PastRun

    entries = ((run.name, entry_of(run)) for run in dated_runs(model))
    return [PastRun(name, entry) for name, entry in entries if entry and entry.created <= now]


def entry_of(run: Path) -> "IndexEntry | None":
    from audit.monitoring.entry import IndexEntry

    with suppress(ValueError):
        return IndexEntry.model_validate((manifest_of(run) or {}).get("summary"))
    return None


def manifest_of(run: Path) -> dict[str, Any] | None:
    """None if it is missing or damaged."""
    from audit.record.manifest import MANIFEST, parse_manifest  # loads the libraries that draw

    with suppress(OSError):
        return parse_manifest((run / MANIFEST).read_bytes())
    return None
