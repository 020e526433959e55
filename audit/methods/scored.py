"""A data set with the model's verdict on every row."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.data.dataset import Dataset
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
