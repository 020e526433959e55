"""Several configs. Each is computed in another process, so that not even a crash stops the rest."""

import os
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from audit.config.reader import read_config
from audit.progress import log
from audit.record.attempts import ending_noted, note_attempt, refresh_index
from audit.record.folders import Destination
from audit.record.owners import REPORTS, claim_history, owner_of
from audit.runs import cluster
from audit.runs.child import Child, within
from audit.runs.running import build_run, history_of_bad_config, history_options, run_time

if TYPE_CHECKING:
    from audit.sections.results import Results

Built = tuple["Results", dict[str, bytes]]
Build = Callable[[int | None], Built]  # one config's audit, on so many threads
# Takes a run's name, its Build and its time limit. Gives a function that waits for that run.
Start = Callable[[str, Build, float | None], Callable[[], Built]]
Watch = Callable[[str], AbstractContextManager[None]]  # shows progress under a config's name

# Drawing and thread limits are settings of the whole process, which a Dask worker's threads share.
_one_audit = threading.Lock()


@dataclass(frozen=True)
class ConfigEnding:
    config: Path
    run: tuple["Results", Path] | BaseException  # the results and their folder, or what prevented them


def run_portfolio(
    configs: Sequence[Path],
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
    watch: Watch,
    overrides: Sequence[str] = (),
) -> Iterator[ConfigEnding]:
    """How each config ended, in order. Only this process writes, so a task that Dask repeats leaves one run.

    `scheduler` is a Dask address, or None to work on this machine. `overrides` change every config.
    """
    names = folder_names(configs)
    root, single = out or REPORTS, out is not None and len(configs) == 1
    Destination(root, dated=not single).check()
    created = run_time()
    plans = {
        config: _plan(config, name, out if single else out and out / name, created, overrides)
        for config, name in names.items()
    }
    # Until its turn ends, each config shows in the index as unfinished: a killed command can't say so later.
    unfinished = {} if single else {config: plan.place.path for config, plan in plans.items() if plan.place}
    _note_all(unfinished.values(), created)
    try:
        with _on_cluster(scheduler, jobs) if scheduler else _nearby(jobs, watch) as start:
            waiting = {config: plan.begin(start) for config, plan in plans.items()}
            for number, (config, plan) in enumerate(plans.items(), 1):
                log.info("Config %d of %d: %s", number, len(plans), config)
                folder = unfinished.pop(config, None)
                try:
                    with ending_noted(folder, created) if folder else nullcontext():
                        results, files = waiting.pop(config)()
                        assert plan.place, "a config without a place raises its error"
                        run = results, plan.place.publish(files, created)
                except (Exception, SystemExit) as error:
                    yield ConfigEnding(config, error)
                else:
                    yield ConfigEnding(config, run)
    except BaseException as error:
        _note_all(unfinished.values(), created, error)
        raise


def _note_all(folders: Collection[Path], created: datetime, error: BaseException | None = None) -> None:
    for folder in folders:
        note_attempt(folder, created, error)
    for root in {folder.parent for folder in folders}:
        refresh_index(root)


def folder_names(configs: Sequence[Path]) -> dict[Path, str]:
    """Each file's name, with as many of its folders in front as tell it from the others."""
    distinct = {Path(os.path.normpath(config.absolute())): config for config in configs}
    stems = Counter(str(path.with_suffix("")).casefold() for path in distinct)
    parts = {
        config: (path if stems[str(path.with_suffix("")).casefold()] > 1 else path.with_suffix("")).parts[1:]
        for path, config in distinct.items()
    }
    names = {config: parts[config][-1] for config in parts}
    for depth in range(2, max(map(len, parts.values())) + 1):
        taken = Counter(name.casefold() for name in names.values())
        names |= {
            config: "-".join(parts[config][-depth:])
            for config in names
            if taken[names[config].casefold()] > 1
        }
    return names


@dataclass(frozen=True)
class _Plan:
    name: str
    place: Destination | None
    work: Build | Exception  # a refused config needs no worker, and raises its error when its turn comes
    time_limit: float | None = None

    def begin(self, start: Start) -> Callable[[], Built]:
        if isinstance(self.work, Exception):
            return partial(_raise, self.work)
        return start(self.name, self.work, self.time_limit)


def _plan(config: Path, name: str, folder: Path | None, created: datetime, overrides: Sequence[str]) -> _Plan:
    """The run goes to `folder`, or else to the config's history."""
    place = Destination(folder) if folder else None
    try:
        config_file = read_config(config, overrides=overrides)
        if place is None:
            place = Destination(claim_history(REPORTS, owner_of(config, config_file), name), dated=True)
            name = place.path.name
        place.check()
        earlier = history_options(config_file, place, created)
        build = partial(build_run, replace(config_file, name=name), created, **earlier)
        return _Plan(name, place, build, config_file.config.time_limit)
    except Exception as error:
        if place is None and (history := history_of_bad_config(config, name)):
            place = Destination(history, dated=True)
        return _Plan(name, place, error)


def _raise(error: Exception) -> Built:
    raise error


@contextmanager
def _on_cluster(scheduler: str, jobs: int | None) -> Iterator[Start]:
    with cluster.connected(scheduler) as client:
        yield lambda _, build, seconds: partial(
            cluster.outcome, client, cluster.submit(client, _on_worker, build, jobs, seconds)
        )


def _on_worker(build: Build, jobs: int | None, seconds: float | None) -> Built:
    from distributed import get_worker

    with _one_audit:
        return within(seconds, partial(build, jobs or get_worker().state.nthreads))


@contextmanager
def _nearby(jobs: int | None, watch: Watch) -> Iterator[Start]:
    def audit(name: str, build: Build, seconds: float | None) -> Built:
        with watch(name):
            return child.call(partial(build, jobs), seconds)

    with closing(Child()) as child:
        yield lambda name, build, seconds: partial(audit, name, build, seconds)
