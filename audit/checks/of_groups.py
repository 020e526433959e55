"""Findings about protected columns and gaps between groups."""

from collections.abc import Iterator
from itertools import permutations
from statistics import NormalDist
from typing import NamedTuple

from audit.checks.of_performance import SIGNIFICANT
from audit.checks.phrases import Outcome, absent, first_few, group_label, label, quiet, segment_label, warn
from audit.errors import listing
from audit.methods.intervals import errors_apart
from audit.results.measures import MEASURES
from audit.results.numbers import counted, fixed, point, with_interval
from audit.results.run import Results
from audit.results.segments import Group, Segment

NONE_PROTECTED = Outcome("not_applicable", "The config names no protected columns.")
PROXY_AUC, PROXY_FLOOR = 0.70, 0.65


class Material(NamedTuple):
    """Two groups' values differ materially when both conditions hold."""

    ratio: float = 1.0  # the lower is under this share of the higher
    gap: float = 0.0  # and at least this far below it


# In the order that a reader would want to hear of them.
MATERIAL = {
    "favourable_rate": Material(ratio=0.8),
    "selection_rate": Material(ratio=0.8, gap=0.05),
    "roc_auc": Material(gap=0.1),
    "false_positive_rate": Material(ratio=0.8, gap=0.05),
    "false_negative_rate": Material(ratio=0.8, gap=0.05),
    "actual_expected": Material(ratio=0.75),
    "accuracy": Material(gap=0.1),
    "mae": Material(ratio=0.67),
}
# Each group is compared with this many of the largest, which keeps the work linear.
COMPARED_WITH = 20


class Gap(NamedTuple):
    segment: Segment
    measure: str
    lower: Group
    higher: Group


def used(results: Results, protected: list[str]) -> Outcome:
    if not protected:
        return NONE_PROTECTED
    inputs = [label(results, name) for name in protected if name in results.model.features]
    if not inputs:
        return quiet("No protected column is an input of the model.")
    message = (
        f"The model takes protected {'columns' if len(inputs) > 1 else 'column'} {listing(inputs)} as input."
    )
    if reasons := results.reasons:
        cited = [f"{label(results, name)} for {rows:,}" for name, rows in reasons.protected.items() if rows]
        if cited:
            explained = counted(reasons.explained_rows, "adverse decision")
            message += f" Of {explained} explained, the principal reasons include {listing(cited)}."
    return warn(message)


def proxy(results: Results, protected: list[str]) -> Outcome:
    if not protected:
        return NONE_PROTECTED
    found = results.evidence.proxies
    if not found:
        return Outcome(
            "not_applicable", "There is no other important feature, or no group large enough, to test."
        )
    cases = [
        f"{label(results, each.feature)} tells whether {label(results, each.protected)} is {each.group}, "
        f"with an AUC of {with_interval(each.auc)}"
        for each in found
        if (each.auc.value or 0) >= PROXY_AUC and (each.auc.low or 0) >= PROXY_FLOOR
    ]
    if cases:
        return warn(f"An important feature can stand in for a protected column: {first_few(cases, 2)}.")
    best = found[0]
    return quiet(
        f"No important feature alone clearly predicts a protected column. The nearest is "
        f"{label(results, best.feature)} for {label(results, best.protected)}, "
        f"with an AUC of {with_interval(best.auc)}."
    )


def _pairs(segment: Segment, measure: str) -> Iterator[Gap]:
    groups = [g for g in segment.groups if measure in g.measures and g.measures[measure].value is not None]
    large = {group.name for group in sorted(groups, key=lambda group: -group.rows)[:COMPARED_WITH]}
    for lower, higher in permutations(groups, 2):
        if (lower.name in large or higher.name in large) and _value(measure, lower) < _value(measure, higher):
            yield Gap(segment, measure, lower, higher)


def _value(measure: str, group: Group) -> float:
    return group.measures[measure].value or 0.0


def _errors(gap: Gap) -> float:
    return errors_apart(gap.higher.measures[gap.measure], gap.lower.measures[gap.measure])


def _is_material(gap: Gap) -> bool:
    low, high, rule = _value(gap.measure, gap.lower), _value(gap.measure, gap.higher), MATERIAL[gap.measure]
    return low < rule.ratio * high and high - low >= rule.gap


def gap(results: Results) -> Outcome:
    segments = results.evidence.segments
    if not segments:
        return absent(results, "segments", "The config names no segments.")
    pairs = [pair for segment in segments for measure in MATERIAL for pair in _pairs(segment, measure)]
    compared = [s for s in segments if sum(bool(group.measures) for group in s.groups) > 1]
    if not any(measure in segment.measures for segment in compared for measure in MATERIAL):
        return Outcome("not_applicable", "No segment has two groups with outcomes to compare.")
    # Among many comparisons some are far apart by chance, so the bar rises with their number.
    bar = NormalDist().inv_cdf(1 - SIGNIFICANT / max(len(pairs), 1))
    material = [pair for pair in pairs if _is_material(pair)]
    order = list(MATERIAL)
    clear = sorted(
        (pair for pair in material if _errors(pair) > bar),
        key=lambda p: (order.index(p.measure), len(p.segment.columns), not p.segment.protected, -_errors(p)),
    )
    if not clear:
        unsure = " Some gaps are large but rest on too few rows to tell." if material else ""
        return quiet(f"No two groups differ materially and beyond sampling noise.{unsure}")
    clearest: dict[str, Gap] = {}
    for pair in clear:
        clearest.setdefault(pair.segment.name, pair)
    cases = [_described(results, pair) for pair in clearest.values()]
    return warn(f"Groups differ by more than sampling noise: {first_few(cases, 2)}.")


def _described(results: Results, found: Gap) -> str:
    key = found.measure
    low, high = (
        f"{point(g.measures[key], key)} for {group_label(results, found.segment.columns, g.name)}"
        for g in (found.lower, found.higher)
    )
    text = f"by {segment_label(results, found.segment.columns)}, the {MEASURES[key].name} is {low} and {high}"
    if key == "favourable_rate":
        text += f", a ratio of {fixed(_value(key, found.lower) / _value(key, found.higher), 2)}"
    return text
