"""The whole audit: inputs, methods, checks."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from audit.data.date_features import date_features
from audit.data.inputs import Inputs
from audit.progress import stage
from audit.record.provenance import data_info, model_info, provenance
from audit.results.inputs import About, Presentation
from audit.sections.comparison.compare import compare
from audit.sections.dependence.compute import dependence
from audit.sections.examples import compute as examples
from audit.sections.explanations import explain, give_reasons
from audit.sections.importance.compute import importance
from audit.sections.privacy.scores import reconciliation
from audit.sections.privacy.stored import safe_baseline, safe_to_store
from audit.sections.reconciliation.result import Integrity
from audit.sections.reconciliation.score_match import score_match
from audit.sections.results import Results
from audit.sections.segments import compute as evidence
from audit.sections.subject import examine
from audit.verdict.judging import judge


@dataclass(frozen=True)
class Prepared:
    inputs: Inputs
    presentation: Presentation
    baseline: Results | None


def compute(prepared: Prepared, created: datetime) -> Results:
    inputs, config = prepared.inputs, prepared.inputs.config
    with stage("Scoring"):
        subject = examine(inputs)
        dates = date_features(subject.model, *(data.X for data in (inputs.test, inputs.train) if data))
        chosen = examples.choose(subject, inputs.example_rows)
        revisited = examples.revisit(subject, prepared.baseline)
        rows = np.array([*chosen, *revisited], np.int64)
    with stage("Lorax and SHAP"):
        explanations = explain(subject, rows)
        reasons = give_reasons(subject, rows)
    with stage("Importance"):
        ranking = importance(subject, explanations.shap.sample, explanations.shap.sample_values)
    with stage("Dependence"):
        curves, pairs = dependence(subject, ranking, dates)
    with stage("Evidence"):
        train = subject.train.scored if subject.train else None
        performance, found, gaps = evidence.gather(
            subject.test.scored, train, config, ranking, model=subject.model, dates=dates
        )
        least = config.report.min_group
        integrity = Integrity(
            lorax=explanations.lorax and reconciliation(explanations.lorax.explained, least),
            shap=reconciliation(explanations.shap.explained, least),
            reasons=reconciliation(reasons.explained, least) if reasons and reasons.explained else None,
            cross_check=explanations.cross_check,
            fidelity=subject.fidelity,
            score_match=score_match(subject),
        )
        results = Results(
            title=config.title,
            about=About(**config.about.model_dump()),
            model=model_info(inputs, subject),
            data=data_info(inputs),
            patterns=inputs.patterns,
            importance=ranking,
            dependence=curves,
            pairs=pairs,
            explainers=explanations.explainers,
            examples=examples.describe(subject, chosen, explanations, reasons, dates),
            reasons=reasons.summary if reasons else None,
            integrity=integrity,
            performance=performance,
            evidence=found,
            caps=subject.caps + evidence.row_caps(len(inputs.test), config),
            gaps=subject.gaps | gaps,
            presentation=prepared.presentation,
            provenance=provenance(inputs, prepared.presentation, created),
        )
        again = examples.describe(subject, revisited, explanations, reasons, dates)
        results, again = safe_to_store(results, again, config, prepared.baseline)
        if prepared.baseline:
            baseline = safe_baseline(prepared.baseline, results, config)
            results = results.model_copy(update={"comparison": compare(baseline, results, again)})
        return judge(results, config)
