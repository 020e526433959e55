"""What a member's steps make of some rows: the columns, their names, and the inputs that each is made from."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from audit.models.feeder import Feeder
from audit.models.libraries.family import LinearFamily
from audit.models.model import Model
from audit.models.probing.encoding import Unlearnable, as_numbers
from audit.models.probing.owners import input_owners
from audit.models.probing.probe import first_probe
from audit.models.steps import traced_columns
from audit.stats.sampling import evenly_spread

_PROBED_ROWS = 2_000


class Encoded(NamedTuple):
    values: Any  # (rows, columns): an array, or a sparse matrix by column
    names: list[str]  # the library's; empty where it gives none
    inputs: list[tuple[str, ...]]  # empty where they aren't known

    def column(self, at: int) -> np.ndarray:
        found = self.values[:, [at]]
        return np.asarray(found.toarray() if sparse.issparse(found) else found, np.float64).ravel()


def input_names(model: Model, rows: pd.DataFrame) -> list[str]:
    """Those of all the columns that the fitted object takes, even ones that it drops."""
    return [str(name) for name in (model.feed(rows.iloc[:1]) if model.feed else rows).columns]


def after(model: Model, steps: Sequence[Any], work: Callable[[Any], Any], rows: pd.DataFrame) -> list[Any]:
    """`work` on what those steps make of each chunk of the rows."""
    feeder = _feeder(model, steps)
    return feeder.each(lambda X: work(feeder.transformed(X)), rows)


def encoded(model: Model, steps: Sequence[Any], rows: pd.DataFrame, linear: LinearFamily | None) -> Encoded:
    """The columns that the steps give or, with `linear`, those that its coefficients multiply."""
    taken = input_names(model, rows)
    parts = after(model, steps, lambda X: (X, linear.values(X) if linear else as_numbers(X)), rows)
    first, blocks = parts[0][0], [block for _, block in parts]
    values = (
        sparse.vstack(blocks, "csc") if sparse.issparse(blocks[0]) else np.asfortranarray(np.vstack(blocks))
    )
    inputs: list[tuple[str, ...]] = [(name,) for name in taken]
    if steps:
        inputs = _traced(model, steps, taken, first.shape[1]) or _probed(model, steps, rows, first.shape[1])
    if not (linear and (terms := linear.terms())):
        return Encoded(values, _names(steps, taken, first), inputs)
    if steps and linear.picks_by_name:
        inputs = [inputs[list(first.columns).index(name)] for name in linear.names() or ()]
    by_column: list[tuple[str, ...]] = [()] * values.shape[1]
    for term in terms:
        for at in term.columns:
            by_column[at] = tuple(dict.fromkeys(name for column in term.inputs for name in inputs[column]))
    return Encoded(values, linear.column_names() or [""] * values.shape[1], by_column)


def _feeder(model: Model, steps: Sequence[Any]) -> Feeder:
    assert model.fitted
    return model.fitted[0].fed(model.feed).with_steps(steps)


def _traced(model: Model, steps: Sequence[Any], taken: list[str], width: int) -> list[tuple[str, ...]]:
    """Empty unless every step is known to treat each column on its own."""
    assert model.fitted
    columns = traced_columns(steps, "passthrough", len(taken), model.fitted[1]) or ()
    return [(taken[column.owner],) for column in columns] if len(columns) == width else []


def _probed(model: Model, steps: Sequence[Any], rows: pd.DataFrame, width: int) -> list[tuple[str, ...]]:
    """Each column's inputs, as trying the steps on rows shows them."""
    some = rows.iloc[evenly_spread(len(rows), _PROBED_ROWS)].reset_index(drop=True)
    try:
        probe = first_probe(_feeder(model, steps), model.features, some).tried_on(some)
    except Unlearnable:
        return [()] * width
    names = model.names
    return [
        tuple(names[at] for at in ([owner] if owner >= 0 else np.flatnonzero(needs)))
        for owner, needs in zip(input_owners(probe, names), probe.needs, strict=True)
    ]


def _names(steps: Sequence[Any], names: Any, made: Any) -> list[str]:
    """The names of the columns of `made`, which the steps made of columns with these `names`."""
    if steps and isinstance(made, pd.DataFrame) and all(isinstance(name, str) for name in made.columns):
        return list(made.columns)
    for step in steps:
        try:
            names = step.get_feature_names_out(getattr(step, "feature_names_in_", names))
        except Exception:  # anyone's code, which nothing has called before
            names = None
    fits = names is not None and len(names) == made.shape[1]
    return [str(name) for name in names] if fits else [""] * made.shape[1]
