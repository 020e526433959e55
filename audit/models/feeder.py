"""Turns rows of features into what the estimator was fitted on."""

import copy
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from audit.errors import InputError
from audit.models.calling import Caller
from audit.models.libraries.family import Input, library_of
from audit.models.libraries.registry import LIBRARIES
from audit.models.matrices import category_columns, codes_in, level_text, to_sparse
from audit.models.routes.route import RowChange
from audit.models.sharing import FEW_ROWS, is_sharing, once
from audit.models.wrappers import through

# Beyond this many columns, a library's checks of a frame's columns can take longer than its predictions.
_WIDE = 100


class Feeder:
    """Runs a function on rows as the model takes them, a chunk at a time, and joins the results."""

    def __init__(
        self,
        caller: Caller,
        steps: Sequence[Any],
        inputs: Sequence[Input],
        names: list[str] | None,
        foreign: bool,
        sparse_rows: bool = False,
    ) -> None:
        """`foreign`: the input goes to unknown code, which may pick columns by name without saying which.

        `sparse_rows`: it goes as a sparse matrix, whose gaps XGBoost takes as missing rather than as zero.
        """
        self.sparse_rows = sparse_rows
        self.caller, self.steps, self.inputs, self.names, self.foreign = caller, steps, inputs, names, foreign
        self._change: RowChange | None = None
        self._takes_polars, self._tries_arrays = False, bool(names)

    def fed(self, change: RowChange | None) -> "Feeder":
        """The same feeder, with all rows going through `change` first."""
        twin = copy.copy(self)
        twin._change = change
        return twin

    def with_steps(self, steps: Sequence[Any]) -> "Feeder":
        """The same feeder, with these steps in place of its own."""
        twin = copy.copy(self)
        twin.steps = steps
        return twin

    def whole(self, work: Callable[[Any], Any], rows: pd.DataFrame) -> Any:
        """`work` on the rows as the whole model takes them, before any of its steps."""
        rows = self._change(rows) if self._change else rows
        return self.caller(lambda chunk: self._feed_either(work, chunk), rows)

    def encoded(self, work: Callable[[Any], Any], rows: pd.DataFrame) -> Any:
        """`work` on the rows as the final estimator takes them, after all the steps."""
        if len(rows) > FEW_ROWS or not is_sharing():
            return self.whole(lambda X: work(self.transformed(X)), rows)
        # For a few rows the steps and pandas take most of the time, so each is gone through at most once.
        numbers = None if self.steps or self._change else once(self._numbers, self._numbers, rows)
        if numbers is not None:
            with suppress(InputError):  # then a frame may do, or else it gives the right message
                return self.caller.run(work, [numbers])
        changed = self._change(rows) if self._change else rows
        return self.caller.run(work, [once(self._encode_few, (self.caller, *map(id, self.steps)), changed)])

    def _encode_few(self, rows: pd.DataFrame) -> Any:
        return self.caller.run(partial(self._feed_either, self.transformed), [rows])

    def _numbers(self, rows: pd.DataFrame) -> Any:
        """The rows as an array, if they are all numbers and the model's libraries make the same of one."""
        known = all(name in LIBRARIES and LIBRARIES[name].takes_arrays for name in self.caller.libraries)
        if (
            not known
            or self.foreign
            or self.sparse_rows
            or any(each.kind != "number" for each in self.inputs)
        ):
            return None
        values = rows.to_numpy()
        if values.dtype != np.float64:
            return None
        if self.steps or len(values) <= FEW_ROWS:
            return values.copy(order="K")  # a step may write to its input
        view = values.view()
        view.flags.writeable = False
        return view

    def each(self, work: Callable[[Any], Any], rows: pd.DataFrame) -> list[Any]:
        """Like `whole`, with the chunks' results left apart."""
        return list(self.whole(lambda X: np.fromiter([work(X)], object), rows))

    def transformed(self, X: Any) -> Any:
        """What the steps make of what `whole` hands over."""
        return from_polars(through(self.steps, X))

    def _frame(self, rows: pd.DataFrame) -> pd.DataFrame:
        frame = rows.copy()  # a step may write to its input
        frame.index = pd.RangeIndex(len(frame))
        for at, wanted in enumerate(self.inputs):
            if wanted.kind == "category" or wanted.form == "categorical" or wanted.blank_is_none:
                frame.isetitem(at, _converted(frame.iloc[:, at], wanted))
        return frame

    def _feed_either(self, work: Callable[[Any], Any], rows: pd.DataFrame) -> Any:
        """A model doesn't say that it was fitted on Polars frames, so they are tried if pandas ones fail."""
        if rows.shape[1] > _WIDE and self._tries_arrays and (numbers := self._numbers(rows)) is not None:
            with suppress(Exception):
                return work(numbers)
            self._tries_arrays = False  # a step picks its columns by name
        if self._takes_polars:
            return work(_as_polars(self._frame(rows), self.names))
        try:
            found = self._feed(work, self._frame(rows))
        except Exception as error:
            if not (find_spec("polars") and _expects_polars(error)):
                raise
            found = work(_as_polars(self._frame(rows), self.names))
            self._takes_polars = True
        return found

    def _feed(self, work: Callable[[Any], Any], frame: pd.DataFrame) -> Any:
        """As a frame if the model has names or categories, and otherwise as an array."""
        if self.sparse_rows:
            return work(to_sparse(frame.to_numpy()))
        if self.foreign and not self.names:  # unknown code may want either, so a frame is tried first
            try:
                return work(frame)
            except (pd.errors.InvalidIndexError, KeyError, TypeError) as error:
                if "slice(" not in str(error):  # it indexes its input as an array
                    raise
        elif self.names or category_columns(frame):
            frame.columns = pd.Index(self.names or range(frame.shape[1]))
            return work(frame)
        values = frame.to_numpy()
        return work(np.array(values, np.float64 if values.dtype.kind in "iub" else None, order="C"))


def _expects_polars(error: BaseException) -> bool:
    """Whether it asked a pandas object for a method that only Polars has, or gave it a Polars expression."""
    if isinstance(error, AttributeError) and library_of(error.obj) == "pandas":
        polars = import_module("polars")
        owners = (polars.DataFrame, polars.Series, polars.Series([""]).str)
        return any(hasattr(owner, error.name or "") for owner in owners)
    return "polars" in sys.modules and any(word in str(error) for word in ("Expr", "polars"))


def _as_polars(frame: pd.DataFrame, names: list[str] | None) -> Any:
    polars = import_module("polars")
    rows = polars.from_pandas(frame.set_axis(names or list(map(str, frame.columns)), axis=1))
    return rows.cast({polars.Null: polars.String})  # text that is blank in all these rows


def from_polars(made: Any) -> Any:
    """A Polars frame or series as a pandas one. Anything else stays as it is."""
    return made.to_pandas() if library_of(made) == "polars" else made


def _converted(column: pd.Series, wanted: Input) -> Any:
    """A column in the form that the model wants. `Dataset.X` holds every category as objects."""
    if wanted.form == "categorical":
        return _as_categorical(column, wanted)
    if wanted.form == "text":
        return _as_text(column, wanted)
    if wanted.form == "values" and (numbers := _as_numeric_codes(column, wanted)) is not None:
        return numbers
    if wanted.blank_is_none:
        return pd.Series(np.where(column.isna(), np.array(None), column.to_numpy(object)), dtype=object)
    return column.astype(object)


def _as_categorical(column: pd.Series, wanted: Input) -> Any:
    """With the training levels in their order, so that each has the code that it had then."""
    if not wanted.levels:
        return column if pd.api.types.is_numeric_dtype(column) else column.astype("category")
    levels = [str(level) if isinstance(level, str) else level for level in wanted.levels]
    return pd.Categorical.from_codes(codes_in(wanted.levels, column), levels)


def _as_text(column: pd.Series, wanted: Input) -> pd.Series:
    places, distinct = pd.factorize(column)
    if (places < 0).any():
        raise InputError(
            f"Column '{column.name}' has missing values, and CatBoost takes none in a category. "
            "Fill them with the text that stood for them in training."
        )
    spelled = np.array([level_text(value, wanted.true_is_one) for value in distinct], object)
    return pd.Series(spelled[places], dtype=object)


def _as_numeric_codes(column: pd.Series, wanted: Input) -> pd.Series | None:
    """None unless the levels are numbers, and a numeric column can hold every cell."""
    is_numeric = pd.api.types.is_numeric_dtype
    if wanted.levels and (is_numeric(column) or all(isinstance(each, int | float) for each in wanted.levels)):
        numbers = column.infer_objects()
        if is_numeric(numbers) and not (wanted.blank_is_none and numbers.hasnans):
            return numbers
    return None
