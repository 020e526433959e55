"""What the terminal or the log shows. Verdicts go to standard output, all else to standard error."""

import logging
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from audit.progress import log, watcher

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_QUIET_SECONDS = 30
# These log, with tracebacks, the same damage that `verify` reports in words.
_NOISY = ("pypdf", "pyhanko", "pyhanko_certvalidator")


def say(text: str, stream: TextIO | None = None) -> None:
    """Names come from users' files, so none gets to steer the terminal."""
    print(_CONTROL.sub(lambda found: repr(found[0])[1:-1], text), file=stream or sys.stdout, flush=True)


def tell(text: str) -> None:
    say(text, sys.stderr)


@contextmanager
def watching(name: str = "") -> Iterator[None]:
    """Shows progress and log messages; in a portfolio, under the config's name."""
    prefix = f"[{name}] " if name else ""
    for library in _NOISY:
        logging.getLogger(library).setLevel(logging.CRITICAL)
    handler, level, propagate = _Handler(prefix), log.level, log.propagate
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    token = watcher.set(_Bars(prefix) if sys.stderr.isatty() else _Lines(prefix))
    try:
        yield
    finally:
        watcher.reset(token)
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagate


class _Handler(logging.Handler):
    def __init__(self, prefix: str) -> None:
        super().__init__()
        self.prefix = prefix

    def emit(self, record: logging.LogRecord) -> None:
        tell(f"{self.prefix}{'Warning: ' * (record.levelno >= logging.WARNING)}{record.getMessage()}")


class _Lines:
    """A line as each stage begins, so that the last one says where a killed run was."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.stages: list[str] = []
        self.started = self.spoke = time.monotonic()

    def begin(self, name: str) -> None:
        self.stages.append(name)
        self._line(name)

    def advance(self, done: int, total: int) -> None:
        if self.stages and time.monotonic() - self.spoke > _QUIET_SECONDS:
            self._line(f"{self.stages[-1]}: {done:,} of {total:,}")

    def end(self, succeeded: bool) -> None:
        name = self.stages.pop()
        if not succeeded:
            self._line(f"{name}: stopped")

    def _line(self, text: str) -> None:
        self.spoke = time.monotonic()
        tell(f"{self.prefix}{self.spoke - self.started:6.1f} s  {text}")


class _Bars:
    """A bar for each stage under way, and a line for each that has ended."""

    def __init__(self, prefix: str) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

        self.prefix = prefix
        self.progress = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )

    def begin(self, name: str) -> None:
        self.progress.add_task(self.prefix + name, total=None)
        self.progress.start()

    def advance(self, done: int, total: int) -> None:
        if self.progress.task_ids:
            self.progress.update(self.progress.task_ids[-1], completed=done, total=total)

    def end(self, succeeded: bool) -> None:
        task = self.progress.tasks[-1]
        self.progress.remove_task(task.id)
        if not self.progress.task_ids:
            self.progress.stop()
        tell(f"{task.elapsed or 0:6.1f} s  {task.description}{'' if succeeded else ': stopped'}")
