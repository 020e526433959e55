"""The levels, bin edges and constants held in fitted steps and written in their code."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from numbers import Real
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from audit.models.libraries.registry import known_class

_MOST_VISITED = 20_000
_MOST_IN_A_LIST = 200_000
_MOST_EDGES = 256


class Kept(NamedTuple):
    lists: list[list[Any]]  # of text or numbers, such as one column's levels or a vocabulary
    written: list[Any]  # text and numbers in the steps' own functions, and in their settings


def kept_values(steps: Iterable[Any], inputs: Collection[str]) -> Kept:
    """These are only values to try. Nothing is concluded from where they are found."""
    kept = Kept([], [])
    waiting, visited = deque(steps), dict[int, Any]()
    while waiting and len(visited) < _MOST_VISITED:
        thing = waiting.popleft()
        if id(thing) in visited or isinstance(thing, type | ModuleType):
            continue
        visited[id(thing)] = thing  # held, so that no other object gets its id
        parts = list(islice(_parts(thing), _MOST_IN_A_LIST))
        plain = [part for part in parts if isinstance(part, str | Real) and not isinstance(part, bool)]
        if isinstance(thing, FunctionType) or _is_own_step(thing):
            kept.written.extend(plain)
        elif (plain and not hasattr(thing, "transform")) or isinstance(thing, pd.Series):
            kept.lists.append(plain)
        waiting.extend(part for part in parts if not isinstance(part, str | Real | None))
    # The code also names its columns.
    return kept._replace(written=[value for value in dict.fromkeys(kept.written) if value not in inputs])


def _is_own_step(thing: Any) -> bool:
    return hasattr(thing, "transform") and hasattr(thing, "fit") and not known_class(thing)[0]


def _parts(thing: Any) -> Iterable[Any]:
    if isinstance(thing, np.ndarray):
        return thing.ravel().tolist() if thing.dtype.kind in "OU" or thing.size <= _MOST_EDGES else ()
    if isinstance(thing, pd.Index):
        return thing[:_MOST_IN_A_LIST].tolist()
    if isinstance(thing, pd.Series | pd.DataFrame):
        return [thing.index]
    if isinstance(thing, dict):
        return [list(thing), list(thing.values())]
    if isinstance(thing, list | tuple):
        return thing
    if isinstance(thing, set | frozenset):
        return sorted(thing, key=str)
    if isinstance(thing, FunctionType):
        return _in_function(thing)
    if hasattr(thing, "func") and hasattr(thing, "keywords"):  # a partial
        return [thing.func, thing.args, thing.keywords]
    own = vars(type(thing)).values() if _is_own_step(thing) else ()
    methods = [getattr(method, "__wrapped__", method) for method in own if not isinstance(method, str)]
    return [*getattr(thing, "__dict__", {}).values(), *methods]


def _in_function(function: FunctionType) -> Iterator[Any]:
    """Its constants and defaults, and what it uses of its own module."""
    codes, named = [function.__code__], list(function.__defaults__ or ())
    for code in codes:
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                codes.append(constant)
            elif constant is not function.__doc__:
                named.append(constant)
        named += [function.__globals__.get(name) for name in code.co_names]
    for cell in function.__closure__ or ():
        try:
            named.append(cell.cell_contents)
        except ValueError:  # it is empty
            continue
    for thing in named:
        if isinstance(thing, tuple | frozenset | list | set):
            yield from _parts(thing)
        elif not callable(thing) or getattr(thing, "__module__", None) == function.__module__:
            yield thing
