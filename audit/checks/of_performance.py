"""Findings about how well the model predicts."""

from audit.checks.phrases import Outcome, absent, quiet, warn
from audit.methods.intervals import errors_apart
from audit.results.base import Estimate
from audit.results.measures import MEASURES
from audit.results.numbers import number, percent, point, with_interval
from audit.results.performance import Band
from audit.results.run import Results

NO_LABELS = "The audited rows have no labels."
# Limits on the skill lost between training and audited rows. A forest's trees each fit their own rows
# exactly, by design, and averaging undoes most of that: a gap that would condemn another model is normal.
LOST_SKILL, FOREST_LOST_SKILL = 0.15, 0.40
SIGNIFICANT = 0.01


def skill(results: Results, performance: dict[str, Estimate]) -> float | None:
    """0 for a trivial model and 1 for a perfect one: Gini, R², or the share of deviance explained."""
    for key in ("gini", "deviance", "r2"):
        if key not in performance or (value := performance[key].value) is None:
            continue
        if key != "deviance":
            return value
        if (trivial := results.evidence.trivial_performance.get(key)) and trivial.value:
            return 1 - value / trivial.value
    return None


def lost_skill(results: Results) -> float | None:
    train, test = skill(results, results.evidence.train_performance), skill(results, results.performance)
    return None if train is None or test is None else train - test


def overfit(results: Results) -> Outcome:
    key, lost = results.evidence.headline, lost_skill(results)
    if not results.performance:
        return absent(results, "performance", NO_LABELS)
    if key is None or lost is None:
        return absent(
            results, "performance.train", "The training and audited rows share no measure of skill."
        )
    train, test = results.evidence.train_performance[key], results.performance[key]
    figures = (
        f"{MEASURES[key].name} is {point(train, key)} on the training rows and "
        f"{with_interval(test, key)} on the audited rows"
    )
    if lost < LOST_SKILL:
        return quiet(f"The model does little or no worse on the audited rows: {figures}.")
    if abs(errors_apart(train, test)) < 2.5:
        return quiet(f"The gap is within sampling noise: {figures}.")
    if results.model.averaged and lost < FOREST_LOST_SKILL:
        return quiet(
            f"A forest fits its own rows closely by design, so rely on the audited figure alone: {figures}."
        )
    return warn(f"The model does much worse on rows that it wasn't trained on: {figures}.")


def _material_error(results: Results, bands: list[Band]) -> float:
    """The calibration error from which a reader should care."""
    level = sum(band.share * (band.actual.value or 0) for band in bands)
    if results.model.task == "multiclass":
        return 0.05
    if results.model.task == "binary":
        return min(0.05, 0.2 * min(level, 1 - level))
    if "deviance" in results.performance:
        return 0.15 * abs(level)
    trivial = results.evidence.trivial_performance.get("rmse")
    return 0.15 * (trivial.value or 0) if trivial else 0.0


def calibration(results: Results) -> Outcome:
    found, error = results.evidence.calibration, results.performance.get("calibration_error")
    if not found or found.p_value is None or found.worst is None or not error or error.value is None:
        return absent(results, "calibration", NO_LABELS)
    show = number if results.model.task == "regression" else percent
    size = number(error.value, 2)
    if results.model.task != "regression":
        size = f"{number(100 * error.value, 2)} percentage points"
    if found.p_value >= SIGNIFICANT:
        return quiet(f"By decile, predictions are typically off by {size}, which is within sampling noise.")
    if error.value < _material_error(results, found.bands):
        return quiet(f"By decile, predictions are typically off by {size}: more than noise, but small.")
    worst = found.bands[found.worst]
    return warn(
        f"Predictions can't be taken at face value: by decile they are typically off by {size}. "
        f"Where the model predicts {show(worst.predicted)}, the actual figure is {show(worst.actual.value)}."
    )
