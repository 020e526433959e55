"""The one thread pool, and the one limit on it."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from audit import progress

Item = TypeVar("Item")
Returned = TypeVar("Returned")

_LONG_COLUMN = 20_000  # rows

_limit: ContextVar[int | None] = ContextVar("jobs", default=None)


@cache
def _available() -> int:
    from joblib import cpu_count  # knows about affinity and container quotas

    return int(cpu_count())


def jobs() -> int:
    return min(_limit.get() or _available(), _available())


@contextmanager
def limited(count: int | None) -> Iterator[None]:
    """Work inside runs on at most `count` threads; None keeps the limit in force."""
    token = _limit.set(count or _limit.get())
    try:
        yield
    finally:
        _limit.reset(token)


@contextmanager
def bounded(count: int | None) -> Iterator[None]:
    """Holds every thread pool to `count`, and BLAS to one thread, as its sums depend on their number."""
    import pyarrow
    from threadpoolctl import threadpool_limits

    with limited(count):
        arrow_threads = pyarrow.cpu_count()
        pyarrow.set_cpu_count(jobs())
        try:
            with threadpool_limits({"blas": 1, "openmp": jobs()}):
                yield
        finally:
            pyarrow.set_cpu_count(arrow_threads)


def spread(work: Callable[[Item], Returned], tasks: Sequence[Item]) -> list[Returned]:
    """`work` on every task, in order. Only work that releases the GIL gains from it."""
    workers = min(jobs(), len(tasks))
    if workers <= 1:
        return _collect(map(work, tasks), len(tasks))
    # A new pool for each call leaves no threads behind to deadlock a fork. Its workers start no pools.
    pool = ThreadPoolExecutor(workers, initializer=_limit.set, initargs=(1,))
    try:
        return _collect(pool.map(work, tasks), len(tasks))
    finally:
        pool.shutdown(cancel_futures=True)


def spread_by_column(work: Callable[[Item], Returned], columns: Sequence[Item], rows: int) -> list[Returned]:
    """`spread` for NumPy's work on columns. On short ones, threads only wait for each other."""
    with limited(1 if rows < _LONG_COLUMN else None):
        return spread(work, columns)


def made_ahead(items: Generator[Item, None, None]) -> Iterator[Item]:
    """The items, each made on another thread while the caller works on the one before. None may be None."""
    if jobs() == 1:
        yield from items
        return
    with closing(items), ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def done_behind(work: Callable[[Item], object], items: Iterable[Item]) -> None:
    """`work` on each item in order, on another thread, while the caller's thread makes the next item."""
    if jobs() == 1:
        for item in items:
            work(item)
        return
    with ThreadPoolExecutor(1) as pool:
        doing = pool.submit(lambda: object())
        for item in items:
            doing.result()
            doing = pool.submit(work, item)
        doing.result()


def _collect(outcomes: Iterator[Returned], total: int) -> list[Returned]:
    collected = []
    for outcome in outcomes:
        collected.append(outcome)
        progress.advance(len(collected), total)
    return collected


def slices(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
