"""One config in, one run's folder out. Scientific libraries load only once the config is found sound."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from audit.config.reader import ConfigFile, read_config
from audit.errors import InputError
from audit.progress import log
from audit.record.folders import Destination
from audit.record.latest import awaits_first_run
from audit.threads import bounded

if TYPE_CHECKING:
    from audit.results.run import Results

REPORTS = Path("reports")


def run_audit(
    config: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    model: Any = None,
    data: Any = None,
    train: Any = None,
    jobs: int | None = None,
) -> tuple["Results", Path]:
    config_file = read_config(config)
    destination = default_destination(config_file.name) if out is None else Destination(Path(out))
    destination.check()
    created = run_time()
    compared = has_baseline(config_file, destination)
    results, files = build_run(
        config_file, created, jobs, compared=compared, model=model, data=data, train=train
    )
    folder = destination.publish(files, created)
    if out is None:
        from audit.record.history import refresh_history

        refresh_history(REPORTS)
    return results, folder


def default_destination(name: str) -> Destination:
    return Destination(REPORTS / name, dated=True)


def has_baseline(config_file: ConfigFile, destination: Destination) -> bool:
    """A config whose baseline is its own latest run has none the first time. Any other must exist."""
    baseline = config_file.config.baseline
    if baseline and destination.dated and awaits_first_run(baseline, destination.path):
        log.warning(
            "%s: %s has no earlier run, so there is no baseline yet.",
            config_file.where("baseline"),
            destination.path,
        )
        return False
    return baseline is not None


def build_run(
    config_file: ConfigFile, created: datetime, jobs: int | None, **options: Any
) -> tuple["Results", dict[str, bytes]]:
    """The results and the files that hold them, with nothing written yet. `options` are `prepare`'s."""
    with bounded(jobs):
        from audit.record.writing import run_files
        from audit.report.pdf import require_pdf_support

        if "pdf" in config_file.config.report.formats:
            require_pdf_support()
        results = compute_results(config_file, created, jobs, **options)
        return results, run_files(results)


def compute_results(
    config_file: ConfigFile, created: datetime, jobs: int | None, **options: Any
) -> "Results":
    with bounded(jobs):
        from audit.pipeline import compute
        from audit.preparing import prepare

        prepared = prepare(config_file, **options)
        with bounded(jobs):  # again, for the libraries that the model has just brought in
            return compute(prepared, created)


def run_time() -> datetime:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    if not epoch:
        return datetime.now(UTC).replace(microsecond=0)
    try:
        return datetime.fromtimestamp(int(epoch), UTC)
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"SOURCE_DATE_EPOCH is '{epoch}'. Set it to whole seconds since 1970, or unset it."
        ) from None
