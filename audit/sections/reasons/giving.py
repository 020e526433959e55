"""Reasons for a sample of the adverse decisions, and for every example among them."""

from dataclasses import dataclass

import numpy as np

from audit.explainers.attribution import Explained
from audit.explainers.background import Candidates
from audit.sections.examples.choosing import example_rows
from audit.sections.reasons.reasoner import Reasoner
from audit.sections.reasons.reference import reference_rows
from audit.sections.reasons.result import Reason, ReasonsSummary
from audit.sections.subject import ModelSubject
from audit.stats.sampling import pick


@dataclass(frozen=True)
class GivenReasons:
    summary: ReasonsSummary
    by_row: dict[int, list[Reason]]  # the examples'
    explained: Explained | None


def give_reasons(subject: ModelSubject) -> GivenReasons | None:
    model, config, test = subject.model, subject.config, subject.test
    if config.reasons is None or "reasons" in config.skip:
        return None
    examples = subject.once(example_rows).all
    adverse = test.adverse
    assert adverse is not None
    reference = reference_rows(model, test.policy, Candidates([test.data], config.seed), config)
    reasoner = Reasoner(model, test.policy, config, subject.patterns, reference)
    most = config.reasons.max_rows
    if "max_rows" not in config.reasons.model_fields_set:
        affordable = min(most, reasoner.model.default_rows("shap", interventional=True))
        most = len(adverse) if reasoner.model.route.whole_background else affordable
    sample = subject.capped("Reasons", np.flatnonzero(adverse), most)
    shown = examples[adverse[examples]]
    # With no adverse row, one other is ranked so that the arrays have their shapes. It isn't counted.
    rows = np.union1d(sample, shown) if adverse.any() else np.array([0])
    ranked = reasoner.rank(subject.calls["test"].take(rows))
    places, weight = np.searchsorted(rows, sample), pick(test.data.weight, sample)
    summary = reasoner.summarise(
        int(adverse.sum()), ranked, places, weight, test.data if adverse.any() else None
    )
    reasons = reasoner.reasons(ranked, np.searchsorted(rows, shown))
    by_row = dict(zip(shown.tolist(), reasons, strict=True))
    return GivenReasons(summary, by_row, ranked.explained if adverse.any() else None)
