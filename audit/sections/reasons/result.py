"""The reasons section's part of results.json."""

from typing import Literal

from audit.results.attribution import ShapOf
from audit.results.base import Record


class Reason(Record):
    factor: str  # a pattern or a feature
    code: str | None = None
    text: str
    contribution: float  # towards the adverse end, in the units of the SHAP values
    points: float | None = None  # a scorecard's: the factor's points less their mean over the reference
    # For an estimate: its standard error, and the factors whose bars overlap its own, given as reasons or not.
    error: float | None = None
    close_to: list[str] = []

    @property
    def uncertain(self) -> bool:
        """Whether its place among the reasons is within the errors."""
        return bool(self.close_to)


class ReasonCount(Record):
    """One code and text, as people are given it."""

    factor: str  # "a and b" where several factors share them
    code: str | None = None
    text: str
    features: list[str]
    first: float  # the share of adverse decisions for which it is the first reason
    among: float  # and for which it is any of the reasons


class ReasonsSummary(Record):
    reference: Literal["all", "near_threshold"]
    reference_rows: int
    whole_reference: bool = False  # those rows are no sample
    mean_points: float | None = None  # a scorecard's mean score over them
    top: int
    adverse_rows: int
    explained_rows: int
    without_reason: int  # explained rows that no factor counts against
    counts: list[ReasonCount]
    # For each feature that is or carries a protected column: the explained rows for which it, or a feature
    # derived from it, is part of a reason and itself counts against.
    protected: dict[str, int] = {}
    of: ShapOf = "inner"
    uncertain_rows: int | None = None  # for estimates: the explained rows with an uncertain reason
    # Each input behind a reason that is a clear proxy, with the protected columns that it can stand in for.
    proxies: dict[str, list[str]] = {}


class ReasonsResult(Record):
    reasons: ReasonsSummary
