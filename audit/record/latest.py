"""A model's dated runs, and the `latest` link among them."""

from pathlib import Path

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


def awaits_first_run(baseline: Path, model: Path) -> bool:
    """Whether `baseline` is this model's `latest`, and there is no run for it to mean."""
    link = model / LATEST
    if link.exists() or not baseline.resolve().is_relative_to(link.resolve()):
        return False
    link_latest(model)  # the run that it led to may have been deleted
    return not dated_runs(model)
