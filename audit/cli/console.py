"""What the terminal or the log shows. Verdicts go to standard output, all else to standard error."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TextIO

from audit.progress import log, watcher
from audit.text import escaped, fenced

_QUIET_SECONDS = 30
# These log, with tracebacks, the same damage that `verify` reports in words.
_NOISY = ("pypdf", "pyhanko", "pyhanko_certvalidator")
# Why standard output couldn't be written. The work goes on, and the command's status says so at the end.
lost_output: list[OSError] = []


def say(line: str) -> None:
    say_exactly(fenced(line))


def say_exactly(line: str) -> None:
    """Adds no invisible mark, so that a path or a command can be copied."""
    error = _write(line, sys.stdout)
    if error and not isinstance(error, BrokenPipeError):  # a reader such as `head` has had all that it wants
        lost_output.append(error)


def tell(line: str) -> None:
    """Writes to standard error. If that fails, the audit goes on."""
    _write(fenced(line), sys.stderr)


def _write(line: str, stream: TextIO) -> OSError | None:
    """Control characters are escaped, so that a name from a user's file can't fake a line of output."""
    try:
        print(escaped(line), file=stream, flush=True)
    except OSError as error:
        # Python flushes again as it exits, and a second failure would replace our exit status.
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        return error
    return None


@contextmanager
def watching(name: str = "") -> Iterator[None]:
    """Shows progress and log messages; in a portfolio, under the config's name."""
    prefix = f"[{name}] " if name else ""
    for library in _NOISY:
        logging.getLogger(library).setLevel(logging.CRITICAL)
    handler, level, propagate = _Handler(prefix), log.level, log.propagate
    outer = [each for each in log.handlers if isinstance(each, _Handler)]
    for each in outer:
        log.removeHandler(each)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    token = watcher.set(_Bars(prefix) if sys.stderr.isatty() else _Lines(prefix))
    try:
        yield
    finally:
        watcher.reset(token)
        log.removeHandler(handler)
        for each in outer:
            log.addHandler(each)
        log.setLevel(level)
        log.propagate = propagate


class _Handler(logging.Handler):
    def __init__(self, prefix: str) -> None:
        super().__init__()
        self.prefix = prefix

    def emit(self, record: logging.LogRecord) -> None:
        tell(f"{self.prefix}{'Warning: ' * (record.levelno >= logging.WARNING)}{record.getMessage()}")


class _Lines:
    """A dated line as each stage begins, so that the last one says where a killed run was."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.stages: list[str] = []
        self.spoke = time.monotonic()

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
        tell(f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} {self.prefix}{text}")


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
        self.progress.add_task(escaped(self.prefix + name), total=None)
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
