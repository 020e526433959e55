"""One config in, one run's folder out. Scientific libraries load only once the config is found sound."""

import gc
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from audit.config.reader import ConfigFile, read_config
from audit.errors import InputError
from audit.record.attempts import ending_noted, note_attempt, refresh_index
from audit.record.folders import Destination
from audit.record.latest import dated_runs, past_runs
from audit.record.owners import REPORTS, claim_history, find_history, owner_of
from audit.runs.baselines import baseline_options
from audit.runs.child import within
from audit.threads import bounded

if TYPE_CHECKING:
    from audit.monitoring.timeline import PastRun
    from audit.sections.results import Results

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def run_audit(
    config: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    model: Any = None,
    data: Any = None,
    train: Any = None,
    jobs: int | None = None,
    overrides: Sequence[str] = (),
) -> tuple["Results", Path]:
    """The results and their folder. The parameters are those of `audit.run`, and the values of --set."""
    created = run_time()

    def audit_into(destination: Destination, config_file: ConfigFile) -> tuple["Results", Path]:
        earlier = history_options(config_file, destination, created)
        build = partial(build_run, config_file, created, jobs, model=model, data=data, train=train, **earlier)
        results, files = within(config_file.config.time_limit, build)
        return results, destination.publish(files, created)

    if out is not None:
        config_file, destination = read_config(config, overrides=overrides), Destination(Path(out))
        destination.check()
        return audit_into(destination, config_file)
    try:
        config_file = read_config(config, overrides=overrides)
    except InputError:
        # Where nothing has run yet, a slip in the config is reported at once and leaves nothing behind.
        if not REPORTS.is_dir() or not (history := history_of_bad_config(config, model=model)):
            raise
        with ending_noted(history, created):
            raise
    Destination(REPORTS, dated=True).check()
    history = claim_history(REPORTS, owner_of(config, config_file, model))
    with ending_noted(history, created):
        destination = Destination(history, dated=True)
        destination.check()
        note_attempt(history, created)  # a process that is killed can't say so afterwards
        if dated_runs(history):
            refresh_index(REPORTS)
        return audit_into(destination, replace(config_file, name=history.name))


def history_of_bad_config(
    config: str | Path | Mapping[str, Any], name: str | None = None, model: Any = None
) -> Path | None:
    """The history in which to note the error. None for a mistyped path, as no later run would clear it."""
    readable = None
    with suppress(InputError):
        readable = read_config(config, keep_going=True)
    owner = owner_of(config, readable, model)
    with suppress(OSError):
        if not owner.file or Path(owner.place).is_file() or dated_runs(find_history(REPORTS, owner, name)):
            return claim_history(REPORTS, owner, name)
    return None


def default_destination(name: str) -> Destination:
    return Destination(REPORTS / name, dated=True)


def default_baseline(config: Path, config_file: ConfigFile) -> dict[str, Any]:
    """`baseline_options` for a run without --out. Nothing is written."""
    history, now = find_history(REPORTS, owner_of(config, config_file)), run_time()
    return baseline_options(config_file, Destination(history, dated=True), past_runs(history, now), now)


def history_options(config_file: ConfigFile, destination: Destination, created: datetime) -> dict[str, Any]:
    """All that `build_run` takes from earlier runs."""
    past = past_runs(destination.path, created) if destination.dated else None
    return {"past": past, **baseline_options(config_file, destination, past or [], created)}


def build_run(
    config_file: ConfigFile,
    created: datetime,
    jobs: int | None,
    past: Sequence["PastRun"] | None = None,
    **options: Any,
) -> tuple["Results", dict[str, bytes]]:
    """The results and the files that hold them, with nothing written yet.

    `past` has the runs of the history that it joins, if it joins one. `options` are `prepare`'s.
    """
    with _seldom_collecting(), bounded(jobs):
        from audit.record.writing import run_files
        from audit.report.formats import require_support
        from audit.runs.joining import in_history

        require_support(config_file.config.report.formats)
        results = compute_results(config_file, created, jobs, **options)
        results = results if past is None else in_history(results, past)
        return results, run_files(results)


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Imports, charts and pages make many objects that stay alive. Searching them for garbage costs half a second."""
    before = gc.get_threshold()
    if not 0 < before[0] < _OBJECTS_BETWEEN_COLLECTIONS:
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)


def compute_results(
    config_file: ConfigFile, created: datetime, jobs: int | None, **options: Any
) -> "Results":
    with bounded(jobs):
        from audit.pipeline import compute
        from audit.runs.preparing import prepare

        prepared = prepare(config_file, **options)
        with bounded(jobs):  # again, for the libraries that the model has just brought in
            return compute(prepared, created)


def check_inputs(config_file: ConfigFile, **options: Any) -> None:
    """Raises whatever would stop an audit before it computes. `options` are `prepare`'s."""
    from audit.runs.preparing import prepare

    prepare(config_file, **options)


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
