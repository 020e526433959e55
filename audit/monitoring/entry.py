"""What a history knows of a run. The manifest holds it, so that nobody need read whole results."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import model_validator

from audit.results.base import Estimate, Record
from audit.results.checks import Severity, Status

# A case's gravity runs from waived, through the severities, to failing the run. Only a rise in it is news.
WAIVED, FAILING = 0, 4
GRAVITY: dict[Severity, int] = {"low": 1, "medium": 2, "high": 3}
ANY_CASE = "*"  # stands for all the cases of a check whose cases aren't followed


class Raised(Record):
    """A check that needs attention, or is waived."""

    status: Status
    severity: Severity | None = None
    headline: str = ""
    message: str = ""
    cases: dict[str, int] = {}  # by name, the gravity of each case that rests on evidence
    unknown: dict[str, int] = {}  # the same for those that are raised for lack of evidence
    judged: bool = True  # whether there was evidence on the cases that it doesn't name
    since: date | None = None
    new: bool = False


class GateReading(Record):
    """A gate's figure. With a segment, it is the worst group's."""

    name: str  # of the measure, with its feature, segment or scenario
    measure: str
    feature: str | None = None
    segment: list[str] = []
    scenario: str | None = None
    change: bool = False
    estimate: Estimate
    min: float | None = None
    max: float | None = None
    status: Status | None = None

    @property
    def subject(self) -> tuple[Any, ...]:
        """What is measured, whatever it is called and whatever its limits."""
        return self.measure, self.feature, tuple(self.segment), self.scenario, self.change


class WaiverTerm(Record):
    check: str
    case: str | None
    owner: str
    expires: date


class IndexEntry(Record):
    name: str
    title: str
    created: datetime
    status: Literal["pass", "fail"]
    verdict: str
    failed: list[str]  # checks' codes
    warnings: list[str]
    page: str  # the file to link to
    model_sha256: str | None
    rows: int
    measures: dict[str, Estimate]  # the headline measure, and the score's PSI

    # Runs of 0.1.0 lack the rest.
    data_date: date | None = None
    first_date: str | None = None  # of its data: an ISO day, or a month
    varied: list[str] = []  # the keys that --set changed, except those that choose the period or the looks
    one_off: bool = False
    labelled: float = 1  # the share of the rows
    gates: dict[str, GateReading] = {}  # by code
    raised: dict[str, Raised] = {}
    passed: list[str] | None = None
    inapplicable: list[str] = []
    resolved: list[str] = []
    waivers: list[WaiverTerm] = []

    @model_validator(mode="before")
    @classmethod
    def _raised_from_codes(cls, stored: Any) -> Any:
        """Runs of 0.1.0 stored only the codes."""
        if not isinstance(stored, dict) or "raised" in stored:
            return stored
        failed = Raised(status="fail", severity="high", cases={ANY_CASE: FAILING})
        warned = Raised(status="warn", cases={ANY_CASE: GRAVITY["high"]})
        raised = dict.fromkeys(stored.get("warnings", ()), warned)
        return stored | {"raised": raised | dict.fromkeys(stored.get("failed", ()), failed)}

    @property
    def day(self) -> date:
        """Where it lies on a time axis."""
        return self.data_date or self.created.date()

    @property
    def codes(self) -> list[str]:
        return [*self.raised, *(self.passed or ()), *self.inapplicable]
