"""A data set with the model's verdict on every row."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.data.dataset import Dataset
from audit.methods.ties import reaches, settled, significant
from audit.models.base import Model
from audit.results.base import Predicts, Task

_WHY_UNJUDGED = {
    "survival": "This is a survival model. Judging it needs to know which rows are censored",
    "ranking": "This is a ranking model. Its score only orders the rows within a query",
    "anomaly": "This is an anomaly model. Its score says how unusual a row is and predicts no outcome",
    "quantile": "This is a quantile model, but it doesn't say which quantile it predicts",
}


@dataclass(frozen=True)
class Policy:
    """How scores are read and turned into decisions."""

    task: Task
    classes: tuple[str, ...] = ()
    positive: int | None = None  # binary: a position in `classes`
    threshold: float | None = None
    adverse: Literal["high", "low"] | None = None
    probabilistic: bool = True
    tweedie_power: float | None = None
    predicts: Predicts = "mean"
    quantile: float | None = None

    @property
    def why_unjudged(self) -> str | None:
        """Why scores can't be set against outcomes at all; None where they can."""
        if self.predicts == "mean" or self.quantile is not None:
            return None
        return f"{_WHY_UNJUDGED[self.predicts]}, so the audit doesn't set its scores against outcomes."


@dataclass(frozen=True)
class Scored:
    data: Dataset
    policy: Policy
    # Regression: predictions, before any exposure. Binary: the positive class's. Multiclass: a column a class.
    # A classifier's are rounded, so that true ties are equal.
    scores: Floats
    decided: Ints | None  # classifiers: positions in the classes, by the threshold or the model's own predict
    # Where the positive class is the first of two, the second's probability. One less a tiny one is just 1.
    second: Floats | None = None

    @property
    def order(self) -> Floats:
        """Numbers that sort as the scores do, and are equal only where those truly tie."""
        return sort_keys(self.scores, self.second, self.policy)

    @property
    def adverse(self) -> Bools | None:
        """Whether each decision goes against the person; None where the config doesn't define that."""
        policy = self.policy
        if policy.adverse is None:
            return None
        if policy.task == "binary":
            high = np.asarray(self.decided == policy.positive)
        elif policy.task == "regression" and policy.threshold is not None:
            high = reaches(settled(self.scores), policy.threshold)
        else:
            return None
        return high if policy.adverse == "high" else ~high


def sort_keys(scores: Floats, second: Floats | None, policy: Policy) -> Floats:
    if policy.task == "regression":
        return significant(scores)
    return scores if second is None else -second


def class_scores(predictions: Floats, policy: Policy) -> Floats:
    """Predictions, whose last axis is the model's outputs, as `Scored.scores` holds them."""
    if policy.task == "regression":
        return predictions[..., 0]
    if policy.task == "binary":
        second = predictions[..., 0]
        predictions = second if policy.positive == 1 else float(policy.probabilistic) - second
    return settled(predictions)


def decisions(scores: Floats, policy: Policy) -> Ints:
    """Positions in the classes: by the threshold, or else the class with the highest score, the first on a tie."""
    if policy.task == "multiclass":
        return np.asarray(scores.argmax(axis=-1))
    assert policy.positive is not None
    if policy.threshold is not None:
        positive = reaches(scores, policy.threshold)
    else:
        middle = 0.5 if policy.probabilistic else 0.0
        positive = scores > middle if policy.positive == 1 else scores >= middle
    return np.where(positive, policy.positive, 1 - policy.positive)


def policy_for(
    model: Model,
    positive: int | None = None,
    threshold: float | None = None,
    adverse: Literal["high", "low"] | None = None,
) -> Policy:
    if model.task == "binary" and positive is None:
        positive = 1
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
    )


def score(model: Model, data: Dataset, prediction: Floats, policy: Policy) -> Scored:
    scores = class_scores(prediction, policy)
    if model.decide is None:
        return Scored(data, policy, scores, None)
    by_threshold = policy.task == "binary" and policy.threshold is not None
    decided = decisions(scores, policy) if by_threshold else model.decide(data.X)
    second = settled(prediction[:, 0]) if policy.positive == 0 and policy.probabilistic else None
    return Scored(data, policy, scores, decided, second)
