"""Everything that the performance section shows."""

from typing import Any

from audit.results.base import Estimate
from audit.sections.performance import breakdowns
from audit.sections.performance.calibration import calibrate, residuals
from audit.sections.performance.direction import directions
from audit.stats import measures as performance
from audit.stats.intervals import estimates
from audit.stats.outcomes import Outcomes

# Any sample would give a constant score these same values, so they have no interval.
_FIXED_WHEN_TRIVIAL = {"roc_auc", "gini", "ks", "balanced_accuracy", "recall", "false_positive_rate"}


def about_performance(
    rows: Outcomes, train: Outcomes | None, least: int
) -> tuple[dict[str, Estimate], dict[str, Any]]:
    if rows.policy.why_unjudged:
        return {}, {}
    measured = performance.measure(rows)
    calibration, error = calibrate(rows, least)
    trivial, sentence = breakdowns.trivial(rows, train)
    beside = {"trivial_performance": trivial} | ({"train_performance": train} if train else {})
    fields: dict[str, Any] = {key: estimates(performance.measure(other)) for key, other in beside.items()}
    for key in _FIXED_WHEN_TRIVIAL & fields["trivial_performance"].keys():
        fields["trivial_performance"][key] = Estimate(value=fields["trivial_performance"][key].value)
    if rows.comparable:
        measured["calibration_error"] = error
        for key, other in beside.items():
            fields[key]["calibration_error"] = calibrate(other, least)[1].estimate
    if rows.policy.task == "regression":
        fields["residuals"] = residuals(rows, least)
    else:
        fields["confusion"] = breakdowns.confusion(rows)
    if rows.policy.task == "binary":
        fields["roc"] = rows.separations[0].roc()
    if rows.policy.task == "multiclass":
        fields["classes"] = breakdowns.by_class(rows)
    found = estimates(measured)
    return found, fields | {
        "calibration": calibration.model_copy(update={"directions": directions(rows)}),
        "trivial": sentence,
        "deviance_power": rows.power,
        "headline": breakdowns.headline(found),
        "folds": breakdowns.fold_influences(measured, len(rows.y), least),
    }
