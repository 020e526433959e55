"""The sentences of the stress section."""

from collections.abc import Callable
from typing import Any

from audit.errors import listing
from audit.results.base import Estimate
from audit.results.numbers import ABSENT, counted, fixed, number, percent, shared_places, value
from audit.sections.cuts import Cut, cut, cut_groups
from audit.sections.naming import class_phrase, label, segment_label
from audit.sections.prose import capital, from_to, joined
from audit.sections.results import Results
from audit.sections.segments.result import Group, Segment
from audit.sections.stress.result import ChangeEffect, FeatureChange, FeatureSensitivity, GradeMoves, Scenario
from audit.sections.wording import score_name

__all__ = [
    "grade_steps",
    "response_text",
    "scenario_columns",
    "scenario_lead",
    "scenario_notes",
    "scenario_rows",
    "scenario_widths",
    "sensitivity_lead",
    "sensitivity_note",
    "sensitivity_title",
]

_MOST_GROUPS = 12
_HEADINGS = {
    "mean_prediction": "Mean score",
    "prediction_change": "Its change",
    "favourable_rate": "Approval rate",
    "favourable_change": "Its change",
    "selection_rate": "Decided positive",
    "changed_decisions": "Decisions changed",
}
_MOVES = {"down": "five percentiles down", "up": "five percentiles up"}


def _change(results: Results, change: FeatureChange) -> str:
    name = label(results, change.feature)
    if change.set is not None:
        return f"{name} set to {value(change.set, 10)}"
    times = "" if change.times is None else f"times {value(change.times, 10)}"
    plus = (
        ""
        if change.plus is None
        else f"{'minus' if change.plus < 0 else 'plus'} {value(abs(change.plus), 10)}"
    )
    return joined(name, times, plus)


def _before_and_after(after: Estimate, change: Estimate, share: bool) -> str:
    ends = [(after.value or 0) - (change.value or 0), after.value]
    return from_to(*(percent(round(x or 0, 12)) if share else fixed(x, shared_places(ends)) for x in ends))


def scenario_lead(results: Results, scenario: Scenario) -> str:
    changes, found = listing((_change(results, each) for each in scenario.changes), 20), scenario.measures
    if scenario.withheld:
        return f"With {changes}, too few rows change for the figures to be shown (report.min_group)."
    effects = [
        f"the {name} {_before_and_after(found[key], found[change], key == 'favourable_rate')}"
        for key, change, name in [
            ("mean_prediction", "prediction_change", f"mean {score_name(results)}"),
            ("favourable_rate", "favourable_change", "approval rate"),
        ]
        if key in found
    ]
    for key, noun in [("changed_decisions", "decisions"), ("changed_grades", "grades")]:
        if key in found:
            share = found[key].value
            effects.append(f"{percent(share)} of {noun} change" if share else f"no {noun} change")
    return joined(f"With {changes}, {listing(effects)}.", _outside(results, scenario))


def _outside(results: Results, scenario: Scenario) -> str:
    share = scenario.measures["outside_range"].value
    known = "training" if scenario.range_of == "train" else "audited"
    if not share:
        return f"No row is pushed outside the {known} rows' range."
    flat = results.model.route == "trees" and scenario.range_of == "train"
    doubt = ", where trees are flat and can understate the effect" if flat else ""
    return f"It pushes {percent(share)} of the rows outside the {known} rows' range{doubt}."


def scenario_columns(scenario: Scenario) -> dict[str, str]:
    """The table's measures, with their headings."""
    held = scenario.measures.keys() | {key for measures in scenario.classes.values() for key in measures}
    return {key: heading for key, heading in _HEADINGS.items() if key in held}


def scenario_widths(measures: dict[str, str], by_ratio: bool) -> list[tuple[str, float]]:
    """The columns as the table macro takes them. A signed interval needs more room than the others."""
    widths = {"": 16, **{key: -19 if key == "prediction_change" else -14 for key in measures}}
    widths |= {"Ratio": -12} if by_ratio else {}
    total = sum(map(abs, widths.values()))
    return [(measures.get(key, key), 100 * width / total) for key, width in widths.items()]


def scenario_rows(results: Results, scenario: Scenario) -> Cut:
    """Each row's name, its measures, and its ratio before and after."""
    classes = cut(results, scenario.classes.items(), _MOST_GROUPS, "classes", by=0)
    gates = results.provenance.settings.get("gates", [])
    gated = [set(gate["segment"]) for gate in gates if gate.get("scenario") == scenario.name]
    groups = [cut_groups(results, each.columns, each.groups, _MOST_GROUPS) for each in scenario.segments]
    # Paper has the first segment, and those that a gate judges under this scenario.
    groups[1:] = [
        own if set(each.columns) in gated else own._replace(shown=[])
        for each, own in zip(scenario.segments[1:], groups[1:], strict=True)
    ]

    def rows(of: Callable[[Cut], list[Any]]) -> list[tuple[str, dict[str, Estimate], str]]:
        found = [("All rows", scenario.measures, "")]
        found += [(capital(class_phrase(results, name)), each, "") for name, each in of(classes)]
        for segment, own in zip(scenario.segments, groups, strict=True):
            prefix = segment_label(results, segment.columns)
            found += [
                (f"{prefix}: {group.name}", group.measures, _ratios(results, segment, group))
                for group in of(own)
                if not group.withheld
            ]
        return found

    return Cut.of(rows(lambda part: part.shown), rows(lambda part: part.every), "lines")


def _ratios(results: Results, segment: Segment, group: Group) -> str:
    if "favourable_rate" not in group.measures:
        return ""
    if group.name == segment.reference:
        return "reference"
    was = next(each for each in results.evidence.segments if each.columns == segment.columns)
    ratios = (
        each.measures.get("favourable_ratio") for each in (was.groups[segment.groups.index(group)], group)
    )
    return " to ".join(fixed(each.value if each else None, 2) for each in ratios)


def scenario_notes(results: Results, scenario: Scenario) -> str:
    codes = [
        f"{label(results, each.feature)} ({listing(value(code, 10) for code in each.kept_codes)})"
        for each in scenario.changes
        if each.kept_codes
    ]
    rounded = [label(results, each.feature) for each in scenario.changes if each.rounded]
    by_ratio = any("favourable_ratio" in each.measures for each in scenario.segments)
    return joined(
        "Each change is paired row by row.",
        f"Blanks{f' and the codes of {listing(codes)}' if codes else ''} aren't multiplied or added to."
        if any(each.set is None for each in scenario.changes)
        else "",
        f"The model refuses fractions, so the new values of {listing(rounded)} are rounded."
        if rounded
        else "",
        "The ratio is of a group's approval rate to the reference's, before and after." if by_ratio else "",
        _unsteady(results),
    )


def _unsteady(results: Results) -> str:
    doubt = "The model's scores vary from call to call, which is part of each change."
    return doubt if results.model.unsteady else ""


def grade_steps(grade: GradeMoves) -> list[str]:
    """The shares that go down two grades or more, down one, nowhere, up one, and up two or more."""
    shares = [0.0] * 5
    for steps, share in grade.moves.items():
        shares[2 + max(-2, min(steps, 2))] += share
    return [percent(share) if share else ABSENT for share in shares]


def _figure(response: ChangeEffect) -> Estimate:
    return response.changed_decisions or response.score_change


def _decides(results: Results) -> bool:
    return results.model.task != "regression" or results.model.threshold is not None


def _effect(results: Results, response: ChangeEffect) -> str:
    if response.changed_decisions:
        return f"changes {percent(response.changed_decisions.value)} of decisions"
    return f"changes the {score_name(results)} by {number(response.score_change.value)} on average"


def sensitivity_lead(results: Results) -> str:
    assert results.sensitivity
    entries, sentences = results.sensitivity.features, []
    moves = [(each, way, found) for each in entries for way in _MOVES if (found := getattr(each, way))]
    if moves:
        entry, way, response = max(moves, key=lambda move: _figure(move[2]).value or 0)
        sentences.append(
            f"Of small moves in one important feature, {label(results, entry.feature)} {_MOVES[way]} does most: "
            f"it {_effect(results, response)}."
            if _figure(response).value
            else f"No move of five percentiles in one important feature changes a {_what(results)}."
        )
    if blanks := [(each, each.blank) for each in entries if each.blank]:
        entry, response = max(blanks, key=lambda blank: _figure(blank[1]).value or 0)
        if _figure(response).value:
            sentences.append(f"Leaving {label(results, entry.feature)} blank {_effect(results, response)}.")
    refused = [label(results, each.feature) for each in entries if "blank" in each.refused]
    if refused:
        names = "any of the features tested" if len(refused) == len(entries) > 1 else listing(refused, 4)
        sentences.append(f"The model can't take a blank in {names}.")
    return joined(*sentences) or f"Leaving an important feature blank changes no {_what(results)}."


def _what(results: Results) -> str:
    return "decision" if _decides(results) else "prediction"


def sensitivity_title(results: Results) -> str:
    figure = (
        "share of decisions that change" if _decides(results) else "mean absolute change in the prediction"
    )
    return capital(f"{figure} when one feature moves or goes blank, with 95% intervals")


def response_text(entry: FeatureSensitivity, change: str) -> tuple[Estimate | None, str]:
    """A cell of the table: an estimate and its measure, or else words."""
    if response := getattr(entry, change):
        return _figure(response), "changed_decisions" if response.changed_decisions else ""
    return None, "the model refuses" if change in entry.refused else ABSENT


def sensitivity_note(results: Results) -> str:
    assert results.sensitivity
    unordered = not all(each.ordered for each in results.sensitivity.features)
    return joined(
        f"On {counted(results.sensitivity.rows, 'row')}. Equal values are ranked at random, and none moves past "
        "the 1st or 99th percentile. Blanks and special codes don't move"
        + (", nor do categories and dates." if unordered else "."),
        _unsteady(results),
    )
