"""Labelled rows, in the form that measures need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.data.dataset import Dataset
from audit.methods.ranking import Ranking
from audit.methods.scored import Policy, Scored


def weights(data: Dataset) -> Floats:
    return np.ones(len(data)) if data.weight is None else data.weight


def labelled(data: Dataset) -> Bools:
    """The rows that count towards anything that needs a label."""
    return np.zeros(len(data), dtype=bool) if data.y is None else ~np.isnan(data.y) & (weights(data) > 0)


@dataclass(frozen=True)
class Outcomes:
    policy: Policy
    y: Floats
    scores: Floats
    decided: Ints  # all zero for regression
    weight: Floats
    exposure: Floats  # all one without `data.exposure`
    exposed: bool

    @classmethod
    def of(cls, scored: Scored, rows: Ints | None = None) -> "Outcomes | None":
        """The given labelled rows, or all of them; None if there are none."""
        data = scored.data
        rows = np.flatnonzero(labelled(data)) if rows is None else rows
        if data.y is None or not len(rows):
            return None
        return cls(
            scored.policy,
            data.y[rows],
            scored.scores[rows],
            np.zeros(len(rows), dtype=int) if scored.decided is None else scored.decided[rows],
            np.ones(len(rows)) if data.weight is None else data.weight[rows],
            np.ones(len(rows)) if data.exposure is None else data.exposure[rows],
            data.exposure is not None,
        )

    @property
    def power(self) -> float | None:
        """The Tweedie power of a rate model, Poisson's unless the model says otherwise; None for the rest."""
        if self.policy.task != "regression":
            return None
        if self.policy.tweedie_power is None and self.exposed:
            return 1.0
        return self.policy.tweedie_power

    @property
    def comparable(self) -> bool:
        """Whether predictions are on the outcomes' own scale."""
        return self.policy.task == "regression" or self.policy.probabilistic

    @cached_property
    def actual(self) -> Floats:
        """The target; 1 for a positive row; for multiclass, 1 where the top-scored class is right."""
        if self.policy.task == "regression":
            return self.y
        wanted = self.policy.positive if self.policy.task == "binary" else self.scores.argmax(axis=1)
        return np.asarray(self.y == wanted, dtype=float)

    @cached_property
    def score(self) -> Floats:
        """One score a row: the prediction of `actual`, per unit of exposure."""
        return self.scores.max(axis=1) if self.policy.task == "multiclass" else self.scores

    @cached_property
    def expected(self) -> Floats:
        return self.score * self.exposure

    @cached_property
    def rankings(self) -> list[Ranking]:
        """The positive class against the other, or each class against the rest."""
        if self.policy.task == "binary":
            return [Ranking(self.scores, self.y == self.policy.positive, self.weight)]
        return [Ranking(scores, self.y == k, self.weight) for k, scores in enumerate(self.scores.T)]
