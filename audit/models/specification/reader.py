"""What a library's `specification.py` can tell of one fitted step or estimator."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from audit.arrays import Floats, Ints
from audit.models.libraries.family import Family, LinearFamily

# These say how the work was run, and not what was fitted.
_OF_RUNNING = {
    "callbacks", "copy", "copy_X", "device", "importance_type", "memory", "n_jobs", "nthread", "num_threads",
    "pre_dispatch", "silent", "sparse_output", "sparse_threshold", "verbose", "verbose_feature_names_out",
    "verbosity",
}  # fmt: skip


class Formula(str):
    """A setting that is shown whole, although it may look like a path."""


class Weights(NamedTuple):
    """A linear model's coefficients, in its link's units."""

    values: Floats  # (outputs, columns)
    intercept: Floats | None  # (outputs,)
    family: LinearFamily  # which makes and names those columns
    errors: Floats | None = None  # like `values`; NaN where there is none
    intercept_error: Floats | None = None
    note: str = ""  # what kind the standard errors are, or why there are none


class KeptBin(NamedTuple):
    # Its edges, its levels, or the name of a bin that is set apart.
    holds: tuple[float, float] | list[Any] | str
    rows: int  # in training; the sum of their weights, if they had any
    total: float  # of the outcomes: for a classifier, the events
    applied: float | None  # the value that the model puts in its place
    points: float | None = None


class KeptBins(NamedTuple):
    """How the model bins one of the columns that it takes."""

    column: str
    bins: list[KeptBin]
    places: Callable[[Any], Ints]  # each row's bin, from what the binning takes; -1 for a level in none


class Reader:
    """Reads whatever follows scikit-learn's conventions. A library's subclass knows more."""

    note = ""  # what a reader of its settings must know, such as that its file doesn't keep them

    def __init__(self, thing: Any, family: Callable[[], Family]) -> None:
        """`family` is called only for a final estimator."""
        self.thing, self.family = thing, family

    def settings(self) -> dict[str, Any]:
        """The hyperparameters that differ from their defaults, as the library holds them."""
        if not hasattr(self.thing, "get_params"):
            self.note = "It doesn't list its settings."
            return {}
        return changed(self.thing.get_params(deep=False), signature_defaults(self.thing))

    def inner(self) -> dict[str, Any]:
        """Fitted objects inside it whose settings are worth listing, by name."""
        return {}

    def directions(self) -> Mapping[int, int]:
        """The monotone constraints, by the position of a column that it takes: 1 rises, and -1 falls."""
        return {}

    def interacting(self) -> Collection[int]:
        """The columns that also go into terms which their constraints needn't bind."""
        return ()

    def weights(self) -> Weights | None:
        family = self.family()
        if not isinstance(family, LinearFamily):
            return None
        # The scale of a decreasing link only turns the output round, and the library's own signs are wanted.
        link = family.link.scaled(abs(family.link.scale))
        values, intercept = (link.of_raw(part[None])[0] for part in family.weights())
        fitted = intercept if intercept.any() else None
        return Weights(values, fitted, family, note=f"{family.library} gives no standard errors.")

    def bins(self) -> list[KeptBins]:
        return []

    def base_points(self) -> float:
        """What a scorecard adds to its bins' points."""
        return 0.0


def signature_defaults(thing: Any) -> dict[str, Any]:
    """Those of its class and, for arguments that the class passes on, of its ancestors."""
    found: dict[str, Any] = {}
    for ancestor in reversed(type(thing).__mro__):
        if inspect.isfunction(start := vars(ancestor).get("__init__")):
            found |= {name: each.default for name, each in inspect.signature(start).parameters.items()}
    return found


def changed(settings: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that differ from their defaults. One without a default differs unless it is None."""
    return {
        name: settings[name]
        for name in sorted(settings)
        if name not in _OF_RUNNING and not _same(settings[name], defaults.get(name))
    }


def _same(value: Any, default: Any) -> bool:
    plain = (bool, int, float, str, np.generic)
    if isinstance(value, plain) and isinstance(default, plain):
        return bool(value == default or (value != value and default != default))
    if isinstance(value, list | tuple) and isinstance(default, list | tuple):
        return len(value) == len(default) and all(map(_same, value, default))
    if type(value) is type(default) and hasattr(value, "get_params") and not isinstance(value, type):
        return not changed(value.get_params(deep=False), default.get_params(deep=False))  # a copy of it
    return value is default


def by_position(stated: Any, names: Sequence[str] | None) -> dict[int, int]:
    """Monotone constraints that were given as a list, or by column name."""
    if isinstance(stated, Mapping):
        stated = [stated.get(name, 0) for name in names or ()]
    return {at: int(sign) for at, sign in enumerate(() if stated is None else stated) if int(sign)}


def parsed(text: str) -> Any:
    """A setting that a library stores as text: as a number if it is one."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text
