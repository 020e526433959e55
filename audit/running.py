"""One config in, one run's folder out. Scientific libraries load only once the config is found sound."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from audit import threads
from audit.config.reader import ConfigFile, read_config
from audit.errors import InputError
from audit.record.folders import Destination

if TYPE_CHECKING:
    from audit.record.verifying import Verification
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
    destination = (
        Destination(REPORTS / config_file.name, dated=True) if out is None else Destination(Path(out))
    )
    destination.check()
    created = run_time()
    results, files = build_run(config_file, created, jobs, model=model, data=data, train=train)
    folder = destination.publish(files, created)
    if out is None:
        from audit.record.history import refresh_history

        refresh_history(REPORTS)
    return results, folder


def build_run(
    config_file: ConfigFile, created: datetime, jobs: int | None, **objects: Any
) -> tuple["Results", dict[str, bytes]]:
    """The results and the files that hold them, with nothing written yet."""
    with bounded(jobs):
        from audit.record.writing import run_files
        from audit.report.pdf import require_pdf_support

        if "pdf" in config_file.config.report.formats:
            require_pdf_support()
        results = compute_results(config_file, created, jobs, **objects)
        return results, run_files(results)


def compute_results(
    config_file: ConfigFile, created: datetime, jobs: int | None, **objects: Any
) -> "Results":
    with bounded(jobs):
        from audit.pipeline import compute, prepare

        prepared = prepare(config_file, **objects)
        with bounded(jobs):  # again, for the libraries that the model has just brought in
            return compute(prepared, created)


def replay_run(source: Path, config: Path, jobs: int | None, found: "Verification") -> None:
    """Recomputes a run as of its recorded date, and adds the comparison to what `verify` found."""
    from audit.record.replay import compare_replay, with_recorded_baseline
    from audit.record.stored import read_results

    config_file = read_config(config)
    try:
        recorded = read_results(source)
        config_file = with_recorded_baseline(config_file, recorded)
        replayed = compute_results(config_file, recorded.provenance.created, jobs)
    except InputError as error:
        if not found.problems:
            raise
        found.problems.append(f"Replay wasn't possible: {error}")
    else:
        compare_replay(recorded, replayed, found)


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


@contextmanager
def bounded(jobs: int | None) -> Iterator[None]:
    """Holds every thread pool to `jobs`, and BLAS to one thread, as its sums depend on their number."""
    import pyarrow
    from threadpoolctl import threadpool_limits

    with threads.limited(jobs):
        count = threads.jobs()
        arrow_threads = pyarrow.cpu_count()
        pyarrow.set_cpu_count(count)
        try:
            with threadpool_limits({"blas": 1, "openmp": count}):
                yield
        finally:
            pyarrow.set_cpu_count(arrow_threads)
