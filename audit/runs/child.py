"""Work in a second process, which can be ended whatever it is doing.

It isn't started by `multiprocessing`, which a Dask worker may not use and which runs the user's script again.
"""

import logging
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar

from audit import progress
from audit.errors import InputError, TimeLimitError
from audit.models.own_code import pickled
from audit.record.folders import on_partial_file

Returned = TypeVar("Returned")
# What happened, and its details: a call to the watcher, a line of the log, an unfinished file, "return" or "raise".
Message = tuple[Any, ...]

_DIED = "the audit's process died. It was killed, ran out of memory, or crashed in compiled code"
_ENDING_SECONDS = 10  # a process that waits on a dead network drive can't be ended


def within(seconds: float | None, work: Callable[[], Returned]) -> Returned:
    """`work()`, under a config's `time_limit`. Without one, it runs in this process."""
    if seconds is None:
        return work()
    with closing(Child()) as child:
        return child.call(work, seconds)


class Child:
    """A process kept from one call to the next, to import the libraries once, and replaced if it has to end."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._undo = ExitStack()
        self._partial_files: list[Path] = []

    def call(self, work: Callable[[], Returned], seconds: float | None = None) -> Returned:
        """Its progress, log and errors appear here, as if it ran in this process."""
        request = _portable(work)
        stages: list[str] = []
        deadline = None if seconds is None else time.monotonic() + seconds
        try:
            with suppress(BrokenPipeError):  # its death is reported below
                _send(request, self._requests())
            kind, outcome = self._outcome(deadline, stages)
        except BaseException as error:
            self.close()
            for _ in stages:
                _show("end", False)
            if not isinstance(error, queue.Empty):
                raise
            stage = f" in the stage '{stages[-1]}'" if stages else ""
            raise TimeLimitError(
                f"the time_limit of {seconds:,g} s ran out{stage}, so the work was ended. "
                "If the model isn't hung, raise time_limit"
            ) from None
        if kind == "raise":
            raise outcome
        return outcome

    def close(self) -> None:
        """Ends the process and all that it started, and removes their temporary files."""
        self._process = None
        self._undo.close()
        while self._partial_files:
            with suppress(OSError):
                self._partial_files.pop().unlink()

    def _requests(self) -> IO[bytes]:
        if self._process is None:
            scratch = tempfile.TemporaryDirectory(prefix="model-audit-", ignore_cleanup_errors=True)
            self._undo.enter_context(scratch)
            self._process = process = _start("child", "serve", scratch.name, stdout=subprocess.PIPE)
            self._undo.callback(_end, process)
            self._undo.callback(_end, _start("guard", "guard", process.pid), _ENDING_SECONDS)
            self._messages: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
            for listen in (_collect, _notice_death):
                threading.Thread(target=listen, args=(process, self._messages), daemon=True).start()
        assert self._process.stdin
        return self._process.stdin

    def _outcome(self, deadline: float | None, stages: list[str]) -> Message:
        """Raises `queue.Empty` at the deadline. `stages` is kept up to date with those under way."""
        while True:
            left = None if deadline is None else deadline - time.monotonic()
            if left is not None and left <= 0:
                raise queue.Empty
            if (message := self._messages.get(timeout=left)) is None:
                raise ChildProcessError(_DIED)
            kind, *details = pickle.loads(message)
            if kind in ("return", "raise"):
                return kind, details[0]
            if kind == "file":
                self._partial_files += details
                continue
            if kind == "begin":
                stages.append(details[0])
            elif kind == "end":
                stages.pop()
            _show(kind, *details)


def _portable(work: Callable[[], Any]) -> bytes:
    try:
        return pickled(work)
    except (pickle.PicklingError, TypeError, AttributeError, ValueError) as error:
        raise InputError(
            f"time_limit needs a second process, and the model or the data can't be sent to one ({error}). "
            "Give them as paths, or leave time_limit out."
        ) from None


def _start(module: str, function: str, argument: object, stdout: int = subprocess.DEVNULL) -> Any:
    """Calls a function in a new process, which imports from where this one does and has a session of its own."""
    program = (
        "import sys; _, argument, *sys.path[:] = sys.argv; del sys.argv[1:]; "
        f"from audit.runs.{module} import {function}; {function}(argument)"
    )
    command = [sys.executable, "-c", program, str(argument), *map(str, sys.path)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=stdout, start_new_session=True)


def _end(process: Any, patience: float = 0) -> None:
    with suppress(OSError):
        process.stdin.close()
    with suppress(subprocess.TimeoutExpired):
        process.wait(patience)
    process.kill()
    with suppress(subprocess.TimeoutExpired):
        process.wait(_ENDING_SECONDS)


def _collect(process: Any, messages: "queue.SimpleQueue[bytes | None]") -> None:
    with process.stdout, suppress(EOFError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(process.stdout))


def _notice_death(process: Any, messages: "queue.SimpleQueue[bytes | None]") -> None:
    """The end of its output wouldn't show it, since a process that it forked may keep the pipe open."""
    process.wait()
    messages.put(None)


def _show(kind: str, *details: Any) -> None:
    if kind == "log":
        progress.log.log(details[0], "%s", details[1])
    elif watcher := progress.watcher.get():
        getattr(watcher, kind)(*details)


def _send(message: bytes, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def serve(scratch: str) -> None:
    """The second process. A model that reads or prints must not touch the pipes, so they are moved aside."""
    requests, relay = os.fdopen(os.dup(0), "rb"), _Relay(os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    tempfile.tempdir = scratch  # this process is killed in the end, so it can't remove its own files
    on_partial_file.set(partial(relay.send, "file"))
    progress.watcher.set(relay)
    progress.log.addHandler(relay)
    progress.log.setLevel(logging.INFO)
    progress.log.propagate = False
    with suppress(EOFError, BrokenPipeError):
        while True:
            _answer(pickle.load(requests), relay)
    threading.Event().wait(_ENDING_SECONDS)  # the guard finds this one's children only while it lives


def _answer(request: bytes, relay: "_Relay") -> None:
    try:
        outcome: Message = ("return", pickle.loads(request)())
    except BaseException as error:
        outcome = ("raise", _portable_error(error))
    with suppress(OSError):
        sys.stdout.flush()
    relay.send(*outcome)


def _portable_error(error: BaseException) -> BaseException:
    """A pickle drops the traceback, so it goes along as a note."""
    stack = "".join(traceback.format_tb(error.__traceback__))
    try:
        error = pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    if not isinstance(error, InputError):
        error.add_note(f"In the audit's process:\n{stack}")
    return error


class _Relay(logging.Handler):
    """Passes progress and the log to the first process."""

    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__()
        self._pipe, self._turn = pipe, threading.Lock()

    def send(self, *message: Any) -> None:
        with self._turn:
            _send(pickle.dumps(message), self._pipe)

    def emit(self, record: logging.LogRecord) -> None:
        self.send("log", record.levelno, record.getMessage())

    def begin(self, name: str) -> None:
        self.send("begin", name)

    def advance(self, done: int, total: int) -> None:
        self.send("advance", done, total)

    def end(self, succeeded: bool) -> None:
        self.send("end", succeeded)
