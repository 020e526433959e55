"""Looks inside a pipeline as it runs: at what each innermost step gives, which can be changed on its way."""

import copy
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from audit.arrays import Ints
from audit.models.feeder import from_polars
from audit.models.libraries.registry import known_class
from audit.models.wrappers import is_pipeline, through

# Where these keep their fitted parts, each as a name, a step and perhaps more.
_PARTS = {"ColumnTransformer": "transformers_", "FeatureUnion": "transformer_list"}


class Tap(NamedTuple):
    place: int  # in the order in which the steps run
    step: Any
    part: str  # the name of the branch that it is in, if any


def run_tapped(steps: Sequence[Any], X: Any, hook: Callable[[Tap, Any], Any]) -> Any:
    """Runs copies of the steps. What `hook` returns takes the place of each innermost step's output."""
    places = count()

    def tapped(step: Any, part: str) -> Any:
        if step is None or isinstance(step, str):
            return step
        twin, holder = copy.copy(step), _PARTS.get(known_class(step)[1])
        if is_pipeline(step):
            twin.steps = [(name, tapped(inner, part)) for name, inner in step.steps]
        elif holder:
            parts = getattr(step, holder)
            setattr(twin, holder, [(name, tapped(inner, name), *rest) for name, inner, *rest in parts])
        elif hasattr(step, "transform"):
            tap = Tap(next(places), step, part)
            vars(twin)["transform"] = lambda X: hook(tap, step.transform(X))
        return twin

    return through([tapped(step, "") for step in steps], X)


def as_table(made: Any) -> pd.DataFrame | None:
    """A copy of a step's output; None for one that isn't a dense table, such as word counts."""
    made = from_polars(made)
    is_table = isinstance(made, pd.DataFrame | pd.Series | np.ndarray) and made.ndim <= 2
    return pd.DataFrame(made).copy() if is_table else None


def with_rows_from(made: Any, columns: Ints, rows: Ints) -> Any:
    """A table in which these columns have the values of those rows."""
    if isinstance(made, pd.Series):
        return made.iloc[rows].set_axis(made.index)
    if made.shape[1:] == ():
        return made[rows]
    if hasattr(made, "with_columns"):  # Polars
        return made.with_columns([made.to_series(int(at))[rows] for at in columns])
    made = made.copy()
    if isinstance(made, np.ndarray):
        made[:, columns] = made[np.ix_(rows, columns)]
        return made
    for at in columns:
        made.isetitem(int(at), made.iloc[rows, at].set_axis(made.index))
    return made


def column_names(step: Any, table: pd.DataFrame) -> list[str]:
    """The step's names for its columns, which are empty if it gives none."""
    if any(isinstance(name, str) for name in table.columns):
        return [name if isinstance(name, str) else "" for name in table.columns]
    try:
        names = [str(name) for name in step.get_feature_names_out()]
    except Exception:  # anyone's code, which nothing has called before
        names = []
    return names if len(names) == table.shape[1] else [""] * table.shape[1]
