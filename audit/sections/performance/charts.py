"""How well the model predicts."""

from itertools import pairwise

from matplotlib.patches import Polygon, Rectangle

from audit.charts.cells import Cells
from audit.charts.panel import AXIS, TOP, Panel
from audit.charts.plot import Plot
from audit.charts.style import ACCENT, GREY, INK, MUTED, PALE, PANEL, SIZE, SMALL, SOFT, THIRD, WHITE
from audit.charts.text import width, wrap_apart
from audit.charts.ticks import limits
from audit.results.base import Curve
from audit.results.numbers import counted, number, percent, point
from audit.sections.naming import class_name, class_share
from audit.sections.performance.result import Band, Confusion, Residuals
from audit.sections.prose import capital
from audit.sections.results import Results

__all__ = ["MOST_CLASSES", "calibrator", "performance"]

MOST_CLASSES = 12
_HEIGHT = 196


def performance(results: Results) -> list[Panel]:
    evidence, panels = results.evidence, []
    three = (evidence.roc and evidence.confusion) or evidence.residuals
    across = THIRD if three and evidence.calibration else PANEL
    if evidence.roc:
        panels.append(_roc(evidence.roc, point(results.performance.get("roc_auc")), across))
    if evidence.calibration and evidence.calibration.bands:
        panels.append(_calibration(evidence.calibration.bands, results, across))
    if evidence.confusion:
        names = [class_name(results, each) for each in evidence.confusion.classes]
        panels.append(_confusion(evidence.confusion.model_copy(update={"classes": names}), across))
    if evidence.residuals:
        panels += [_residual_bands(evidence.residuals, across), _histogram(evidence.residuals, across)]
    return panels


def calibrator(results: Results) -> list[Panel]:
    before, after = results.evidence.uncalibrated, results.evidence.calibration
    assert before and after
    return [
        _calibration(before.bands, results, PANEL, "Before the calibrator", "Mean uncalibrated probability"),
        _calibration(after.bands, results, PANEL, "After the calibrator"),
    ]


def _roc(curve: Curve, auc: str, across: float) -> Panel:
    alt, aside = f"The area under it is {auc}.", f"AUC {auc}"
    plot = Plot(
        "ROC curve", alt, y_name="Recall", y_values=[0, 1], height=_HEIGHT, across=across, aside=aside
    )
    plot.x_numbers(limits([0, 1]), "False positive rate")
    plot.marks("dashes", [(0, 0), (1, 1)], GREY, linewidth=0.7)
    plot.marks("line", zip(curve.x, curve.y, strict=True), ACCENT, linewidth=1.8)
    return plot


def _calibration(
    bands: list[Band], results: Results, across: float, title: str = "", x_name: str = ""
) -> Panel:
    """Actual against predicted or, where scores aren't on the outcome's scale, against the score."""
    comparable = all(band.predicted is not None for band in bands)
    xs = [(band.low + band.high) / 2 if band.predicted is None else band.predicted for band in bands]
    ys = [
        y for band in bands for y in (band.actual.low, band.actual.value, band.actual.high) if y is not None
    ]
    actual, predicted = {
        "binary": (capital(class_share(results)), "Mean predicted probability"),
        "multiclass": ("Share of rows where the top class is right", "Mean probability of the top class"),
        "regression": ("Actual rate" if results.data.exposure else "Mean outcome", "Mean prediction"),
    }[results.model.task]
    title = title or ("Calibration by band" if comparable else "Outcome by band")
    quantile = results.model.quantile
    if quantile is not None:
        title, actual = "Coverage by band", "Share of outcomes at or below the prediction"
    alt = "; ".join(f"at {number(x)}, {point(band.actual)}" for x, band in zip(xs, bands, strict=True))
    ends = [min(xs + ys), max(xs + ys)]
    plot = Plot(
        title,
        f"{actual}: {alt}",
        y_name=actual,
        y_values=ends if comparable else [*ys, quantile],
        height=_HEIGHT,
        across=across,
    )
    if comparable:
        plot.x_numbers(limits(ends), x_name or predicted)
        plot.marks("dashes", zip(ends, ends, strict=True), GREY, linewidth=0.7)
    else:
        plot.x_numbers(limits(xs), "Middle of the band's scores")
    if quantile is not None:
        plot.marks("dashes", [(x, quantile) for x in plot.ax.get_xlim()], GREY, linewidth=0.7)
    plot.estimates(xs, [band.actual for band in bands])
    return plot


def _confusion(confusion: Confusion, across: float) -> Panel:
    totals = [sum(row) for row in confusion.rows]
    shown = sorted(sorted(range(len(totals)), key=lambda at: -totals[at])[:MOST_CLASSES])
    names = [confusion.classes[at] for at in shown]
    depths = [
        [confusion.rows[actual][decided] / (totals[actual] or 1) for decided in shown] for actual in shown
    ]
    panel = Cells(
        "Confusion matrix",
        "; ".join(
            f"actual {confusion.classes[at]}: {confusion.rows[at][at]:,} of {totals[at]:,} right"
            for at in shown
        ),
        rows=_one_line_each(names, across / 4),
        depths=depths,
        height=max(_HEIGHT, TOP + AXIS + 15 * len(shown)),
        across=across,
        aside="Rows" if len(shown) == len(totals) else f"The {len(shown)} commonest classes",
    )
    panel.ax.invert_yaxis()
    panel.y_name("Actual class")
    panel.name_columns(_one_line_each(names, panel.cell_width - 2), "Decided class")
    edges, end = [at + 0.5 for at in range(len(shown) - 1)], len(shown) - 0.5
    panel.lines([[(at, -0.5), (at, end)] for at in edges], WHITE, linewidth=1.8)
    panel.lines([[(-0.5, at), (end, at)] for at in edges], WHITE, linewidth=1.8)
    roomy = len(shown) <= 4
    for row, actual in enumerate(shown):
        for column, decided in enumerate(shown):
            text, ink = counted(confusion.rows[actual][decided]), WHITE if depths[row][column] > 0.55 else INK
            panel.write(
                (column, row),
                text,
                on=panel.ax.transData,
                shift=(0, 6 * roomy),
                align="center",
                size=round(min(12 if roomy else SIZE, (panel.cell_width - 3) / width(text, 1, roomy)), 1),
                color=ink,
                weight="bold" if roomy else "normal",
            )
            if roomy:
                share = percent(confusion.shares[actual][decided])
                panel.write(
                    (column, row), share, on=panel.ax.transData, shift=(0, -7), align="center", color=ink
                )
    return panel


def _one_line_each(names: list[str], room: float) -> dict[float, str]:
    return {at: lines[0] for at, lines in enumerate(wrap_apart(names, room, SMALL, 1))}


def _residual_bands(residuals: Residuals, across: float) -> Panel:
    ys = list(zip(*residuals.quantiles, strict=True))
    lines = [list(zip(residuals.predicted, line, strict=True)) for line in ys]
    plot = Plot(
        "Residuals by prediction",
        f"The median residual runs from {number(min(ys[2]))} to {number(max(ys[2]))}.",
        y_name="Actual less predicted: median, 50% and 90% of rows",
        y_values=[0, *ys[0], *ys[4]],
        height=_HEIGHT,
        across=across,
    )
    plot.x_numbers(limits(residuals.predicted), "Prediction")
    for low, high, colour in [(0, 4, PALE), (1, 3, SOFT)]:
        plot.add(Polygon(lines[low] + lines[high][::-1], facecolor=colour, linewidth=0))
    plot.marks("dashes", [(x, 0) for x in plot.ax.get_xlim()], MUTED, linewidth=0.7)
    plot.marks("line", lines[2], ACCENT, linewidth=1.8)
    return plot


def _histogram(residuals: Residuals, across: float) -> Panel:
    heights, edges = [100 * share for share in residuals.shares], residuals.edges
    alt = f"From {number(edges[0])} to {number(edges[-1])}; the outer bars hold any beyond."
    plot = Plot(
        "Residuals", alt, y_name="Per cent of rows", y_values=[0, *heights], height=_HEIGHT, across=across
    )
    plot.x_numbers(limits(edges), "Actual less predicted")
    for (low, high), height in zip(pairwise(edges), heights, strict=True):
        plot.add(Rectangle((low, 0), high - low, height, facecolor=ACCENT, edgecolor=WHITE, linewidth=0.5))
    return plot
