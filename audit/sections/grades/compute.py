"""Each grade's rows, prediction and outcome, and the figures of the scale as a whole."""

import numpy as np

from audit.arrays import Floats, Ints
from audit.data.scored import measurable, weights
from audit.results.absence import Absence
from audit.results.base import Estimate
from audit.sections.grades.assigning import graded
from audit.sections.grades.backtests import backtested, reversals
from audit.sections.grades.result import Grade, GradesResult, GradeSummary
from audit.sections.grades.scale import RatingScale
from audit.sections.performance.calibration import other_rows, promised_variance
from audit.sections.periods.dating import calendar_of
from audit.sections.privacy.neighbours import ASIDE
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.subject import Subject
from audit.stats.bands import members
from audit.stats.group_totals import GroupTotals, material_gap
from audit.stats.measures import mean_outcome
from audit.stats.outcomes import Outcomes
from audit.stats.rating_tests import concentration
from audit.stats.separation import Separation

UNGRADED = "(no grade)"
# A grade can show a gap if its interval is narrower than this many of the gaps that matter.
_WIDEST_TELLING = 6
_LEFT_OF_A_GAP, _CLEAR = 2 / 3, 2.5  # a share of the gap, and a z-score


def compute(subject: Subject, results: Results) -> Computed | Absence:
    config, test = subject.config, subject.test
    if not config.grades:
        return Absence(part="grades", cause="not_asked", reason="The config declares no rating grades.")
    rows = None if test.policy.why_unjudged else test.outcomes()
    counted = measurable(test.data) if rows else weights(test.data) > 0
    scale = graded(test, counted, config)
    count, codes = len(scale.names), scale.codes[counted]
    if (codes == ASIDE).all():
        reason = f"No grade has the {config.report.min_group:,} rows that report.min_group asks for."
        return Absence(part="grades", cause="withheld", reason=reason)
    codes = np.where(codes == ASIDE, count, codes)
    mass = (weights(test.data) * (1 if test.data.exposure is None else test.data.exposure))[counted]
    scores, joined = test.scores[counted], [*scale.joined, False]
    grades = [
        Grade(
            grade=name,
            rows=len(at),
            share=mass[at].sum() / mass.sum(),
            joined=joined[place],
            ranked=place < count,
            predicted=np.average(scores[at], weights=mass[at]) if mass[at].any() else None,
            events=int(rows.actual[at].sum()) if rows and rows.are_events else None,
            observed=mean_outcome(rows, at).estimate if rows and len(at) else None,
        )
        for place, (name, at) in enumerate(
            zip([*scale.names, UNGRADED], members(codes, count + 1), strict=True)
        )
        if place < count or len(at)
    ]
    if declared := RatingScale.of(config, test.policy):
        grades = [
            each.model_copy(update=declared.range_of(each.grade)) if each.ranked else each for each in grades
        ]
    tested = rows and rows.comparable and test.policy.predicts == "mean"
    if rows and tested:
        grades = backtested(grades, rows, codes)
    failed = [at for at, grade in enumerate(grades) if grade.failed_by]
    variation, measures = _of_the_scale(np.bincount(codes, mass, count)[:count].astype(float), rows, codes)
    can_tell = bool(rows and any(_can_tell(grade, rows) for grade in grades))
    if failed or (tested and can_tell):
        measures["grades_failed"] = Estimate(value=len(failed))
    passed = np.flatnonzero(counted)[~np.isin(codes, failed)]
    summary = GradeSummary(
        column=config.grades.column,
        in_points=bool(declared and declared.in_points),
        labelled=rows is not None,
        measures=measures,
        variation=variation,
        reversals=reversals(grades, rows) if rows and test.policy.predicts == "mean" else [],
        can_tell=can_tell,
        from_periods=bool(rows and _fail_by_period(subject, results, rows, codes, failed)),
        other_rows=other_rows(test.outcomes(passed), config.report.min_group) if failed else None,
        edge_moved=scale.edge_moved,
    )
    return Computed(GradesResult(grades=grades, grade_summary=summary))


def _of_the_scale(
    sizes: Floats, rows: Outcomes | None, codes: Ints
) -> tuple[float | None, dict[str, Estimate]]:
    """The coefficient of variation, and the measures. Rows without a grade have no part in them."""
    if len(sizes) < 2:
        return None, {}
    variation, index = concentration(sizes)
    measures = {"grade_concentration": Estimate(value=index)}
    if rows and rows.policy.classes:
        at = codes < len(sizes)
        ranking = Separation(codes[at].astype(float), rows.actual[at] == 1, rows.weight[at])
        measures["grade_auc"] = ranking.auc().estimate
    return variation, measures


def _fail_by_period(
    subject: Subject, results: Results, rows: Outcomes, codes: Ints, failed: list[int]
) -> bool:
    """Whether, outside the periods that stand apart, each failed grade's gap is small, or shrinks into noise."""
    departures = results.period_summary.departures if results.period_summary else []
    off = {name for each in departures if each.kind in ("outcomes", "ranking") for name in each.periods}
    if not (off and failed):
        return False
    periods = subject.once(calendar_of).codes[measurable(subject.test.data)]
    inside = np.isin(periods, [at for at, each in enumerate(results.periods) if each.period in off])
    count, variances = codes.max() + 1, promised_variance(rows)
    whole, rest = (
        GroupTotals.of(rows, each, count + 1, expected=rows.expected, variances=variances)
        for each in (codes, np.where(inside, count, codes))
    )
    before, after = (np.abs(each.actual - each.expected)[failed] for each in (whole, rest))
    mass = rest.mass[failed]
    small = after <= material_gap(rows, rest.expected[failed] / np.where(mass > 0, mass, 1)) * mass
    shrunk = after <= _LEFT_OF_A_GAP * before * mass / whole.mass[failed]
    return bool((small | (shrunk & (after < _CLEAR * np.sqrt(rest.variance[failed])))).all())


def _can_tell(grade: Grade, rows: Outcomes) -> bool:
    """Whether the grade's interval is narrow enough to show a large gap."""
    found = grade.observed
    if not found or found.low is None or found.high is None:
        return False
    level = grade.predicted if rows.comparable else found.value
    return bool(found.high - found.low <= _WIDEST_TELLING * material_gap(rows, np.array(level)))
