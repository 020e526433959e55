"""The data section's part of results.json."""

from datetime import date
from typing import Literal

from audit.results.base import Record, Value
from audit.results.measures import Measure, declared

OVERLAP_SHARE = 0.01  # the least excess over coincidence that is a finding
_COARSE = 0.05  # the share of rows that equal a training row by chance


class Level(Record):
    name: str
    share: float


class FeatureProfile(Record):
    feature: str
    kind: Literal["number", "category", "date"]
    missing: float  # a share
    distinct: int
    # Numbers, or dates as ISO text. A redacted column has at most its mean.
    minimum: Value = None  # only if `min_group` rows share it, and so too the maximum
    median: Value = None  # rounded, unless that many share it
    maximum: Value = None
    mean: float | None = None  # None too where a few extreme rows decide it
    levels: list[Level] = []  # categories: the commonest few that have `min_group` rows
    # At least `min_group` rows lie at or beyond each of these.
    low: Value = None
    high: Value = None


class Period(Record):
    first: str  # ISO days, or months
    last: str
    undated: int = 0  # rows
    outside: int = 0  # rows before or after it, too few to be shown


class Profile(Record):
    """One data set."""

    rows: int
    labelled: int
    classes: list[Level] = []  # class balance among the labelled rows
    target_mean: float | None = None  # regression; per unit of exposure if there is one
    period: Period | None = None
    data_date: date | None = None  # the audited rows' last day, which places the run in its history
    features: list[FeatureProfile] = []


class Overlap(Record):
    rows: int  # audited rows that equal a training row in every feature, and in the label if both have one
    share: float
    chance: float  # the share that coincidence would give, judged by repeats within the training rows
    ids: int | None = None  # audited rows whose ID is a training row's; None without IDs

    def tells_nothing(self, scores_alone: bool) -> bool:
        """With scores alone, the listed inputs may be a few of many, so that different people often agree in all."""
        return scores_alone and self.ids == 0 and self.chance >= _COARSE


class DataResult(Record):
    test: Profile | None = None
    train: Profile | None = None
    overlap: Overlap | None = None


DATA_MEASURES = declared(
    {
        "overlap": Measure(
            "overlap",
            "lower",
            "The share of audited rows that repeat a training row.",
            share=True,
            exact=True,
            part="data.train",
        ),
        "missing": Measure(
            "missing share",
            "lower",
            "The share of a feature's values that are blank.",
            share=True,
            of_feature="always",
            exact=True,
        ),
    }
)
