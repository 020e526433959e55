"""Charts of y against x."""

from collections.abc import Iterable, Sequence
from math import ceil

from matplotlib.axes import Axes

from audit.charts.panel import AXIS, TOP, Panel
from audit.charts.style import ACCENT, PANEL, RULE, SMALL, SOFT
from audit.charts.text import widest
from audit.charts.ticks import date_ticks, limits, number_ticks
from audit.results.base import Estimate
from audit.results.numbers import value

HEIGHT = 176


class Plot(Panel):
    """The y axis covers `y_values`. `foot` is room between the plot and its x axis, and `right` beside it."""

    def __init__(
        self,
        title: str,
        alt: str,
        *,
        y_name: str,
        y_values: Iterable[float | None],
        height: float = HEIGHT,
        across: float = PANEL,
        aside: str = "",
        foot: float = 0,
        right: float = 2,
        ax: Axes | None = None,
    ) -> None:
        span = limits(y_values)
        ticks = number_ticks(span, height - TOP - AXIS - foot, upright=True)
        super().__init__(
            title,
            alt,
            height=height,
            left=6 + widest(list(ticks.values()), SMALL),
            right=right,
            across=across,
            below=AXIS + foot,
            aside=aside,
            ax=ax,
        )
        if foot:
            self.ax.spines["bottom"].set_position(("outward", foot))
        self.label_ticks(self.ax.yaxis, ticks)
        self.follow_zoom(self.ax.yaxis)
        self.ax.set_ylim(span)
        self.ax.grid(True, axis="y", color=RULE, linewidth=0.6)
        self.y_name(y_name)

    def x_feature(self, xs: Sequence[float], name: str, dates: bool) -> None:
        """An axis over a feature's values, as `ticks.positions` gives them."""
        if dates:
            self.ax.xaxis_date()
            self.x_axis(limits(xs), date_ticks((min(xs), max(xs)), 0.9 * self.length), name)
        elif _bunched(points := sorted(set(xs))):
            self._x_in_even_steps(points, name)
        else:
            self.x_numbers(limits(xs), name, whole=all(x % 1 == 0 for x in xs))

    def _x_in_even_steps(self, points: Sequence[float], name: str) -> None:
        """An axis on which the grid's points are evenly spaced, whatever their values."""
        from scipy.interpolate import make_interp_spline  # slow to import, and seldom needed

        steps = range(len(points))
        to_step, from_step = make_interp_spline(points, steps, k=1), make_interp_spline(steps, points, k=1)
        self.ax.set_xscale("function", functions=(to_step, from_step))
        digits = next((n for n in range(3, 15) if len({value(x, n) for x in points}) == len(points)), 15)
        labels = [value(x, digits) for x in points]
        every = ceil((widest(labels, SMALL) + 10) * len(points) / (0.85 * self.length))
        low, high = from_step(limits(steps))
        self.x_axis((low, high), {points[at]: labels[at] for at in steps[::every]}, f"{name} (uneven scale)")

    def estimates(
        self, xs: Iterable[float], estimates: Iterable[Estimate], size: float = 4.6, colour: str = ACCENT
    ) -> None:
        """A dot for each value, on a line over its interval."""
        pairs = list(zip(xs, estimates, strict=True))
        intervals = [[(x, y.low), (x, y.high)] for x, y in pairs if y.low is not None and y.high is not None]
        self.lines(intervals, SOFT, linewidth=0.9)
        self.marks("dot", [(x, y.value) for x, y in pairs if y.value is not None], colour, markersize=size)


def _bunched(points: Sequence[float]) -> bool:
    """Whether a long tail or a far-off code, such as −999, would squeeze most of a curve into a corner."""
    if len(points) < 8:
        return False
    quarter, middle, whole = len(points) // 4, points[len(points) // 2], points[-1] - points[0]
    shorter_half = min(middle - points[0], points[-1] - middle)
    return 6 * min(points[-1 - quarter] - points[quarter], shorter_half) < whole
