"""The model's curve over each challenger's, and double lift charts."""

from audit.charts.panel import Panel
from audit.charts.plot import Plot
from audit.charts.style import ACCENT, GREY, INK, ORANGE
from audit.charts.ticks import limits
from audit.results.base import Curve
from audit.results.numbers import number, point
from audit.sections.challengers.checks import better
from audit.sections.challengers.result import Contest
from audit.sections.challengers.wording import contest_measure
from audit.sections.results import Results
from audit.sections.wording import mass_noun

__all__ = ["contests"]

_HEIGHT = 186
# By the deciding measure: the title, and the names of the x and y axes.
_CURVES = {
    "roc_auc": ("ROC curves", "False positive rate", "Recall"),
    "lorenz_gini": ("Lorenz curves", "Share of {mass}, from the lowest scores up", "Share of outcomes"),
    "normalised_gini": ("Outcome by score", "Share of {mass}, from the lowest scores up", "Mean outcome"),
}


def contests(results: Results) -> list[Panel]:
    """A benchmark is drawn only if it is clearly ahead, so that a plain report stays short."""
    mass, panels = mass_noun(results), []
    ahead = {case.name for case in better(results).cases}
    for one in results.challengers:
        if one.curve and one.model_curve and (one.source or one.name in ahead):
            panels.append(_curves(one, one.model_curve, one.curve, mass))
        if one.double_lift:
            panels.append(_double_lift(one, mass))
    return panels


def _curves(one: Contest, model: Curve, other: Curve, mass: str) -> Panel:
    key = one.by or ""
    title, x_name, y_name = _CURVES[key]
    alt = f"{contest_measure(key)}: the model's is {point(one.model[key])}, the other's {point(one.measures[key])}."
    plot = Plot(f"{title}: {one.name}", alt, y_name=y_name, y_values=[*model.y, *other.y], height=_HEIGHT)
    plot.x_numbers(limits([0, 1]), x_name.format(mass=mass))
    if key != "normalised_gini":
        plot.marks("line", [(0, 0), (1, 1)], GREY, linewidth=0.5)
    plot.marks("line", zip(model.x, model.y, strict=True), ACCENT)
    plot.marks("dashes", zip(other.x, other.y, strict=True), ORANGE)
    name = "Benchmark" if one.kind == "benchmark" else "Challenger"
    plot.key([("line", ACCENT, "Model"), ("dashes", ORANGE, name)], right=True)
    return plot


def _double_lift(one: Contest, mass: str) -> Panel:
    bands = one.double_lift
    alt = "; ".join(
        f"actual {point(band.actual)}, model {number(band.model)}, challenger {number(band.challenger)}"
        for band in bands
    )
    ys = [y for band in bands for y in (band.model, band.challenger, *dict(band.actual).values())]
    y_name = "Rate" if mass == "exposure" else "Mean"
    plot = Plot(f"Double lift: {one.name}", alt, y_name=y_name, y_values=ys, height=_HEIGHT)
    plot.x_numbers((0.5, len(bands) + 0.5), "Band of challenger / model, from the lowest up", whole=True)
    plot.marks("line", enumerate((band.model for band in bands), 1), ACCENT)
    plot.marks("dashes", enumerate((band.challenger for band in bands), 1), ORANGE)
    plot.estimates(range(1, len(bands) + 1), [band.actual for band in bands], colour=INK)
    plot.key(
        [("dot", INK, "Actual"), ("line", ACCENT, "Model"), ("dashes", ORANGE, "Challenger")], right=True
    )
    return plot
