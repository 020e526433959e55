"""The Lorax and SHAP values that importance, examples and reconciliation share: of a sample, and of every example."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.config.schema import Config
from audit.explainers import cross_check
from audit.explainers.attribution import (
    Explained,
    classes_to_explain,
    explain_rows,
    for_classes,
    groups_in,
    why_no_lorax,
)
from audit.explainers.background import Candidates
from audit.explainers.shapley import as_explained, shap_explainer
from audit.models.model import Model
from audit.models.routes.population import Background
from audit.models.routes.route import FAST_ROWS, Explainer
from audit.results.absence import Absence
from audit.results.attribution import Explainers
from audit.results.integrity import Agreement
from audit.sections.examples.choosing import example_rows
from audit.sections.subject import ModelSubject, weighted_rows
from audit.stats.sampling import draw_background


@dataclass(frozen=True)
class Covered:
    """One method's explanations of some of the audited rows."""

    rows: Ints  # ascending
    sample: Ints  # the random sample among `rows`; the others are there only as examples
    explained: Explained
    model: Model  # as this method sees it: its players are the values' columns
    groups: dict[str, list[int]]  # the patterns, by position among those
    explainer: Explainer  # for further rows, against the same background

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
    absences: list[Absence]


def background_source(model: Model, config: Config) -> str | None:
    if config.shap.background != "none":
        return config.shap.background
    return "test" if model.route.needs_background else None


def candidates(subject: ModelSubject) -> dict[str, Candidates]:
    """By side. They are shared, so that a sample is drawn, or a mean is taken, only once."""
    return {name: Candidates([subject.side(name).data], subject.config.seed) for name in ("test", "train")}


def background_from(rows: Candidates, model: Model, config: Config) -> Background:
    """An additive model needs only means over its background, so by default it takes all the rows on offer."""
    if model.route.whole_background and "background_rows" not in config.shap.model_fields_set:
        return rows.whole
    return draw_background(rows.pooled.X, rows.pooled.weight, config.shap.background_rows, config.seed)


def explain(subject: ModelSubject) -> Explanations:
    examples, absences = subject.once(example_rows).all, list[Absence]()
    model, config, test = subject.model, subject.config, subject.test
    classes = classes_to_explain(model, test.data.X, subject.explained_class, test.decided)

    def cover(explainer: Explainer, seen: Model, method: str, most: int) -> Covered:
        sample = subject.capped(method, weighted_rows(test.data), most)
        rows = np.union1d(sample, examples)
        groups = groups_in(seen, subject.patterns)
        explained = explain_rows(explainer, seen, subject.calls["test"].take(rows), classes[rows], groups)
        return Covered(rows, sample, explained, seen, groups, explainer)

    lorax = None
    if explainer := model.route.lorax():
        lorax = cover(explainer, model, "Lorax", FAST_ROWS)
    else:
        absences += [
            Absence(part=part, cause="not_applicable", reason=why_no_lorax(model))
            for part in ("additivity.lorax", "lorax")
        ]

    seen = as_explained(model, config.shap.of)
    source = background_source(seen, config)
    background = None
    if source:
        background = background_from(subject.once(candidates)[source], seen, config)
    explainer, kind = shap_explainer(seen, background, config.seed)
    shap = cover(
        explainer, seen, "SHAP", config.shap.max_rows or seen.default_rows("shap", source is not None)
    )

    rows = pd.unique(np.concatenate([examples, shap.sample]))[: cross_check.ROWS]
    values = shap.explained.values[shap.at(rows)]
    compared = cross_check.cross_check(
        seen, subject.calls["test"].take(rows), classes[rows], values, background
    )
    if isinstance(compared, str):
        absences.append(Absence(part="shap.cross_check", cause="not_applicable", reason=compared))

    fixed = subject.explained_class
    mean_output = np.average(for_classes(model, subject.calls["test"], classes)[0], weights=test.data.weight)
    explainers = Explainers(
        shap_kind=kind,
        of="inner" if seen is model else "prediction",
        background=source,
        background_rows=None if background is None else len(background),
        label=None if fixed is None else model.classes[fixed],
        mean_output=None if model.classes and fixed is None else mean_output,
    )
    return Explanations(
        classes=classes,
        explainers=explainers,
        lorax=lorax,
        shap=shap,
        cross_check=None if isinstance(compared, str) else compared,
        absences=absences,
    )
