"""One run against another, and a measure over many."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Protocol

from audit.report.charts.axes import Label, Plot, Scale, paired_bars, under_long_title
from audit.report.charts.dependence import HEIGHT, MOST_LEVELS, numbers_of
from audit.report.drawing import ACCENT, MUTED, SOFT, Drawing
from audit.report.wording import UNITS, capital, measure_name, score_name
from audit.results.base import Estimate
from audit.results.comparison import CurveChange
from audit.results.numbers import day, fixed, number, point, shared_places, value
from audit.results.run import Results

MOST_EXAMPLES = 6
_MOST_CONTRIBUTIONS = 5


class Run(Protocol):
    created: datetime
    measures: dict[str, Estimate]


def curve_changes(results: Results, label: Label) -> list[Drawing]:
    classes = {curve.feature: curve.label for curve in results.dependence}
    changes = results.comparison.dependence if results.comparison else []
    panels = []
    for change in changes:
        name, score = label(change.feature), score_name(results, classes.get(change.feature))
        panels.append(under_long_title(name, partial(_curves, change, name, score)))
    return panels


def _curves(change: CurveChange, name: str, score: str, title: str) -> Drawing:
    old, new = numbers_of(change.old_grid), numbers_of(change.new_grid)
    if change.kind == "category" or min(len(old), len(new)) < 2:
        before = dict(zip(change.old_grid, change.old_average, strict=True))
        after = dict(zip(change.new_grid, change.new_average, strict=True))
        moved = sorted(after | before, key=lambda at: -abs(after.get(at, 0) - before.get(at, 0)))[
            :MOST_LEVELS
        ]
        return _old_and_new(
            title, [(value(at), before.get(at), after.get(at)) for at in moved], capital(score)
        )
    gap = "" if change.largest_gap is None else f"Largest gap {number(change.largest_gap, 2)}"
    averages = change.old_average[: len(old)] + change.new_average[: len(new)]
    plot = Plot(title, f"Old and new dependence. {gap}", capital(score), averages, HEIGHT, aside=gap)
    x = plot.scale(old + new, name, of_feature=True)
    plot.curve(x, old, change.old_average, MUTED, 1.3, dashed=True)
    plot.curve(x, new, change.new_average, ACCENT, 2)
    return plot


def example_changes(results: Results, label: Label) -> list[Drawing]:
    return [
        _old_and_new(
            f"Example {change.name}",
            [
                (label(part.feature), part.old, part.new)
                for part in change.contributions[:_MOST_CONTRIBUTIONS]
            ],
            f"{'SHAP value' if change.method == 'shap' else 'Lorax contribution'}, in {UNITS[results.model.units]}",
        )
        for change in (results.comparison.examples[:MOST_EXAMPLES] if results.comparison else [])
    ]


def _old_and_new(title: str, rows: list[tuple[str, float | None, float | None]], axis: str) -> Drawing:
    old, new = [row[1] for row in rows], [row[2] for row in rows]
    decimals, series = shared_places(old + new), [("Old", SOFT, old), ("New", ACCENT, new)]
    return paired_bars(title, [row[0] for row in rows], series, axis, lambda x: fixed(x, decimals))


def trends(keys: Sequence[str], runs: Sequence[Run]) -> list[Drawing]:
    return [
        _trend(key, [(run.created, run.measures[key]) for run in runs if key in run.measures]) for key in keys
    ]


def _trend(key: str, history: Sequence[tuple[datetime, Estimate]]) -> Drawing:
    """A measure with its interval, run by run from the oldest."""
    known = [(when, estimate) for when, estimate in history if estimate.value is not None]
    alt = "; ".join(f"{day(when)}: {point(estimate, key)}" for when, estimate in known[-12:])
    ends = [at for _, estimate in known for at in (estimate.low, estimate.value, estimate.high)]
    plot = Plot(capital(measure_name(key)), alt, "With its 95% interval", ends, HEIGHT)
    x = Scale(-0.5, max(len(known), 1) - 0.5, plot.left, plot.width - 4)
    ticks = [(at, day(known[at][0])) for at in sorted({0, len(known) - 1})] if known else []
    plot.axis(x, plot.bottom, "Runs, in order", ticks)
    for at, (_, estimate) in enumerate(known):
        if estimate.low is not None and estimate.high is not None:
            plot.whisker(x(at), plot.y(estimate.low), x(at), plot.y(estimate.high), SOFT)
    values = [estimate.value or 0 for _, estimate in known]
    plot.curve(x, range(len(known)), values, ACCENT, 1.4)
    for at, y in enumerate(values):
        plot.dot(x(at), plot.y(y), ACCENT, 2.4 if len(known) < 50 else 1)
    return plot
