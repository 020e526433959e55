"""The segments section's part of results.json."""

from typing import Literal

from audit.results.base import Estimate, Record
from audit.results.measures import Measure, declared

# How a feature carries a protected column. dummy: it is named for a level. derived: it follows from the
# column. source: the column follows from it.
How = Literal["itself", "dummy", "derived", "source"]


class Group(Record):
    name: str
    rows: int
    share: float
    withheld: bool = False  # it has under `min_group` rows
    events: int | None = None  # unweighted, in the rows that its measures against labels are of
    measures: dict[str, Estimate] = {}  # ratios are absent for the reference group
    level: str | None = None  # if small groups have joined it: its name without them
    pooled: bool = False  # it is made of groups that can't be shown one by one
    blank: bool = False  # its rows have no value, in one column at least
    # Its measures against labels. withheld: left out. shared: they take in other groups' few labelled rows.
    labels: Literal["withheld", "shared"] | None = None

    @property
    def own_name(self) -> str:
        """The same from run to run, whether or not small groups have joined it."""
        return self.level or self.name

    @property
    def can_be_reference(self) -> bool:
        return not (self.blank or self.pooled or self.withheld)


class Segment(Record):
    name: str  # "SEX", or "SEX × MARRIAGE"
    columns: list[str]
    protected: bool  # any of its columns is
    reference: str | None  # a group's name; None if no group can be one
    reference_by: Literal["named", "most_favoured", "largest"] | None
    measures: list[str]  # the keys that its groups have, in the order to show
    groups: list[Group]
    overall: dict[str, Estimate] = {}
    of_score: bool = False  # a column of it holds bands of the score, so its groups differ by design
    notes: list[str] = []  # how its groups were formed, as sentences
    # The checks, by code, that a group which isn't shown on its own doesn't meet.
    unshown: dict[str, Literal["fail", "inconclusive"]] = {}
    banded_over: list[str] = []  # those that a single value fails, in a column only thought to be an amount

    @property
    def reference_group(self) -> Group | None:
        return next((group for group in self.groups if group.name == self.reference), None)


class ProtectedInput(Record):
    """A feature through which the model takes a protected column."""

    protected: str
    feature: str
    how: How


class Proxy(Record):
    """How well one feature alone tells a protected group from the rest, cross-validated."""

    protected: str
    feature: str
    group: str  # the group that it tells best
    auc: Estimate  # 0.5: not at all. 1: perfectly


CROSS = " × "
WITH_SMALL_GROUPS = " and small groups"

CLEAR_AUC, CLEAR_FLOOR = 0.70, 0.65


def is_clear(proxy: Proxy) -> bool:
    return (proxy.auc.value or 0) >= CLEAR_AUC and (proxy.auc.low or 0) >= CLEAR_FLOOR


# What a segment's groups can have, in the order to show.
GROUP_MEASURES = (
    "favourable_rate",
    "favourable_ratio",
    "selection_rate",
    "mean_prediction",
    "mean_actual",
    "actual_expected",
    "bias",
    "roc_auc",
    "accuracy",
    "coverage",
    "pinball_loss",
    "deviance",
    "r2",
    "rmse",
    "mae",
    "error_ratio",
    "false_positive_rate",
    "false_positive_ratio",
    "false_negative_rate",
    "false_negative_ratio",
    # Only under a scenario.
    "prediction_change",
    "favourable_change",
    "changed_decisions",
)


class SegmentsResult(Record):
    segments: list[Segment] = []
    proxies: list[Proxy] = []  # each clear one, and the best few for each protected column; best first
    protected_inputs: list[ProtectedInput] = []


SEGMENTS_MEASURES = declared(
    {
        "false_negative_rate": Measure(
            "false negative rate", "lower", "The share of positive rows decided as negative.", share=True
        ),
        "mean_prediction": Measure("mean prediction", None, "The mean score or predicted value."),
        "mean_actual": Measure(
            "mean outcome", None, "The mean of the target, or the share of positive rows."
        ),
        "selection_rate": Measure(
            "selection rate", None, "The share of rows decided as positive.", share=True
        ),
        "favourable_rate": Measure(
            "favourable rate",
            None,
            "The share of decisions that aren't adverse.",
            share=True,
            part="segments.favourable",
        ),
        "favourable_ratio": Measure(
            "favourable ratio",
            None,
            "The favourable rate over the reference group's.",
            part="segments.favourable",
        ),
        "false_positive_ratio": Measure(
            "false positive ratio", None, "The false positive rate over the reference group's."
        ),
        "false_negative_ratio": Measure(
            "false negative ratio", None, "The false negative rate over the reference group's."
        ),
        "error_ratio": Measure(
            "error ratio",
            None,
            "The share of wrong decisions, the MAE or the pinball loss, over the reference group's.",
        ),
    }
)
