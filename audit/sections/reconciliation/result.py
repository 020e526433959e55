"""The reconciliation section's part of results.json."""

from audit.results.attribution import Explainers
from audit.results.base import Record
from audit.results.integrity import Agreement, Reconciliation


class Integrity(Record):
    """Where one is None, the run has an absence under the check's code."""

    lorax: Reconciliation | None = None
    shap: Reconciliation | None = None
    reasons: Reconciliation | None = None
    cross_check: Agreement | None = None
    fidelity: Agreement | None = None
    score_match: Agreement | None = None


class ReconciliationResult(Record):
    integrity: Integrity
    explainers: Explainers | None
