"""Calls a user's model quietly, on the allowed threads, with the same bits for any number of them."""

import copy
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from threadpoolctl import ThreadpoolController

from audit.errors import InputError, first_line
from audit.models.adapters import Adapter, FunctionAdapter, is_plain_function
from audit.models.libraries.family import libraries_of, library_of
from audit.models.libraries.registry import LIBRARIES, known_class
from audit.models.own_code import importable, importable_now
from audit.threads import limited, slices, spread

_MOST_IN_ONE_CHUNK = 2_048  # rows
_SMALL_CHUNK, _LARGE_CHUNK, _USUAL_CHUNKS = 8_192, 32_768, 32


class _Quiet:
    """Warning filters and BLAS limits are global: the first thread in sets them, the last resets them."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users = 0
        self.undo = ExitStack()

    @contextmanager
    def __call__(self, blas: ThreadpoolController | None = None) -> Iterator[None]:
        with self.lock:
            if not self.users:
                # Recorded as well as ignored, because libraries reset the filters for a moment.
                self.undo.enter_context(warnings.catch_warnings(record=True))
                warnings.simplefilter("ignore")
            if blas and any(pool.num_threads > 1 for pool in blas.lib_controllers):
                self.undo.enter_context(blas.limit(limits=1))
            self.users += 1
        try:
            yield
        finally:
            with self.lock:
                self.users -= 1
                if not self.users:
                    self.undo.close()


quiet = _Quiet()


class Caller:
    """Calls the model on chunks of rows in parallel, through a shallow copy that is set to use one thread."""

    def __init__(self, estimator: Any) -> None:
        estimator = _with_methods(estimator)
        self.libraries: set[str] = (
            set()
        )  # the modules of those that it uses; "" stands for the team's own code
        self._code = importable_now()  # what it was loaded with, it may import when it is called
        # scikit-learn keeps its global settings by thread, so each worker is given them anew.
        self.sklearn_config = sklearn.get_config()
        self._thread_safe = True
        self._copies: dict[int, Any] = {}
        if isinstance(estimator, Adapter):
            self.estimator, self._thread_safe = estimator, estimator.thread_safe
            self.libraries.add(estimator.library)
        else:
            self.estimator = self._single_threaded(estimator)
            self._thread_safe &= bool(known_class(estimator)[0])
        self._copies.clear()
        self._attach()

    def __getstate__(self) -> tuple[Any, ...]:
        return self.estimator, self.libraries, self.sklearn_config, self._thread_safe, self._code

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.estimator, self.libraries, self.sklearn_config, self._thread_safe, self._code = state
        self._attach()

    def _attach(self) -> None:
        """Finds this process's thread pools. The model's libraries must be loaded by now."""
        self._turn = threading.RLock()
        pools = ThreadpoolController()
        self._blas, self._openmp = pools.select(user_api="blas"), pools.select(user_api="openmp")

    def __call__(self, work: Callable[[pd.DataFrame], Any], rows: pd.DataFrame) -> Any:
        """`work` on chunks whose size depends on the number of rows alone, joined up again."""
        return self.run(lambda chunk: work(rows.iloc[chunk]), _chunks(len(rows)))

    def run(self, work: Callable[[Any], Any], chunks: Sequence[Any]) -> Any:
        """`work` on each of these, joined up again."""

        def on_chunk(chunk: Any) -> Any:
            configured = sklearn.config_context(**self.sklearn_config)
            with self._openmp.limit(limits=1), np.errstate(all="ignore"), configured:
                return work(chunk)

        try:
            turn = nullcontext() if self._thread_safe else self._turn
            with importable(self._code), turn, quiet(self._blas), limited(None if self._thread_safe else 1):
                parts = spread(on_chunk, chunks)
        except (InputError, MemoryError):
            raise
        except Exception as error:
            raise InputError(
                f"The model can't score these rows. It raised {first_line(error)} "
                "Give the data as the model saw it in training (Parquet keeps the columns' types), or save the "
                "model in a Pipeline with its preprocessing."
            ) from error
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _single_threaded(self, thing: Any) -> Any:
        """Shallow copies of whatever has a thread setting and of what holds it; the rest is shared."""
        if type(thing) in (list, tuple):
            items = [self._single_threaded(item) for item in thing]
            return (
                thing
                if all(new is old for new, old in zip(items, thing, strict=True))
                else type(thing)(items)
            )
        if type(thing) is dict:
            values = list(thing.values())
            changed = self._single_threaded(values)
            return thing if changed is values else dict(zip(thing, changed, strict=True))
        if not _is_estimator(thing):
            return thing
        if id(thing) not in self._copies:
            self._copies[id(thing)] = thing  # ends a cycle
            self._copies[id(thing)] = self._single_threaded_estimator(thing)
        return self._copies[id(thing)]

    def _single_threaded_estimator(self, estimator: Any) -> Any:
        library, kind = known_class(estimator)
        settings = vars(estimator)
        self.libraries.add(library)
        # Nothing is known of other people's code, so it isn't called from two threads at once.
        own_code = not library or (kind == "FunctionTransformer" and _is_users(estimator.func))
        if own_code:
            self.libraries.add("")
        unsafe = LIBRARIES[library].thread_unsafe if library else {}
        if own_code or any(settings.get(key) == value for key, value in unsafe.items()):
            self._thread_safe = False
        # A subclass that scores in its own way still has its library's threads.
        for known in LIBRARIES.values():
            if known.own_threads and known.module in libraries_of(estimator):
                self.libraries.add(known.module)
                return known.submodule().single_threaded(estimator)
        changed = self._single_threaded(settings)
        calm = {
            key: value for key, value in (("n_jobs", 1), ("verbose", 0)) if settings.get(key, value) != value
        }
        if changed is settings and not calm:
            return estimator
        twin = copy.copy(estimator)
        vars(twin).update(changed | calm)
        return twin


def _with_methods(thing: Any) -> Any:
    """Something with scikit-learn's methods, for a model that is called in another way."""
    if (library := LIBRARIES.get(library_of(thing))) and library.adapts:
        return library.submodule().adapter(thing)
    return FunctionAdapter(thing) if is_plain_function(thing) else thing


def _is_estimator(thing: Any) -> bool:
    """Whether it is a model or a step, with settings that can be read."""
    has_methods = any(hasattr(type(thing), name) for name in ("predict", "predict_proba", "transform", "fit"))
    return (
        has_methods and not isinstance(thing, type | pd.DataFrame | pd.Series) and hasattr(thing, "__dict__")
    )


def _is_users(function: Any) -> bool:
    """Whether a FunctionTransformer's function is the team's own, and not NumPy's or scikit-learn's."""
    function = getattr(function, "func", function)  # a partial
    module = getattr(function, "__module__", None) or ""
    return not (isinstance(function, np.ufunc | None) or module.startswith("sklearn."))


def _chunks(rows: int) -> list[slice]:
    """Equal chunks, in an even number so that two threads finish together."""
    if rows <= _MOST_IN_ONE_CHUNK:
        return [slice(0, rows)]
    size = min(max(_SMALL_CHUNK, rows // _USUAL_CHUNKS), _LARGE_CHUNK)
    count = 2 * ceil(rows / (2 * size))
    return slices(rows, ceil(rows / count))
