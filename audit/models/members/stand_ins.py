"""Runs a user's own class with stand-ins for the models that it holds, to see what it does around them."""

import copy
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from audit.models.libraries.registry import known_class
from audit.models.wrappers import is_pipeline, unwrap

_SCORING = ("predict", "predict_proba", "decision_function")
_DEEPEST = 5  # levels of attributes and containers
_LONGEST = 1_000  # a longer container holds data, not models


class MemberCall(NamedTuple):
    member: Any
    method: str
    X: Any
    real: Callable[[], Any]  # makes the call as the class asked for it


Answer = Callable[[MemberCall], Any]


class _StandIn:
    """Passes for the member, except that `answer` gives its scores."""

    def __init__(self, member: Any, answer: Answer) -> None:
        vars(self).update(_member=member, _answer=answer)

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # for code that asks what kind of model this is
        return type(self._member)

    def __getattr__(self, name: str) -> Any:
        own = getattr(vars(self)["_member"], name)
        if name not in _SCORING:
            return own
        return lambda X, *more, **named: self._answer(
            MemberCall(self._member, name, X, lambda: own(X, *more, **named))
        )


def held_models(holder: Any) -> list[Any]:
    """The libraries' models among an object's attributes, and in its lists and mappings."""
    found: list[Any] = []

    def note(member: Any) -> Any:
        found.append(member)
        return member

    _swapped(holder, note, _DEEPEST)
    return found


def with_stand_ins(holder: Any, answer: Answer) -> Any:
    """A shallow copy of the object, so that the user's own is never changed."""
    return _swapped(holder, lambda member: _StandIn(member, answer), _DEEPEST)


def _swapped(thing: Any, swap: Callable[[Any], Any], depth: int) -> Any:
    """`thing` itself if it holds no model, or if `swap` leaves them all as they are."""
    if not depth or isinstance(thing, type | FunctionType | ModuleType | pd.DataFrame | pd.Series):
        return thing
    if type(thing) in (list, tuple, dict):
        old = list(thing.values() if type(thing) is dict else thing) if len(thing) <= _LONGEST else []
        new = [_swapped(item, swap, depth - 1) for item in old]
        if all(one is other for one, other in zip(new, old, strict=True)):
            return thing
        return dict(zip(thing, new, strict=True)) if type(thing) is dict else type(thing)(new)
    final = unwrap(thing)[1]
    if known_class(final)[0] and any(hasattr(type(final), method) for method in _SCORING):
        return swap(thing)
    if is_pipeline(thing) or type(attributes := getattr(thing, "__dict__", None)) is not dict:
        return thing
    if (changed := _swapped(attributes, swap, depth)) is attributes:
        return thing
    twin = copy.copy(thing)
    vars(twin).update(changed)
    return twin


class _Reached(BaseException):
    """Not an Exception, so that the user's own `except` lets it through."""


class Handover:
    """A step: all that the class does to its input before it calls one of its members."""

    def __init__(self, holder: Any, method: str, member: Any, shapes: list[tuple[int, ...]]) -> None:
        """`shapes` has the shape of one row's answer, for each member in the order of the calls."""
        self.holder, self.method, self.member, self.shapes = holder, method, member, shapes

    def transform(self, X: Any) -> Any:
        shapes = iter(self.shapes)

        def answer(call: MemberCall) -> Any:
            if call.member is self.member:
                raise _Reached(call.X)
            return np.full((X.shape[0], *next(shapes)), 0.5)

        try:
            getattr(with_stand_ins(self.holder, answer), self.method)(X)
        except _Reached as reached:
            return reached.args[0]
        raise LookupError("The model didn't call one of the models inside it.")


class NamedColumns:
    """A step in place of a `Handover` that ends in a library's own kind of table, which can't be read."""

    def __init__(self, names: list[str] | None) -> None:
        self.names = names

    def transform(self, X: Any) -> Any:
        return X[self.names] if self.names and isinstance(X, pd.DataFrame) else X


def is_table(X: Any) -> bool:
    return isinstance(X, pd.DataFrame | np.ndarray) or sparse.issparse(X)
