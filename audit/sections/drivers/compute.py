"""Measures each gap over all rows, and splits those that are worth it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from audit.arrays import Floats
from audit.data.scored import masses
from audit.errors import InputError
from audit.explainers.attribution import for_classes
from audit.explainers.fidelity import as_seen_by
from audit.explainers.shapley import as_explained
from audit.results.absence import Absence
from audit.results.base import Estimate
from audit.sections.drivers.result import DRIFT, MATERIAL_ERRORS, MATERIAL_SIZE, DriversResult, OutputGap
from audit.sections.drivers.splitting import Side, Splitter
from audit.sections.explanations import explain
from audit.sections.importance.result import Importance, Importances
from audit.sections.privacy.stored import secret_players
from audit.sections.results import Results
from audit.sections.section import Computed
from audit.sections.segments.group_measures import REFERENCE_ROWS
from audit.sections.segments.shared_groups import segment_groups
from audit.sections.subject import ModelSubject
from audit.stats import intervals
from audit.stats.bands import members
from audit.stats.measures import deviation

_MOST_SPLIT, _MOST_SPLIT_SLOWLY = 12, 3
_ROUNDING = 1e-9  # of the mean: a smaller deviation is no spread at all


class GapSides(NamedTuple):
    names: dict[str, str]  # the fields of an OutputGap that say what is compared
    own: Side
    reference: Side


def compute(subject: ModelSubject, results: Results) -> Computed | Absence:
    least = max(REFERENCE_ROWS, subject.config.report.min_group)
    contrasts = [
        each
        for each in _contrasts(subject, results)
        if min(len(each.own.rows), len(each.reference.rows)) >= least
    ]
    if not contrasts:
        reason = f"A gap to split needs protected groups, or training rows, with {least} rows on each side."
        return Absence(part="drivers", cause="not_applicable", reason=reason)
    if not np.isfinite(subject.once(explain).shap.explained.residual).all():
        return Absence(part="drivers", cause="not_applicable", reason="Some SHAP values aren't finite.")
    try:
        splitter = Splitter(subject, _hidden(subject, results))
    except InputError:
        reason = "The output follows from redacted features alone, so no gap is split."
        return Absence(part="drivers", cause="withheld", reason=reason)

    outputs = Outputs(subject)
    gaps = [(*outputs.widest(each), each) for each in contrasts]
    gaps.sort(key=lambda each: (not each[0].material, -round(each[0].size, 9)))
    most, found = _MOST_SPLIT_SLOWLY if outputs.model.route.calls_only else _MOST_SPLIT, []
    for place, (gap, explained, (_, *sides)) in enumerate(gaps):
        worth_it = gap.material or all(splitter.is_free(side, explained) for side in sides)
        split = None
        if worth_it and (place < most or gap.name == DRIFT):
            split = splitter.split(sides, [outputs.means(side, explained)[0] for side in sides], explained)
        found.append(gap.model_copy(update={"split": split}))
    return Computed(DriversResult(drivers=found))


def _contrasts(subject: ModelSubject, results: Results) -> Iterator[GapSides]:
    counted = masses(subject.test.data) > 0
    for segment in results.evidence.segments:
        if segment.protected and len(segment.columns) == 1 and segment.reference:
            groups = subject.once(segment_groups).shown(segment.columns).groups
            parts = members(groups.codes, len(groups.labels))
            sides = {
                name: Side("test", rows[counted[rows]])
                for name, rows in zip(groups.names, parts, strict=True)
            }
            for group in segment.groups:
                if group.name != segment.reference and not group.pooled:
                    names = {
                        "column": segment.columns[0],
                        "group": group.name,
                        "reference": segment.reference,
                    }
                    name = f"{segment.name} = {group.own_name}"
                    yield GapSides(names | {"name": name}, sides[group.name], sides[segment.reference])
    if subject.train and "drift" not in subject.config.skip:
        before = np.flatnonzero(masses(subject.train.data) > 0)
        yield GapSides({"name": DRIFT}, Side("test", np.flatnonzero(counted)), Side("train", before))


def _hidden(subject: ModelSubject, results: Results) -> set[str]:
    """The players that examples hide: a gap in one's mean SHAP value tells of the gap in its values."""
    if not subject.config.report.redact:
        return set()
    if not results.importance.shap:
        covered = subject.once(explain).shap
        sizes = zip(covered.model.players, np.abs(covered.sample_values).mean(axis=0), strict=True)
        ranking = [Importance(feature=name, mean=size) for name, size in sizes]
        results = results.model_copy(update={"importance": Importances(shap=ranking)})
    return secret_players(results, subject)


class Outputs:
    """Every row's output, as SHAP sees it, and its prediction."""

    def __init__(self, subject: ModelSubject) -> None:
        self.model, fixed = as_explained(subject.model, subject.config.shap.of), subject.explained_class
        self.classes = list(range(len(self.model.classes) or 1)) if fixed is None else [fixed]
        self.mass = {source: masses(subject.side(source).data) for source in subject.calls}
        self.figures = {
            (source, at): for_classes(self.model, as_seen_by(self.model, called), np.full(len(called.X), at))
            for source, called in subject.calls.items()
            for at in self.classes
        }
        self.spread = {
            at: [_spread(each, self.mass["test"]) for each in self.figures["test", at]] for at in self.classes
        }

    def widest(self, contrast: GapSides) -> tuple[OutputGap, int]:
        """The gap and its class: the one that the config explains, or else the one that differs most."""
        gaps = [(self._gap(contrast, at), at) for at in self.classes]
        return max(gaps, key=lambda each: (each[0].material, round(each[0].size, 9)))

    def means(self, side: Side, at: int) -> list[Estimate]:
        """Of the output, and of the prediction."""
        mass = self.mass[side.source][side.rows]
        return [intervals.mean(each[side.rows], mass).estimate for each in self.figures[side.source, at]]

    def _gap(self, contrast: GapSides, at: int) -> OutputGap:
        _, own, other = contrast
        first, second = self.means(own, at), self.means(other, at)
        gaps = list(map(intervals.difference, first, second))
        sizes = [abs(gap.value or 0) / spread for gap, spread in zip(gaps, self.spread[at], strict=True)]
        clear = [abs(intervals.errors_above(gap)) >= MATERIAL_ERRORS for gap in gaps]
        return OutputGap(
            **contrast.names,
            label=self.model.classes[at] if self.model.classes else None,
            rows=len(own.rows),
            reference_rows=len(other.rows),
            gap=gaps[0],
            mean_prediction=first[1].value or 0,
            reference_prediction=second[1].value or 0,
            size=max(sizes),
            material=any(sure and size >= MATERIAL_SIZE for sure, size in zip(clear, sizes, strict=True)),
        )


def _spread(values: Floats, mass: Floats) -> float:
    """The standard deviation, but infinite where all values agree, so that no gap counts as large."""
    found = deviation(values, mass)
    return found if found > _ROUNDING * abs(np.average(values, weights=mass)) else np.inf
