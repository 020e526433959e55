"""One run against another."""

from audit.charts.panel import Panel
from audit.charts.plot import Plot
from audit.charts.rows import Series, bar_chart
from audit.charts.style import ACCENT, MUTED, SOFT
from audit.charts.text import Label
from audit.charts.ticks import positions
from audit.results.numbers import fixed, number, shared_places, value
from audit.sections.comparison.result import CurveChange
from audit.sections.prose import capital
from audit.sections.results import Results
from audit.sections.wording import UNITS, score_name

__all__ = ["MOST_EXAMPLES", "curve_changes", "example_changes"]

MOST_EXAMPLES = 6
_MOST_CONTRIBUTIONS = 5
_MOST_LEVELS = 12


def curve_changes(results: Results, label: Label) -> list[Panel]:
    classes = {curve.feature: curve.label for curve in results.dependence}
    return [
        _curves(change, label(change.feature), capital(score_name(results, classes.get(change.feature))))
        for change in (results.comparison.dependence if results.comparison else [])
    ]


def _curves(change: CurveChange, name: str, score: str) -> Panel:
    dates = change.kind == "date"
    old, new = positions(change.old_grid, dates), positions(change.new_grid, dates)
    if change.kind == "category" or min(len(old), len(new)) < 2:
        before = dict(zip(change.old_grid, change.old_average, strict=True))
        after = dict(zip(change.new_grid, change.new_average, strict=True))
        moved = sorted(after | before, key=lambda at: -abs(after.get(at, 0) - before.get(at, 0)))
        rows = [
            (value(at), before.get(at), after.get(at)) for at in after | before if at in moved[:_MOST_LEVELS]
        ]
        return _old_and_new(name, rows, score)
    gap = "" if change.largest_gap is None else f"Largest gap {number(change.largest_gap, 2)}"
    averages = change.old_average[: len(old)] + change.new_average[: len(new)]
    plot = Plot(name, f"Old and new dependence. {gap}", y_name=score, y_values=averages, aside=gap)
    plot.x_feature(old + new, name, dates)
    plot.marks("dashes", zip(old, change.old_average, strict=False), MUTED, linewidth=1.3)
    plot.marks("line", zip(new, change.new_average, strict=False), ACCENT, linewidth=2)
    return plot


def example_changes(results: Results, label: Label) -> list[Panel]:
    panels = []
    for change in results.comparison.examples[:MOST_EXAMPLES] if results.comparison else []:
        rows = [(label(part.feature), part.old, part.new) for part in change.contributions]
        method = "SHAP value" if change.method == "shap" else "Lorax contribution"
        axis = f"{method}, in {UNITS[results.shap_units if change.method == 'shap' else results.model.units]}"
        panels.append(_old_and_new(f"Example {change.name}", rows[:_MOST_CONTRIBUTIONS], axis))
    return panels


def _old_and_new(title: str, rows: list[tuple[str, float | None, float | None]], axis: str) -> Panel:
    old, new = [row[1] for row in rows], [row[2] for row in rows]
    decimals, series = shared_places(old + new), [Series("Old", SOFT, old), Series("New", ACCENT, new)]
    return bar_chart(title, [row[0] for row in rows], series, axis=axis, show=lambda x: fixed(x, decimals))
