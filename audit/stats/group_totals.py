"""Actual against expected outcomes in groups of rows, as totals that can be added over groups."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from audit.arrays import Floats, Ints
from audit.stats.measures import deviation
from audit.stats.outcomes import Outcomes

# A gap matters from this share of what was expected, or for an amount from as many standard deviations.
MATERIAL = 0.2


@dataclass(frozen=True)
class GroupTotals:
    """Weighted totals, with an entry for each group."""

    actual: Floats
    expected: Floats
    mass: Floats  # weight times exposure
    variance: Floats  # of actual less expected

    @classmethod
    def of(cls, rows: Outcomes, codes: Ints, count: int, *, expected: Floats, variances: Floats) -> Self:
        """`variances` are each row's, as a model of the outcomes has them.

        A group's variance is the sum of those, or of its rows' squared gaps if that is larger. So neither a lack of
        events nor one huge outcome makes a gap look significant.
        """

        def total(values: Floats) -> Floats:
            return np.bincount(codes, rows.weight * values, count).astype(float)

        seen = total(rows.weight * np.square(rows.actual - expected))
        variance = np.maximum(total(rows.weight * variances), seen)
        return cls(total(rows.actual), total(expected), total(rows.exposure), variance)


def material_gap(rows: Outcomes, expected: Floats) -> Floats:
    """The gap from which a reader should care, at each of these expected means.

    It is a share of the rarer class's rate, of a rate, or of an amount or its spread, whichever is less.
    """
    if rows.policy.classes:
        return MATERIAL * np.clip(np.minimum(expected, 1 - expected), 0, None)
    if rows.counts:
        return MATERIAL * np.abs(expected)
    spread = deviation(rows.actual, rows.weight)
    if rows.actual.min() < 0:  # a share of a mean says nothing where amounts can be negative
        return np.full(expected.shape, MATERIAL * spread)
    return MATERIAL * np.minimum(spread, np.abs(expected))
