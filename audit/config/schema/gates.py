"""The keys of the limits that fail a run, and of the exceptions to them."""

from datetime import date
from typing import Literal, Self

from pydantic import (
    model_validator,
)

from audit.config.schema.part import ConfigPart, key
from audit.config.typed import (
    Text,
    Texts,
)


class Gate(ConfigPart):
    measure: str = key(..., "A reported measure, such as roc_auc, psi or favourable_ratio.")
    name: Text | None = key(None, "The check's code is gate.NAME. By default the measure.")
    min: float | None = key(None, "The lowest value that passes.")
    max: float | None = key(None, "The highest value that passes.")
    feature: Text | None = key(None, "For a measure of one feature. Without it, psi is of the score.")
    segment: Texts = key([], "For a measure by group: the segment's column or columns.")
    scenario: Text | None = key(None, "For a measure under one of the scenarios: its name.")
    change: bool = key(False, "Apply the limits to the change since the baseline run.")
    inconclusive: Literal["fail", "warn"] = key(
        "fail", "What happens when the interval spans the limit, or the measure can't be computed."
    )

    @model_validator(mode="after")
    def _has_limits(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("A gate needs min, max or both.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("Nothing can pass, as min is above max.")
        return self


class Waiver(ConfigPart):
    check: str = key(..., "The check's code, such as gate.psi. Integrity checks can't be waived.")
    case: Text | None = key(None, "One case of the check, by its name. Without it, all are waived.")
    accepts: float | None = key(None, "For a gate: the worst value that is accepted.")
    reason: Text = key(..., "Why the result is accepted.")
    owner: Text = key(..., "Who accepts it.")
    expires: date = key(..., "Its last day, as 2027-06-30.")
