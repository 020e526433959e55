"""The performance section's part of results.json."""

from audit.results.base import Curve, Estimate, Record
from audit.results.measures import Measure, declared


class Band(Record):
    """One of up to ten bands of the labelled rows, by score. Equal scores are never split."""

    rows: int
    share: float  # of the weight, or of the exposure
    low: float  # the scores that it spans
    high: float
    predicted: float | None  # the mean; None for a quantile, or a class's score that isn't a probability
    actual: Estimate  # share of positive rows, mean outcome, outcomes per unit of exposure, or coverage
    actual_expected: Estimate | None = None  # probabilities and rate models
    # Binary and rate models: its outcome over everyone's, and the share of outcomes from the top to here.
    lift: float | None = None
    captured: float | None = None


class Direction(Record):
    """Whether higher scores go with higher outcomes."""

    label: str | None  # the class whose score it is
    # 1 in the outcomes' own order, 0 by chance, -1 in reverse. For a class it is twice the AUC, less one.
    gini: float
    p_value: float  # the chance that an unrelated score has a Gini this low


class Calibration(Record):
    """Score deciles. Multiclass: the top class's probability, against whether that class is right."""

    bands: list[Band]  # from the highest scores down
    p_value: float | None = None  # of every band's outcome matching its prediction
    worst: int | None = None  # position of the band that is furthest off for its noise
    ruled_out: int = 0  # rows whose own class was given a probability of 0
    directions: list[Direction] = []


class OtherRows(Record):
    """The calibration of the rows outside some periods or grades. None: there is nothing to judge."""

    p_value: float | None = None
    error: float | None = None


class Confusion(Record):
    classes: list[str]
    rows: list[list[int]]  # actual down, decided across
    shares: list[list[float]]  # the same cells as shares of all labelled rows


class ClassPerformance(Record):
    """One class against the rest."""

    name: str
    rows: int
    measures: dict[str, Estimate]  # roc_auc, ks, average_precision, precision, recall, actual_expected


class Residuals(Record):
    """Actual less predicted, binned."""

    edges: list[float]  # of the histogram; the outer bins also hold whatever lies beyond
    shares: list[float]
    predicted: list[float]  # the mean prediction of each of up to twenty bands, ascending
    quantiles: list[list[float]]  # for each band, the residual's 5th, 25th, 50th, 75th and 95th percentiles


class Uncalibrated(Record):
    """The probabilities that the model would give without its calibrator, on the audited rows."""

    measures: dict[str, Estimate]  # with the keys of `performance`
    bands: list[Band]


class PerformanceEvidence(Record):
    # Beside `performance`, with the same keys.
    train_performance: dict[str, Estimate] = {}
    trivial_performance: dict[str, Estimate] = {}
    trivial: str | None = None  # what the trivial baseline does, as a sentence
    headline: str | None = None  # the key of the measure to lead with
    # Where that is a loss: the share of the trivial baseline's that the model saves, on the same rows.
    saved_loss: Estimate | None = None
    train_saved_loss: Estimate | None = None
    deviance_power: float | None = None  # rate models: 1 is Poisson, 2 is gamma
    roc: Curve | None = None  # binary: false positive rate across, recall up
    calibration: Calibration | None = None
    uncalibrated: Uncalibrated | None = None
    confusion: Confusion | None = None
    classes: list[ClassPerformance] = []  # multiclass
    residuals: Residuals | None = None
    # Not for showing: each measure's sampling error by random fold of the rows, for paired comparisons.
    folds: dict[str, list[float]] = {}

    @property
    def errors_grow_with_the_mean(self) -> bool:
        """As for counts and costs, where even a perfect model has larger errors in a group of higher risk."""
        return (self.deviance_power or 0) > 0


class PerformanceResult(PerformanceEvidence):
    # Of the audited rows: the measures that apply, in the order to show.
    performance: dict[str, Estimate] = {}


PERFORMANCE_MEASURES = declared(
    {
        "roc_auc": Measure(
            "AUC",
            "higher",
            "The chance that a row of the class outscores a row that isn't; a tie counts half.",
        ),
        "gini": Measure("Gini", "higher", "Twice the AUC, less one."),
        "ks": Measure("KS", "higher", "The widest gap between the two classes' score distributions."),
        "average_precision": Measure("average precision", "higher", "Precision, averaged over all recalls."),
        "log_loss": Measure(
            "log loss",
            "lower",
            "Minus the mean log of the probability given to the outcome, taken as at least 2.2e−16.",
        ),
        "brier": Measure(
            "Brier score",
            "lower",
            "The mean squared error of the probability, summed over classes if there are more than two.",
        ),
        "accuracy": Measure("accuracy", "higher", "The share of decisions that are right.", share=True),
        "balanced_accuracy": Measure(
            "balanced accuracy", "higher", "The mean of the classes' recalls.", share=True
        ),
        "precision": Measure(
            "precision", "higher", "The share of positive decisions that are right.", share=True
        ),
        "recall": Measure("recall", "higher", "The share of positive rows decided as positive.", share=True),
        "false_positive_rate": Measure(
            "false positive rate", "lower", "The share of negative rows decided as positive.", share=True
        ),
        "r2": Measure("R²", "higher", "The share of the target's variance that the model explains."),
        "rmse": Measure("RMSE", "lower", "The root of the mean squared error, in the target's units."),
        "mae": Measure("MAE", "lower", "The mean absolute error, in the target's units."),
        "bias": Measure("mean residual", None, "Actual less predicted, on average; 0 is ideal."),
        "pinball_loss": Measure(
            "pinball loss",
            "lower",
            "The mean distance from the outcome, times the quantile where the prediction is too low "
            "and one less the quantile where it is too high.",
        ),
        "coverage": Measure(
            "coverage",
            None,
            "The share of outcomes at or below the prediction, to be set against the quantile.",
            share=True,
        ),
        "deviance": Measure(
            "deviance", "lower", "The mean deviance of the model's own family, or Poisson's if it names none."
        ),
        "actual_expected": Measure(
            "actual / expected", None, "Total outcomes over total predicted; 1 is ideal."
        ),
        "calibration_error": Measure(
            "calibration error",
            "lower",
            "The root-mean-square gap between actual and predicted, or between coverage and the quantile, "
            "over up to ten bands of the score.",
        ),
    }
)
