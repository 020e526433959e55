"""Frames, arrays and sparse matrices as the numbers and category codes that trees compare."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from audit.arrays import Floats, Ints
from audit.stats.columns import label_text


def level_text(value: Any, true_is_one: bool = False) -> str:
    """A level as CatBoost spells it, which takes booleans for integers."""
    text = label_text(value)
    if true_is_one or isinstance(value, bool | np.bool_):
        return {"true": "1", "false": "0"}.get(text.lower(), text)
    return text


class Clipped(str):
    """A level of which the model has kept only the length and the first bytes."""

    start: bytes

    def matches(self, value: Any) -> bool:
        return isinstance(value, str) and len(value) == len(self) and value.encode().startswith(self.start)


def dense(X: Any, columns: Ints, dtype: Any = np.float64, absent: float = 0.0) -> Floats:
    """A new float64 array of some columns, rounded to `dtype`. `absent` fills a sparse matrix's gaps."""
    if sparse.issparse(X):
        stored = X.tocsr()[:, columns].tocoo()
        picked = np.full(stored.shape, absent)
        picked[stored.row, stored.col] = stored.data.astype(dtype, copy=False)
        return picked
    if isinstance(X, pd.DataFrame):
        picked = X.iloc[:, columns].to_numpy(dtype, na_value=np.nan)
    else:
        # A frame's values lie column by column, and `take` would first copy them all into rows.
        values = np.asarray(X)
        by_column = values.strides[0] < values.strides[1]
        picked = values[:, columns] if by_column else values.take(columns, axis=1)
        picked = picked.astype(dtype, copy=False)
    return np.array(picked, np.float64, order="C")


def from_sparse(matrix: Any) -> Any:
    """A sparse matrix as an array. A zero that was stored becomes -0.0, so that `to_sparse` stores it again.

    That matters to XGBoost, which takes a stored zero as a number and a gap as a blank.
    """
    stored = matrix.tocsr().tocoo()
    values = stored.toarray().astype(stored.dtype if stored.dtype.kind == "f" else np.float64, copy=False)
    zero = stored.data == 0
    values[stored.row[zero], stored.col[zero]] = -0.0
    return values


def to_sparse(values: Any) -> Any:
    stored = np.nonzero((values != 0) | np.signbit(values))
    return sparse.csr_matrix((values[stored], stored), values.shape)


def codes_in(levels: Sequence[Any], values: Any) -> Ints:
    """Each value's place among the levels; -1 for a missing or unknown one."""
    places, distinct = pd.factorize(values)
    code = {level: at for at, level in enumerate(levels)}
    for at, level in enumerate(levels):
        if isinstance(level, Clipped):
            code = dict.fromkeys(filter(level.matches, distinct), at) | code
    return np.array([*(code.get(value, -1) for value in distinct), -1])[places]


def with_codes(X: Any, levels: dict[int, Sequence[Any]]) -> Any:
    """The frame with the category columns at those places as training codes, and NaN for the rest."""
    if levels:
        X = X.copy(deep=False)
    for at, known in levels.items():
        codes = codes_in(known, X.iloc[:, at])
        X.isetitem(at, np.where(codes < 0, np.nan, codes))
    return X


def category_columns(X: Any) -> list[int]:
    dtypes = X.dtypes if isinstance(X, pd.DataFrame) else ()
    return [at for at, dtype in enumerate(dtypes) if isinstance(dtype, pd.CategoricalDtype)]


def set_bits(words: Any) -> list[int]:
    """The members of a bitset of 32-bit words."""
    return np.flatnonzero(np.unpackbits(np.asarray(words, "<u4").view(np.uint8), bitorder="little")).tolist()
