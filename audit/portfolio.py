"""Several configs. Each is computed in another process, so that not even a crash stops the rest."""

import multiprocessing
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from audit import cluster
from audit.config.reader import read_config
from audit.progress import log
from audit.record.folders import Destination
from audit.running import REPORTS, build_run, has_baseline, run_time

if TYPE_CHECKING:
    from audit.results.run import Results

Built = tuple["Results", dict[str, bytes]]
Build = Callable[[int | None], Built]  # one config's audit, on so many threads
Start = Callable[
    [str, Build], Callable[[], Built]
]  # takes the run's name too; what it returns waits for the run
Watch = Callable[[str], AbstractContextManager[None]]  # shows progress under a config's name

# Drawing and thread limits are settings of the whole process, which a Dask worker's threads share.
_one_audit = threading.Lock()


@dataclass(frozen=True)
class Outcome:
    config: Path
    run: tuple["Results", Path] | BaseException  # the results and their folder, or what prevented them


def run_portfolio(
    configs: Sequence[Path], out: Path | None, jobs: int | None, scheduler: str | None, watch: Watch
) -> Iterator[Outcome]:
    """An outcome for each config, in order. Only this process writes, so a task done twice leaves one run."""
    names = folder_names(configs)
    root, single = out or REPORTS, out is not None and len(configs) == 1
    Destination(root, dated=not single).check()
    places = {
        config: Destination(root if single else root / name, dated=out is None)
        for config, name in names.items()
    }
    created = run_time()
    with _on_cluster(scheduler, jobs) if scheduler else _nearby(jobs, watch) as start:
        waiting = {
            config: _begin(config, names[config], place, created, start) for config, place in places.items()
        }
        for number, (config, place) in enumerate(places.items(), 1):
            log.info("Config %d of %d: %s", number, len(places), config)
            try:
                results, files = waiting.pop(config)()
                folder = place.publish(files, created)
            except (Exception, SystemExit) as error:
                yield Outcome(config, error)
                continue
            if not single:
                from audit.record.history import refresh_history

                refresh_history(root)  # after each, in case the command is stopped
            yield Outcome(config, (results, folder))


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


def _begin(
    config: Path, name: str, place: Destination, created: datetime, start: Start
) -> Callable[[], Built]:
    """Spends no worker on a config whose run would be refused; the refusal comes in its turn."""
    try:
        place.check()
        config_file = replace(read_config(config), name=name)
        return start(
            name, partial(build_run, config_file, created, compared=has_baseline(config_file, place))
        )
    except Exception as error:
        return partial(_raise, error)


def _raise(error: Exception) -> Built:
    raise error


@contextmanager
def _on_cluster(scheduler: str, jobs: int | None) -> Iterator[Start]:
    with cluster.connected(scheduler) as client:
        yield lambda _, build: partial(
            cluster.outcome, client, cluster.submit(client, _on_worker, build, jobs)
        )


def _on_worker(build: Build, jobs: int | None) -> Built:
    from distributed import get_worker

    with _one_audit:
        return build(jobs or get_worker().state.nthreads)


@contextmanager
def _nearby(jobs: int | None, watch: Watch) -> Iterator[Start]:
    with closing(_Child()) as child:
        yield lambda name, build: partial(child.call, _watched, name, build, jobs, watch)


def _watched(name: str, build: Build, jobs: int | None, watch: Watch) -> Built:
    with watch(name):
        return build(jobs)


class _Child:
    """A process kept from one config to the next, to import the libraries once, and replaced if it dies."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    def call(self, function: Callable[..., Built], *arguments: object) -> Built:
        if self._pool is None:
            self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _end_with_parent)
        try:
            return self._pool.submit(function, *arguments).result()
        except BrokenProcessPool:
            self.close()
            raise ChildProcessError(
                "the audit's process died. It was killed, ran out of memory, or crashed in compiled code"
            ) from None

    def close(self) -> None:
        if self._pool:
            for process in self._pool._processes.values():  # no public way before Python 3.14
                process.kill()
            self._pool.shutdown()
        self._pool = None


def _end_with_parent() -> None:
    def follow() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(3)

    threading.Thread(target=follow, daemon=True).start()
