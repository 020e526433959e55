"""Runs a member's steps on trial rows, and compares what they give."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from audit.arrays import Bools, Ints
from audit.models.feeder import Feeder

# Rows of inputs, as one array for each input: float64 or objects, like `Dataset.X`.
Cells = list[np.ndarray]

BY_BATCH = (
    "What the pipeline's steps make of a row depends on the other rows sent with it, or on their order."
)
# A row's place in the batch can change how a matrix product rounds.
_RELATIVE, _ABSOLUTE, _ABSOLUTE_IN_FLOAT32 = 1e-6, 1e-12, 1e-5


class Unlearnable(Exception):
    """Why the steps' columns can't be given to players, as a sentence."""


class Encoder:
    """Gives the last step's columns as numbers, in an array or a sparse matrix."""

    def __init__(self, feeder: Feeder, names: Sequence[str]) -> None:
        self.feeder, self.names = feeder, list(names)
        self.width: int | None = None
        self.labels: list[str] = []  # the columns' names, if they come as a frame

    def __call__(self, cells: Cells) -> Any:
        parts = self.feeder.each(lambda X: self._read(self.feeder.transformed(X)), self.frame(cells))
        self.width = self.width or parts[0].shape[1]
        if any(part.shape[1] != self.width for part in parts):
            raise Unlearnable(BY_BATCH)
        if sum(part.shape[0] for part in parts) != len(cells[0]):
            raise Unlearnable("The pipeline's steps drop or add rows.")
        if len(parts) == 1:
            return parts[0]
        return sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.concatenate(parts)

    def frame(self, cells: Cells) -> pd.DataFrame:
        if all(each.dtype == np.float64 for each in cells):  # pandas is quicker with one block than with many
            return pd.DataFrame(np.array(cells).T, columns=self.names, copy=False)
        # With the dtype stated, pandas leaves objects as they are.
        columns = (
            pd.Series(each, dtype=object, copy=False) if each.dtype == object else each for each in cells
        )
        return pd.DataFrame(dict(zip(self.names, columns, strict=True)), copy=False)

    def _read(self, made: Any) -> Any:
        if isinstance(made, pd.DataFrame):
            self.labels = list(map(str, made.columns))
        return as_numbers(made)


def cells_of(rows: pd.DataFrame) -> Cells:
    if all(dtype == np.float64 for dtype in rows.dtypes.tolist()):  # no Series need be made
        return list(rows.to_numpy().T)
    return [column.to_numpy(object if column.dtype.kind == "O" else np.float64) for _, column in rows.items()]


def picked(cells: Cells, rows: Ints | slice) -> Cells:
    return [values[rows] for values in cells]


def stacked(tables: Sequence[Cells]) -> Cells:
    return [np.concatenate(parts) for parts in zip(*tables, strict=True)]


def as_numbers(made: Any) -> Any:
    """A step's output with a number for each cell. Equal text gets equal numbers."""
    if sparse.issparse(made):
        return sparse.csr_matrix(made, dtype=made.dtype if made.dtype.kind == "f" else np.float64)
    if isinstance(made, np.ndarray) and made.dtype.kind in "fiub":
        return np.asarray(made, made.dtype if made.dtype.kind == "f" else np.float64).reshape(len(made), -1)
    frame = pd.DataFrame(made)
    dtypes = set(frame.dtypes)
    if all(dtype in (np.float64, np.int64) for dtype in dtypes):
        return frame.to_numpy(np.float64)
    single = any(dtype == np.float32 for dtype in dtypes)
    numbers = np.empty(frame.shape, np.float32 if single else np.float64, order="F")
    for at, (_, column) in enumerate(frame.items()):
        if column.dtype.kind in "fiub":
            numbers[:, at] = column.to_numpy(np.float64, na_value=np.nan)
        else:
            places, distinct = pd.factorize(column)
            codes = [float(value) if isinstance(value, Real) else hash(str(value)) for value in distinct]
            numbers[:, at] = np.array([*codes, np.nan], np.float64)[places]
    return numbers


def changes(before: Any, after: Any, watched: Bools | None = None) -> tuple[Ints, Ints]:
    """The rows and columns of the cells that differ by more than rounding, among the `watched` columns."""
    if sparse.issparse(before) or sparse.issparse(after):
        before, after = sparse.csr_matrix(before), sparse.csr_matrix(after)
        rows, columns = (before != after).nonzero()
        if watched is not None:
            rows, columns = rows[watched[columns]], columns[watched[columns]]
    else:
        differs = before != after
        suspect = np.flatnonzero(differs.any(axis=0) & (True if watched is None else watched))
        rows, places = np.nonzero(differs[:, suspect])
        columns = suspect[places]
    if not len(rows):
        return rows, columns
    old, new = (np.asarray(side[rows, columns]).ravel() for side in (before, after))
    floor = _ABSOLUTE_IN_FLOAT32 if before.dtype == np.float32 else _ABSOLUTE
    with np.errstate(all="ignore"):
        real = ~np.isclose(old, new, _RELATIVE, floor, equal_nan=True)
    return rows[real], columns[real]


def differ(before: Any, after: Any) -> bool:
    return bool(len(changes(before, after)[0]))
