"""What the reconciliation section declares."""

from audit.sections.reconciliation.result import ReconciliationResult
from audit.sections.reconciliation.revisions import REVISIONS
from audit.sections.results import Results
from audit.sections.section import Need, Section, Supply


def _all_hold(results: Results) -> bool:
    failed = any(check.kind == "integrity" and check.fails_run for check in results.checks)
    return results.integrity.shap is not None and not failed


SECTION = Section(
    name="reconciliation",
    title="Reconciliation",
    result=ReconciliationResult,
    needs=[Need.MODEL],
    required=True,
    tables={
        "reconciliation": lambda run: ({"of": name, **dict(part)} for name, part in run.integrity if part)
    },
    supplies={
        "reconciliation": Supply("integrity checks that all hold", _all_hold),
        "score_match": Supply(
            "a comparison with stored scores (data.score)", lambda run: run.integrity.score_match
        ),
    },
    revisions=REVISIONS,
)
