"""Lets a model's members share the work that is the same for all of them, such as the steps before them."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import pandas as pd

FEW_ROWS = 16  # for so few, a call costs far more than its rows do

Made = TypeVar("Made")
SharedResults = dict[Hashable, tuple[pd.DataFrame, Any]]

_kept: ContextVar[SharedResults | None] = ContextVar("kept", default=None)


@contextmanager
def sharing(kept: SharedResults | None = None) -> Iterator[None]:
    """Inside this, `once` keeps its results. Give the same `kept` again to go on sharing them."""
    token = _kept.set({} if kept is None else kept)
    try:
        yield
    finally:
        _kept.reset(token)


def is_sharing() -> bool:
    return _kept.get() is not None


def once(work: Callable[[pd.DataFrame], Made], key: Hashable, rows: pd.DataFrame) -> Made:
    """`work(rows)`, or the result that another member got for the same `key` and the very same frame."""
    kept = _kept.get()
    if kept is None:
        return work(rows)
    if (key, id(rows)) not in kept:
        kept[key, id(rows)] = rows, work(rows)  # the rows are held, so that no other frame gets their id
    return kept[key, id(rows)][1]
