"""The examples section's part of results.json."""

from typing import Literal

from pydantic import Field

from audit.results.attribution import Attribution
from audit.results.base import Record, Value
from audit.sections.reasons.result import Reason

# close_call: a narrow decision, where the config sets no cut-off.
# requested: by `explain --id`, so never in a run.
Why = Literal["named", "requested", "highest", "near_cut_off", "close_call", "lowest", "error"]


class Placement(Record):
    """Where an example's value lies in the audited data. Percentiles run from 0 to 1."""

    value: Value = None
    redacted: bool = False  # then nothing else is given
    percentile: float | None = None
    mean_percentile: float | None = None
    z_score: float | None = None
    share: float | None = None  # missing, categorical and coded values: the share of rows with the same
    code: bool = False  # the value is a special code
    beside_codes: bool = False  # the feature has codes, which the percentiles and the z-score leave out
    outside: bool = False  # beyond the range or levels of the training rows
    far_outside: bool = False  # a number or date, further than a fresh sample's extremes would be


class Example(Record):
    id: str | list[str]
    why: list[Why]
    label: str | None = Field(None, alias="class")  # the class explained
    prediction: float  # for that class
    output: float  # the model's own, in its units
    points: float | None = None  # a scorecard's own score; None too if some features are masked
    decision: str | None = None  # the class decided
    actual: Value = None
    exposure: float | None = None  # None too if it, or any feature that it might give away, is masked
    adverse: bool | None = None
    lorax: Attribution | None = None
    shap: Attribution | None = None
    distribution: dict[str, Placement]
    reasons: list[Reason] = []

    @property
    def name(self) -> str:
        return self.id if isinstance(self.id, str) else " / ".join(self.id)


class ExamplesResult(Record):
    examples: list[Example]
