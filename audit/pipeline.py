"""The whole audit: inputs, methods, checks."""

from datetime import datetime

import numpy as np

from audit.checks.verdict import judge
from audit.methods import evidence, examples
from audit.methods.compare import compare
from audit.methods.dependence import dependence
from audit.methods.explanations import explain, give_reasons
from audit.methods.importance import importance
from audit.methods.score_match import score_match
from audit.methods.subject import examine
from audit.preparing import Prepared
from audit.progress import stage
from audit.record.provenance import data_info, model_info, provenance
from audit.results.inputs import About
from audit.results.integrity import Integrity
from audit.results.run import Results


def compute(prepared: Prepared, created: datetime) -> Results:
    inputs, config = prepared.inputs, prepared.inputs.config
    with stage("Scoring"):
        subject = examine(inputs)
        chosen = examples.choose(subject, inputs.example_rows)
        revisited = examples.revisit(subject, prepared.baseline)
        rows = np.array([*chosen, *revisited], np.int64)
    with stage("Lorax and SHAP"):
        explanations = explain(subject, rows)
        reasons = give_reasons(subject, rows)
    with stage("Importance"):
        ranking = importance(subject, explanations.shap.sample, explanations.shap.sample_values)
    with stage("Dependence"):
        curves, pairs = dependence(subject, ranking)
    with stage("Evidence"):
        train = subject.train.scored if subject.train else None
        performance, found, gaps = evidence.gather(subject.test.scored, train, config, ranking)
        integrity = Integrity(
            lorax=explanations.lorax and explanations.lorax.explained.reconcile(),
            shap=explanations.shap.explained.reconcile(),
            reasons=reasons.explained.reconcile() if reasons and reasons.explained else None,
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
            examples=examples.describe(subject, chosen, explanations, reasons),
            reasons=reasons.summary if reasons else None,
            integrity=integrity,
            performance=performance,
            evidence=found,
            caps=subject.caps + evidence.row_caps(len(inputs.test), config),
            gaps=subject.gaps | gaps,
            presentation=prepared.presentation,
            provenance=provenance(inputs, prepared.presentation, created),
        )
        if prepared.baseline:
            again = examples.describe(subject, revisited, explanations, reasons)
            results = results.model_copy(update={"comparison": compare(prepared.baseline, results, again)})
        return judge(results, config)
