"""The periods whose outcomes, or whose ranking, depart from those of the others."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from audit.arrays import Bools, Floats, Ints
from audit.results.base import Estimate, Z
from audit.sections.periods.apart import come_first, of_others, standing_apart
from audit.sections.periods.result import Departure
from audit.sections.weak_spots.gaps import ScoreGaps
from audit.stats.group_totals import GroupTotals, material_gap
from audit.stats.outcomes import Outcomes
from audit.stats.policy import Policy

_SIGNIFICANT, _RANKING_SIGNIFICANT = 0.01, 0.005
_FOUND_AT = 4.5  # the z-score at which a period is named about nine times in ten
_NINE_IN_TEN = 1.3  # an estimate falls short by more standard errors than this one time in ten
_WIDEST_TELLING = 4  # in gaps that matter
# A fall in Gini matters from this share of the others' Gini, and never below the floor.
_LOST_GINI, _LOST_GINI_FLOOR = 1 / 3, 0.1


@dataclass(frozen=True)
class PeriodLevels:
    """Each period's actual less expected, as a share of `base`.

    That is the expected total of the rarer class, a count or an amount, so that a model which is off by one factor
    is off alike in every period. Where outcomes can be negative it is the rows' weight.
    """

    rows: Outcomes
    totals: GroupTotals
    base: Floats

    @classmethod
    def of(cls, rows: Outcomes, codes: Ints, count: int) -> Self:
        if rows.policy.quantile is not None:
            rows = _as_coverage(rows, rows.policy.quantile)
        usual = ScoreGaps.of(rows)
        expected = rows.expected if rows.comparable else usual.usual
        totals = GroupTotals.of(
            rows, codes, count, expected=expected, variances=usual.variances / np.square(rows.weight)
        )
        common = rows.policy.classes and totals.actual.sum() > totals.mass.sum() / 2
        base = totals.mass - totals.expected if common else totals.expected
        return cls(rows, totals, base if rows.actual.min() >= 0 and base.min() > 1e-100 else totals.mass)

    def merged(self, blocks: Ints) -> Self:
        """With the periods of each block added up."""
        sums = {name: np.bincount(blocks, total).astype(float) for name, total in vars(self.totals).items()}
        return replace(self, totals=GroupTotals(**sums), base=np.bincount(blocks, self.base).astype(float))

    def contrast(self, reference: Bools) -> tuple[Floats, Floats]:
        """Each period's two-sided p-value, and its gap in multiples of the gap that matters.

        What is due in a period is its prediction, corrected by how far off the other reference periods are.
        """
        totals, others = self.totals, of_others(self.base, reference)
        # A period that is the whole reference has nothing to be set against.
        part = np.divide(self.base, others, out=np.zeros(len(others)), where=others > 0)
        due = totals.expected + part * of_others(totals.actual - totals.expected, reference)
        gaps = np.where(others > 0, totals.actual - due, 0)
        noise = np.sqrt(totals.variance + np.square(part) * of_others(totals.variance, reference))
        material = material_gap(self.rows, due / totals.mass) * totals.mass
        # Where the others have no events at all, a gap is set against the period's own.
        material = np.where(material > 1e-100, material, np.abs(gaps) / 5)
        z, sizes = (np.divide(gaps, by, out=np.zeros(len(by)), where=by > 0) for by in (noise, material))
        return 2 * special.ndtr(-np.abs(z)), sizes

    def are_on_target(self, found: Bools) -> bool:
        """Whether each of these periods is nearer to its prediction than the rest are. Points promise nothing."""
        if not self.rows.comparable:
            return come_first(found)
        gaps = self.totals.actual - self.totals.expected
        return bool(np.abs(gaps / self.base)[found].max() < abs(gaps[~found].sum() / self.base[~found].sum()))

    def departures(self, names: list[str], periods: list[list[str]]) -> list[Departure]:
        apart = standing_apart(self.contrast, len(names), _SIGNIFICANT, self.are_on_target)
        actual, expected, mass = self.totals.actual, self.totals.expected, self.totals.mass
        rest = apart.reference
        return [
            Departure(
                name=names[at],
                periods=periods[at],
                kind="outcomes",
                value=actual[at] / mass[at],
                expected=expected[at] / mass[at],
                others=actual[rest].sum() / mass[rest].sum(),
                others_expected=expected[rest].sum() / mass[rest].sum(),
                size=apart.sizes[at],
                p_value=apart.p_values[at],
            )
            for at in np.flatnonzero(apart.found)
        ]

    @property
    def mean_actual(self) -> float:
        return float(self.totals.actual.sum() / self.totals.mass.sum())

    def detectable_gap(self) -> float | None:
        """The gap that would be found about nine times in ten in a typical period. None if only a huge one would.

        It must pass the test, and its estimate must also reach the gap that matters.
        """
        count, material = len(self.base), float(material_gap(self.rows, np.array(self.mean_actual)))
        noise = float(np.median(np.sqrt(self.totals.variance * count / (count - 1)) / self.totals.mass))
        gap = max(_FOUND_AT * noise, material + _NINE_IN_TEN * noise)
        return gap if 0 < gap <= _WIDEST_TELLING * material else None


def _as_coverage(rows: Outcomes, quantile: float) -> Outcomes:
    """A quantile promises that each outcome is at or below it with one probability."""
    ones = np.ones(len(rows.y))
    covered = (rows.actual <= rows.expected).astype(float)
    policy = Policy("binary", ("0", "1"), positive=1)
    return replace(rows, policy=policy, y=covered, scores=quantile * ones, exposure=ones, exposed=False)


def ranking_departures(ginis: dict[str, Estimate], sizes: dict[str, int]) -> list[Departure]:
    """The periods whose Gini is well below the others'. `sizes` are their labelled rows."""
    known = {
        name: (gini.value, (gini.high - gini.value) / Z, sizes[name])
        for name, gini in ginis.items()
        if gini.value is not None and gini.high is not None
    }
    if len(known) < 2:
        return []
    values, errors, rows = np.array(list(known.values())).T

    def usual(reference: Bools) -> tuple[Floats, Floats]:
        """For each period, the mean Gini of the other reference periods, weighted by their rows, and its variance."""
        others = np.maximum(of_others(rows, reference), 1)
        mean = of_others(rows * values, reference) / others
        return mean, of_others((rows * errors) ** 2, reference) / others**2

    def contrast(reference: Bools) -> tuple[Floats, Floats]:
        mean, variance = usual(reference)
        falls = np.where(of_others(rows, reference) > 0, np.minimum(values - mean, 0), 0)
        noise = np.sqrt(np.maximum(errors**2 + variance, 1e-24))
        return special.ndtr(falls / noise), falls / np.maximum(_LOST_GINI * mean, _LOST_GINI_FLOOR)

    apart = standing_apart(contrast, len(known), _RANKING_SIGNIFICANT)
    others = usual(apart.reference)[0]
    return [
        Departure(
            name=name,
            periods=[name],
            kind="ranking",
            value=values[at],
            others=others[at],
            size=apart.sizes[at],
            p_value=apart.p_values[at],
        )
        for at, name in enumerate(known)
        if apart.found[at]
    ]
