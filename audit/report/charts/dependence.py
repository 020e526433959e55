"""How the prediction moves with one feature, or with two."""

from collections.abc import Sequence
from functools import partial
from math import ceil

from audit.report.charts.axes import (
    AXIS,
    SMALL,
    TOP,
    Label,
    Panel,
    Plot,
    Rows,
    Scale,
    pitch_for,
    under_long_title,
)
from audit.report.drawing import ACCENT, GREY, INK, MUTED, ORANGE, PANEL, SOFT, WHITE, Drawing, blend
from audit.report.explanation_leads import course, span
from audit.report.typeface import shorten, width
from audit.report.wording import capital, score_name
from audit.results.base import Value
from audit.results.explanations import Dependence, PairDependence
from audit.results.numbers import fixed, number, percent, shared_places, value
from audit.results.run import Results

HEIGHT = 176
MOST_LEVELS = 12
_MOST_CLASSES = 3
_MOST_ICE = 30
_ICE = "#c3d3e4"
_STRIP = 11  # the height of the bars that show where the rows lie
_SHADES = 24


def dependence(results: Results, label: Label) -> list[Drawing]:
    """A panel for each feature, all on one scale so that their slopes compare."""
    extent = [
        end(line)
        for curve in results.dependence
        for line in [
            curve.average,
            *_spread(curve.ice),
            *curve.by_class.values(),
            curve.ale and curve.ale.effect,
        ]
        if line
        for end in (min, max)
    ]
    panels = []
    for curve in results.dependence:
        name, score = label(curve.feature), score_name(results, curve.label)
        if curve.kind == "number" and len(numbers_of(curve.grid)) > 1:
            draw = partial(_line, curve, name, score, extent)
        else:
            draw = partial(_levels, curve, score, extent)
        panels.append(under_long_title(name, draw))
    return panels


def numbers_of(grid: Sequence[Value]) -> list[float]:
    return [at for at in grid if isinstance(at, int | float)]


def _line(curve: Dependence, name: str, score: str, extent: list[float], title: str) -> Drawing:
    xs, missing = numbers_of(curve.grid), curve.grid[-1] is None
    others = [(key, line) for key, line in curve.by_class.items() if key != curve.label]
    others = sorted(others, key=lambda other: min(other[1]) - max(other[1]))[:_MOST_CLASSES]
    alt, aside = f"The average {score} {course(curve)}.", f"The average spans {number(span(curve), 2)}"
    plot = Plot(title, alt, capital(score), extent, HEIGHT, aside=aside, foot=_STRIP)
    tags = (
        [shorten(key, 52, SMALL) for key in [curve.label or "", *(key for key, _ in others)]]
        if others
        else []
    )
    tag_room = max((width(tag, SMALL) + 7 for tag in tags), default=0)
    x = plot.scale(xs, name, spare=38 * missing + tag_room, of_feature=True)
    places = [*map(x, xs), *[x.end + 22] * missing]
    half, fullest = min(max((x.end - x.start) / len(xs) / 2 - 0.6, 0.5), 4), max(curve.share) or 1
    for at, share in zip(places, curve.share, strict=True):
        if share:
            plot.rect(
                at - half,
                plot.bottom - max((_STRIP - 1) * share / fullest, 0.6),
                at + half,
                plot.bottom,
                GREY,
            )
    lines = [(line, _ICE, 0.55) for line in _spread(curve.ice)] + [(line, MUTED, 0.9) for _, line in others]
    for line, colour, weight in [*lines, (curve.average, ACCENT, 2)]:
        plot.curve(x, xs, line, colour, weight)
        if missing:
            plot.dot(places[-1], plot.y(line[-1]), colour, weight + 0.8)
    if missing:
        plot.centred(places[-1] + 2, plot.bottom + 9, "missing")
    if curve.ale:
        inside = [
            (a, b) for a, b in zip(curve.ale.grid, curve.ale.effect, strict=True) if x.low <= a <= x.high
        ]
        plot.curve(x, [a for a, _ in inside], [b for _, b in inside], ORANGE, 1.5, dashed=True)
    ends = [line[len(xs) - 1] for line in [curve.average, *(line for _, line in others)]]
    _tag(plot, PANEL - tag_room + 3, list(zip(map(plot.y, ends), tags, strict=False)))
    return plot


def _spread(lines: list[list[float]]) -> list[list[float]]:
    """Few enough lines to read, from the whole of the sorted sample."""
    return lines[:: ceil(len(lines) / _MOST_ICE) or 1]


def _tag(plot: Plot, x: float, tags: list[tuple[float, str]]) -> None:
    """Names at the ends of lines, pushed apart; the first is the main line's."""
    floor = plot.bottom + 6
    for y, text in sorted(tags, reverse=True):
        above = sum(other < (y, text) for other in tags)
        floor = max(min(y, floor - 9.5), TOP + 9.5 * above)
        plot.text(x, floor, text, colour=ACCENT if (y, text) == tags[0] else MUTED, size=SMALL)


def _levels(curve: Dependence, score: str, extent: list[float], title: str) -> Drawing:
    common = sorted(range(len(curve.grid)), key=lambda at: -curve.share[at])[:MOST_LEVELS]
    shown = sorted(common, key=lambda at: -curve.average[at])
    names = [value(curve.grid[at]) for at in shown]
    alt = "; ".join(f"{level} {number(curve.average[at])}" for level, at in zip(names, shown, strict=True))
    panel = Rows(title, names, alt, max((HEIGHT - TOP - AXIS - 2) // len(shown), pitch_for(names) - 3))
    if len(shown) < len(curve.grid):
        panel.text(0, 21, f"The {len(shown)} commonest of {len(curve.grid)} levels", colour=MUTED, size=SMALL)
    x = panel.scale(
        extent, panel.figures([percent(curve.share[at], 0) for at in shown], "Rows"), capital(score)
    )
    for row, at in enumerate(shown):
        for line in _spread(curve.ice):
            panel.line([(x(line[at]), panel.y(row) - 3), (x(line[at]), panel.y(row) + 3)], SOFT, 0.55)
        panel.dot(x(curve.average[at]), panel.y(row), ACCENT, 3.2)
    return panel


def pairs(results: Results, label: Label) -> list[Drawing]:
    return [_pair(found, results, label) for found in results.pairs]


def _pair(found: PairDependence, results: Results, label: Label) -> Drawing:
    down, across = map(label, found.features)
    cells = [cell for row in found.average for cell in row]
    shade, score = Scale.over(cells, 0, _SHADES - 1e-6), score_name(results, found.label)
    decimals = shared_places([shade.high - shade.low], 2)
    low, high = fixed(shade.low, decimals), fixed(shade.high, decimals)
    panel = Panel(236, f"The average {score} by {down} and {across} runs from {low} to {high}.")
    panel.heading(f"{down} and {across}")
    colours = [blend(WHITE, ACCENT, 0.08 + 0.92 * step / (_SHADES - 1)) for step in range(_SHADES)]
    start = PANEL - width(high, SMALL) - 4 - 3 * _SHADES
    for step, colour in enumerate(colours):
        panel.rect(start + 3 * step, 17, start + 3 * step + 3.2, 24, colour)
    panel.text(start - 4, 20.5, low, "end", MUTED, SMALL)
    panel.text(PANEL, 20.5, high, "end", MUTED, SMALL)
    panel.text(0, 20.5, shorten(down, start - width(low, SMALL) - 14, SMALL), colour=INK, size=SMALL)

    rows, columns = ([shorten(value(at, 3), 70, SMALL) for at in grid] for grid in found.grids)
    left, bottom = 5 + max(width(text, SMALL) for text in rows), panel.height - AXIS
    x, y = Scale(0, len(columns), left, PANEL - 1), Scale(0, len(rows), bottom, TOP - 2)
    for row, averages in enumerate(found.average):
        for column, average in enumerate(averages):
            panel.rect(x(column), y(row), x(column + 1) + 0.3, y(row + 1) - 0.3, colours[int(shade(average))])
    for row in range(0, len(rows), ceil(13 / (y(0) - y(1)))):
        panel.text(left - 4, y(row + 0.5), rows[row], "end", MUTED, SMALL)
    every = ceil((1.5 * max(width(text, SMALL) for text in columns) + 4) / (x(1) - x(0)))
    panel.axis(x, bottom, across, [(at + 0.5, columns[at]) for at in range(0, len(columns), every)])
    return panel
