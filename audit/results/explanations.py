"""Importance, dependence, explanations of single rows, and their reconciliation."""

from typing import Literal

from pydantic import Field

from audit.results.base import Record, Value

ShapKind = Literal["path_dependent", "interventional", "linear", "library", "enumerated", "estimated"]


class Importance(Record):
    feature: str
    mean: float
    std: float | None = None  # over the repeats of a permutation
    error: float | None = None  # standard error of the mean from both the shuffles and the sample of rows


class Swarm(Record):
    """One feature's SHAP values, binned so that rows can't be put back together."""

    feature: str
    shap: list[float]  # centres of the occupied bins
    # Rows in each bin by the feature's own value: five fifths from low to high, then missing or categorical.
    counts: list[list[int]]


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
    kind: Literal["number", "category"]
    grid: list[Value]  # None, last, is "missing"
    average: list[float]
    label: str | None = Field(None, alias="class")  # the class that `average` and `ice` are for
    by_class: dict[str, list[float]] = {}  # multiclass: every class's average
    ice: list[list[float]] = []  # a sample of single rows' curves, drawn anew for each feature and sorted
    share: list[float]  # of the rows nearest to each grid point
    # Numbers only: the share of rows whose own curve moves against each direction by a material amount.
    falling_share: float | None = None
    rising_share: float | None = None
    ale: LocalEffects | None = None


class PairDependence(Record):
    features: tuple[str, str]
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


class Reason(Record):
    factor: str  # a pattern or a feature
    code: str | None = None
    text: str
    contribution: float  # towards the adverse end, in the model's units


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


class ReasonCount(Record):
    factor: str
    code: str | None = None
    text: str
    features: list[str]
    first: float  # the share of adverse decisions for which it is the first reason
    among: float  # and for which it is any of the reasons


class ReasonsSummary(Record):
    reference: Literal["all", "near_threshold"]
    reference_rows: int
    top: int
    adverse_rows: int
    explained_rows: int
    without_reason: int  # explained rows that no factor counts against
    counts: list[ReasonCount]
    # For each protected feature, the explained rows for which it is part of a reason and itself counts against.
    protected: dict[str, int] = {}


class Explainers(Record):
    """How the explanations were made."""

    shap_kind: ShapKind
    background: Literal["train", "test"] | None = None
    background_rows: int | None = None
    label: str | None = Field(None, alias="class")  # None for multiclass: each row's predicted class
    mean_output: float | None = None  # over the audited rows, to set beside the base values


class Reconciliation(Record):
    """Additivity over every explained row. The four figures are those of the row with the largest residual."""

    rows: int
    base: float | None  # None stands for a figure that isn't finite
    total: float | None
    output: float | None
    residual: float | None
    tolerance: float
    # The largest gap between the inverse link of base + contributions and the model's prediction.
    link_residual: float | None = None
    link_tolerance: float | None = None  # None: the model has no link

    @property
    def adds_up(self) -> bool:
        return self.residual is not None and abs(self.residual) <= self.tolerance

    @property
    def holds(self) -> bool:
        """It adds up and, through the link, gives the prediction."""
        gap, limit = self.link_residual, self.link_tolerance
        return self.adds_up and (limit is None or (gap is not None and gap <= limit))


class Agreement(Record):
    """Two computations of the same numbers."""

    rows: int
    difference: float | None  # the largest; None if one isn't finite
    tolerance: float
    disagreeing_rows: int
    against: str


class Integrity(Record):
    """Where one is None, `Results.gaps` has the reason under the check's code."""

    lorax: Reconciliation | None = None
    shap: Reconciliation | None = None
    reasons: Reconciliation | None = None
    cross_check: Agreement | None = None
    fidelity: Agreement | None = None
    score_match: Agreement | None = None
