"""The reconciliation section's part of results.json."""

from audit.results.attribution import Explainers
from audit.results.base import Record
from audit.results.integrity import Agreement, Reconciliation


class MapAgreement(Agreement):
    """The members' own scores, put through the model's map, beside its prediction."""

    stages: str  # what the map does, in words
    averages: bool  # the output is a mean of scores that are mapped apart, so it doesn't fix the prediction
    negated: bool  # the output has the sign of some score changed, because the map falls as that rises
    rank_correlation: float | None  # of the output with the prediction, where it `averages`
    ranked_rows: int


class Integrity(Record):
    """Where one is None, the run has an absence under the check's code."""

    lorax: Reconciliation | None = None
    shap: Reconciliation | None = None
    reasons: Reconciliation | None = None
    cross_check: Agreement | None = None
    fidelity: Agreement | None = None
    score_match: Agreement | None = None
    # Judged by model.fidelity. If the model has no map, it is None without any absence.
    map: MapAgreement | None = None


class ReconciliationResult(Record):
    integrity: Integrity
    explainers: Explainers | None
