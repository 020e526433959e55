"""How much each check that needs attention matters."""

from audit.results.checks import SEVERITIES, Check, Severity


def rated(check: Check) -> Check:
    """The check with its severity, after any waivers. That is its worst case's, unless it fails the run."""
    severity: Severity | None = None
    if check.fails_run or check.status == "fail":
        severity = "high"
    elif check.status in ("warn", "inconclusive"):
        left = (case.severity for case in check.cases if case.severity and not case.waived)
        severity = min(left, key=SEVERITIES.index, default=check.severity or "medium")
    return check.model_copy(update={"severity": severity})
