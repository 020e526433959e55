"""Tables whose rows mix the values of other rows, built with few copies."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.arrays import Bools, Ints

# Takes some features' values as (features, rows), and those features' positions. Gives their new rows likewise.
Mixing = Callable[[NDArray[Any], Ints], NDArray[Any]]


class Mixer:
    """Holds a table's numbers as one array and its other values as another, which is far quicker to mix than
    column by column.
    """

    def __init__(self, rows: pd.DataFrame) -> None:
        self._names = rows.columns
        numbers = (rows.dtypes == np.float64).to_numpy()
        alike = numbers.all() or not numbers.any()
        self._blocks = [
            (np.ascontiguousarray((rows if alike else rows.iloc[:, columns]).to_numpy(dtype).T), columns)
            for columns, dtype in [(np.flatnonzero(numbers), np.float64), (np.flatnonzero(~numbers), object)]
            if len(columns)
        ]

    def mixed(self, mix: Mixing) -> pd.DataFrame:
        # With the dtype stated, pandas leaves objects as they are.
        parts = [
            pd.DataFrame(mix(values, columns).T, columns=self._names[columns], dtype=values.dtype, copy=False)
            for values, columns in self._blocks
        ]
        return parts[0] if len(parts) == 1 else pd.concat(parts, axis=1)[self._names]

    def unlike_last(self) -> Bools:
        """(rows - 1, features): where each other row differs from the last."""
        unlike = np.empty((self._blocks[0][0].shape[1] - 1, len(self._names)), bool)
        for values, columns in self._blocks:
            blank = pd.isna(values)
            # Numbers are compared bit for bit, since -0.0 stands for a zero that a sparse matrix stores.
            cells = values if values.dtype == object else values.view(np.int64)
            unlike[:, columns] = ((cells[:, :-1] != cells[:, -1:]) & ~(blank[:, :-1] & blank[:, -1:])).T
        return unlike
