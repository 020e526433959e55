"""How scores are read and turned into decisions."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from audit.arrays import Floats, Ints
from audit.results.base import Predicts, Task
from audit.stats.classes import for_class
from audit.stats.ties import reaches, settled, significant

_WHY_UNJUDGED = {
    "survival": "This is a survival model. Judging it needs to know which rows are censored",
    "ranking": "This is a ranking model. Its score only orders the rows within a query",
    "anomaly": "This is an anomaly model. Its score says how unusual a row is and predicts no outcome",
    "quantile": "This is a quantile model, but it doesn't say which quantile it predicts",
}


class InPoints(NamedTuple):
    """How a scorecard's points are used, where the config gives its cut-off or its grades in them."""

    falling: bool  # more points make the positive class less likely
    cut_off: float | None  # it decides in place of `Policy.threshold`
    grades: bool


@dataclass(frozen=True)
class Policy:
    """What the model predicts, with the config's positive class, cut-off and adverse direction."""

    task: Task
    classes: tuple[str, ...] = ()
    positive: int | None = None  # binary: a position in `classes`
    threshold: float | None = None
    adverse: Literal["high", "low"] | None = None
    probabilistic: bool = True
    tweedie_power: float | None = None
    predicts: Predicts = "mean"
    quantile: float | None = None
    # These two differ from their defaults only for scores that come without a model.
    falling: bool = False  # points of which more make the positive class less likely
    decides: bool = True  # False: nobody has said where the cut-off is
    points: InPoints | None = None

    @property
    def points_cut_off(self) -> float | None:
        return self.points.cut_off if self.points else None

    @property
    def why_unjudged(self) -> str | None:
        """Why scores can't be set against outcomes at all; None where they can."""
        if self.predicts == "mean" or self.quantile is not None:
            return None
        return f"{_WHY_UNJUDGED[self.predicts]}, so the audit doesn't set its scores against outcomes."


def sort_keys(scores: Floats, second: Floats | None, policy: Policy) -> Floats:
    """Numbers that sort as the scores do, or against falling points. `second` is as in `Scored`."""
    if policy.task == "regression":
        return significant(scores)
    if policy.falling:
        return -scores
    return scores if second is None else -second


def class_scores(predictions: Floats, policy: Policy) -> Floats:
    """Predictions, whose last axis is the model's outputs, as `Scored.scores` holds them."""
    if policy.task == "regression":
        return predictions[..., 0]
    if policy.task == "binary":
        predictions = for_class(predictions[..., 0], policy.task, policy.positive, total=policy.probabilistic)
    return settled(predictions)


def decisions(scores: Floats, policy: Policy) -> Ints:
    """Positions in the classes: by the threshold, or else the class with the highest score, the first on a tie."""
    if policy.task == "multiclass":
        return np.asarray(scores.argmax(axis=-1))
    assert policy.positive is not None
    if policy.threshold is not None:
        positive = reaches(scores, policy.threshold) != policy.falling
    else:
        middle = 0.5 if policy.probabilistic else 0.0
        positive = scores > middle if policy.positive == 1 else scores >= middle
    return np.where(positive, policy.positive, 1 - policy.positive)


def decisions_by_points(points: Floats, policy: Policy) -> Ints:
    """A row with exactly the cut-off's points is on the side of those with more."""
    assert policy.points and policy.points.cut_off is not None and policy.positive is not None
    positive = reaches(points, policy.points.cut_off) != policy.points.falling
    return np.where(positive, policy.positive, 1 - policy.positive)
