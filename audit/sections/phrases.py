"""What the findings share: their three outcomes, and the pieces of their sentences."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from audit.results.checks import Case, Check, Severity, Status
from audit.sections.results import Results
from audit.sections.segments.result import CROSS

# Page one has room for a sentence, not a table.
MOST_NAMED = 3


class Outcome(NamedTuple):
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
) -> Outcome:
    return Outcome("warn", message, cases, severity, next_step)


def fail(message: str, cases: Sequence[Case]) -> Outcome:
    return Outcome("fail", message, cases, "high")


def follows_from(code: str, what: str) -> Outcome:
    """One cause gives one finding. `what` is a sentence, without its full stop, on what was seen."""
    return Outcome(
        "not_applicable", f"{what}. That follows from the finding {code}, so it isn't raised again."
    )


def quiet(message: str) -> Outcome:
    return Outcome("pass", message)


def absent(results: Results, part: str, otherwise: str) -> Outcome:
    """A finding that doesn't apply because `part` is absent. It gives the recorded reason, or else `otherwise`."""
    absence = results.absence(part)
    return Outcome("not_applicable", absence.reason if absence else otherwise)


def label(results: Results, column: str) -> str:
    return results.data.labels.get(column, column)


def segment_label(results: Results, columns: Sequence[str]) -> str:
    return CROSS.join(label(results, column) for column in columns)


def group_label(results: Results, columns: Sequence[str], group: str) -> str:
    """A bare code means nothing in a sentence, so it gets its column: 'Sex = 2'."""
    parts = group.split(CROSS)
    if len(parts) != len(columns):
        return group
    return CROSS.join(
        f"{label(results, column)} = {part}" if re.fullmatch(r"-?[\d.]+( \(.*)?", part) else part
        for column, part in zip(columns, parts, strict=True)
    )


def first_few(cases: Sequence[str], most: int = MOST_NAMED) -> str:
    rest = f"; and {len(cases) - most:,} more" if len(cases) > most else ""
    return "; ".join(cases[:most]) + rest
