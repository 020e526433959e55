"""A gap in mean output as the sum of the gaps in mean SHAP values, which holds when all share one base value."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from audit.arrays import Floats, Ints
from audit.data.scored import masses
from audit.explainers.attribution import by_group, explain_rows
from audit.results.attribution import POOLED
from audit.results.base import Estimate, Z
from audit.sections.drivers.result import GapPart, GapSplit
from audit.sections.explanations import explain
from audit.sections.subject import ModelSubject
from audit.stats import intervals
from audit.stats.sampling import sample

_MOST_NEW_ROWS = 2_000
_FEWEST_ROWS, _FEWEST_SLOW_ROWS = 200, 40  # a side with fewer in the audit's sample has more explained
_ROUNDING = 1e-9  # of the outputs' size: a smaller deviation is no spread at all

Parts = Mapping[str, Sequence[int]]  # each part's players


class Side(NamedTuple):
    """The rows on one side of a gap."""

    source: str  # "test" or "train"
    rows: Ints  # ascending, and each with some weight


class SideValues(NamedTuple):
    """The rows of one side that were explained."""

    shap: Floats  # (rows, players)
    error: Floats | None  # of estimates
    output: Floats
    mass: Floats

    def means(self, parts: Parts, whole: Estimate) -> list[Estimate]:
        """Each part's mean over all the side's rows, whose mean output is `whole`.

        This is the regression estimator of two-phase sampling: a sample whose mean output is too high has each
        part lowered by its slope on the output. The slopes add up to 1, so the parts add up as all rows' would.
        With every row explained, it is the plain mean.
        """
        assert whole.value is not None
        values, share = by_group(self.shap, parts), self.mass / self.mass.sum()
        centred = self.output - share @ self.output
        spread, slopes = share @ np.square(centred), np.zeros(len(parts))
        if np.sqrt(spread) > _ROUNDING * np.abs(self.output).max():
            slopes = (share * centred) @ (values - share @ values) / spread
        adjusted = values - np.outer(self.output - whole.value, slopes)
        found = []
        for at, slope in enumerate(slopes):
            mean = intervals.mean(adjusted[:, at], self.mass).estimate
            found.append(_widened(mean, None if whole.high is None else slope * (whole.high - whole.value)))
        return found

    def doubt(self, parts: Parts) -> Floats:
        """How far the estimation of SHAP values can move each part's mean, at 95%.

        All rows' estimates come from the same random draws, so their errors needn't cancel. They are added in full.
        """
        if self.error is None:
            return np.zeros(len(parts))
        return Z * by_group(np.average(self.error, axis=0, weights=self.mass), parts)


class Splitter:
    """Takes the SHAP values that the audit has, and makes any more against the same background."""

    def __init__(self, subject: ModelSubject, hidden: Collection[str]) -> None:
        self.subject, self.covered = subject, subject.once(explain).shap
        self._known: dict[tuple[str, bytes, int], SideValues] = {}
        model = self.covered.model
        self.fewest = _FEWEST_SLOW_ROWS if model.route.calls_only else _FEWEST_ROWS
        secret = {at for at, name in enumerate(model.players) if name in hidden}
        self.features = _pooled({name: [at] for at, name in enumerate(model.players)}, secret)
        self.patterns = _pooled(self.covered.groups, secret, alone_stays=True)

    def is_free(self, side: Side, explained: int) -> bool:
        """Whether no further row has to be explained."""
        return len(self._chosen(side, explained)[1]) == 0

    def split(self, sides: Sequence[Side], means: Sequence[Estimate], explained: int) -> GapSplit:
        """The first side less the second. `means` are their mean outputs for the class `explained`."""
        first, second = (self._values(side, explained) for side in sides)

        def gaps(parts: Parts) -> list[GapPart]:
            plain = map(intervals.difference, first.means(parts, means[0]), second.means(parts, means[1]))
            widened = map(_widened, plain, first.doubt(parts) + second.doubt(parts))
            found = [GapPart(name=name, gap=gap) for name, gap in zip(parts, widened, strict=True)]
            return sorted(found, key=lambda part: -abs(part.gap.value or 0))

        features = gaps(self.features)
        total = sum(part.gap.value or 0 for part in features)
        return GapSplit(
            rows=len(first.mass),
            reference_rows=len(second.mass),
            features=features,
            patterns=gaps(self.patterns),
            total=total,
            residual=total - (intervals.difference(*means).value or 0),
            estimated=first.error is not None,
        )

    def _chosen(self, side: Side, explained: int) -> tuple[Ints, Ints]:
        """A random sample of the side: the rows that have values already, and those that need them."""
        config, covered = self.subject.config, self.covered
        # Where each row was explained for its own predicted class, the values aren't of one output.
        same_output = not covered.model.classes or self.subject.explained_class == explained
        have = side.rows[:0]
        if side.source == "test" and same_output:
            have = np.intersect1d(side.rows, covered.sample, assume_unique=True)
            affordable = len(have)
        else:
            # There is one set of training rows, but there can be many groups.
            affordable = min(len(covered.sample) // (1 if side.source == "train" else 4), _MOST_NEW_ROWS)
        others = np.setdiff1d(side.rows, have, assume_unique=True)
        wanted = max(affordable, self.fewest, config.report.min_group)
        return have, others[sample(len(others), wanted - len(have), config.seed)]

    def _values(self, side: Side, explained: int) -> SideValues:
        key = (side.source, side.rows.tobytes(), explained)
        if key not in self._known:
            (have, more), covered = self._chosen(side, explained), self.covered
            parts = [(covered.explained, covered.at(have))]
            if len(more):
                called, classes = self.subject.calls[side.source].take(more), np.full(len(more), explained)
                further = explain_rows(covered.explainer, covered.model, called, classes)
                parts.append((further, np.arange(len(more))))
            if side.source == "train":
                self.subject.note_cap("SHAP on the training rows", len(side.rows), len(more))
            errors = [each.error[at] for each, at in parts if each.error is not None]
            self._known[key] = SideValues(
                shap=np.concatenate([each.values[at] for each, at in parts]),
                error=np.concatenate(errors) if errors else None,
                output=np.concatenate([each.output[at] for each, at in parts]),
                mass=masses(self.subject.side(side.source).data)[np.concatenate([have, more])],
            )
        return self._known[key]


def _pooled(parts: Parts, secret: set[int], alone_stays: bool = False) -> Parts:
    """The parts, with all those that hold a secret player merged into one.

    With `alone_stays`, a single part that holds all the secret players keeps its name.
    """
    touched = [name for name, members in parts.items() if not secret.isdisjoint(members)]
    if len(touched) <= alone_stays:
        return parts
    kept = {name: members for name, members in parts.items() if name not in touched}
    return kept | {POOLED: [at for name in touched for at in parts[name]]}


def _widened(found: Estimate, reach: float | None) -> Estimate:
    """With a further, independent error, whose own interval reaches so far to each side."""
    if reach is None or found.value is None or found.high is None:
        return Estimate(value=found.value)
    reach = float(np.hypot(found.high - found.value, reach))
    return Estimate(value=found.value, low=found.value - reach, high=found.value + reach)
