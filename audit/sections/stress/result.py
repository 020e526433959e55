"""The stress section's part of results.json."""

from typing import Literal

from audit.results.base import Estimate, Record, Value
from audit.results.measures import Measure, declared
from audit.sections.segments.result import Segment

STEP = 0.05  # of the rows: how far a feature moves, unasked
OUTERMOST = 0.01  # no value is moved into this share of the rows at either end


class FeatureChange(Record):
    """The feature is set to one value, or else multiplied by `times` and then has `plus` added."""

    feature: str
    times: float | None = None
    plus: float | None = None
    set: Value = None
    kept_codes: list[float] = []  # special codes, which stay as they are
    rounded: bool = False  # the model refused fractions


class GradeMoves(Record):
    name: str  # the grade before the scenario
    joined: bool = False  # it holds the rows of small grades too
    rows: int
    # The share of its rows by the number of grades that they move. Positive is to a higher predicted outcome.
    moves: dict[int, float]


class Scenario(Record):
    """The audited rows, changed and scored again. Every change is paired row by row."""

    name: str
    changes: list[FeatureChange]
    withheld: bool = False  # it changes some rows, but fewer than `min_group`, so it has no figures
    measures: dict[str, Estimate] = {}
    changed_decisions: float | None = None
    range_of: Literal["train", "test"] = "train"  # the rows whose range `outside_range` is about
    classes: dict[str, dict[str, Estimate]] = {}  # multiclass: each class's mean prediction and its change
    grades: list[GradeMoves] = []
    # The protected or gated ones, with the groups and the reference that they had before.
    segments: list[Segment] = []

    @property
    def declared(self) -> dict[str, tuple[Value, ...]]:
        """What the config asked for, which two runs must share for their figures to be compared."""
        return {each.feature: (each.times, each.plus, each.set) for each in self.changes}


class ChangeEffect(Record):
    """What one change to one feature does."""

    changed_decisions: Estimate | None = None
    # The mean absolute change in the score. For multiclass, of the class whose score moves most in each row.
    score_change: Estimate


class FeatureSensitivity(Record):
    feature: str
    down: ChangeEffect | None = None
    up: ChangeEffect | None = None
    blank: ChangeEffect | None = None
    ordered: bool = True  # False for a category or a date, which isn't moved
    refused: list[Literal["down", "up", "blank"]] = []  # the model raises an error, or gives no finite score


class Sensitivity(Record):
    rows: int
    features: list[FeatureSensitivity]  # from the most important down


class StressResult(Record):
    scenarios: list[Scenario] = []
    sensitivity: Sensitivity | None = None


# These exist only under a scenario.
STRESS_MEASURES = declared(
    {
        "prediction_change": Measure(
            "shift in mean prediction", None, "How far a scenario moves the mean score or predicted value."
        ),
        "favourable_change": Measure(
            "shift in favourable rate", None, "How far a scenario moves the favourable rate.", share=True
        ),
        "changed_decisions": Measure(
            "share of decisions changed", None, "The share of decisions that a scenario changes.", share=True
        ),
        "changed_grades": Measure(
            "share of grades changed", None, "The share of rows whose grade a scenario changes.", share=True
        ),
        "outside_range": Measure(
            "share pushed out of range",
            None,
            "The share of rows that a scenario pushes outside the training rows' range, or else the audited rows'.",
            share=True,
        ),
    }
)
# Those of the segments section that a scenario has too.
SHARED_MEASURES = ("mean_prediction", "favourable_rate", "favourable_ratio", "selection_rate")
