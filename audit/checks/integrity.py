"""Checks on the audit's own numbers. All but `model.fidelity` fail the run, and none can be waived."""

from audit.results.checks import Check, Status
from audit.results.integrity import Agreement, Integrity, Reconciliation
from audit.results.numbers import counted, scientific
from audit.results.run import Results

_METHODS = {"lorax": "Lorax contributions", "shap": "SHAP values", "reasons": "the values behind the reasons"}
CODES = (
    *(f"additivity.{method}" for method in _METHODS),
    "shap.cross_check",
    "model.fidelity",
    "model.score_match",
)


def integrity_checks(results: Results) -> list[Check]:
    return judge_integrity(results.integrity, results.gaps)


def judge_integrity(integrity: Integrity, gaps: dict[str, str]) -> list[Check]:
    """A check that has neither figures nor a stated gap wasn't called for, and is left out."""
    verdicts: dict[str, tuple[Status, str]] = {}
    for method, what in _METHODS.items():
        if reconciliation := getattr(integrity, method):
            verdicts[f"additivity.{method}"] = _additivity(what, reconciliation)
    if integrity.cross_check:
        verdicts["shap.cross_check"] = _agreement("SHAP values", integrity.cross_check, "fail")
    if integrity.fidelity:
        status, message = _agreement("Outputs rebuilt from the model's structure", integrity.fidelity, "warn")
        remedy = " So the audit used the model's own predictions alone." if status == "warn" else ""
        verdicts["model.fidelity"] = status, message + remedy
    if integrity.score_match:
        status, message = _agreement("The loaded model's scores", integrity.score_match, "fail")
        remedy = " This may not be the model, or the very inputs, that made them." if status == "fail" else ""
        verdicts["model.score_match"] = status, message + remedy
    return [
        _check(code, *verdicts.get(code, ("not_applicable", gaps.get(code, ""))))
        for code in CODES
        if code in verdicts or code in gaps
    ]


def _check(code: str, status: Status, message: str) -> Check:
    return Check(
        code=code,
        status=status,
        message=message,
        kind="integrity",
        section="reconciliation",
        fails_run=status == "fail",
    )


def _additivity(what: str, found: Reconciliation) -> tuple[Status, str]:
    rows = counted(found.rows, "explained row")
    if not found.adds_up:
        gap = _gap(found.residual, found.tolerance)
        return "fail", f"The base plus {what} doesn't equal the model's own output on all {rows}: {gap}."
    if found.link_tolerance is not None and not found.holds:
        gap = _gap(found.link_residual, found.link_tolerance)
        return "fail", f"The base plus {what}, through the model's link, doesn't give its prediction: {gap}."
    gap = _gap(found.residual, found.tolerance)
    return "pass", f"The base plus {what} equals the model's own output on {rows}: {gap}."


def _agreement(what: str, found: Agreement, otherwise: Status) -> tuple[Status, str]:
    gap, rows = _gap(found.difference, found.tolerance), counted(found.rows, "row")
    if found.difference is not None and found.difference <= found.tolerance:
        return "pass", f"{what} agree with {found.against} on {rows}: {gap}."
    return otherwise, f"{what} differ from {found.against} on {found.disagreeing_rows:,} of {rows}: {gap}."


def _gap(gap: float | None, tolerance: float) -> str:
    if gap is None:
        return "a value isn't a finite number"
    return f"the largest gap is {scientific(abs(gap))}, against a tolerance of {scientific(tolerance)}"
