"""The quality section's part of results.json."""

import math
from typing import Literal

from pydantic import Field

from audit.results.base import Estimate, Record
from audit.results.measures import Measure, declared

Kind = Literal["codes", "blanks", "outliers"]
Scale = Literal["odds", "ratio", "difference"]
# What makes a strong gap: an odds ratio, a ratio of rates, or a difference in standard deviations.
STRONG: dict[Scale, float] = {"odds": 3, "ratio": 2, "difference": 0.5}
FAR = 10  # times the size of a feature's usual values, from which a value is an outlier


class Contrast(Record):
    """Some rows beside all the others. Where there are outcomes, the scores are of the labelled rows too."""

    label: str | None = Field(None, alias="class")  # multiclass: the class that differs most
    score: float
    other_score: float
    score_deviation: float  # over both
    outcome: Estimate | None = None
    other_outcome: Estimate | None = None
    outcome_deviation: float | None = None
    scale: Scale = "difference"
    comparable: bool = False  # whether a mean score predicts a mean outcome
    adverse: float | None = None  # their share of all adverse decisions

    def strength(self, first: float, second: float) -> float:
        """How far apart two mean outcomes are, where 1 is a strong gap."""
        if self.scale == "difference":
            return abs(first - second) / (STRONG["difference"] * (self.outcome_deviation or math.inf))
        first, second = (max(x, 1e-9) for x in (first, second))
        if self.scale == "odds":
            first, second = (x / max(1 - x, 1e-9) for x in (first, second))
        return abs(math.log(first / second)) / math.log(STRONG[self.scale])

    @property
    def outcome_gap(self) -> float:
        """The strength of the gap between these rows' outcomes and the others'; 0 without outcomes."""
        if not (self.outcome and self.other_outcome):
            return 0.0
        return self.strength(self.outcome.value or 0, self.other_outcome.value or 0)


class SpecialCode(Record):
    feature: str
    value: float | None  # None: the feature is redacted
    declared: bool
    meaning: str | None = None
    rows: int
    share: float
    contrast: Contrast | None = None  # None where it would give a few rows away
    new: bool = False  # no training row has it
    # Where the model's slope runs on to the code: how far that moves its rows' scores, in standard deviations.
    as_amount: float | None = None


class Blanks(Record):
    feature: str
    rows: int
    share: float
    contrast: Contrast | None = None
    # For a strong gap: how far the blank moves its rows' scores the way of their outcomes, in standard deviations.
    lean: float | None = None


class Outliers(Record):
    """Values over FAR times as large as `percentile` per cent of the feature's non-zero values."""

    feature: str
    rows: int
    percentile: int
    # At least `min_group` of them are this many times as large, rounded down. None if there are fewer.
    times: float | None = None
    contrast: Contrast | None = None
    extrapolated: bool | None = False  # their size moves their scores materially. None: it wasn't tested


class ProbeCap(Record):
    """Among very many features, only some had their rows scored again without the code, blank or outlier."""

    features: int
    of: int


class Quality(Record):
    """Codes and blanks are listed only where at least `min_group` audited rows have them."""

    codes: list[SpecialCode] = []
    only_codes: int = 0  # rows in which every numeric feature is a code or blank, if `min_group` are
    blanks: list[Blanks] = []
    outliers: list[Outliers] = []
    searched: list[str] = []  # the numeric features that the model reads
    sized: list[str] = []  # those with enough values to look for outliers
    probe_caps: dict[Kind, ProbeCap] = {}


class QualityResult(Record):
    quality: Quality


QUALITY_MEASURES = declared(
    {
        "special_codes": Measure(
            "share of special codes",
            "lower",
            "The share of a feature's values that are codes which at least report.min_group rows have.",
            share=True,
            of_feature="always",
            exact=True,
        ),
        "outliers": Measure(
            "number of outliers",
            "lower",
            "The rows in which a feature is orders of magnitude beyond its usual values.",
            of_feature="always",
            exact=True,
        ),
    }
)
