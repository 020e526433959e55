"""A scorecard's own points, in which a lender states its cut-off and its grades.

Points may be rounded bin by bin, so no probability cuts the rows exactly where a number of points does.
"""

from collections.abc import Iterable

import pandas as pd

from audit.arrays import Floats
from audit.errors import InputError
from audit.models.model import Model
from audit.stats.ties import settled


def has_points(model: Model) -> bool:
    return model.task == "binary" and model.probabilistic and model.route.points is not None


def are_points(model: Model, numbers: Iterable[float | None]) -> bool:
    """Whether these cut-offs or scores can only be the model's points, since they can't be probabilities."""
    return has_points(model) and any(number is not None and not 0 <= number <= 1 for number in numbers)


def points_fall(model: Model, positive: int | None) -> bool:
    """Whether more points make the positive class less likely."""
    assert model.route.points
    return (model.route.points.direction < 0) == (positive != 0)


def total_points(model: Model, X: pd.DataFrame) -> Floats:
    if not (card := model.route.points):
        raise InputError(
            "The scorecard's table doesn't give its own output on these rows, so its points can't be relied on. "
            "Give the cut-off and the grades as probabilities."
        )
    return settled(card.base + card.of(X).sum(axis=1))
