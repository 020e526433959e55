"""Which of a check's cases the config's waivers accept, and what is left."""

from datetime import date

from audit.config.schema import Gate, Waiver
from audit.results.checks import Case, Check, Status, WaiverNote
from audit.sections.segments.grouping import find_name
from audit.sections.segments.limits import room
from audit.verdict.gates import fails_run

_WORST_FIRST: list[Status] = ["fail", "inconclusive", "warn"]


def waive(check: Check, waivers: list[Waiver], gate: Gate | None, today: date) -> Check:
    # A renewed waiver takes the place of the old one.
    latest = {
        (waiver.case, waiver.accepts): waiver
        for waiver in sorted(waivers, key=lambda waiver: waiver.expires)
        if waiver.check == check.code
    }
    if not latest or check.status in ("pass", "not_applicable"):
        return check
    notes = [_note(waiver, check.cases, gate, today) for waiver in latest.values()]
    covered = {name for note in notes for name in note.covers}
    cases = [case.model_copy(update={"waived": case.name in covered}) for case in check.cases]
    left = [case.status or check.status for case in cases if not case.waived]
    in_force = [note for note in notes if not note.expired and not note.idle]
    if in_force and not left:
        verdict = {"status": "waived", "fails_run": False, "waiver": in_force[-1]}
    else:
        status = min(left, key=_WORST_FIRST.index) if covered else check.status
        lapsed = next((note for note in notes if note.case is None and note.accepts is None), None)
        fails = fails_run(gate, status) if gate else status == "fail"
        verdict = {"status": status, "fails_run": fails, "waiver": lapsed}
    return check.model_copy(update={"cases": cases, "waivers": notes, **verdict})


def _note(waiver: Waiver, cases: list[Case], gate: Gate | None, today: date) -> WaiverNote:
    note = WaiverNote(**waiver.model_dump(exclude={"check"}), expired=today > waiver.expires)
    if note.expired:
        return note
    if waiver.case is not None:
        at = find_name(waiver.case, [case.name for case in cases], [case.shown_name for case in cases])
        if at is None:
            return note.model_copy(update={"idle": "no_such_case"})
        cases = [cases[at]]
    if waiver.accepts is not None:
        cases = [case for case in cases if gate and _is_accepted(case.value, gate, waiver.accepts)]
        if not cases:
            return note.model_copy(update={"idle": "not_accepted"})
    return note.model_copy(update={"covers": [case.name for case in cases]})


def _is_accepted(value: float | None, gate: Gate, accepts: float) -> bool:
    """Whether the value meets the gate once the waiver's `accepts` replaces the limit on its side."""
    moved = "min" if gate.min is not None and accepts <= gate.min else "max"
    return value is not None and room(gate.model_copy(update={moved: accepts}), value) >= 0
