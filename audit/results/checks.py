"""Verdicts."""

from datetime import date
from typing import Literal

from audit.results.base import Record

Status = Literal["pass", "warn", "fail", "inconclusive", "not_applicable", "waived"]
# high: settle it before relying on the model. medium: it calls for a change or a limit on use. low: know of it.
Severity = Literal["high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")
# unjudged: it was open, and this run lacks what it takes to say whether it still is.
Alarm = Literal["new", "continuing", "unjudged", "resolved"]


class WaiverNote(Record):
    reason: str
    owner: str
    expires: date
    expired: bool  # by the run's recorded date; an expired waiver changes nothing
    case: str | None = None  # the one case that it is for, as the config spells it
    accepts: float | None = None  # a gate's worst value that it accepts
    covers: list[str] = []  # the names of the cases that it waives
    # Why it waives nothing though it hasn't expired. not_accepted: the value is worse, or there is none.
    idle: Literal["no_such_case", "not_accepted"] | None = None


class Case(Record):
    """One of the things that a check found, such as a feature or a pair of groups."""

    name: str  # stays the same from run to run, so that a waiver can name it
    message: str
    status: Status | None = None  # before any waiver; None if it is the check's own
    value: float | None = None  # a gate's measure, if there is evidence for it
    waived: bool = False
    severity: Severity | None = None  # a finding's cases have one
    readable_name: str | None = None  # its name as the report shows it, with the names of levels

    @property
    def shown_name(self) -> str:
        return self.readable_name or self.name


class Check(Record):
    code: str
    status: Status
    message: str  # a sentence with its numbers
    kind: Literal["integrity", "finding", "gate"]
    section: str  # where the evidence is
    fails_run: bool = False
    severity: Severity | None = None  # None unless it needs attention
    next_step: str | None = None  # what to do about a finding
    cases: list[Case] = []  # all of them, however many the message names
    waiver: WaiverNote | None = None  # one that waives the check, or an expired one for all of it
    # Every one that bears on it. The check is waived only if all its cases are.
    waivers: list[WaiverNote] = []
    # These three come from the model's earlier runs, so a run outside a history has none.
    alarm: Alarm | None = None
    since: date | None = None  # the date of the run from which it has needed attention
    news: str | None = None  # what is new about a check that was raised before

    @property
    def needs_attention(self) -> bool:
        """A waived check does too, since someone has accepted a fault."""
        return self.fails_run or self.status not in ("pass", "not_applicable")

    @property
    def gravest_left(self) -> Case | None:
        """The gravest unwaived case, if only some are waived. The check's own message may open with a waived one."""
        left = [case for case in self.cases if not case.waived]
        if self.status == "waived" or not 0 < len(left) < len(self.cases):
            return None
        return next((case for case in left if case.severity == self.severity), left[0])
