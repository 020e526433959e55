"""The config's limits on measures."""

from audit.checks.of_data import IN_SAMPLE_NOTE, score_shift_is_doubtful
from audit.checks.phrases import group_label, label, segment_label
from audit.config.schema import Gate
from audit.methods.intervals import UNKNOWN
from audit.methods.readings import Subject
from audit.results.base import Estimate
from audit.results.checks import Check, SectionName, Status
from audit.results.measures import MEASURES
from audit.results.numbers import counted, value, with_interval
from audit.results.run import Results
from audit.results.segments import Segment

SECTIONS: dict[str, SectionName] = {
    "psi": "drift",
    "overlap": "data",
    "missing": "data",
    "importance": "importance",
}
WORST_FIRST: list[Status] = ["fail", "inconclusive", "pass"]


def gate_code(gate: Gate) -> str:
    return f"gate.{gate.name or gate.measure}"


def _room(gate: Gate, figure: float) -> float:
    """How far inside the limits a figure is; negative outside."""
    rooms = [figure - gate.min] if gate.min is not None else []
    return min(rooms + ([gate.max - figure] if gate.max is not None else []))


def _ends(found: Estimate) -> tuple[float, float]:
    assert found.value is not None
    return (
        found.value if found.low is None else found.low,
        found.value if found.high is None else found.high,
    )


def _status(gate: Gate, found: Estimate) -> Status:
    if found.value is None:
        return "inconclusive"
    low, high = _ends(found)
    if (gate.min is not None and high < gate.min) or (gate.max is not None and low > gate.max):
        return "fail"
    return "pass" if min(_room(gate, low), _room(gate, high)) >= 0 else "inconclusive"


def _limits(gate: Gate) -> str:
    scale, unit = (100, " pp" if gate.change else "%") if MEASURES[gate.measure].share else (1, "")
    low, high = (None if limit is None else value(limit * scale) + unit for limit in (gate.min, gate.max))
    if low and high:
        return f"between {low} and {high}"
    return f"at least {low}" if low else f"at most {high}"


def _segment(gate: Gate, results: Results) -> Segment | None:
    return next((s for s in results.evidence.segments if set(s.columns) == set(gate.segment)), None)


def _subjects(gate: Gate, segment: Segment | None) -> list[Subject]:
    """A gate on a segment applies to every group that is shown, and isn't the reference of a ratio."""
    if segment is None:
        return [] if gate.segment else [Subject(gate.measure, gate.feature)]
    return [
        Subject(gate.measure, None, tuple(segment.columns), group.name)
        for group in segment.groups
        if not group.withheld and not (gate.measure.endswith("_ratio") and group.name == segment.reference)
    ]


def _subject_name(gate: Gate, subject: Subject | None, segment: Segment | None, results: Results) -> str:
    name = MEASURES[gate.measure].name
    if gate.feature or gate.measure == "psi":
        name += f" of {label(results, gate.feature) if gate.feature else 'the score'}"
    if gate.segment:
        name += f" by {segment_label(results, gate.segment)}"
    if subject and segment:
        groups = [subject.group, segment.reference if gate.measure.endswith("_ratio") else None]
        named = (group_label(results, segment.columns, group) for group in groups if group)
        name += f", for {' against '.join(named)},"
    return f"The change in {name} since the baseline" if gate.change else f"The {name}"


def _why_unknown(gate: Gate, section: SectionName, results: Results) -> str:
    if gate.change:
        if results.comparison is None:
            return "There is no earlier run to compare with."
        return results.comparison.gaps.get("measures", "The two runs don't both report it on the same terms.")
    gap = {"data": "drift", "importance": "importance.test"}.get(section, section)
    if gate.measure.startswith("favourable"):
        gap = "segments.favourable"
    elif gate.segment:
        gap = "performance"
    fallback = (
        "Too few rows of the right kind are shown." if gate.segment else "It isn't defined for this run."
    )
    return results.gaps.get(gap, fallback)


def check_gate(gate: Gate, results: Results, levels: dict[Subject, Estimate]) -> Check:
    figures = levels
    section = "segments" if gate.segment else SECTIONS.get(gate.measure, "performance")
    if gate.change:
        comparison, section = results.comparison, "comparison"
        changes = [*comparison.measures, *comparison.details] if comparison else []
        figures = {Subject(c.measure, c.feature, tuple(c.segment), c.group): c.change for c in changes}

    def severity(subject: Subject) -> tuple[int, float]:
        found = figures.get(subject, UNKNOWN)
        return WORST_FIRST.index(_status(gate, found)), 1e300 if found.value is None else _room(
            gate, found.value
        )

    segment = _segment(gate, results)
    subjects = _subjects(gate, segment)
    worst = min(subjects, key=severity, default=None)
    found = figures.get(worst, UNKNOWN) if worst else UNKNOWN
    status, name = _status(gate, found), _subject_name(gate, worst, segment, results)
    if found.value is None:
        message = (
            f"{name} must be {_limits(gate)}, and can't be computed. {_why_unknown(gate, section, results)}"
        )
    else:
        message = f"{name} is {with_interval(found, gate.measure, gate.change)} and must be {_limits(gate)}"
        message += ": the interval spans the limit." if status == "inconclusive" else "."
        if len(subjects) > 1:
            message += f" That is the worst of {len(subjects)} groups."
        if segment and (small := sum(group.withheld for group in segment.groups)):
            message += f" Too small to judge: {counted(small, 'group')}."
        if (
            worst == Subject("psi")
            and status != "pass"
            and not gate.change
            and score_shift_is_doubtful(results)
        ):
            status, message = "inconclusive", f"{message} {IN_SAMPLE_NOTE} Gate on the features' PSI instead."
    fails = status == "fail" or (status == "inconclusive" and gate.inconclusive == "fail")
    return Check(
        code=gate_code(gate), status=status, message=message, kind="gate", section=section, fails_run=fails
    )
