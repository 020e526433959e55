"""The sentences of the performance section."""

from audit.errors import listing
from audit.results.base import Estimate
from audit.results.numbers import counted, interval, percent, point, shared_places, value, with_interval
from audit.sections.performance.result import Band, Confusion
from audit.sections.prose import capital, joined
from audit.sections.results import Results
from audit.sections.wording import measure_name, outcome_noun

__all__ = [
    "band_columns",
    "band_notes",
    "band_places",
    "class_measures",
    "decided_as",
    "headline",
    "measured_sets",
    "outcome_spread",
    "performance_chart_notes",
]


def headline(results: Results) -> str:
    """The leading measure of performance in a sentence; empty if there is none."""
    evidence = results.evidence
    if not results.performance and results.model.predicts != "mean":
        return absence.reason if (absence := results.absence("performance")) else ""
    key = evidence.headline
    if key is None or key not in results.performance or results.performance[key].value is None:
        return ""
    estimate = results.performance[key]
    bounds = f" (95% interval {text})" if (text := interval(estimate, key)) else ""
    others = [
        f"{point(measures[key], key, like=estimate)} {where}"
        for measures, where in [
            (evidence.train_performance, "on the training rows"),
            (evidence.trivial_performance, "for the trivial baseline"),
        ]
        if key in measures and measures[key].value is not None
    ]
    against = f", against {listing(others)}" if others else ""
    rows = "audited rows"
    if evidence.test and evidence.test.labelled < evidence.test.rows:
        weightless = evidence.test.labelled < evidence.test.rows - results.data.test.unlabelled
        having = "a label and a weight above zero" if weightless else "a label"
        rows = f"{counted(evidence.test.labelled, 'audited row')} with {having}"
    weighted = ", by weight," if results.data.weight else ""
    return joined(
        f"{capital(measure_name(key))}{weighted} is {point(estimate, key)} on the {rows}{bounds}{against}.",
        _saving(evidence.saved_loss, key),
    )


def _saving(saved: Estimate | None, key: str) -> str:
    """The two losses' own intervals can overlap even where the model is clearly the better."""
    if not saved or saved.value is None:
        return ""
    bounds = "" if saved.low is None else f" ({percent(saved.low)} to {percent(saved.high)})"
    return f"On the same rows, the model saves {percent(saved.value)}{bounds} of the baseline's {measure_name(key)}."


def _bands(results: Results) -> list[Band]:
    return results.evidence.calibration.bands if results.evidence.calibration else []


def outcome_spread(results: Results) -> str:
    """How the outcome differs from the lowest scores to the highest or, for a quantile model, its coverage."""
    model, bands = results.model, _bands(results)
    if model.quantile is not None:
        coverage = with_interval(results.performance.get("coverage"), "coverage")
        return (
            f"Coverage, the share of outcomes at or below the prediction, is {coverage}; "
            f"the model aims at {value(100 * model.quantile)}%."
        )
    if len(bands) < 2 or model.task == "multiclass":
        return ""
    printed_like = "accuracy" if model.task == "binary" else ""  # accuracy is printed as a percentage
    ends = sorted((bands[-1], bands[0]), key=lambda band: band.low)
    lowest, highest = (point(band.actual, printed_like) for band in ends)
    return (
        f"The {outcome_noun(results)} is {lowest} in the lowest band of scores and {highest} in the highest."
    )


def measured_sets(results: Results) -> dict[str, dict[str, Estimate]]:
    """The measures for each column of the table, by its heading."""
    sets = {
        "Audited rows": results.performance,
        "Training rows": results.evidence.train_performance,
        "Trivial baseline": results.evidence.trivial_performance,
    }
    return {heading: measures for heading, measures in sets.items() if measures}


def performance_chart_notes(results: Results, why_no_bands: str = "") -> list[str]:
    bands, notes = _bands(results), []
    if bands:
        notes.append("Each dot is one band of scores, with its 95% interval.")
    if bands and (bands[0].predicted is not None or results.model.quantile is not None):
        notes.append("A calibrated model's dots lie near the dashed line.")
    if why_no_bands:
        notes.append(why_no_bands)
    if results.evidence.confusion:
        notes.append("The matrix is shaded by each cell's share of its actual class.")
    if results.evidence.residuals:
        notes.append("Residuals are in the target's units.")
    return notes


def band_places(bands: list[Band]) -> int:
    """The decimal places for the bands' scores. The highest score mustn't cost the others a digit."""
    ends = sorted({abs(x) for band in bands for x in (band.low, band.high)})
    return shared_places(ends[:-1] if len(ends) > 2 else ends, 3 if len(ends) > 2 or ends[-1] != 1 else 4)


def band_columns(results: Results) -> dict[str, float]:
    """The headings of the table of bands, and their widths."""
    bands = _bands(results)
    columns = {"Scores": 19.0, "Rows": -9}
    if bands[0].predicted is not None:
        columns["Predicted"] = -11
    columns["Actual" if results.model.quantile is None else "Coverage"] = -22
    if any(band.actual_expected for band in bands):
        columns["Actual / expected"] = -22
    if any(band.lift is not None for band in bands):
        columns |= {"Lift": -7, "Captured": -10}
    return columns


def band_notes(results: Results) -> list[str]:
    notes = [
        "Equal scores are never split, so bands can differ in size. Bounds can be wider than the scores."
    ]
    if results.model.task == "multiclass":
        notes.append("The score is the top class's, and the outcome is whether that class is right.")
    if results.model.quantile is not None:
        notes.append(
            "In the calibration error, an outcome that equals its prediction counts on whichever side is "
            "nearer the quantile."
        )
    if "Lift" in band_columns(results):
        notes.append(
            "Lift is a band's outcome over everyone's; "
            "captured is the share of all outcomes from the top down to it."
        )
    return notes


def class_measures(results: Results) -> list[str]:
    return list(dict.fromkeys(key for each in results.evidence.classes for key in each.measures))


def decided_as(confusion: Confusion, actual: int) -> str:
    """One row of the matrix without its zeros, from the commonest down."""
    counts = sorted(zip(confusion.classes, confusion.rows[actual], strict=True), key=lambda pair: -pair[1])
    return "; ".join(f"{rows:,} as {name}" for name, rows in counts if rows) or "None"
