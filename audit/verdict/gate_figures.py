"""The figures that a gate judges, and whether each is evidence."""

from audit.config.schema import Gate
from audit.results.base import Estimate
from audit.results.checks import Check
from audit.results.measures import MEASURES, FigureKey
from audit.sections.comparison.result import MeasureChange
from audit.sections.listed import SECTIONS
from audit.sections.results import Results
from audit.sections.segments.limits import (
    BANDED,
    RATIOS,
    UNSHOWN,
    WORST_FIRST,
    GateFigure,
    group_trials,
    room,
    standing,
)
from audit.sections.segments.result import Segment
from audit.stats import intervals
from audit.stats.intervals import FEW_ROWS, UNKNOWN

_OF_ONE_CLASS = ("recall", "false_positive_rate")  # these never look at the other class
_ONE = Estimate(value=1, low=1, high=1)


def sections_behind(gate: Gate) -> list[str]:
    """The sections whose results a gate needs. The last is where a reader finds its evidence."""
    own = next(section.name for section in SECTIONS if gate.measure in section.measures)
    behind = ["segments"] * bool(gate.segment) + ["stress"] * bool(gate.scenario)
    return [*(behind or [own]), *["comparison"] * gate.change]


def segment_of(gate: Gate, results: Results) -> Segment | None:
    segments = results.evidence.segments
    if gate.scenario:
        segments = next((each.segments for each in results.scenarios if each.name == gate.scenario), [])
    return next((s for s in segments if set(s.columns) == set(gate.segment)), None)


def trials(gate: Gate, results: Results, known: dict[FigureKey, Estimate]) -> list[GateFigure]:
    """The figures that a gate judges. If the run has none, it is one unknown figure, so that the gate can't pass."""
    if not gate.segment:
        found = [
            GateFigure(
                known.get(FigureKey(gate.measure, gate.feature, scenario=gate.scenario), UNKNOWN), gate
            )
        ]
    else:
        segment = segment_of(gate, results)
        found = group_trials(gate, segment) if segment else []
    if gate.change:
        comparison = results.comparison
        changes = [*comparison.measures, *comparison.details] if comparison else []
        by_group = {
            change.group: change
            for change in changes
            if (change.measure, change.feature, set(change.segment), change.scenario)
            == (gate.measure, gate.feature, set(gate.segment), gate.scenario)
        }
        found = [trial._replace(found=_change(trial, by_group)) for trial in found]
    return found or [GateFigure(UNKNOWN, gate)]


def deciding_figure(gate: Gate, check: Check, results: Results, known: dict[FigureKey, Estimate]) -> Estimate:
    """The figure that fares worst against the gate. It is unknown where that is of a group that isn't shown."""

    def rank(trial: GateFigure) -> tuple[int, float]:
        margin = float("inf") if trial.found.value is None else room(gate, trial.found.value)
        return WORST_FIRST.index(standing(trial.limits, trial.found)), margin

    if check.cases and check.cases[0].name in (UNSHOWN, BANDED):
        return UNKNOWN
    return min(trials(gate, results, known), key=rank).found


def _change(trial: GateFigure, by_group: dict[str | None, MeasureChange]) -> Estimate:
    group, against = trial.group, trial.against
    # The reference has no ratio of its own, so its change comes from the other group's.
    turned = (
        group and against and trial.limits.measure in RATIOS and trial.limits.measure not in group.measures
    )
    owner = against if turned else group
    change = by_group.get(owner.own_name if owner else None)
    if change is None:
        return UNKNOWN
    if turned and change.verdict != "same":
        return intervals.difference(intervals.ratio(_ONE, change.new), intervals.ratio(_ONE, change.old))
    sure = has_interval(change.old) and has_interval(change.new)
    return change.change if sure else Estimate(value=change.change.value)


def has_interval(found: Estimate) -> bool:
    return found.low is not None and found.high is not None


def why_no_evidence(gate: Gate, found: Estimate, results: Results) -> str | None:
    """Why a figure inside the limits is no evidence of meeting them, if it isn't. The text ends a sentence."""
    evidence, key = results.evidence, gate.measure
    if MEASURES[key].exact:
        return None
    if (segment := segment_of(gate, results)) and len(segment.groups) < 2:
        return "there is only one group"
    classes = [level for level in evidence.test.classes if level.share] if evidence.test else []
    judges_labels = key in results.performance or key in ("importance", "error_ratio")
    if len(classes) == 1 and judges_labels and key not in _OF_ONE_CLASS:
        return "every labelled row is of one class"
    profiles = evidence.test.features if evidence.test else []
    if profile := next((each for each in profiles if each.feature == gate.feature), None):
        if profile.missing == 1:
            return "the column is blank"
        if key == "importance" and profile.distinct == 1 and not profile.missing:
            return "the column has only one value, which no shuffle changes"
    if (
        key == "importance"
        and found.low == found.high
        and evidence.test
        and evidence.test.labelled < FEW_ROWS
    ):
        return "a shuffle of so few rows may change nothing by chance"
    if key == "calibration_error" and evidence.calibration and len(evidence.calibration.bands) < 2:
        return "all the rows fall in one band"
    return None if has_interval(found) else "it rests on too few rows to have an interval"
