"""Work spread over a Dask cluster. Dask is imported only when a scheduler is named."""

import pickle
import secrets
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, TypeVar

from audit import threads
from audit.errors import InputError
from audit.models.own_code import pickled
from audit.progress import log

Shared = TypeVar("Shared")
Part = TypeVar("Part")
Returned = TypeVar("Returned")

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 120


def ordered_map(
    function: Callable[[Shared, Part], Returned],
    shared: Shared,
    partitions: Iterable[Part],
    scheduler: str | None,
) -> Iterator[Returned]:
    """`function(shared, partition)` for each partition in order, with only a few in memory at a time.

    The scheduler keeps `shared` and hands it once to each worker, also to one that replaces a lost worker.
    """
    if scheduler is None:
        yield from (function(shared, partition) for partition in partitions)
        return
    with connected(scheduler) as client, _sharing(client, shared) as key:
        pending: deque[Any] = deque()
        for partition in partitions:
            pending.append(submit(client, _apply, function, key, partition))
            while len(pending) > 2 * sum(client.nthreads().values()) + 1:
                yield outcome(client, pending.popleft())
        while pending:
            yield outcome(client, pending.popleft())


@contextmanager
def connected(address: str) -> Iterator[Any]:
    if not find_spec("distributed"):
        raise InputError("--scheduler needs Dask. Install it: pip install distributed")
    from distributed import Client

    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler: no Dask scheduler answers at {address} ({error}). Give its address as tcp://HOST:PORT."
        ) from None
    with client:
        yield client


def submit(client: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    with warnings.catch_warnings():
        # Dask would have large arguments scattered, but scattered data is lost with its worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(function, *arguments, pure=False)


def outcome(client: Any, future: Any) -> Any:
    """Waits as long as the work takes, but not for ever on a cluster without workers."""
    while True:
        try:
            if not client.nthreads():
                log.warning("The cluster has no workers. Waiting up to %d s for one.", WORKERLESS_SECONDS)
                client.wait_for_workers(1, timeout=WORKERLESS_SECONDS)
        except TimeoutError:
            raise ConnectionError(f"the cluster had no workers for {WORKERLESS_SECONDS} s") from None
        try:
            return future.result(timeout=CONNECT_SECONDS)
        except TimeoutError:
            if future.status == "error":  # the task's own
                raise


@contextmanager
def _sharing(client: Any, shared: Any) -> Iterator[str]:
    from distributed import WorkerPlugin

    class Holder(WorkerPlugin):
        def __init__(self, content: bytes) -> None:
            self.content = content

        def setup(self, worker: Any) -> None:
            self.value = pickle.loads(self.content)

    key = f"model-audit-{secrets.token_hex(8)}"
    client.register_plugin(Holder(pickled(shared)), name=key)
    try:
        yield key
    finally:
        client.unregister_worker_plugin(key)


def _apply(function: Callable[[Any, Part], Returned], key: str, partition: Part) -> Returned:
    from distributed import get_worker
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, "blas")  # as in a local run, so that the bits are the same
    with threads.limited(1):  # a worker runs a partition on each of its own threads
        return function(get_worker().plugins[key].value, partition)  # type: ignore[attr-defined]
