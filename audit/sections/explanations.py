"""An audit's Lorax values, SHAP values and reasons, on a sample of rows and on every example."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.explain import cross_check
from audit.explain.attribution import Explained, Explainer, classes_to_explain, explain_rows, for_classes
from audit.explain.budgets import FAST_ROWS, default_rows, pool
from audit.explain.lorax import lorax_explainer, why_no_lorax
from audit.explain.shapley import needs_background, shap_explainer
from audit.models.model import Model
from audit.results.attribution import Explainers
from audit.results.integrity import Agreement
from audit.sections.reasons.reasoner import Reasoner, reference_rows
from audit.sections.reasons.result import Reason, ReasonsSummary
from audit.sections.subject import Subject
from audit.stats.sampling import draw_background, pick


@dataclass(frozen=True)
class Covered:
    """One method's explanations of some of the audited rows."""

    rows: Ints  # ascending
    sample: Ints  # those of them that stand for all rows; the rest are examples
    explained: Explained

    def at(self, rows: Ints | int) -> Ints:
        return np.searchsorted(self.rows, rows)

    @property
    def sample_values(self) -> Floats:
        return self.explained.values[self.at(self.sample)]


@dataclass(frozen=True)
class Explanations:
    classes: Ints  # the class explained, for every audited row
    explainers: Explainers
    lorax: Covered | None
    shap: Covered
    cross_check: Agreement | None


@dataclass(frozen=True)
class GivenReasons:
    summary: ReasonsSummary
    by_row: dict[int, list[Reason]]
    explained: Explained | None


def background_source(model: Model, config: Config) -> str | None:
    if config.shap.background != "none":
        return config.shap.background
    return "test" if needs_background(model) else None


def background_from(pooled: Dataset, model: Model, config: Config) -> pd.DataFrame:
    """A linear model needs only the background's means, so by default it takes all the rows on offer."""
    everything = model.linear and "background_rows" not in config.shap.model_fields_set
    count = len(pooled) if everything else config.shap.background_rows
    return draw_background(pooled.X, pooled.weight, count, config.seed)


def explain(subject: Subject, examples: Ints) -> Explanations:
    model, config, test = subject.model, subject.config, subject.test
    classes = classes_to_explain(model, test.data.X, subject.explained_class, test.scored.decided)

    def cover(explainer: Explainer, method: str, most: int) -> Covered:
        sample = subject.capped(method, test.counting, most)
        rows = np.union1d(sample, examples)
        return Covered(rows, sample, explain_rows(explainer, model, test.called.take(rows), classes[rows]))

    lorax = None
    if explainer := lorax_explainer(model):
        lorax = cover(explainer, "Lorax", FAST_ROWS)
    else:
        subject.gaps["additivity.lorax"] = subject.gaps["lorax"] = why_no_lorax(model)

    source = background_source(model, config)
    background = None
    if source:
        background = background_from(pool([subject.side(source).data], config.seed), model, config)
    explainer, kind = shap_explainer(model, background, config.seed)
    shap = cover(explainer, "SHAP", config.shap.max_rows or default_rows(model, "shap", source is not None))

    rows = pd.unique(np.concatenate([examples, shap.sample]))[: cross_check.ROWS]
    values = shap.explained.values[shap.at(rows)]
    compared = cross_check.cross_check(model, test.called.take(rows), classes[rows], values, background)
    if isinstance(compared, str):
        subject.gaps["shap.cross_check"] = compared

    fixed = subject.explained_class
    mean_output = np.average(for_classes(model, test.called, classes)[0], weights=test.data.weight)
    explainers = Explainers(
        shap_kind=kind,
        background=source,
        background_rows=None if background is None else len(background),
        label=None if fixed is None else model.classes[fixed],
        mean_output=None if model.classes and fixed is None else mean_output,
    )
    return Explanations(classes, explainers, lorax, shap, None if isinstance(compared, str) else compared)


def give_reasons(subject: Subject, examples: Ints) -> GivenReasons | None:
    model, config, test = subject.model, subject.config, subject.test
    if config.reasons is None:
        subject.gaps["reasons"] = "The config has no reasons section."
        return None
    scored, adverse = test.scored, test.scored.adverse
    assert adverse is not None
    reference = reference_rows(model, scored.policy, pool([test.data], config.seed), config)
    reasoner = Reasoner(model, scored.policy, config, subject.groups, reference)
    most = config.reasons.max_rows
    if "max_rows" not in config.reasons.model_fields_set:
        most = min(most, default_rows(model, "shap", interventional=True))
    sample = subject.capped("Reasons", np.flatnonzero(adverse), most)
    rows = np.union1d(sample, examples[adverse[examples]])
    if not len(rows):
        return GivenReasons(reasoner.summarise(0, np.empty((0, 0), bool), [], None), {}, None)
    explained, reasons = reasoner.explain(test.called.take(rows))
    places = np.searchsorted(rows, sample)
    summary = reasoner.summarise(
        int(adverse.sum()),
        reasoner.counts_against(explained)[places],
        [reasons[at] for at in places],
        pick(test.data.weight, sample),
        audited=test.data,
    )
    return GivenReasons(summary, dict(zip(rows.tolist(), reasons, strict=True)), explained)
