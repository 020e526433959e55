"""What a section's `checks.py` concludes about one finding, and a function for each kind of conclusion."""

from collections.abc import Sequence
from typing import NamedTuple

from audit.results.checks import Case, Check, Severity, Status
from audit.sections.headlines import HEADLINES
from audit.sections.results import Results


class Judgement(NamedTuple):
    status: Status
    message: str
    cases: Sequence[Case] = ()
    severity: Severity = "low"  # of the cases that have none of their own
    next_step: str | None = None  # in place of the finding's usual one

    def as_check(self, code: str, section: str, next_step: str | None = None) -> Check:
        """`next_step` is the finding's usual one."""
        found = self.status not in ("pass", "not_applicable")
        return Check(
            code=code,
            status=self.status,
            message=self.message,
            kind="finding",
            section=section,
            fails_run=self.status == "fail",
            severity=self.severity if found else None,
            next_step=self.next_step or next_step if found else None,
            cases=[
                case.model_copy(update={"severity": case.severity or self.severity}) for case in self.cases
            ],
        )


def warn(
    message: str, cases: Sequence[Case], severity: Severity = "low", next_step: str | None = None
) -> Judgement:
    return Judgement("warn", message, cases, severity, next_step)


def fail(message: str, cases: Sequence[Case]) -> Judgement:
    return Judgement("fail", message, cases, "high")


def follows_from(code: str, what: str) -> Judgement:
    """One cause gives one finding. `what` is a sentence, without its full stop, on what was seen."""
    return not_applicable(
        f"{what}. That follows from the finding “{HEADLINES[code]}”, so it isn't raised again."
    )


def passed(message: str) -> Judgement:
    return Judgement("pass", message)


def not_applicable(message: str) -> Judgement:
    """There is nothing to judge, or too little for a pass to mean anything."""
    return Judgement("not_applicable", message)


def absent(results: Results, part: str, otherwise: str) -> Judgement:
    """A finding that doesn't apply because `part` is absent. It gives the recorded reason, or else `otherwise`."""
    absence = results.absence(part)
    return not_applicable(absence.reason if absence else otherwise)
