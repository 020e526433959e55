"""Every explanation that the other sections made, added up and set against the model's own output."""

from audit.explainers.fidelity import NO_STRUCTURE, merge
from audit.results.absence import Absence
from audit.sections.explanations import explain
from audit.sections.privacy.scores import reconciliation
from audit.sections.reasons.giving import give_reasons
from audit.sections.reconciliation.result import Integrity, MapAgreement, ReconciliationResult
from audit.sections.reconciliation.score_match import score_match
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.subject import ModelSubject

_NO_STORED_SCORES = "There are no stored scores to compare: data.score isn't set."
_NOTHING_EXPLAINED = "No row is explained, as the config skips both importance and examples."


def compute(subject: ModelSubject, results: Results) -> Computed:
    least, reasons = subject.config.report.min_group, subject.once(give_reasons)
    made = (
        None if results.absence("importance") and "examples" in subject.config.skip else subject.once(explain)
    )
    integrity = Integrity(
        lorax=reconciliation(made.lorax.explained, least) if made and made.lorax else None,
        shap=reconciliation(made.shap.explained, least) if made else None,
        reasons=reconciliation(reasons.explained, least) if reasons and reasons.explained else None,
        cross_check=made.cross_check if made else None,
        fidelity=subject.fidelity,
        score_match=score_match(subject),
        map=_map_agreement(subject),
    )
    absences = (
        list(made.absences)
        if made
        else [Absence(part="additivity.shap", cause="skipped", reason=_NOTHING_EXPLAINED)]
    )
    if not integrity.fidelity:
        absences.append(Absence(part="model.fidelity", cause="not_applicable", reason=NO_STRUCTURE))
    if not integrity.score_match:
        absences.append(Absence(part="model.score_match", cause="not_asked", reason=_NO_STORED_SCORES))
    return Computed(
        ReconciliationResult(integrity=integrity, explainers=made.explainers if made else None), absences
    )


def _map_agreement(subject: ModelSubject) -> MapAgreement | None:
    made = subject.model.map
    found = merge([called.mapped for called in subject.calls.values() if called.mapped])
    if not (made and found):
        return None
    return MapAgreement(
        **dict(found),
        stages=", then ".join(made.stages),
        averages=made.averages,
        negated=made.negated,
        rank_correlation=made.rank_correlation,
        ranked_rows=made.ranked_rows,
    )
