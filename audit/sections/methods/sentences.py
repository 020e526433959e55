"""The sentences of the methods section."""

from audit.results.attribution import BAR_ERRORS, Explainers
from audit.results.measures import MEASURES
from audit.results.numbers import counted, value
from audit.sections.examples.sentences import SHAP_KINDS
from audit.sections.importance.sentences import correlation_scope
from audit.sections.prose import capital
from audit.sections.results import Results
from audit.sections.wording import SOURCES

__all__ = [
    "correlation_scope",
    "error_meaning",
    "measure_definitions",
    "measure_notes",
    "row_samples",
    "shap_method",
]


def row_samples(results: Results) -> list[str]:
    return [
        f"{capital(cap.method)}: {counted(cap.rows)} of {counted(cap.of, 'row')}." for cap in results.caps
    ]


def _measures_used(results: Results) -> list[str]:
    by_segment = [key for segment in results.evidence.segments for key in segment.measures]
    return [key for key in dict.fromkeys([*results.performance, *by_segment]) if key in MEASURES]


def measure_definitions(results: Results) -> list[tuple[str, str]]:
    """Each measure in the report, and its meaning as it reads after a colon."""
    used = [MEASURES[key] for key in _measures_used(results)]
    return [(capital(each.name), each.meaning[0].lower() + each.meaning[1:]) for each in used]


def measure_notes(results: Results) -> list[str]:
    used, power, notes = _measures_used(results), results.evidence.deviance_power, []
    if "deviance" in used and power is not None:
        family = {1.0: "Poisson's", 2.0: "the gamma's"}.get(power, f"Tweedie's, of power {value(power)}")
        over = ", and is a mean over the rows, not over their exposure" if results.data.exposure else ""
        notes.append(f"The deviance is {family}{over}.")
    if results.data.exposure:
        notes.append(
            "Mean outcomes, mean predictions and the calibration error are per unit of exposure. "
            "Residuals and the other errors set a row's outcome against its rate times its exposure."
        )
    if results.model.task == "multiclass" and "roc_auc" in used:
        notes.append(
            "AUC, Gini and average precision are plain means over the classes, each against the rest."
        )
    if results.model.scores == "falling_points" and "roc_auc" in used:
        notes.append("Here a row outscores another if it has fewer points.")
    return notes


def shap_method(explainers: Explainers) -> str:
    text = f"Here they are {SHAP_KINDS[explainers.shap_kind]}"
    if explainers.background:
        rows = counted(explainers.background_rows, "row")
        text += f", against {rows} of the {SOURCES[explainers.background]} data"
    return f"{text}."


def error_meaning(results: Results) -> str:
    if not any(example.shap and example.shap.errors for example in results.examples):
        return ""
    return (
        f"In simulations, an estimate lay within {BAR_ERRORS} standard errors of the exact value for that "
        "background more than nine times in ten."
    )
