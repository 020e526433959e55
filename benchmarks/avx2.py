"""A second process, whose kernels are compiled for a processor with AVX2 but no AVX-512, as most laptops have.

Numba reads its target once, when it is imported, so this module mustn't import it.
"""

import os
import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from typing import Any, TypeVar

import cloudpickle

Returned = TypeVar("Returned")

# Without a list of features, Numba would add this machine's to the named processor's.
_TARGET = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
_running: list[ProcessPoolExecutor] = []


@contextmanager
def second_process() -> Iterator[None]:
    with ProcessPoolExecutor(1, get_context("spawn"), initializer=_prepare) as pool:
        _running.append(pool)
        try:
            yield
        finally:
            _running.clear()


def result_of(work: Callable[[], Returned]) -> Returned | None:
    """What `work` gives in the second process, or None if there isn't one."""
    return _running[0].submit(_call, cloudpickle.dumps(work)).result() if _running else None


def _call(pickled: bytes) -> Any:
    return pickle.loads(pickled)()


def _prepare() -> None:
    """Sets the target, and proves from a kernel's machine code that it took effect."""
    os.environ.update(_TARGET)
    warnings.simplefilter("ignore")
    import numba
    import numpy as np

    from audit.trees.lanes import LANES, load, store

    double: Any = numba.njit(lambda numbers: store(numbers, 0, load(numbers, 0) * 2.0))
    double(np.ones(LANES))
    code = double.inspect_asm(double.signatures[0])
    if "%zmm" in code or "%ymm" not in code:
        raise RuntimeError("The kernels weren't compiled for AVX2. That needs an x86-64 processor.")
