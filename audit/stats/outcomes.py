"""Labelled rows, in the form that measures need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from audit.arrays import Floats, Ints
from audit.stats.losses import given_probability
from audit.stats.policy import Policy, sort_keys
from audit.stats.separation import Separation


@dataclass(frozen=True)
class Outcomes:
    """Rows that have a label and some weight, with their scores. `Scored.outcomes` makes them."""

    policy: Policy
    y: Floats
    scores: Floats
    decided: Ints  # all zero for regression, and unless `policy.decides`
    weight: Floats
    exposure: Floats  # all one without `data.exposure`
    exposed: bool
    second: Floats | None = None  # as in `Scored`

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

    @cached_property
    def are_events(self) -> bool:
        """Whether each outcome is a number of events: a positive row, or a count."""
        whole = self.counts and self.power in (None, 1) and not (self.actual % 1).any()
        return bool(whole and not self.policy.why_unjudged)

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
        """What the score predicts `actual` to be, over the row's whole exposure."""
        return self.score * self.exposure

    @cached_property
    def order(self) -> Floats:
        """Numbers that sort as `score` does, and are equal only where the scores truly tie."""
        return sort_keys(self.score, self.second, self.policy)

    @cached_property
    def given(self) -> Floats:
        """A classifier's probability of each row's own class."""
        binary = self.policy.task == "binary"
        y = self.actual if binary else self.y
        return given_probability(y.astype(int), self.scores, binary=binary, other=self.second)

    @cached_property
    def separations(self) -> list[Separation]:
        """The positive class against the other, or each class against the rest."""
        if self.policy.task == "binary":
            return [Separation(self.order, self.y == self.policy.positive, self.weight)]
        return [Separation(scores, self.y == k, self.weight) for k, scores in enumerate(self.scores.T)]
