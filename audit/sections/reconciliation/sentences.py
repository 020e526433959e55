"""The sentences of the reconciliation section."""

from typing import NamedTuple

from audit.errors import listing
from audit.results.checks import Check
from audit.results.integrity import Agreement, Reconciliation
from audit.results.numbers import ABSENT, counted, fixed, scientific, shared_places
from audit.sections.prose import capital, joined
from audit.sections.reconciliation.map_sentences import map_sentence
from audit.sections.results import Results
from audit.sections.wording import UNITS

__all__ = [
    "additivity_rows",
    "additivity_title",
    "agreement_rows",
    "link_notes",
    "map_sentence",
    "reconciliation_caveats",
    "reconciliation_lead",
]

_NOT_FINITE = "not finite"


class CheckedRow(NamedTuple):
    """A row of a table, which ends in the result of a check."""

    names: list[str]
    figures: list[str]
    check: Check | None


def _checks(results: Results) -> list[Check]:
    return [check for check in results.checks if check.section == "reconciliation"]


def _check(results: Results, code: str) -> Check | None:
    return next((check for check in results.checks if check.code == code), None)


def _sums(results: Results) -> dict[str, Reconciliation]:
    integrity = results.integrity
    sums = {"Lorax": integrity.lorax, "SHAP": integrity.shap, "Reasons": integrity.reasons}
    return {name: part for name, part in sums.items() if part}


def _gap(size: float | None) -> str:
    return _NOT_FINITE if size is None else scientific(size)


def reconciliation_lead(results: Results) -> str:
    if failed := [check for check in _checks(results) if check.fails_run]:
        match = results.integrity.score_match
        # A lack of stored scores fails the run, though no number disagrees.
        only_match = [check.code for check in failed] == ["model.score_match"]
        unproven = only_match and match and not match.disagreeing_rows
        return "" if unproven else "The numbers don't reconcile."
    if not (sums := _sums(results)):
        return "No explanation was made, so there is nothing to add up."
    residuals = [abs(part.residual) for part in sums.values() if part.residual is not None]
    return joined(
        "For every explained row, the base and the contributions were added up and set against the model's "
        + (
            "own output or, for SHAP values, its prediction." if results.shap_of_prediction else "own output."
        ),
        f"The largest residual is {scientific(max(residuals))}." if residuals else "",
    )


def additivity_title(results: Results) -> str:
    shown = "for the row with the largest residual"
    if any(part.averaged for part in _sums(results).values()):
        shown = "as means over the explained rows beside the largest residual"
    units = UNITS[results.shap_units]
    if results.integrity.lorax and results.shap_units != results.model.units:
        units += f" (Lorax in {UNITS[results.model.units]})"
    return f"Additivity, {shown}, in {units}"


def additivity_rows(results: Results) -> list[CheckedRow]:
    sums, rows = _sums(results), []
    decimals = shared_places((x for part in sums.values() for x in (part.base, part.total, part.output)), 6)
    for name, part in sums.items():
        terms = [
            _NOT_FINITE if x is None and part.residual is None else fixed(x, decimals)
            for x in (part.base, part.total, part.output)
        ]
        figures = [counted(part.rows), *terms, _gap(part.residual), scientific(part.tolerance)]
        rows.append(CheckedRow([name], figures, _check(results, f"additivity.{name.lower()}")))
    return rows


def link_notes(results: Results) -> list[str]:
    gaps = listing(
        f"{_gap(part.link_residual)} for {name} (tolerance {scientific(part.link_tolerance)})"
        for name, part in _sums(results).items()
        if part.link_tolerance is not None
    )
    return [f"Turned back into a prediction, a total is off by at most {gaps}."] if gaps else []


def agreement_rows(results: Results) -> list[CheckedRow]:
    integrity = results.integrity
    # A library's own trees aren't copied, so such a model's fidelity is that of its map alone.
    copied = None if results.model.route == "library" else integrity.fidelity
    agreements = [
        ("SHAP values", integrity.cross_check, "shap.cross_check"),
        ("The audit's copy of the model", copied, "model.fidelity"),
        ("The members' scores, mapped", integrity.map, "model.fidelity"),
        ("The model's scores", integrity.score_match, "model.score_match"),
    ]
    return [
        CheckedRow([name, capital(part.against)], _agreement_figures(part), _check(results, code))
        for name, part, code in agreements
        if part
    ]


def _agreement_figures(part: Agreement) -> list[str]:
    sizes = [_gap(part.difference), scientific(part.tolerance)] if part.rows else [ABSENT, ABSENT]
    return [counted(part.rows), counted(part.disagreeing_rows), *sizes]


def reconciliation_caveats(results: Results) -> str:
    """What the checks that warned, or didn't apply, have to say."""
    messages = [check.message for check in _checks(results) if check.status in ("warn", "not_applicable")]
    return joined(*dict.fromkeys(messages))
