"""What measures, units, scores and outcomes are called, in every section alike."""

from audit.results.base import Units
from audit.results.inputs import ModelInfo
from audit.results.measures import MEASURES
from audit.results.numbers import number, percent, value
from audit.sections.comparison.result import ModelNote
from audit.sections.naming import class_phrase, class_share
from audit.sections.results import Results

UNITS: dict[Units, str] = {
    "value": "the prediction's units",
    "probability": "probability",
    "log_odds": "log-odds",
    "log": "log units",
    "margin": "margin units",
    "probit": "probits",
    "cloglog": "complementary log-log units",
    "link": "the link function's units",
    "uncalibrated_probability": "uncalibrated probability",
    "uncalibrated_log_odds": "uncalibrated log-odds",
    "mean_log_odds": "members' mean log-odds",
    "mean_log": "members' mean log units",
    "transformed_target": "the transformed target's units",
    "score": "members' score units",
}
SOURCES = {"train": "training", "test": "audited"}
SAMPLES = {
    "in_sample": "the model's own training rows, as the owner states",
    "holdout": "held out from training, as the owner states",
    "out_of_time": "from a later period than training, as the owner states",
    None: "not stated to be held out from training",
}
_SCORERS = {
    "neg_brier_score": "brier",
    "neg_root_mean_squared_error": "rmse",
    "neg_mean_absolute_error": "mae",
    "neg_mean_poisson_deviance": "mean Poisson deviance",
}


def measure_name(key: str) -> str:
    return MEASURES[key].name if key in MEASURES else key.replace("_", " ")


def metric_change(scorer: str | None) -> str:
    """What a shuffle does to the metric: 'fall in AUC', 'rise in log loss'."""
    scorer = scorer or "the metric"
    name = measure_name(_SCORERS.get(scorer, scorer.removeprefix("neg_")))
    return f"{'rise' if scorer.startswith('neg_') else 'fall'} in {name}"


def score_name(results: Results, label: str | None = None) -> str:
    """What the model's prediction is."""
    model = results.model
    if model.predicts not in ("mean", "quantile"):
        return (
            f"{model.predicts} model's score" if model.predicts == "survival" else f"{model.predicts} score"
        )
    if model.absent and not (model.probabilistic and (model.classes or results.data.target)):
        return "score"
    if model.task == "regression":
        target = results.data.target and results.data.labels.get(results.data.target, results.data.target)
        name = f"predicted {target}" if target else "prediction"
        if model.predicts == "quantile":
            name = f"predicted {quantile_name(model)}" + (f" of {target}" if target else "")
        return f"{name} per unit of exposure" if results.data.exposure else name
    label = label or model.positive_class
    noun = "probability of" if model.probabilistic else "score for"
    return f"{noun} {'the predicted class' if label is None else class_phrase(results, label)}"


def quantile_name(model: ModelInfo) -> str:
    if model.quantile == 0.5:
        return "median"
    return "quantile" if model.quantile is None else f"{value(100 * model.quantile)}% quantile"


def outcome_noun(results: Results) -> str:
    """What the mean outcome of some rows is called, without an article."""
    if results.model.task == "regression":
        return "outcome per unit of exposure" if results.data.exposure else "mean outcome"
    return (
        class_share(results) if results.model.task == "binary" else "share of rows whose top class is right"
    )


def outcome_name(results: Results) -> str:
    return f"the {outcome_noun(results)}"


def mass_noun(results: Results) -> str:
    """What a share of the data is a share of."""
    return "exposure" if results.data.exposure else "rows"


def outcome_gap(results: Results, gap: float) -> str:
    """A difference between two mean outcomes, which are shares for a classifier or a quantile's coverage."""
    if results.model.task == "regression" and results.model.quantile is None:
        return number(gap, 2)
    return f"{number(100 * gap, 2)} percentage points"


def outcome_figure(results: Results, figure: float | None) -> str:
    if results.model.task == "regression" or figure is None:
        return number(figure)
    return percent(figure, 1 if figure >= 0.01 else 2)


def cut_off_text(model: ModelInfo | ModelNote) -> str:
    """Empty if none is set."""
    if model.points_cut_off:
        return f"{value(model.points_cut_off.points, 10)} points"
    return "" if model.threshold is None else value(model.threshold, 10)


def cut_off_noun(model: ModelInfo) -> str:
    """What the cut-off is set on. Elsewhere a scorecard's "score" is its probability, which may run the other way."""
    return "total" if model.points_cut_off else "score"


def all_clear(results: Results, code: str) -> str:
    """A check's own words, for a section's lead. Empty if it needs attention, as the section then opens with it."""
    return next(
        (check.message for check in results.checks if check.code == code and not check.needs_attention), ""
    )
