"""A measure over many runs, for the index."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol

from audit.charts.panel import Panel
from audit.charts.plot import Plot
from audit.charts.style import ACCENT
from audit.results.base import Estimate
from audit.results.numbers import day, point
from audit.sections.wording import capital, measure_name

__all__ = ["trends"]


class MeasuredRun(Protocol):
    created: datetime
    measures: dict[str, Estimate]


def trends(keys: Sequence[str], runs: Sequence[MeasuredRun]) -> list[Panel]:
    return [
        _trend(key, [(run.created, run.measures[key]) for run in runs if key in run.measures]) for key in keys
    ]


def _trend(key: str, history: Sequence[tuple[datetime, Estimate]]) -> Panel:
    """A measure with its interval, run by run from the oldest."""
    known = [(when, estimate) for when, estimate in history if estimate.value is not None]
    estimates = [estimate for _, estimate in known]
    plot = Plot(
        capital(measure_name(key)),
        "; ".join(f"{day(when)}: {point(estimate, key)}" for when, estimate in known[-12:]),
        y_name="With its 95% interval" if any(each.low is not None for each in estimates) else "",
        y_values=[y for each in estimates for y in (each.low, each.value, each.high)],
    )
    ticks = {float(at): day(known[at][0]) for at in (0, len(known) - 1) if known}
    plot.x_axis((-0.5, max(len(known), 1) - 0.5), ticks, "Runs, in order")
    plot.estimates(range(len(known)), estimates, size=4.8 if len(known) < 50 else 2)
    plot.lines([enumerate(each.value or 0 for each in estimates)], ACCENT, linewidth=1.4)
    return plot
