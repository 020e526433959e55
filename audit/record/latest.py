"""A model's dated runs, and the `latest` link among them."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from audit.progress import log
from audit.record.folders import replace_link, run_order

LATEST = "latest"
DEMO_RUN = "run"  # a demo's dated folder holds its inputs, and its run under this name


def dated_runs(model: Path) -> list[Path]:
    """From oldest to newest."""
    places = {run: place for run in model.glob("*") if (place := run_order(run.name))}
    return sorted((run for run in places if not (run / DEMO_RUN).exists()), key=places.__getitem__)


def link_latest(model: Path) -> None:
    link = model / LATEST
    for newest in dated_runs(model)[-1:]:
        if link.exists() and not link.is_symlink():
            log.warning("%s isn't a link, so it was left as it is. The newest run is %s.", link, newest)
        elif link.resolve() != newest.resolve():
            try:
                replace_link(link, newest.name)
            except OSError as error:
                log.warning("Couldn't point %s at %s: %s.", link, newest.name, error.strerror)


def split_latest(baseline: Path) -> tuple[Path, str] | None:
    """The history, and the file if any, that a path such as HISTORY/latest/report.pdf names."""
    for link, file in ((baseline, ""), (baseline.parent, baseline.name)):
        if link.name == LATEST and (not link.exists() or run_order(link.resolve().name)):
            return link.parent, file
    return None


def newest_passed(model: Path) -> Path | None:
    runs = reversed(dated_runs(model))
    return next((run for run in runs if (manifest_of(run) or {}).get("status") == "pass"), None)


def manifest_of(run: Path) -> dict[str, Any] | None:
    """None if it is missing or damaged."""
    from audit.record.manifest import MANIFEST, parse_manifest  # loads the libraries that draw

    with suppress(OSError):
        return parse_manifest((run / MANIFEST).read_bytes())
    return None
