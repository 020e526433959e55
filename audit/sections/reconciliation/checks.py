"""Checks on the audit's own numbers. A mismatch fails the run, except in `model.fidelity`, and none can be waived."""

from collections.abc import Sequence

from audit.results.absence import Absence
from audit.results.base import Unsteady
from audit.results.checks import Check, Status
from audit.results.integrity import UNSTEADY, Agreement, Reconciliation
from audit.results.numbers import counted, scientific
from audit.sections.reconciliation.result import Integrity
from audit.sections.results import Results

_METHODS = {"lorax": "Lorax contributions", "shap": "SHAP values", "reasons": "the values behind the reasons"}
CODES = (
    *(f"additivity.{method}" for method in _METHODS),
    "shap.cross_check",
    "model.fidelity",
    "model.score_match",
)
_FEWEST_STORED = 30  # scores that must be there, where most are blank


def integrity_checks(results: Results) -> list[Check]:
    return judge_integrity(
        results.integrity, results.absences, results.model.unsteady, results.shap_of_prediction
    )


def judge_integrity(
    integrity: Integrity,
    absences: Sequence[Absence],
    unsteady: Unsteady | None = None,
    of_prediction: bool = False,
) -> list[Check]:
    """A check that has neither figures nor an absence wasn't called for, and is left out."""
    reasons = {absence.part: absence.reason for absence in absences}
    verdicts: dict[str, tuple[Status, str]] = {}
    for method, what in _METHODS.items():
        if reconciliation := getattr(integrity, method):
            total = "prediction" if of_prediction and method != "lorax" else "output"
            verdicts[f"additivity.{method}"] = _additivity(what, total, reconciliation)
    if integrity.cross_check:
        verdicts["shap.cross_check"] = _agreement("SHAP values", integrity.cross_check, "fail")
    if integrity.fidelity:
        status, message = _agreement("Outputs rebuilt from the model's structure", integrity.fidelity, "warn")
        remedy = " So the audit used the model's own predictions alone." if status == "warn" else ""
        verdicts["model.fidelity"] = status, message + remedy
    if integrity.score_match:
        verdicts["model.score_match"] = _score_match(integrity.score_match, unsteady)
    for code, (status, message) in verdicts.items():
        if unsteady and status != "pass" and code != "model.score_match":
            verdicts[code] = status, f"{UNSTEADY[unsteady]} {message}"
    return [
        _check(code, *verdicts.get(code, ("not_applicable", reasons.get(code, ""))))
        for code in CODES
        if code in verdicts or code in reasons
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


def _additivity(what: str, total: str, found: Reconciliation) -> tuple[Status, str]:
    rows = counted(found.rows, "explained row")
    if not found.rows:
        return "not_applicable", f"No row has {what}, so there is nothing to add up."
    if not found.adds_up:
        gap = _gap(found.residual, found.tolerance)
        return (
            "fail",
            f"The base plus {what} misses the model's own {total} on at least one of {rows}: {gap}.",
        )
    if found.link_tolerance is not None and not found.holds:
        gap = _gap(found.link_residual, found.link_tolerance)
        return "fail", f"The base plus {what}, through the model's link, doesn't give its prediction: {gap}."
    gap = _gap(found.residual, found.tolerance)
    return "pass", f"The base plus {what} equals the model's own {total} on {rows}: {gap}."


def _score_match(found: Agreement, unsteady: Unsteady | None) -> tuple[Status, str]:
    remedy = "Fill that column in, or remove data.score."
    if not found.rows:
        return (
            "fail",
            f"Every stored score is blank, so nothing shows that this is the model in use. {remedy}",
        )
    status, message = _agreement("The loaded model's scores", found, "fail")
    if found.blank_rows:
        message += f" The stored score is blank on another {counted(found.blank_rows, 'row')}."
    if status == "fail":
        cause = (
            UNSTEADY[unsteady]
            if unsteady
            else "This may not be the model, or the very inputs, that made them."
        )
        return status, f"{message} {cause}"
    if found.blank_rows <= found.rows:
        return status, message
    if found.rows < _FEWEST_STORED:
        return "fail", f"{message} So few scores don't show that this is the model in use. {remedy}"
    return "warn", f"{message} So most rows weren't compared."


def _agreement(what: str, found: Agreement, otherwise: Status) -> tuple[Status, str]:
    gap, rows = _gap(found.difference, found.tolerance), counted(found.rows, "row")
    if not found.rows:
        return "not_applicable", f"No row could be compared with {found.against}."
    if found.difference is not None and found.difference <= found.tolerance:
        return "pass", f"{what} agree with {found.against} on {rows}: {gap}."
    return otherwise, f"{what} differ from {found.against} on {found.disagreeing_rows:,} of {rows}: {gap}."


def _gap(gap: float | None, tolerance: float) -> str:
    if gap is None:
        return "a value isn't a finite number"
    return f"the largest gap is {scientific(abs(gap))}, against a tolerance of {scientific(tolerance)}"
