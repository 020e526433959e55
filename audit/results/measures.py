"""Every measure that a run reports and a gate can name."""

from typing import Literal, NamedTuple


class Measure(NamedTuple):
    name: str  # as it reads inside a sentence
    better: Literal["higher", "lower"] | None  # None: neither direction is better
    meaning: str
    share: bool = False  # a share of rows, which reads well as a percentage


MEASURES: dict[str, Measure] = {
    "roc_auc": Measure(
        "AUC", "higher", "The chance that a row of the class outscores a row that isn't; a tie counts half."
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
    "accuracy": Measure("accuracy", "higher", "The share of decisions that are right.", True),
    "balanced_accuracy": Measure("balanced accuracy", "higher", "The mean of the classes' recalls.", True),
    "precision": Measure("precision", "higher", "The share of positive decisions that are right.", True),
    "recall": Measure("recall", "higher", "The share of positive rows decided as positive.", True),
    "false_positive_rate": Measure(
        "false positive rate", "lower", "The share of negative rows decided as positive.", True
    ),
    "false_negative_rate": Measure(
        "false negative rate", "lower", "The share of positive rows decided as negative.", True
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
        True,
    ),
    "deviance": Measure(
        "deviance", "lower", "The mean deviance of the model's own family, or Poisson's if it names none."
    ),
    "actual_expected": Measure("actual / expected", None, "Total outcomes over total predicted; 1 is ideal."),
    "calibration_error": Measure(
        "calibration error",
        "lower",
        "The root-mean-square gap between actual and predicted, or between coverage and the quantile, "
        "over up to ten bands of the score.",
    ),
    "psi": Measure("PSI", "lower", "How far a distribution has moved from the training rows'."),
    "overlap": Measure("overlap", "lower", "The share of audited rows that repeat a training row.", True),
    "missing": Measure("missing share", "lower", "The share of a feature's values that are blank.", True),
    "importance": Measure(
        "permutation importance", None, "The drop in the metric when a feature is shuffled."
    ),
    "mean_prediction": Measure("mean prediction", None, "The mean score or predicted value."),
    "mean_actual": Measure("mean outcome", None, "The mean of the target, or the share of positive rows."),
    "selection_rate": Measure("selection rate", None, "The share of rows decided as positive.", True),
    "favourable_rate": Measure("favourable rate", None, "The share of decisions that aren't adverse.", True),
    "favourable_ratio": Measure("favourable ratio", None, "The favourable rate over the reference group's."),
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


class FigureKey(NamedTuple):
    measure: str
    feature: str | None = None
    segment: tuple[str, ...] = ()
    group: str | None = None
