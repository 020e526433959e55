"""Each grade's outcomes against its prediction, and against the next grade's."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy import special

from audit.arrays import Ints
from audit.sections.grades.result import Grade, Reversal
from audit.sections.performance.calibration import promised_variance
from audit.stats.group_totals import GroupTotals, material_gap
from audit.stats.holm import holm
from audit.stats.intervals import FEW_ROWS, effective_rows, errors_apart
from audit.stats.outcomes import Outcomes
from audit.stats.rating_tests import binomial_p, jeffreys_p

SIGNIFICANT, REVERSAL_SIGNIFICANT = 0.02, 0.01


def backtested(grades: list[Grade], rows: Outcomes, codes: Ints) -> list[Grade]:
    """The grades with their tests. `codes` are the rows' positions in `grades`.

    Probabilities get Jeffreys' test and the binomial test, and amounts a z-test. A grade fails if its gap is
    material, and its two-sided p-value is small after Holm's correction.
    """
    totals = GroupTotals.of(
        rows, codes, len(grades), expected=rows.expected, variances=promised_variance(rows)
    )
    tests: dict[int, dict[str, Any]] = {}
    two_sided = {}
    for at, grade in enumerate(grades):
        if not grade.observed or grade.observed.value is None or grade.predicted is None:
            continue
        if rows.policy.classes:
            size, probability = effective_rows(rows.weight[codes == at]), min(grade.predicted, 1.0)
            events = size * grade.observed.value
            above, below = (
                binomial_p(size, events, probability),
                binomial_p(size, size - events, 1 - probability),
            )
            tests[at] = {"jeffreys_p": jeffreys_p(size, events, probability), "binomial_p": above}
        elif grade.rows >= FEW_ROWS and totals.variance[at] > 0:
            z = (totals.actual[at] - totals.expected[at]) / np.sqrt(totals.variance[at])
            above, below = float(special.ndtr(-z)), float(special.ndtr(z))
            tests[at] = {"normal_p": above}
        else:
            continue
        two_sided[at] = 2 * min(above, below)
    for at, p_value in zip(two_sided, holm(list(two_sided.values())), strict=True):
        failed_by = _material_gaps(grades[at], rows) if p_value < SIGNIFICANT else None
        tests[at] |= {"holm_p": float(p_value), "failed_by": failed_by}
    return [grade.model_copy(update=tests.get(at)) for at, grade in enumerate(grades)]


def _material_gaps(grade: Grade, rows: Outcomes) -> float | None:
    """Observed less predicted, in multiples of the gap that matters. None if it is under one.

    It is None too at a probability of 0 or 1, where the calibration finding reports any exception.
    """
    assert grade.observed and grade.observed.value is not None and grade.predicted is not None
    gap, material = (
        grade.observed.value - grade.predicted,
        float(material_gap(rows, np.array(grade.predicted))),
    )
    return gap / material if 1e-100 < material <= abs(gap) else None


def reversals(grades: list[Grade], rows: Outcomes) -> list[Reversal]:
    """Each two neighbouring grades whose outcome falls where it should rise, with a one-sided test of the fall."""
    pairs = list(pairwise((each.grade, each.observed) for each in grades if each.ranked and each.observed))
    p_values = holm([special.ndtr(-errors_apart(lower, higher)) for (_, lower), (_, higher) in pairs])
    found = []
    for ((first, lower), (second, higher)), p_value in zip(pairs, p_values, strict=True):
        if (fall := (lower.value or 0) - (higher.value or 0)) > 0:
            clear = p_value < REVERSAL_SIGNIFICANT and fall >= material_gap(rows, np.array(higher.value))
            found.append(Reversal(lower=first, higher=second, holm_p=p_value, clear=bool(clear)))
    return found
