"""A data set with the model's verdict on every row."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.data.dataset import Dataset
from audit.models.base import Model
from audit.results.base import Task

# A forest's scores tie often, and the order of summation must not break those ties.
TIE_DECIMALS = 12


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


@dataclass(frozen=True)
class Scored:
    data: Dataset
    policy: Policy
    # Regression: predictions, before any exposure. Binary: the positive class's. Multiclass: a column a class.
    # A classifier's are rounded to TIE_DECIMALS.
    scores: Floats
    decided: Ints | None  # classifiers: positions in the classes, by the threshold or the model's own predict

    @property
    def adverse(self) -> Bools | None:
        """Whether each decision goes against the person; None where the config doesn't define that."""
        policy = self.policy
        if policy.adverse is None:
            return None
        if policy.task == "binary":
            high = np.asarray(self.decided == policy.positive)
        elif policy.task == "regression" and policy.threshold is not None:
            high = np.round(self.scores, TIE_DECIMALS) >= policy.threshold
        else:
            return None
        return high if policy.adverse == "high" else ~high


def class_scores(predictions: Floats, policy: Policy) -> Floats:
    """Predictions, whose last axis is the model's outputs, as `Scored.scores` holds them."""
    if policy.task == "regression":
        return predictions[..., 0]
    if policy.task == "binary":
        second = predictions[..., 0]
        predictions = second if policy.positive == 1 else float(policy.probabilistic) - second
    return np.round(predictions, TIE_DECIMALS)


def decisions(scores: Floats, policy: Policy) -> Ints:
    """Positions in the classes: by the threshold, or else the class with the highest score, the first on a tie."""
    if policy.task == "multiclass":
        return np.asarray(scores.argmax(axis=-1))
    assert policy.positive is not None
    if policy.threshold is not None:
        positive = scores >= policy.threshold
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
        model.task, model.classes, positive, threshold, adverse, model.probabilistic, model.tweedie_power
    )


def score(model: Model, data: Dataset, prediction: Floats, policy: Policy) -> Scored:
    scores = class_scores(prediction, policy)
    if model.decide is None:
        return Scored(data, policy, scores, None)
    by_threshold = policy.task == "binary" and policy.threshold is not None
    return Scored(data, policy, scores, decisions(scores, policy) if by_threshold else model.decide(data.X))
