"""A gap in mean output as the sum of the gaps in mean SHAP values, which holds when all share one base value."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from audit.arrays import Floats, Ints
from audit.data.scored import masses
from audit.explainers.attribution import by_group, explain_rows
from audit.results.attribution import POOLED
from audit.results.base import Estimate
from audit.sections.drivers.result import GapPart, GapSplit
from audit.sections.explanations import explain
from audit.sections.subject import ModelSubject
from audit.stats import intervals
from audit.stats.sampling import sample

_TRAINING_ROWS = 2_000
_GROUP_ROWS = 200  # a group with fewer in the audit's sample has more explained
_SLOW_GROUP_ROWS = 40


class Side(NamedTuple):
    """The rows on one side of a gap."""

    source: str  # "test" or "train"
    rows: Ints  # ascending, and each with some weight


class Values(NamedTuple):
    shap: Floats  # (rows, players)
    error: Floats | None  # of estimates
    output: Floats
    mass: Floats


class Splitter:
    """Takes the SHAP values that the audit has, and makes any more against the same background."""

    def __init__(self, subject: ModelSubject, hidden: Collection[str]) -> None:
        self.subject, self.covered = subject, subject.once(explain).shap
        self._known: dict[tuple[str, bytes, int], Values] = {}
        model = self.covered.model
        self.wanted = _SLOW_GROUP_ROWS if model.route.calls_only else _GROUP_ROWS
        secret = {at for at, name in enumerate(model.players) if name in hidden}
        self.features = _pooled({name: [at] for at, name in enumerate(model.players)}, secret)
        self.patterns = _pooled(self.covered.groups, secret, alone_stays=True)

    def is_free(self, side: Side, explained: int) -> bool:
        """Whether no further row has to be explained."""
        return len(self._chosen(side, explained)[1]) == 0

    def split(self, own: Side, reference: Side, explained: int) -> GapSplit:
        first, second = (self._values(side, explained) for side in (own, reference))
        gap = mean_gap(first.output, first.mass, second.output, second.mass)
        features = _parts(first, second, self.features)
        total = sum(part.gap.value or 0 for part in features)
        return GapSplit(
            rows=len(first.mass),
            reference_rows=len(second.mass),
            features=features,
            patterns=_parts(first, second, self.patterns),
            total=total,
            gap=gap,
            residual=total - (gap.value or 0),
            estimated=first.error is not None,
        )

    def _chosen(self, side: Side, explained: int) -> tuple[Ints, Ints]:
        """A random sample of the side: the rows that have values already, and those that need them."""
        config, covered = self.subject.config, self.covered
        # Where each row was explained for its own predicted class, the values aren't of one output.
        reusable = side.source == "test" and (
            not covered.model.classes or self.subject.explained_class == explained
        )
        have = np.intersect1d(side.rows, covered.sample) if reusable else side.rows[:0]
        wanted = max(len(have), self.wanted if reusable else min(len(covered.sample), _TRAINING_ROWS))
        wanted = max(wanted, self.wanted, config.report.min_group)
        # A few rows left out could be had by subtraction from the gap over all rows.
        if len(side.rows) - wanted < config.report.min_group:
            wanted = len(side.rows)
        others = np.setdiff1d(side.rows, have, assume_unique=True)
        return have, others[sample(len(others), wanted - len(have), config.seed)]

    def _values(self, side: Side, explained: int) -> Values:
        key = (side.source, side.rows.tobytes(), explained)
        if key not in self._known:
            (have, more), covered = self._chosen(side, explained), self.covered
            parts = [(covered.explained, covered.at(have))]
            if len(more):
                called, classes = self.subject.calls[side.source].take(more), np.full(len(more), explained)
                parts.append(
                    (explain_rows(covered.explainer, covered.model, called, classes), np.arange(len(more)))
                )
            errors = [each.error[at] for each, at in parts if each.error is not None]
            self._known[key] = Values(
                shap=np.concatenate([each.values[at] for each, at in parts]),
                error=np.concatenate(errors) if errors else None,
                output=np.concatenate([each.output[at] for each, at in parts]),
                mass=masses(self.subject.side(side.source).data)[np.concatenate([have, more])],
            )
        return self._known[key]


def mean_gap(first: Floats, first_mass: Floats, second: Floats, second_mass: Floats) -> Estimate:
    return intervals.difference(
        intervals.mean(first, first_mass).estimate, intervals.mean(second, second_mass).estimate
    )


def _pooled(
    parts: Mapping[str, Sequence[int]], secret: set[int], alone_stays: bool = False
) -> dict[str, Sequence[int]]:
    """The parts, with those that hold a secret player as one. One pattern that holds them all can keep its name."""
    touched = [name for name, members in parts.items() if not secret.isdisjoint(members)]
    if len(touched) <= alone_stays:
        return dict(parts)
    kept = {name: members for name, members in parts.items() if name not in touched}
    return kept | {POOLED: [at for name in touched for at in parts[name]]}


def _parts(first: Values, second: Values, parts: Mapping[str, Sequence[int]]) -> list[GapPart]:
    own, other = by_group(first.shap, parts), by_group(second.shap, parts)
    # All rows' estimates come from the same draws, so their errors needn't cancel. This is the most they can do.
    doubt = np.zeros(len(parts))
    for side in (first, second):
        if side.error is not None:
            doubt += intervals.Z * by_group(np.average(side.error, axis=0, weights=side.mass), parts)
    found = [
        GapPart(
            name=name, gap=_widened(mean_gap(own[:, at], first.mass, other[:, at], second.mass), doubt[at])
        )
        for at, name in enumerate(parts)
    ]
    return sorted(found, key=lambda part: -abs(part.gap.value or 0))


def _widened(found: Estimate, doubt: float) -> Estimate:
    if not doubt or found.value is None or found.high is None:
        return found
    reach = float(np.hypot(found.high - found.value, doubt))
    return Estimate(value=found.value, low=found.value - reach, high=found.value + reach)
