"""The scores and outcomes of some rows beside those of the others, where that gives nobody away."""

import numpy as np

from audit.arrays import Bools, Floats
from audit.data.scored import measurable, weights
from audit.results.base import Estimate
from audit.sections.quality.result import Contrast, Scale
from audit.sections.quality.row_sets import RowSets
from audit.sections.subject import Subject, weighted_rows
from audit.stats import intervals
from audit.stats.measures import deviation

_MOST_ROWS = 100_000


class Contrasts:
    """Compares sets of rows with all the others.

    It remembers the sets that it has described, and refuses one that differs from any of them by only a few rows.
    """

    def __init__(self, subject: Subject) -> None:
        test, data = subject.test, subject.test.data
        self.policy, self.least = test.policy, max(subject.config.report.min_group, 2)
        self.rows = subject.capped("Data quality's rates", weighted_rows(data), _MOST_ROWS)
        self.scores, self.weight = test.scores[self.rows], weights(data)[self.rows]
        self.exposure = np.ones(len(self.rows)) if data.exposure is None else data.exposure[self.rows]
        self.labelled = measurable(data)[self.rows] & (not self.policy.why_unjudged)
        self.outcomes = test.outcomes(self.rows[self.labelled])
        self.adverse = None if (adverse := test.adverse) is None else adverse[self.rows]
        self._described, self._described_labelled = RowSets(self.least), RowSets(self.least)
        self._covered: dict[str, Bools] = {}

    def of(self, feature: str, chosen: Bools) -> Contrast | None:
        """`chosen` marks audited rows. A feature's sets of rows mustn't overlap."""
        chosen = chosen[self.rows]
        covered = self._covered.get(feature, np.zeros_like(chosen)) | chosen
        if (
            min(chosen.sum(), (~chosen).sum()) < self.least
            or self._few(~covered)
            or self._has_near_twin(chosen)
        ):
            return None
        among = self.labelled
        if min((chosen & among).sum(), (~chosen & among).sum()) < self.least:
            if self._few(chosen & ~among) or self._few(~chosen & ~among):
                return None
            among = np.ones_like(chosen)
        elif self._few(~covered & among):
            return None
        self._covered[feature] = covered
        self._described.add(chosen)
        self._described_labelled.add(chosen[self.labelled])
        return self._contrast(chosen, among)

    def _few(self, rows: np.ndarray) -> bool:
        return bool(0 < np.count_nonzero(rows) < self.least)

    def _has_near_twin(self, chosen: Bools) -> bool:
        """Whether subtracting another set's totals from this one's, or from the other rows', leaves a few rows."""
        return any(
            self._described.has_near_twin(rows) or self._described_labelled.has_near_twin(rows[self.labelled])
            for rows in (chosen, ~chosen)
        )

    def _contrast(self, chosen: Bools, among: Bools) -> Contrast:
        outcomes = self.outcomes if among is self.labelled else None
        inside, scores = chosen[among], self.scores[among]
        weight, exposure = self.weight[among], self.exposure[among]
        mass, label = weight * exposure, None
        actual = outcomes.actual if outcomes else None
        if self.policy.task == "multiclass":
            by_class = 1.0 * (outcomes.y[:, None] == np.arange(scores.shape[1])) if outcomes else scores
            at = int(np.round(np.abs(_gap(by_class, inside, mass)), 9).argmax())
            scores, actual, label = scores[:, at], by_class[:, at], self.policy.classes[at]
        found = Contrast(
            label=label,
            score=np.average(scores[inside], weights=mass[inside]),
            other_score=np.average(scores[~inside], weights=mass[~inside]),
            score_deviation=deviation(scores, mass),
            adverse=self._adverse_share(chosen),
        )
        if not outcomes or actual is None:
            return found
        scale: Scale = (
            "odds" if self.policy.task != "regression" else "ratio" if outcomes.counts else "difference"
        )
        outcome, other = (
            _mean(actual[rows], weight[rows], exposure[rows], scale) for rows in (inside, ~inside)
        )
        return found.model_copy(
            update={
                "outcome": outcome,
                "other_outcome": other,
                "outcome_deviation": deviation(actual / exposure, mass),
                "scale": scale,
                "comparable": outcomes.comparable and self.policy.predicts == "mean",
            }
        )

    def _adverse_share(self, chosen: Bools) -> float | None:
        if self.adverse is None or self.adverse.sum() < self.least:
            return None
        return float(np.average(chosen[self.adverse], weights=self.weight[self.adverse]))


def _gap(columns: Floats, inside: Bools, mass: Floats) -> Floats:
    means = [np.average(columns[rows], axis=0, weights=mass[rows]) for rows in (inside, ~inside)]
    return np.asarray(means[0] - means[1])


def _mean(actual: Floats, weight: Floats, exposure: Floats, scale: Scale) -> Estimate:
    if scale == "odds":
        return intervals.share(actual, weight).estimate
    return (intervals.event_rate if scale == "ratio" else intervals.mean)(actual, weight, exposure).estimate
