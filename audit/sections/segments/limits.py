"""Estimates set against a gate's limits."""

from typing import Literal, NamedTuple

from audit.config.schema import Gate
from audit.results.base import Estimate
from audit.sections.segments.result import Group, Segment
from audit.stats import intervals
from audit.stats.intervals import UNKNOWN

# The measure that each ratio divides. The error is the share of wrong decisions, or else a loss.
RATIOS = {
    "favourable_ratio": "favourable_rate",
    "false_positive_ratio": "false_positive_rate",
    "false_negative_ratio": "false_negative_rate",
    "error_ratio": "error",
}

Standing = Literal["fail", "inconclusive", "pass"]
WORST_FIRST: list[Standing] = ["fail", "inconclusive", "pass"]


class GateFigure(NamedTuple):
    """One figure that a gate judges."""

    found: Estimate
    limits: Gate
    group: Group | None = None
    against: Group | None = None


def gate_code(gate: Gate) -> str:
    return f"gate.{gate.name or gate.measure}"


def room(gate: Gate, figure: float) -> float:
    """How far inside the limits a figure is; negative outside."""
    rooms = [figure - gate.min] if gate.min is not None else []
    return min(rooms + ([gate.max - figure] if gate.max is not None else []))


def ends(found: Estimate) -> tuple[float, float]:
    assert found.value is not None
    return (
        found.value if found.low is None else found.low,
        found.value if found.high is None else found.high,
    )


def standing(gate: Gate, found: Estimate) -> Standing:
    """Whether the estimate meets the gate, judged by its interval or, if it has none, by its value."""
    if found.value is None:
        return "inconclusive"
    low, high = ends(found)
    if (gate.min is not None and high < gate.min) or (gate.max is not None and low > gate.max):
        return "fail"
    return "pass" if min(room(gate, low), room(gate, high)) >= 0 else "inconclusive"


def rate(ratio: str, measures: dict[str, Estimate]) -> Estimate | None:
    """The measure of one group that the ratio divides by another group's."""
    if RATIOS[ratio] != "error":
        return measures.get(RATIOS[ratio])
    if "accuracy" in measures:
        return intervals.scaled(measures["accuracy"], -1, 1)
    return measures.get("mae") or measures.get("pinball_loss")


def worse_side(gate: Gate) -> Gate | None:
    """The gate with only the limit that a disadvantaged group would break. None if it has no such limit."""
    floor = gate.max is None or (gate.min is not None and gate.measure == "favourable_ratio")
    limit, level = gate.min if floor else gate.max, 0 if gate.change else 1
    assert limit is not None
    if limit >= level if floor else limit <= level:
        return None
    return gate.model_copy(update={"max" if floor else "min": None})


def group_trials(gate: Gate, segment: Segment) -> list[GateFigure]:
    """Every figure of the segment's groups that the gate judges."""
    key, reference = gate.measure, segment.reference_group
    groups = [group for group in segment.groups if not group.withheld]
    if key not in RATIOS:
        return [GateFigure(group.measures.get(key, UNKNOWN), gate, group) for group in groups]
    others = [group for group in groups if group is not reference]
    trials = [GateFigure(group.measures.get(key, UNKNOWN), gate, group, reference) for group in others]
    return trials + _against_the_better_off(gate, segment)


def _against_the_better_off(gate: Gate, segment: Segment) -> list[GateFigure]:
    """Ratios to the groups that fare better than the reference.

    Without them, a reference that fares badly would make every other ratio look good, and go unjudged itself.
    """
    limits, reference = worse_side(gate), segment.reference_group
    rates = {group.name: rate(gate.measure, group.measures) or UNKNOWN for group in segment.groups}
    if limits is None or reference is None or rates[reference.name].value is None:
        return []
    sign = 1 if limits.min is not None else -1

    def merit(group: Group) -> float:
        return sign * (rates[group.name].value or 0)

    judged = [group for group in segment.groups if rates[group.name].value is not None]
    # Rows with a missing value aren't a real group, so nobody is compared against them.
    better = [group for group in judged if merit(group) > merit(reference) and not group.blank]
    if segment.reference_by == "named" or gate.change:
        judged = [reference]
    elif better:
        # Comparing every pair would be slow. The groups with the best value, lower bound and upper bound
        # stand in for the rest.
        best = [max(better, key=lambda group: sign * ends(rates[group.name])[end]) for end in (0, 1)]
        better = list({group.name: group for group in [max(better, key=merit), *best]}.values())
    return [
        GateFigure(intervals.ratio(rates[group.name], rates[rival.name]), limits, group, rival)
        for rival in better
        for group in judged
        if merit(group) < merit(rival)
    ]


UNSHOWN, BANDED = "groups not shown", "values inside bands"

GAP = "segments.gap"

WITHOUT_LABELS = (
    "favourable_rate",
    "favourable_ratio",
    "selection_rate",
    "mean_prediction",
    "prediction_change",
    "favourable_change",
    "changed_decisions",
)
