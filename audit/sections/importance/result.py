"""The importance section's part of results.json."""

from audit.results.base import Estimate, Record, Z
from audit.results.measures import Measure, declared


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
        return Estimate(value=self.mean, low=self.mean - Z * error, high=self.mean + Z * error)

    @property
    def whisker(self) -> tuple[float | None, float | None]:
        """The 95% interval or, where there is no standard error, one standard deviation over the shuffles."""
        if self.error is not None:
            return self.estimate.low, self.estimate.high
        return (self.mean - self.std, self.mean + self.std) if self.std else (None, None)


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


class Alone(Record):
    """How well one feature predicts the outcome without the model."""

    feature: str
    gini: Estimate  # normalised: 0 for chance or worse, and 1 for a perfect order
    like_first: bool  # it orders the rows much as the strongest feature does
    of_blank: float | None = None  # the Gini of being blank or not, if `min_group` rows are each


class Importances(Record):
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
    alone: list[Alone] = []


class Correlation(Record):
    features: tuple[str, str]
    correlation: float  # Spearman's


class ImportanceEvidence(Record):
    correlations: list[Correlation] = []  # strong pairs only, from the strongest down
    # Among very many features, only these were compared with all the others. None: every pair was compared.
    correlations_of: list[str] | None = None


class ImportanceResult(ImportanceEvidence):
    importance: Importances


IMPORTANCE_MEASURES = declared(
    {
        "importance": Measure(
            "permutation importance",
            None,
            "The drop in the metric when a feature is shuffled.",
            of_feature="always",
            part="importance.test",
        ),
        "gini_alone": Measure(
            "Gini alone",
            None,
            "How well one feature orders the outcomes without the model.",
            of_feature="always",
            part="importance.test",
        ),
    }
)
