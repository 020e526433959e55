"""How well the model predicts."""

from itertools import pairwise

from audit.report.charts.axes import AXIS, SMALL, TOP, Panel, Plot, Scale, ink_on
from audit.report.drawing import ACCENT, GREY, MUTED, PALE, PANEL, SIZE, SOFT, THIRD, WHITE, Drawing, blend
from audit.report.typeface import shorten, width, wrap_apart
from audit.results.numbers import counted, number, percent, point
from audit.results.performance import Band, Confusion, Curve, Residuals
from audit.results.run import Results

MOST_CLASSES = 12
_HEIGHT = 196


def performance(results: Results) -> list[Drawing]:
    evidence, panels = results.evidence, []
    three = (evidence.roc and evidence.confusion) or evidence.residuals
    across = THIRD if three and evidence.calibration else PANEL
    if evidence.roc:
        panels.append(_roc(evidence.roc, point(results.performance.get("roc_auc")), across))
    if evidence.calibration and evidence.calibration.bands:
        panels.append(_calibration(evidence.calibration.bands, results, across))
    if evidence.confusion:
        panels.append(_confusion(evidence.confusion, across))
    if evidence.residuals:
        panels += [_residual_bands(evidence.residuals, across), _histogram(evidence.residuals, across)]
    return panels


def _roc(curve: Curve, auc: str, across: float) -> Drawing:
    plot = Plot("ROC curve", f"The area under it is {auc}.", "Recall", [0, 1], _HEIGHT, across, f"AUC {auc}")
    x = plot.scale([0, 1], "False positive rate")
    plot.curve(x, [0, 1], [0, 1], GREY, 0.7, dashed=True)
    plot.curve(x, curve.x, curve.y, ACCENT, 1.8)
    return plot


def _calibration(bands: list[Band], results: Results, across: float) -> Drawing:
    """Actual against predicted or, where scores aren't on the outcome's scale, against the score."""
    comparable = all(band.predicted is not None for band in bands)
    xs = [(band.low + band.high) / 2 if band.predicted is None else band.predicted for band in bands]
    ys = [
        y for band in bands for y in (band.actual.low, band.actual.value, band.actual.high) if y is not None
    ]
    actual, predicted = {
        "binary": ("Share of rows that are positive", "Mean predicted probability"),
        "multiclass": ("Share of rows where the top class is right", "Mean probability of the top class"),
        "regression": ("Actual rate" if results.data.exposure else "Mean outcome", "Mean prediction"),
    }[results.model.task]
    alt = "; ".join(f"at {number(at)}, {point(band.actual)}" for at, band in zip(xs, bands, strict=True))
    ends = [min(xs + ys), max(xs + ys)]
    title = "Calibration by decile" if comparable else "Outcome by decile"
    plot = Plot(title, f"{actual}: {alt}", actual, ends if comparable else ys, _HEIGHT, across)
    x = plot.scale(ends if comparable else xs, predicted if comparable else "Middle of the decile's scores")
    if comparable:
        plot.curve(x, ends, ends, GREY, 0.7, dashed=True)
    for at, band in zip(xs, bands, strict=True):
        if band.actual.low is not None and band.actual.high is not None:
            plot.whisker(x(at), plot.y(band.actual.low), x(at), plot.y(band.actual.high), SOFT)
        if band.actual.value is not None:
            plot.dot(x(at), plot.y(band.actual.value), ACCENT, 2.3)
    return plot


def _confusion(confusion: Confusion, across: float) -> Drawing:
    by_size = sorted(range(len(confusion.classes)), key=lambda at: -sum(confusion.rows[at]))
    shown = sorted(by_size[:MOST_CLASSES])
    names = [confusion.classes[at] for at in shown]
    alt = "; ".join(
        f"actual {confusion.classes[at]}: {confusion.rows[at][at]:,} of {sum(confusion.rows[at]):,} right"
        for at in shown
    )
    panel = Panel(max(_HEIGHT, TOP + AXIS + 15 * len(shown)), f"Confusion matrix. {alt}", across)
    panel.heading(
        "Confusion matrix", "Rows" if shown == sorted(by_size) else f"The {len(shown)} commonest classes"
    )
    panel.text(0, 20, "Actual class", colour=MUTED, size=SMALL)
    labels = [lines[0] for lines in wrap_apart(names, across / 4, SMALL, 1)]
    left, bottom = 5 + max(width(text, SMALL) for text in labels), panel.height - AXIS
    x, y = Scale(0, len(shown), left, across - 1), Scale(0, len(shown), TOP - 2, bottom)
    cell, roomy = x(1) - x(0), len(shown) <= 4
    for row, actual in enumerate(shown):
        panel.text(left - 4, y(row + 0.5), labels[row], "end", MUTED, SMALL)
        for column, decided in enumerate(shown):
            rows, share = confusion.rows[actual][decided], confusion.shares[actual][decided]
            depth = round(rows / (sum(confusion.rows[actual]) or 1), 1)
            shade = blend(WHITE, ACCENT, 0.05 + 0.95 * depth)
            panel.rect(x(column) + 0.6, y(row) + 0.6, x(column + 1) - 0.6, y(row + 1) - 0.6, shade)
            text, middle = counted(rows), (x(column + 0.5), y(row + 0.5))
            size = round(min(12 if roomy else SIZE, (cell - 3) / width(text, 1, roomy)), 1)
            panel.text(middle[0], middle[1] - 6 * roomy, text, "middle", ink_on(depth), size, bold=roomy)
            if roomy:
                panel.text(middle[0], middle[1] + 7, percent(share), "middle", ink_on(depth), SMALL)
    ticks = [(column + 0.5, shorten(name, cell - 2, SMALL)) for column, name in enumerate(names)]
    panel.axis(x, bottom, "Decided class", ticks)
    return panel


def _residual_bands(residuals: Residuals, across: float) -> Drawing:
    lines = list(zip(*residuals.quantiles, strict=True))
    alt = f"The median residual runs from {number(min(lines[2]))} to {number(max(lines[2]))}."
    name = "Actual less predicted: median, 50% and 90% of rows"
    plot = Plot("Residuals by prediction", alt, name, [0, *lines[0], *lines[4]], _HEIGHT, across)
    x = plot.scale(residuals.predicted, "Prediction")
    for low, high, colour in [(0, 4, PALE), (1, 3, SOFT)]:
        edges = [
            [(x(a), plot.y(b)) for a, b in zip(residuals.predicted, lines[at], strict=True)]
            for at in (low, high)
        ]
        plot.area(edges[0] + edges[1][::-1], colour)
    plot.curve(x, [x.low, x.high], [0, 0], MUTED, 0.7, dashed=True)
    plot.curve(x, residuals.predicted, lines[2], ACCENT, 1.8)
    return plot


def _histogram(residuals: Residuals, across: float) -> Drawing:
    heights = [100 * share for share in residuals.shares]
    alt = (
        f"From {number(residuals.edges[0])} to {number(residuals.edges[-1])}; the outer bars hold any beyond."
    )
    plot = Plot("Residuals", alt, "Per cent of rows", [0, *heights], _HEIGHT, across)
    x = plot.scale(residuals.edges, "Actual less predicted")
    for (low, high), height in zip(pairwise(residuals.edges), heights, strict=True):
        plot.rect(x(low) + 0.3, plot.y(height), x(high) - 0.3, plot.y(0), ACCENT)
    return plot
