"""The Lorenz curve, and actual against expected over bars of exposure."""

from matplotlib.patches import Rectangle

from audit.charts.panel import Panel
from audit.charts.plot import Plot
from audit.charts.style import ACCENT, GREY, ORANGE, PALE, SMALL, WHITE
from audit.charts.text import widest, wrap_apart
from audit.charts.ticks import limits
from audit.results.base import Curve, Estimate
from audit.results.numbers import number, percent, point
from audit.sections.naming import label
from audit.sections.rates.result import OneWay
from audit.sections.results import Results
from audit.sections.wording import mass_noun

__all__ = ["rates"]

_TALLEST_BAR = 0.3  # of the plot's height
_CLEARED = {"facecolor": WHITE, "linewidth": 0, "pad": 1}
_THIN = 0.03  # of the largest band's exposure


def rates(results: Results) -> list[Panel]:
    review = results.rates
    assert review
    lorenz = [_lorenz(results, review.lorenz, point(review.gini))] if review.lorenz else []
    return [*lorenz, *(_one_way(results, each) for each in review.features)]


def _lorenz(results: Results, curve: Curve, gini: str) -> Panel:
    plot = Plot(
        "Lorenz curve",
        f"Its Gini is {gini}.",
        y_name="Share of outcomes",
        y_values=[0, 1],
        aside=f"Gini {gini}",
    )
    plot.x_numbers(limits([0, 1]), f"Share of {mass_noun(results)}, from the lowest predictions up")
    plot.marks("dashes", [(0, 0), (1, 1)], GREY, linewidth=0.7)
    plot.marks("line", zip(curve.x, curve.y, strict=True), ACCENT, linewidth=1.8)
    return plot


def _one_way(results: Results, one: OneWay) -> Panel:
    bands = one.bands
    alt = "; ".join(f"{b.band}: actual {point(b.actual)}, expected {number(b.expected)}" for b in bands)
    exposures = [band.exposure for band in bands]
    # One thin band's chance outcome or wide interval would otherwise flatten all the others.
    solid = [band for band in bands if band.exposure >= _THIN * max(exposures)]
    points = [*(band.expected for band in bands), *(band.actual.value or 0 for band in solid)]
    top = min(max(band.actual.high or 0 for band in bands), 1.5 * max(points))
    y_name = "Rate" if results.data.exposure else "Mean"
    plot = Plot(label(results, one.feature), alt, y_name=y_name, y_values=[0, top, *points], right=24)
    ceiling = plot.ax.get_ylim()[1]
    plot.ax.set_ylim(0, ceiling)
    plot.x_axis((-0.5, len(bands) - 0.5), {}, "")
    _name_bands(plot, [band.tick for band in bands])

    height = _TALLEST_BAR * ceiling
    for at, exposure in enumerate(exposures):
        bar = Rectangle((at - 0.42, 0), 0.84, height * exposure / max(exposures), facecolor=PALE, linewidth=0)
        plot.add(bar)
    plot.write((1, _TALLEST_BAR), percent(max(exposures) / sum(exposures), 0), shift=(2, 0))
    plot.marks("line", [(at, band.expected) for at, band in enumerate(bands) if band.ordered], ORANGE)
    plot.marks("ring", enumerate(band.expected for band in bands), ORANGE, markersize=6.5)
    plot.estimates(range(len(bands)), [_cut_at(ceiling, band.actual) for band in bands], size=4)
    for at, band in enumerate(bands):
        if (band.actual.value or 0) > ceiling:
            top_of_band, text = ((at + 0.5) / len(bands), 1), number(band.actual.value, 2)
            plot.write(top_of_band, text, shift=(0, -5), align="center", color=ACCENT, bbox=_CLEARED)
    mass = mass_noun(results).capitalize()
    plot.key([("dot", ACCENT, "Actual"), ("ring", ORANGE, "Expected"), ("bar", PALE, mass)], right=True)
    return plot


def _cut_at(ceiling: float, found: Estimate) -> Estimate:
    low, high = (None if end is None else min(end, ceiling) for end in (found.low, found.high))
    return Estimate(value=None if (found.value or 0) > ceiling else found.value, low=low, high=high)


def _name_bands(plot: Plot, names: list[str]) -> None:
    """On one line if they fit, and otherwise on two lines in turn."""
    room = plot.length / len(names)
    staggered = widest(names, SMALL) > room - 3
    for at, lines in enumerate(wrap_apart(names, room * (1 + staggered) - 3, SMALL, 1)):
        centre = plot.left + (at + 0.5) * room
        shift = plot.inward(centre, widest(lines, SMALL)), -8 - 11 * (staggered and at % 2)
        plot.write(((at + 0.5) / len(names), 0), lines[0], shift=shift, align="center")
