"""A binary model has one output, which is for its second class. This gives its figures for either class."""

import numpy as np

from audit.arrays import Floats, Ints
from audit.results.base import Task


def for_class(values: Floats, task: Task, position: int | Ints | None, total: float = 0.0) -> Floats:
    """The values as they are, except for a binary model's first class, which gets `total` less each of them.

    `position` is the class's place among the model's classes: one for all the values, or one for each row.
    `total` is what the two classes' values add up to: 1 for probabilities, and 0 for log-odds, margins,
    coefficients and contributions.
    """
    first = np.asarray(position) == 0
    if task != "binary" or not first.any():
        return values
    if first.all():
        return total - values
    by_row = first.reshape(-1, *[1] * (values.ndim - 1))
    return np.where(by_row, total - values, values)
