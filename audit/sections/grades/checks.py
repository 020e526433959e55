"""The finding that a grade's outcomes don't match its prediction, or that grades are out of order."""

from audit.errors import listing
from audit.results.checks import SEVERITIES, Case, Severity
from audit.sections.grades.result import Grade
from audit.sections.grades.sentences import grades_lead, missed, missed_most, reversed_pair
from audit.sections.judgement import Judgement, follows_from, not_applicable, passed, warn
from audit.sections.performance.checks import at_least_as_grave, errs_safely, narrowed_to
from audit.sections.results import Results

CODE = "grades.backtest"
_LARGE, _MANY_ROWS = 2.5, 0.1  # in gaps that matter; as a share of the rows


def backtest(results: Results) -> Judgement:
    summary = results.grade_summary
    assert summary
    failed = sorted(
        (grade for grade in results.grades if grade.failed_by), key=lambda grade: grade.holm_p or 0
    )
    failed.sort(key=lambda grade: SEVERITIES.index(_severity(results, grade)))
    named = {grade.grade for grade in failed}
    # A grade that is far from its own prediction is out of order for that same reason.
    pairs = [
        Case(name=f"{pair.lower} and {pair.higher}", message=reversed_pair(results, pair), severity="medium")
        for pair in summary.reversals
        if pair.clear and not named & {pair.lower, pair.higher}
    ]
    if summary.from_periods and not pairs and narrowed_to(results) != CODE:
        which = listing(grade.grade for grade in results.grades if grade.failed_by)
        return follows_from(
            "performance.period", f"Outcomes differ from prediction in grade{'s' * (len(failed) > 1)} {which}"
        )
    cases = [
        Case(name=grade.grade, message=missed(results, grade), severity=_severity(results, grade))
        for grade in failed
    ]
    if cases or pairs:
        messages = [missed_most(results, failed)] if failed else []
        message = " ".join(messages + [case.message for case in pairs[:1]])
        return warn(message, at_least_as_grave(results, CODE, cases) + pairs)
    return passed(grades_lead(results)) if summary.can_tell else not_applicable(grades_lead(results))


def _severity(results: Results, grade: Grade) -> Severity:
    size = grade.failed_by or 0
    large = abs(size) >= _LARGE and grade.share >= _MANY_ROWS
    if errs_safely(results, above=size > 0):
        return "medium" if large else "low"
    return "high" if large else "medium"
