"""Importance, dependence, explanations of single rows, and their reconciliation."""

from typing import Literal

from pydantic import Field

from audit.results.base import Estimate, Record, Value
from audit.results.reasons import Reason

ShapKind = Literal["path_dependent", "interventional", "linear", "library", "enumerated", "estimated"]
# In an example's contributions: the sum for the redacted features and those that cover them.
POOLED = "redacted features"
_Z = 1.959963984540054  # standard errors to each side of a 95% interval


class Importance(Record):
    feature: str
    mean: float
    std: float | None = None  # over the repeats of a permutation
    error: float | None = None  # standard error of the mean from both the shuffles and the sample of rows

    @property
    def estimate(self) -> Estimate:
        error = self.std if self.error is None else self.error
        if error is None:
            return Estimate(value=self.mean)
        return Estimate(value=self.mean, low=self.mean - _Z * error, high=self.mean + _Z * error)


class Swarm(Record):
    """One feature's SHAP values, binned so that rows can't be put back together."""

    feature: str
    shap: list[float]  # centres of the occupied bins
    # Rows in each bin by the feature's own value: five fifths from low to high, then missing or categorical.
    counts: list[list[int]]
    end_rows: int = 1  # this many of the most extreme rows at each end are drawn together


class Ranks(Record):
    feature: str
    test: int | None = None
    train: int | None = None
    impurity: int | None = None
    shap: int | None = None


class ImportanceResults(Record):
    """Each list runs from the most important feature down, and is empty where it doesn't apply."""

    metric: str | None = None
    repeats: int = 0
    test_score: float | None = None  # the metric with nothing shuffled
    train_score: float | None = None
    test: list[Importance] = []
    train: list[Importance] = []
    groups: list[Importance] = []
    impurity: list[Importance] = []
    shap: list[Importance] = []  # mean absolute value
    shap_groups: list[Importance] = []
    swarms: list[Swarm] = []  # the top features only
    ranks: list[Ranks] = []


class LocalEffects(Record):
    """Accumulated local effects, centred on the mean prediction so that they share dependence's axis."""

    correlated_with: str
    correlation: float
    grid: list[float]
    effect: list[float]


class Dependence(Record):
    feature: str
    kind: Literal["number", "category", "date"]
    grid: list[Value]  # dates are ISO text; None, last, is "missing"
    average: list[float]
    label: str | None = Field(None, alias="class")  # the class that `average` and `ice` are for
    by_class: dict[str, list[float]] = {}  # multiclass: every class's average
    ice: list[list[float]] = []  # each the mean of `ice_rows` similar rows, drawn anew for each feature
    ice_rows: int = 1
    share: list[float]  # of the rows nearest to each grid point
    # Numbers and dates: the share of rows whose own curve moves against each direction by a material amount.
    falling_share: float | None = None
    rising_share: float | None = None
    # The share whose curve ends lower, or higher, than it starts, by however little.
    ends_lower_share: float | None = None
    ends_higher_share: float | None = None
    ale: LocalEffects | None = None


class PairDependence(Record):
    features: tuple[str, str]
    dates: tuple[bool, bool] = (False, False)  # whether each grid holds dates, as ISO text
    grids: tuple[list[Value], list[Value]]
    average: list[list[float]]  # first feature down, second across
    label: str | None = Field(None, alias="class")


class Attribution(Record):
    base: float
    contributions: dict[str, float]
    groups: dict[str, float] = {}
    residual: float  # base + contributions - output


class Placement(Record):
    """Where an example's value lies in the audited data. Percentiles run from 0 to 1."""

    value: Value = None
    redacted: bool = False  # then nothing else is given
    percentile: float | None = None
    mean_percentile: float | None = None
    z_score: float | None = None
    share: float | None = None  # missing and categorical values: the share of rows with the same
    outside: bool = False  # beyond the range or levels of the training rows
    far_outside: bool = False  # a number or date, further than a fresh sample's extremes would be


class Example(Record):
    id: str | list[str]
    why: list[Literal["named", "highest", "lowest", "error"]]
    label: str | None = Field(None, alias="class")  # the class explained
    prediction: float  # for that class
    output: float  # the model's own, in its units
    decision: str | None = None  # the class decided
    actual: Value = None
    adverse: bool | None = None
    lorax: Attribution | None = None
    shap: Attribution | None = None
    distribution: dict[str, Placement]
    reasons: list[Reason] = []

    @property
    def name(self) -> str:
        return self.id if isinstance(self.id, str) else " / ".join(self.id)


class Explainers(Record):
    """How the explanations were made."""

    shap_kind: ShapKind
    background: Literal["train", "test"] | None = None
    background_rows: int | None = None
    label: str | None = Field(None, alias="class")  # None for multiclass: each row's predicted class
    mean_output: float | None = None  # over the audited rows, to set beside the base values
