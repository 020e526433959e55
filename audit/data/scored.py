"""A data set with the model's score and decision for every row."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.data.dataset import Dataset
from audit.data.points import are_points, points_fall, total_points
from audit.models.deciding import own_decisions
from audit.models.model import Model
from audit.stats.losses import pinball
from audit.stats.outcomes import Outcomes
from audit.stats.policy import InPoints, Policy, class_scores, decisions, decisions_by_points, sort_keys
from audit.stats.ties import reaches, settled, significant


@dataclass(frozen=True)
class Scored:
    data: Dataset
    policy: Policy
    # Regression: predictions, before any exposure. Binary: the positive class's. Multiclass: a column a class.
    # A classifier's are rounded, so that scores which differ only by a rounding error are equal.
    scores: Floats
    decided: Ints | None  # classifiers: positions in the classes, by the threshold or the model's own predict
    # The second class's probability, where the first is the positive one. It is kept because 1 - p rounds to 1
    # for a tiny p, so `scores` alone would tie rows that differ.
    second: Floats | None = None
    points: Floats | None = None  # a scorecard's own, if the policy uses them

    @property
    def order(self) -> Floats:
        """Numbers that sort as the scores do, and are equal only where those truly tie."""
        return sort_keys(self.scores, self.second, self.policy)

    @property
    def deciding_order(self) -> Floats:
        """As `order`, but by a scorecard's points if the cut-off is in points."""
        card = self.policy.points
        if not card or card.cut_off is None or self.points is None:
            return self.order
        return -self.points if card.falling else self.points

    @property
    def adverse(self) -> Bools | None:
        """Whether each decision goes against the person; None where the config doesn't define that."""
        policy = self.policy
        if policy.adverse is None or not policy.decides:
            return None
        if policy.task == "binary":
            high = np.asarray(self.decided == policy.positive) != policy.falling
        elif policy.task == "regression" and policy.threshold is not None:
            high = reaches(settled(self.scores), policy.threshold)
        else:
            return None
        return high if policy.adverse == "high" else ~high

    def outcomes(self, rows: Ints | None = None) -> Outcomes | None:
        """The given rows, which must have labels, or else all the measurable ones. None if there are none."""
        data = self.data
        rows = np.flatnonzero(measurable(data)) if rows is None else rows
        if data.y is None or not len(rows):
            return None
        return Outcomes(
            policy=self.policy,
            y=data.y[rows],
            scores=self.scores[rows],
            decided=np.zeros(len(rows), dtype=int) if self.decided is None else self.decided[rows],
            weight=np.ones(len(rows)) if data.weight is None else data.weight[rows],
            exposure=np.ones(len(rows)) if data.exposure is None else data.exposure[rows],
            exposed=data.exposure is not None,
            second=None if self.second is None else self.second[rows],
        )


def policy_for(
    model: Model,
    positive: int | None = None,
    threshold: float | None = None,
    adverse: Literal["high", "low"] | None = None,
    grades: Iterable[float] = (),
) -> Policy:
    """`adverse` is an end of the scale that `threshold` is on, and `grades` are the grades' highest scores."""
    if model.task == "binary" and positive is None:
        positive = 1
    points, cut_off = None, threshold if are_points(model, [threshold]) else None
    if (graded := are_points(model, grades)) or cut_off is not None:
        points = InPoints(points_fall(model, positive), cut_off, graded)
    if points and cut_off is not None:
        threshold = None
        if adverse and points.falling:  # a policy's adverse end is always that of the probability
            adverse = "high" if adverse == "low" else "low"
    return Policy(
        task=model.task,
        classes=model.classes,
        positive=positive,
        threshold=threshold,
        adverse=adverse,
        probabilistic=model.probabilistic,
        tweedie_power=model.tweedie_power,
        predicts=model.predicts,
        quantile=model.quantile,
        points=points,
    )


def deciding_by_policy(model: Model, policy: Policy) -> Model:
    """The model, whose own decisions on any rows follow the policy's cut-off in points, if it has one."""
    if policy.points_cut_off is None:
        return model
    return replace(
        model, decide=lambda X: decisions_by_points(total_points(model, X), policy), decides_by_score=False
    )


def score(model: Model, data: Dataset, prediction: Floats, policy: Policy) -> Scored:
    scores = class_scores(prediction, policy)
    if model.decide is None:
        return Scored(data, policy, scores, None)
    points = total_points(model, data.X) if policy.points else None
    if points is not None and policy.points_cut_off is not None:
        decided = decisions_by_points(points, policy)
    elif policy.task == "binary" and policy.threshold is not None:
        decided = decisions(scores, policy)
    else:
        decided = own_decisions(model, data.X, prediction)
    second = settled(prediction[:, 0]) if policy.positive == 0 and policy.probabilistic else None
    return Scored(data, policy, scores, decided, second, points)


def weights(data: Dataset) -> Floats:
    return np.ones(len(data)) if data.weight is None else data.weight


def masses(data: Dataset) -> Floats:
    """What each row counts for in a mean score: its weight, times any exposure."""
    return weights(data) if data.exposure is None else weights(data) * data.exposure


def labelled_rows(y: Floats | None) -> Ints:
    """The positions of the rows that have a label, whatever their weight."""
    return np.empty(0, dtype=np.int64) if y is None else np.flatnonzero(~np.isnan(y))


def measurable(data: Dataset) -> Bools:
    """Whether each row counts in a measure of performance: it has a label, and a weight above zero."""
    return np.zeros(len(data), dtype=bool) if data.y is None else ~np.isnan(data.y) & (weights(data) > 0)


def errors(scored: Scored) -> Floats:
    """Numbers that sort rows by how wrong their scores are; NaN without a label, or a way to judge."""
    found = np.full(len(scored.data), np.nan)
    if scored.policy.why_unjudged:
        return found
    at = labelled_rows(scored.data.y)
    if rows := scored.outcomes(at):
        if rows.policy.task == "regression":
            # A quantile model is meant to miss on one side more often, so each side has its own cost.
            found[at] = significant(pinball(rows.y, rows.policy.quantile or 0.5, rows.expected))
        elif rows.policy.task == "binary" and not rows.policy.probabilistic:
            found[at] = np.where(rows.actual == 1, -rows.scores, rows.scores)
        else:
            found[at] = -settled(rows.given)
    return found
