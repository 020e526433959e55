"""Stages report their progress here, and whoever is watching decides how to show it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

log = logging.getLogger("audit")


class Watcher(Protocol):
    def begin(self, name: str) -> None: ...

    def advance(self, done: int, total: int) -> None:
        """Progress of the current stage. A stage with several passes starts counting again for each."""

    def end(self, succeeded: bool) -> None: ...


watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def stage(name: str) -> Iterator[None]:
    current = watcher.get()
    succeeded = False
    if current:
        current.begin(name)
    try:
        yield
        succeeded = True
    finally:
        if current:
            current.end(succeeded)


def advance(done: int, total: int) -> None:
    if current := watcher.get():
        current.advance(done, total)
