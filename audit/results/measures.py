"""Every measure that a run reports and a gate can name."""

from typing import Literal, NamedTuple


class Measure(NamedTuple):
    name: str  # as it reads inside a sentence
    better: Literal["higher", "lower"] | None  # None: neither direction is better
    meaning: str
    share: bool = False  # a share of rows, which reads well as a percentage


MEASURES: dict[str, Measure] = {
    "roc_auc": Measure("AUC", "higher", "The chance that a row of the class outscores a row that isn't."),
    "gini": Measure("Gini", "higher", "Twice the AUC, less one."),
    "ks": Measure("KS", "higher", "The widest gap between the two classes' score distributions."),
    "average_precision": Measure("average precision", "higher", "Precision, averaged over all recalls."),
    "log_loss": Measure("log loss", "lower", "Minus the mean log of the probability given to the outcome."),
    "brier": Measure("Brier score", "lower", "The mean squared error of the probabilities."),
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
    "deviance": Measure("deviance", "lower", "The mean deviance of the model's own family."),
    "actual_expected": Measure("actual / expected", None, "Total outcomes over total predicted; 1 is ideal."),
    "calibration_error": Measure(
        "calibration error", "lower", "The root-mean-square gap between actual and predicted, over deciles."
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
        "error ratio", None, "The share of wrong decisions, or the MAE, over the reference group's."
    ),
}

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
    "deviance",
    "r2",
    "rmse",
    "mae",
    "error_ratio",
    "false_positive_rate",
    "false_positive_ratio",
    "false_negative_rate",
    "false_negative_ratio",
)
