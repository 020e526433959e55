"""A check's cases, as a history follows them from run to run."""

from audit.config.schema import Gate
from audit.monitoring.entry import ANY_CASE, FAILING, GRAVITY, WAIVED
from audit.results.checks import Case, Check
from audit.sections.segments.limits import BANDED, UNSHOWN
from audit.verdict.gates import fails_run


def gravities(check: Check, gate: Gate | None, awaits_labels: bool) -> tuple[dict[str, int], dict[str, int]]:
    """By name, how grave each case is: first those that rest on evidence, and then those that lack it.

    If the check `awaits_labels`, an interval that spans its limit is no evidence either.
    """
    known: dict[str, int] = {}
    unknown: dict[str, int] = {}
    for case in check.cases or [Case(name=ANY_CASE, message="", waived=check.status == "waived")]:
        found = unknown if _lacks_evidence(check, case, awaits_labels) else known
        name = _lasting_name(check, case)
        found[name] = max(found.get(name, WAIVED), _gravity(check, case, gate))
    return known, unknown


def _lasting_name(check: Check, case: Case) -> str:
    """The case's name without the example or the period that it is about, which the next run won't share."""
    if check.section == "examples":
        return ANY_CASE
    return case.name.split(": ", 1)[-1] if check.code == "performance.period" else case.name


def _lacks_evidence(check: Check, case: Case, awaits_labels: bool) -> bool:
    undecided = (case.status or check.status) == "inconclusive"
    return undecided and (case.value is None or awaits_labels) and case.name not in (UNSHOWN, BANDED)


def _gravity(check: Check, case: Case, gate: Gate | None) -> int:
    if case.waived:
        return WAIVED
    if fails_run(gate, case.status) if gate else check.fails_run:
        return FAILING
    return GRAVITY[case.severity or "medium"]
