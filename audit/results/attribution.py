"""One row's contributions, and how they were computed."""

from typing import Literal

from pydantic import Field

from audit.results.base import Record

ShapKind = Literal[
    "path_dependent", "interventional", "linear", "additive", "library", "enumerated", "estimated"
]
ShapOf = Literal["inner", "prediction"]
BAR_ERRORS = 2  # the standard errors that an estimate's bar reaches to each side
# In an example's contributions: the sum for the redacted features and those that cover them.
POOLED = "redacted features"
# In place of the value of a derived feature that is several columns, such as the words of two texts joined.
SEVERAL_VALUES = "several values"


class Attribution(Record):
    base: float
    contributions: dict[str, float]
    groups: dict[str, float] = {}
    residual: float  # base + contributions - output
    # Standard errors, where the contributions are estimates.
    errors: dict[str, float] = {}
    group_errors: dict[str, float] = {}


class Explainers(Record):
    """How the explanations were made."""

    shap_kind: ShapKind
    # With "prediction", SHAP values are on the input columns and add up to that. Lorax contributions never do.
    of: ShapOf = "inner"
    background: Literal["train", "test"] | None = None
    background_rows: int | None = None
    label: str | None = Field(None, alias="class")  # None for multiclass: each row's predicted class
    mean_output: float | None = None  # over the audited rows, to set beside the base values
