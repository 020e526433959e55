"""A measure over many runs, against its limits."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby, pairwise
from typing import NamedTuple

from matplotlib.patches import Polygon

from audit.charts.panel import Mark, Panel, Point
from audit.charts.plot import Plot
from audit.charts.style import ACCENT, ORANGE, PALE, SOFT
from audit.monitoring.entry import GateReading
from audit.report.index.series import Trend
from audit.results.base import Estimate
from audit.results.measures import MEASURES
from audit.results.numbers import day, point

__all__ = ["trends"]

_FAILED = "#a3231b"
_FEW = 45  # up to so many runs, each has its own dot and interval


class _Plotted(NamedTuple):
    x: float
    y: Estimate  # in the axis's units
    day: date
    reading: GateReading

    @property
    def at(self) -> Point:
        return self.x, self.y.value or 0

    @property
    def text(self) -> str:
        return point(self.reading.estimate, self.reading.measure, self.reading.change)


def trends(followed: Sequence[Trend], days: Sequence[date]) -> list[Panel]:
    """`days` has the date of each run. A measure that no run could compute has no chart."""
    return [
        _trend(trend, days)
        for trend in followed
        if any(each and each.estimate.value is not None for each in trend.readings)
    ]


def _trend(trend: Trend, days: Sequence[date]) -> Panel:
    newest = trend.newest
    share = newest.measure in MEASURES and MEASURES[newest.measure].share
    scale, unit = (100, ", pp" if newest.change else ", %") if share else (1, "")
    # On a time axis, models that were retrained on one date's data would all stand in one place.
    timed = list(days) == sorted(days) and len(set(days)) > len(days) / 2
    xs = [(when - days[0]).days if timed else at for at, when in enumerate(days)]
    known = [
        _Plotted(x, _scaled(each.estimate, scale), when, each)
        for x, when, each in zip(xs, days, trend.readings, strict=True)
        if each and each.estimate.value is not None
    ]
    limits = list(_limits(xs, trend.readings, scale))
    plot = Plot(
        newest.name + unit,
        "; ".join(f"{day(each.day)}: {each.text}" for each in known[-12:]),
        y_name="",
        y_values=[*(y for each in known for _, y in each.y), *(y for path in limits for _, y in path)],
        aside=f"{known[-1].text} on {known[-1].day}",
    )
    middle = min(range(len(xs)), key=lambda at: abs(xs[at] - xs[-1] / 2))
    ticked = [0, *[middle] * (0.35 * xs[-1] < xs[middle] < 0.65 * xs[-1]), -1]
    margin = max(0.02 * xs[-1], 0.5)
    ticks: dict[float, str] = {xs[at]: str(days[at]) for at in ticked}
    plot.x_axis((-margin, xs[-1] + margin), ticks, "" if timed else "Runs, in order")
    _draw(plot, known, limits)
    return plot


def _draw(plot: Plot, known: Sequence[_Plotted], limits: Sequence[Sequence[Point]]) -> None:
    key: list[tuple[Mark, str, str]] = []
    few = len(known) <= _FEW
    bounds = [(x, y.low, y.high) for x, y, _, _ in known if y.low is not None and y.high is not None]
    if bounds and few:
        plot.lines([[(x, low), (x, high)] for x, low, high in bounds], SOFT, linewidth=1.1)
        key.append(("tick", SOFT, "95% interval"))
    elif bounds:
        outline = [*((x, low) for x, low, _ in bounds), *((x, high) for x, _, high in reversed(bounds))]
        plot.add(Polygon(outline, facecolor=PALE, linewidth=0))
        key.append(("bar", PALE, "95% interval"))
    if limits:
        plot.lines(limits, ORANGE, linewidth=1.2, linestyle=(0, (3, 2)))
        key.append(("dashes", ORANGE, "Limit"))
    plot.lines([[each.at for each in known]], ACCENT, linewidth=1.1 if few else 0.8)
    plot.marks("dot", [each.at for each in known if few], ACCENT, markersize=3.4)
    if failed := [each.at for each in known if each.reading.status == "fail"]:
        plot.marks("dot", failed, _FAILED, markersize=5 if few else 2.2)
        key.append(("dot", _FAILED, "Failed"))
    if key:
        plot.key(key)


def _scaled(estimate: Estimate, scale: int) -> Estimate:
    return estimate if scale == 1 else Estimate(**{end: y and y * scale for end, y in estimate})


def _limits(xs: Sequence[int], readings: Sequence[GateReading | None], scale: int) -> Iterator[list[Point]]:
    """A level line for each limit, over the runs in which it was in force."""
    edges = [xs[0] - 0.5, *((left + right) / 2 for left, right in pairwise(xs)), xs[-1] + 0.5]
    for levels in ([each and each.min for each in readings], [each and each.max for each in readings]):
        start = 0
        for level, alike in groupby(levels):
            end = start + len(list(alike))
            if isinstance(level, float):
                yield [(edges[start], level * scale), (edges[end], level * scale)]
            start = end
