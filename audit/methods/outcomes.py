"""Labelled rows, in the form that measures need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.data.dataset import Dataset
from audit.methods.losses import pinball
from audit.methods.ranking import Ranking
from audit.methods.scored import Policy, Scored, sort_keys
from audit.methods.ties import settled, significant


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
    second: Floats | None = None  # as in `Scored`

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
            None if scored.second is None else scored.second[rows],
        )

    @property
    def power(self) -> float | None:
        """The Tweedie power of a rate model, Poisson's unless the model says otherwise; None for the rest."""
        if self.policy.task != "regression" or self.policy.predicts != "mean":
            return None
        if self.policy.tweedie_power is None and self.exposed:
            return 1.0
        return self.policy.tweedie_power

    @property
    def counts(self) -> bool:
        """Whether outcomes add up as events or amounts do, so that a share of their total means something."""
        return self.policy.task == "binary" or (self.power is not None and self.y.min() >= 0)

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
    def order(self) -> Floats:
        """Sorts as `score` does, and ties only where that truly ties."""
        return sort_keys(self.score, self.second, self.policy)

    @cached_property
    def given(self) -> Floats:
        """A classifier's probability of each row's own class."""
        if self.policy.task == "multiclass":
            return self.scores[np.arange(len(self.y)), self.y.astype(int)]
        other = 1 - self.scores if self.second is None else self.second
        return np.where(self.actual == 1, self.scores, other)

    @cached_property
    def rankings(self) -> list[Ranking]:
        """The positive class against the other, or each class against the rest."""
        if self.policy.task == "binary":
            return [Ranking(self.order, self.y == self.policy.positive, self.weight)]
        return [Ranking(scores, self.y == k, self.weight) for k, scores in enumerate(self.scores.T)]


def errors(scored: Scored) -> Floats:
    """Numbers that sort rows by how wrong their scores are; NaN without a label, or a way to judge."""
    found = np.full(len(scored.data), np.nan)
    if scored.data.y is None or scored.policy.why_unjudged:
        return found
    at = np.flatnonzero(~np.isnan(scored.data.y))
    if rows := Outcomes.of(scored, at):
        if rows.policy.task == "regression":
            # A quantile model is meant to miss on one side more often, so each side has its own cost.
            found[at] = significant(pinball(rows.y, rows.policy.quantile or 0.5, rows.expected))
        elif rows.policy.task == "binary" and not rows.policy.probabilistic:
            found[at] = np.where(rows.actual == 1, -rows.scores, rows.scores)
        else:
            found[at] = -settled(rows.given)
    return found
