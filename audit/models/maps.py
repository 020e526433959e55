"""The map: how a model that holds other models gets from their scores to its prediction."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.models.routes.route import RowChange, RowFunction, feeding

# Takes scores along the last axis, and gives a number for each of the model's outputs there.
ScoreFunction = Callable[[Floats], Floats]
# Takes scores and the arithmetic's relative error. Gives how far that may move each of the predictions.
Leeway = Callable[[Floats, float], Floats]

_SINGLE, _DOUBLE = 8 * 2.0**-24, 1e-9  # the relative errors allowed in float32 and in float64


@dataclass(frozen=True)
class Map:
    """The members' scores, and the function of them that gives the prediction.

    Members that are only added up share their scores, so a bag of trees has one score for each output. Members
    that are each mapped first, as a calibrator's folds are, have scores of their own.
    """

    scores: RowFunction  # (rows, scores), from the user's own members
    mix: Floats  # (scores, outputs): `Model.output` is the scores times this
    predict: ScoreFunction | None  # None: the scores are the prediction
    leeway: Leeway
    stages: tuple[str, ...]  # what `predict` does, in order, such as "sigmoid calibration"
    negated: bool = False  # the map falls as some score rises, so the output has that score's sign changed
    inferred: bool = False  # it comes from trying a user's own class, which may treat any row in its own way
    # Of the output with the prediction, and on how many rows. None until rows have shown it.
    rank_correlation: float | None = None
    ranked_rows: int = 0

    @property
    def averages(self) -> bool:
        """Whether the output is a mean of scores that are mapped apart, so that it doesn't fix the prediction."""
        return self.mix.shape[0] > self.mix.shape[1]

    def output(self, rows: pd.DataFrame) -> Floats:
        return mixed(self.scores(rows), self.mix)

    def gaps(self, scores: Floats, prediction: Floats, single_precision: bool) -> tuple[Floats, Floats]:
        """How far each prediction lies from the map of its scores, and how far rounding could put it.

        Each has its own allowance, because an isotonic calibrator is nearly upright in a few places.
        """
        mapped = self.predict(scores) if self.predict else scores
        return np.abs(mapped - prediction), self.leeway(scores, _SINGLE if single_precision else _DOUBLE)

    def fed(self, change: RowChange) -> "Map":
        return replace(self, scores=feeding(self.scores, change))


def mixed(scores: Floats, weights: Floats) -> Floats:
    """`scores @ weights`, added up in one order, so that a row's bits don't depend on the rows beside it."""
    total = np.zeros((*scores.shape[:-1], weights.shape[1]))
    add_mixed(total, scores, weights)
    return total


def add_mixed(total: Floats, scores: Floats, weights: Floats) -> None:
    """Adds `mixed(scores, weights)` to `total`, in place."""
    for score, output in zip(*np.nonzero(weights), strict=True):
        total[..., output] += weights[score, output] * scores[..., score]
