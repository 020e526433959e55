"""A run with the names of `data.values` in place of its levels, for all that a person reads.

Stored results, gates, comparisons and replays go by the raw values, so naming a level changes none of them.
Classes stay raw here too, and `naming.py` words them.
"""

import re
from collections.abc import Sequence
from typing import Any, TypeVar

from audit.results.base import Record, Value
from audit.results.checks import Check
from audit.sections.challengers.result import Contest
from audit.sections.comparison.result import Comparison, CurveChange, MeasureChange
from audit.sections.data.result import Profile
from audit.sections.dependence.result import MOST_CODED_POINTS, Dependence, PairDependence
from audit.sections.examples.result import Example
from audit.sections.model.result import Coefficient, Specification
from audit.sections.naming import group_name, level_name
from audit.sections.rates.result import OneWay, RateBand
from audit.sections.results import Evidence, Results
from audit.sections.segments.result import Segment
from audit.sections.stress.result import Scenario
from audit.sections.weak_spots.result import WeakSpot

Part = TypeVar("Part", bound=Record)
Level = TypeVar("Level", bound=Value)


def readable(results: Results) -> Results:
    """Nothing is added, dropped or reordered, so its entries can be paired with the run's own."""
    return _Renaming(results).run(results) if results.data.values else results


def _with(part: Part, **changes: Any) -> Part:
    return part.model_copy(update=changes)


def _check(check: Check) -> Check:
    """Its sentences were given their names when it was judged."""
    shown = {case.name: case.shown_name for case in check.cases}
    waivers = [_with(each, covers=[shown[name] for name in each.covers]) for each in check.waivers]
    return _with(check, cases=[_with(case, name=case.shown_name) for case in check.cases], waivers=waivers)


class _Renaming:
    def __init__(self, results: Results) -> None:
        self.names, self.target = results.data.values, results.data.target

    def level(self, column: str | None, level: Level) -> Level | str:
        return level_name(self.names, column, level) or level

    def fields(self, part: Part, column: str | None, *fields: str) -> Part:
        """`fields` each hold a level of the column."""
        return _with(part, **{field: self.level(column, getattr(part, field)) for field in fields})

    def groups(self, part: Part, columns: Sequence[str], *fields: str) -> Part:
        """`fields` each hold a group of those columns, or None."""
        groups = {field: group for field in fields if (group := getattr(part, field)) is not None}
        return _with(part, **{field: group_name(self.names, columns, groups[field]) for field in groups})

    def run(self, run: Results) -> Results:
        summary, interactions = run.grade_summary, run.interactions
        if summary:
            reversals = [self.fields(each, summary.column, "lower", "higher") for each in summary.reversals]
            summary = _with(summary, reversals=reversals)
        if interactions and interactions.dependence:
            interactions = _with(interactions, dependence=self.pair(interactions.dependence))
        return _with(
            run,
            specification=run.specification and self.specification(run.specification),
            evidence=self.evidence(run.evidence),
            dependence=list(map(self.curve, run.dependence)),
            pairs=list(map(self.pair, run.pairs)),
            interactions=interactions,
            examples=list(map(self.example, run.examples)),
            grades=[self.fields(each, summary.column if summary else None, "grade") for each in run.grades],
            grade_summary=summary,
            weak_spots=list(map(self.spot, run.weak_spots)),
            challengers=list(map(self.contest, run.challengers)),
            rates=run.rates and _with(run.rates, features=list(map(self.one_way, run.rates.features))),
            cut_offs=[
                _with(each, lowest_ratio=self.groups(lowest, lowest.columns, "group", "against"))
                if (lowest := each.lowest_ratio)
                else each
                for each in run.cut_offs
            ],
            drivers=[self.groups(gap, [gap.column or ""], "group", "reference") for gap in run.drivers],
            scenarios=list(map(self.scenario, run.scenarios)),
            checks=list(map(_check, run.checks)),
            comparison=run.comparison and self.comparison(run.comparison),
        )

    def evidence(self, evidence: Evidence) -> Evidence:
        drift = evidence.drift
        if drift and drift.score.feature != "score":
            bins = [self.level(self.target, each) for each in drift.score.bins]
            drift = _with(drift, score=_with(drift.score, bins=bins))
        return _with(
            evidence,
            test=evidence.test and self.profile(evidence.test),
            train=evidence.train and self.profile(evidence.train),
            classes=[self.fields(each, self.target, "name") for each in evidence.classes],
            segments=list(map(self.segment, evidence.segments)),
            proxies=[self.groups(each, [each.protected], "group") for each in evidence.proxies],
            drift=drift,
        )

    def profile(self, profile: Profile) -> Profile:
        features = [
            _with(
                self.fields(each, each.feature, "minimum", "low", "median", "high", "maximum"),
                levels=[self.fields(level, each.feature, "name") for level in each.levels],
            )
            for each in profile.features
        ]
        return _with(profile, features=features)

    def segment(self, segment: Segment) -> Segment:
        groups = [self.groups(group, segment.columns, "name", "level") for group in segment.groups]
        notes = segment.notes
        for raw, named in zip(segment.groups, groups, strict=True):
            if raw.labels == "shared":
                notes = [note.replace(f" of {raw.name} ", f" of {named.name} ") for note in notes]
        return _with(self.groups(segment, segment.columns, "reference"), groups=groups, notes=notes)

    def curve(self, curve: Dependence) -> Dependence:
        return _with(curve, names=[level_name(self.names, curve.feature, point) for point in curve.grid])

    def grid(self, feature: str, grid: list[Value]) -> list[Value]:
        """A long run of numbers is an amount, on which one name would only be lost."""
        few = len(grid) <= MOST_CODED_POINTS
        return [self.level(feature, point) if few or isinstance(point, str) else point for point in grid]

    def pair(self, pair: PairDependence) -> PairDependence:
        return _with(pair, grids=tuple(map(self.grid, pair.features, pair.grids)))

    def example(self, example: Example) -> Example:
        places = {name: self.fields(place, name, "value") for name, place in example.distribution.items()}
        return _with(example, distribution=places)

    def spot(self, spot: WeakSpot) -> WeakSpot:
        return _with(spot, conditions=[self.fields(each, each.feature, "level") for each in spot.conditions])

    def contest(self, contest: Contest) -> Contest:
        if not (swaps := contest.swaps):
            return contest
        ratios = [self.groups(each, each.columns, "group") for each in swaps.ratios]
        return _with(contest, swaps=_with(swaps, ratios=ratios))

    def one_way(self, one: OneWay) -> OneWay:
        def band(raw: RateBand) -> RateBand:
            tick = self.level(one.feature, raw.tick)
            return _with(raw, tick=tick, band=raw.band.replace(raw.tick, tick, 1))

        return _with(one, bands=list(map(band, one.bands)))

    def scenario(self, scenario: Scenario) -> Scenario:
        return _with(
            scenario,
            changes=[self.fields(each, each.feature, "set") for each in scenario.changes],
            classes={self.level(self.target, name): each for name, each in scenario.classes.items()},
            segments=list(map(self.segment, scenario.segments)),
        )

    def listed(self, feature: str, text: str) -> str:
        """The levels in a phrase such as '1, 2 or 3'. A range, such as '3 or more', keeps its numbers."""
        if level_name(self.names, feature, text) or text.endswith(" or more"):
            return self.level(feature, text)
        return "".join(self.level(feature, part) for part in re.split("(, | or )", text))

    def coefficient(self, raw: Coefficient) -> Coefficient:
        feature = next(iter(raw.inputs), "")
        changes = {"output": self.level(self.target, raw.output)}
        if raw.scale == "indicator" and raw.name.startswith(start := f"{feature}: "):
            changes["name"] = start + self.listed(feature, raw.name.removeprefix(start))
        return _with(raw, reference=raw.reference and self.listed(feature, raw.reference), **changes)

    def specification(self, found: Specification) -> Specification:
        equations = [
            _with(each, coefficients=list(map(self.coefficient, each.coefficients)))
            for each in found.equations
        ]
        if card := found.scorecard:
            features = [
                _with(each, bins=[_with(one, name=self.listed(each.name, one.name)) for one in each.bins])
                for each in card.features
            ]
            card = _with(card, features=features)
        return _with(found, equations=equations, scorecard=card)

    def curve_change(self, change: CurveChange) -> CurveChange:
        old, new = (self.grid(change.feature, grid) for grid in (change.old_grid, change.new_grid))
        if (old, new) == (change.old_grid, change.new_grid) or max(len(old), len(new)) > MOST_CODED_POINTS:
            return _with(change, old_grid=old, new_grid=new) if change.kind == "category" else change
        return _with(change, kind="category", old_grid=old, new_grid=new)

    def measure_changes(self, changes: list[MeasureChange]) -> list[MeasureChange]:
        return [self.groups(each, each.segment, "group") for each in changes]

    def comparison(self, compared: Comparison) -> Comparison:
        return _with(
            compared,
            ratios=[self.groups(each, each.segment, "group", "reference") for each in compared.ratios],
            details=self.measure_changes(compared.details),
            dependence=list(map(self.curve_change, compared.dependence)),
        )
