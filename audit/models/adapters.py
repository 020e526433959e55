"""Gives scikit-learn's methods to models that are called in another way, such as a plain function."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from audit.config.typed import as_text
from audit.errors import InputError, listing, suggest
from audit.models.libraries.family import Family, Input, predicts


class Adapter:
    """A subclass has `predict`, and those of scikit-learn's other methods and attributes that apply."""

    title: str
    why_unread: str  # a sentence on why it has neither trees nor terms
    library = ""  # the one that runs it, by its module's name
    thread_safe = False
    says_regression = False
    inputs: Sequence[Input] = ()  # empty if it doesn't say how many columns it takes
    names: list[str] | None = None


class AdapterFamily(Family):
    def __init__(self, estimator: Adapter) -> None:
        super().__init__(estimator)
        self.why_unread, self.says_regression = estimator.why_unread, estimator.says_regression

    @property
    def title(self) -> str:
        return str(self.estimator.title)

    def names(self) -> list[str] | None:
        return self.estimator.names

    def width(self) -> int | None:
        return len(self.estimator.inputs) or None

    def inputs(self, width: int) -> Sequence[Input]:
        return self.estimator.inputs or [Input("unknown")] * width


class FunctionAdapter(Adapter):
    """A function from a table of rows to a score, a label or the classes' probabilities for each."""

    why_unread = "A function can only be called: what it does inside isn't read."

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function
        self.title = f"Python function {function_name(function)}"

    def predict(self, X: Any) -> Any:
        return one_for_each_row(self.function(X), len(X), "function")


def is_plain_function(thing: Any) -> bool:
    return callable(thing) and not isinstance(thing, type) and not predicts(thing)


def function_name(function: Any) -> str:
    function = getattr(function, "func", function)  # a partial
    name = getattr(function, "__qualname__", type(function).__name__)
    return name.rpartition("<locals>.")[2].replace("<lambda>", "(a lambda)")


def one_for_each_row(answers: Any, rows: int, giver: str) -> Any:
    answers = np.asarray(answers)
    if answers.shape[:1] != (rows,):
        gives = f"an array of the shape {answers.shape}" if answers.ndim else "a single value"
        raise InputError(
            f"The {giver} gives {gives} for a table of {rows:,} rows. It must give one answer for each row."
        )
    return answers


def chosen_output(wanted: str, names: Sequence[str]) -> int:
    """The position of `model.output` among a model's outputs."""
    if wanted not in names:
        raise InputError(
            f"model.output is '{wanted}', but the model gives {listing(map(repr, names), 20)}."
            + suggest(wanted, names)
        )
    return list(names).index(wanted)


def as_type(column: pd.Series, dtype: Any) -> Any:
    """An array of the numeric type that a model declares. Only a float may lose digits on the way."""
    numbers = column.to_numpy(np.float64, na_value=np.nan)
    with np.errstate(invalid="ignore", over="ignore"):
        typed = numbers.astype(dtype)
    if typed.dtype.kind != "f" and (wrong := typed != numbers).any():
        takes = "true or false" if typed.dtype.kind == "b" else f"whole numbers ({typed.dtype})"
        held = "a blank" if np.isnan(numbers[wrong][0]) else as_text(float(numbers[wrong][0]))
        raise InputError(
            f"The model takes only {takes} for '{column.name}', and a row has {held}. "
            "Correct such rows, or save the model with a floating-point type for that column."
        )
    return typed
