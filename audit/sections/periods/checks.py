"""The finding that some period differs from the others."""

from audit.results.checks import SEVERITIES, Case, Severity
from audit.sections.drift.checks import drift
from audit.sections.drift.result import LARGE
from audit.sections.importance.leading import may_be_important
from audit.sections.judgement import Judgement, follows_from, not_applicable, passed, warn
from audit.sections.performance.checks import at_least_as_grave, errs_safely
from audit.sections.periods.result import Departure
from audit.sections.periods.sentences import all_departed, departed, none_apart
from audit.sections.results import Results

CODE = "performance.period"
_LARGE = 1.75  # in gaps that matter
_IF_UNFINISHED = (
    "If the latest outcomes aren't all known yet, leave their labels blank. Otherwise find what changed then, "
    "and recalibrate if it lasts."
)


def period(results: Results) -> Judgement:
    summary = results.period_summary
    assert summary
    if not summary.departures:
        labelled = any(each.unjudged or each.share_labelled for each in results.periods)
        can_tell = (
            summary.detectable_gap if labelled else any("psi" in each.measures for each in results.periods)
        )
        return passed(none_apart(results)) if can_tell else not_applicable(none_apart(results))
    rated = [(_severity(results, each), each) for each in summary.departures]
    rated.sort(key=lambda pair: (SEVERITIES.index(pair[0]), pair[1].expected is None, pair[1].others is None))
    cases = [
        Case(
            name=f"{each.name}: {each.feature or each.kind}",
            message=departed(results, each),
            severity=severity,
        )
        for severity, each in rated
    ]
    first, message = rated[0][1], all_departed(results, [each for _, each in rated])
    if _raised_as_drift(results, rated):
        return follows_from("data.drift", message[:-1])
    unfinished = first.kind == "outcomes" and first.size < 0 and _is_latest(results, first)
    return warn(
        message,
        at_least_as_grave(results, CODE, cases),
        next_step=_IF_UNFINISHED if unfinished else None,
    )


def _raised_as_drift(results: Results, rated: list[tuple[Severity, Departure]]) -> bool:
    """Whether all that departs is shifts that last, and that the drift finding raises at least as gravely."""
    if not results.evidence.drift or (raised := drift(results)).status != "warn":
        return False
    gravity = {case.name: SEVERITIES.index(case.severity or "low") for case in raised.cases}
    latest = [each.period for each in results.periods if "psi" in each.measures][-1:]
    shifts = [each for _, each in rated if each.kind in ("score", "feature")]
    lasting = {each.feature or "the score" for each in shifts if each.periods == latest} & set(gravity)

    def causes(shift: Departure) -> set[str]:
        # The score moves with any feature, so that the periods on either side of the shift may stand apart.
        return {shift.feature} & lasting if shift.feature else lasting

    return len(shifts) == len(rated) and all(
        any(gravity[name] <= SEVERITIES.index(severity) for name in causes(each)) for severity, each in rated
    )


def _is_latest(results: Results, departure: Departure) -> bool:
    latest = next(each for each in reversed(results.periods) if not each.unjudged)
    return latest.period in departure.periods


def _severity(results: Results, departure: Departure) -> Severity:
    """A failure that is still going on is graver than one that has passed, or than a change of population."""
    if departure.kind in ("score", "feature"):
        leaned_on = departure.feature is None or may_be_important(results, departure.feature)
        return "medium" if departure.value >= LARGE and leaned_on else "low"
    large = abs(departure.size) >= _LARGE
    above = departure.value > (departure.expected or 0)
    if departure.kind == "outcomes" and errs_safely(results, above) and above == (departure.size > 0):
        return "medium" if large else "low"
    return "high" if large and _is_latest(results, departure) else "medium"
