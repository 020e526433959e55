"""The config's limits on measures."""

from audit.config.schema import Gate
from audit.errors import listing
from audit.results.base import Estimate
from audit.results.checks import Case, Check, Status
from audit.results.measures import MEASURES, FigureKey
from audit.results.numbers import value, with_interval
from audit.sections.drift.checks import IN_SAMPLE_NOTE, score_shift_is_doubtful, why_unjudged
from audit.sections.naming import group_label, label, segment_label
from audit.sections.results import Results
from audit.sections.segments.limits import (
    BANDED,
    RATIOS,
    UNSHOWN,
    WITHOUT_LABELS,
    WORST_FIRST,
    GateFigure,
    ends,
    gate_code,
    room,
    standing,
)
from audit.sections.segments.result import Segment
from audit.verdict.gate_figures import sections_behind, segment_of, trials, why_no_evidence

# Their sections have other results without labels, and so give no reason of their own.
_OF_LABELS = ("latest_actual_expected", "latest_gini", "grades_failed", "grade_auc")


def fails_run(gate: Gate, status: Status | None) -> bool:
    return status == "fail" or (status == "inconclusive" and gate.inconclusive == "fail")


def _scaled(gate: Gate, figure: float, digits: int = 6) -> str:
    scale, unit = (100, " pp" if gate.change else "%") if MEASURES[gate.measure].share else (1, "")
    return value(figure * scale, digits) + unit


def limits_text(gate: Gate) -> str:
    low, high = (None if limit is None else _scaled(gate, limit) for limit in (gate.min, gate.max))
    if low and high:
        return f"between {low} and {high}"
    return f"at least {low}" if low else f"at most {high}"


def gates_of(results: Results) -> dict[str, Gate]:
    """The gates that a run was judged by, by their checks' codes."""
    gates = map(Gate.model_validate, results.provenance.settings.get("gates", []))
    return {gate_code(gate): gate for gate in gates}


def measured(gate: Gate, results: Results, of_groups: str = "") -> str:
    """What a gate limits, as it reads after "the"."""
    name = MEASURES[gate.measure].name
    if gate.feature or gate.measure == "psi":
        name += f" of {label(results, gate.feature) if gate.feature else 'the score'}"
    if gate.scenario:
        name += f" under “{gate.scenario}”"
    if gate.segment:
        name += f" by {segment_label(results, gate.segment)}"
    return f"change in {name}{of_groups} since the baseline" if gate.change else name + of_groups


def _subject(gate: Gate, trial: GateFigure, results: Results) -> str:
    of_groups = ""
    if trial.group and (segment := segment_of(gate, results)):
        named = (group_label(results, segment.columns, g.name) for g in (trial.group, trial.against) if g)
        of_groups = f", for {' against '.join(named)},"
    # A count is named for what it counts, in the plural.
    number_of = "number of " if MEASURES[gate.measure].whole and not gate.change else ""
    return f"The {number_of}{measured(gate, results, of_groups)}"


def _why_unknown(gate: Gate, trial: GateFigure, results: Results) -> str:
    key, segment = gate.measure, segment_of(gate, results)
    if gate.change:
        if results.comparison is None:
            return "There is no earlier run to compare with."
        return results.comparison.gaps.get("measures", "The two runs don't both report it on the same terms.")
    part = MEASURES[key].part or sections_behind(gate)[0]
    absence = results.absence(part)
    unlabelled = results.absence("performance")
    of_labels = key not in WITHOUT_LABELS if part == "segments" else key in _OF_LABELS
    if of_labels and unlabelled and unlabelled.cause != "skipped":
        absence = absence or unlabelled
    if absence := absence or (results.absence("stress") if gate.scenario else None):
        return absence.reason
    if any(each.withheld and each.name == gate.scenario for each in results.scenarios):
        return "The scenario changes too few rows for its figures to be shown."
    if key == "psi" and (drift := results.evidence.drift):
        shift = next((each for each in drift.features if each.feature == gate.feature), drift.score)
        if shift.unjudged:
            return f"That is because {why_unjudged(shift)}."
    if segment and trial.group is None:
        return "There are no two groups to compare."
    if segment and key in RATIOS and segment.reference is None:
        return "No group can be the reference."
    if segment and trial.group and (key in segment.measures or trial.group.labels):
        zero = ", or the rate that it is divided by is zero" if key in RATIOS else ""
        return f"There are too few rows of the right kind{zero}."
    return "It isn't defined for this run."


def _close_call(gate: Gate, trial: GateFigure) -> str:
    """More digits, where the usual ones could make a figure beyond the limit look equal to it."""
    nearest = max(ends(trial.found), key=lambda end: room(trial.limits, end))
    close = -room(trial.limits, nearest) < 0.005 * abs(nearest)
    return f" At best it is {_scaled(gate, nearest, 9)}." if close else ""


def _case(gate: Gate, trial: GateFigure, results: Results) -> Case:
    found, subject = trial.found, _subject(gate, trial, results)
    name = trial.group.own_name if trial.group else gate.measure
    if found.value is None:
        message = f"{subject} must be {limits_text(gate)}, and can't be computed. "
        return Case(name=name, status="inconclusive", message=message + _why_unknown(gate, trial, results))
    status, doubt = standing(trial.limits, found), why_no_evidence(gate, found, results)
    message = (
        f"{subject} is {with_interval(found, gate.measure, gate.change)} and must be {limits_text(gate)}"
    )
    if status == "fail":
        message += f".{_close_call(gate, trial)}"
    elif doubt:
        status, message = "inconclusive", f"{message}, but {doubt}."
    else:
        message += ": the interval spans the limit." if status == "inconclusive" else "."
    of_score = gate.measure == "psi" and not gate.feature and not gate.change
    if of_score and status != "pass" and score_shift_is_doubtful(results):
        status, message = "inconclusive", f"{message} {IN_SAMPLE_NOTE} Gate on the features' PSI instead."
    return Case(name=name, status=status, message=message, value=None if doubt else found.value)


def _rank(case: Case) -> int:
    return WORST_FIRST.index(case.status)  # type: ignore[arg-type]


def _cases(gate: Gate, results: Results, known: dict[FigureKey, Estimate]) -> list[Case]:
    """Each group's worst figure, from the worst down."""

    def margin(case: Case) -> float:
        return float("inf") if case.value is None else room(gate, case.value)

    every = [_case(gate, trial, results) for trial in trials(gate, results, known)]
    worst: dict[str, Case] = {}
    for case in sorted(every, key=lambda case: (_rank(case), margin(case))):
        first = worst.setdefault(case.name, case)
        # A waiver's bound must hold for the group's worst value, however unsure that is.
        if case.status != "pass" and case.value is not None and margin(case) < margin(first):
            worst[case.name] = first.model_copy(update={"value": case.value})
    return list(worst.values())


def _unshown_cases(gate: Gate, segment: Segment, results: Results) -> list[Case]:
    code, cases = gate_code(gate), []
    subject = (
        f"{_subject(gate, GateFigure(Estimate(value=None), gate), results)} must be {limits_text(gate)}, and"
    )
    if status := segment.unshown.get(code):
        end = "clearly isn't" if status == "fail" else "isn't shown to be"
        message = f"{subject} {end} for a group that can't be listed on its own."
        cases.append(Case(name=UNSHOWN, status=status, message=message))
    if code in segment.banded_over:
        message = (
            f"{subject} clearly isn't for a single value inside a band. "
            "If the values are codes, give the column bins: []. If they are amounts, give it its bins."
        )
        cases.append(Case(name=BANDED, status="inconclusive", message=message))
    return cases


def _of_the_rest(cases: list[Case]) -> str:
    """What became of the groups other than the one that the message names."""
    text = ""
    for status, words in (("fail", "Also failing"), ("inconclusive", "Inconclusive")):
        if names := [case.name for case in cases[1:] if case.status == status]:
            text += f" {words}: {listing(names, 5)}."
    if len(cases) > 1 and not text:
        passed = cases[0].status == "pass"
        return f" That is the nearest to the limit of {len(cases):,} groups." if passed else " The rest pass."
    return text


def check_gate(gate: Gate, results: Results, known: dict[FigureKey, Estimate]) -> Check:
    cases = _cases(gate, results, known)
    if segment := segment_of(gate, results):
        cases = sorted([*cases, *_unshown_cases(gate, segment, results)], key=_rank)
    status = cases[0].status
    assert status
    message = cases[0].message + _of_the_rest(cases)
    if segment and any(group.pooled or group.level for group in segment.groups):
        message += " Small groups are counted with others."
    return Check(
        code=gate_code(gate),
        status=status,
        message=message,
        kind="gate",
        section=sections_behind(gate)[-1],
        fails_run=fails_run(gate, status),
        cases=[case for case in cases if case.status != "pass"],
    )
