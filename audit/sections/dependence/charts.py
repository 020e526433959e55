"""How the prediction moves with one feature, or with two."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import ceil, inf
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from audit.charts.cells import LINE, Cells
from audit.charts.panel import AXIS, TOP, Panel
from audit.charts.plot import HEIGHT, Plot
from audit.charts.rows import Rows, pitch_for
from audit.charts.style import ACCENT, GREY, MUTED, ORANGE, PANEL, SMALL, SOFT, WHITE, shade
from audit.charts.text import Label, shorten, widest, width, wrap_apart
from audit.charts.ticks import date_ticks, limits, positions, spaced
from audit.results.base import Value
from audit.results.numbers import fixed, number, percent, shared_places, value
from audit.sections.dependence.result import Dependence, PairDependence
from audit.sections.dependence.sentences import course, span
from audit.sections.naming import class_name
from audit.sections.prose import capital
from audit.sections.results import Results
from audit.sections.wording import score_name
from audit.stats.special_codes import CODE

__all__ = ["MOST_OTHER_CLASSES", "dependence", "pairs"]

_MOST_LEVELS = 12
MOST_OTHER_CLASSES = 3
_MOST_ICE = 30
_MOST_ROWS_OF_CELLS = 15
_ICE = "#c3d3e4"
_STRIP = 11  # the height of the bars that show where the rows lie
_CODE_ROOM = 56  # the most that a code's name takes from the curve
_BESIDE, _APART = 9, 8  # the room before the codes and the blank, and around the name of each


def dependence(results: Results, label: Label, own_scale: bool = False) -> list[Panel]:
    """A panel for each feature: all on one scale or, with `own_scale`, each fitted to its own average."""
    shared = [y for curve in results.dependence for y in whole_extent(curve)]
    return [
        curve_panel(
            _with_class_names(results, _levelled(curve) if own_scale else curve),
            name=label(curve.feature),
            score=score_name(results, curve.label),
            extent=_own_extent(curve) if own_scale else shared,
        )
        for curve in results.dependence
    ]


def _with_class_names(results: Results, curve: Dependence) -> Dependence:
    by_class = {class_name(results, label): line for label, line in curve.by_class.items()}
    label = curve.label and class_name(results, curve.label)
    return curve.model_copy(update={"label": label, "by_class": by_class})


def _levelled(curve: Dependence) -> Dependence:
    """The ICE lines moved to the average's level. Left far apart, they would make the average look flat."""
    shifts = [fmean(curve.average) - fmean(line) for line in curve.ice]
    ice = [[y + shift for y in line] for line, shift in zip(curve.ice, shifts, strict=True)]
    return curve.model_copy(update={"ice": ice})


def whole_extent(curve: Dependence) -> list[float]:
    return _averages(curve) + [y for line in _ice(curve) for y in line]


def _own_extent(curve: Dependence) -> list[float]:
    """The averages take at least half of the scale, unless they are flat. ICE lines may run off it."""
    averages, moved, stored = _averages(curve), whole_extent(_levelled(curve)), whole_extent(curve)
    low, high = min(averages), max(averages)
    room = (high - low) / 2 if high - low > 1e-9 * max(abs(low), abs(high)) else inf
    # Moving a line can take it past what is possible, such as a probability of 0. The scale stops there.
    return [max(low - room, min(moved), min(stored)), min(high + room, max(moved), max(stored))]


def _averages(curve: Dependence) -> list[float]:
    lines = [curve.average, *_other_classes(curve).values(), curve.ale.effect if curve.ale else []]
    return [y for line in lines for y in line]


def _ice(curve: Dependence) -> list[list[float]]:
    """Few enough lines to read, from the whole of the sorted sample."""
    return curve.ice[:: ceil(len(curve.ice) / _MOST_ICE) or 1]


def _other_classes(curve: Dependence) -> dict[str, list[float]]:
    """The other classes to draw: those whose averages move most. A panel of levels shows one class only."""
    if not curve.is_line:
        return {}
    others = [(name, line) for name, line in curve.by_class.items() if name != curve.label]
    return dict(sorted(others, key=lambda other: min(other[1]) - max(other[1]))[:MOST_OTHER_CLASSES])


def curve_panel(
    curve: Dependence, *, name: str, score: str, extent: Sequence[float], ax: Axes | None = None
) -> Panel:
    """One feature's curve, on a scale that covers `extent`."""
    draw = _line if curve.is_line else _levels
    return draw(curve, name, score, extent, ax)


def _line(curve: Dependence, name: str, score: str, extent: Sequence[float], ax: Axes | None) -> Panel:
    xs = positions(curve.grid, curve.kind == "date")
    apart = [
        shorten(curve.point_name(at).removeprefix(CODE), _CODE_ROOM, SMALL)
        for at in range(len(xs), len(curve.grid))
    ]
    edges = list(accumulate((width(text, SMALL) + _APART for text in apart), initial=_BESIDE))
    shifts = [(left + right) / 2 for left, right in pairwise(edges)]
    others = _other_classes(curve)
    tags = [lines[0] for lines in wrap_apart([curve.label or "", *others], 52, SMALL, 1)] if others else []
    tags_at = edges[-1] + 1
    plot = Plot(
        name,
        f"The average {score} {course(curve)}.",
        y_name=capital(score),
        y_values=extent,
        aside=f"The average spans {number(span(curve), 2)}",
        foot=_STRIP if any(curve.share) else 0,
        right=tags_at + widest(tags, SMALL),
        ax=ax,
    )
    plot.x_feature(xs, name, curve.kind == "date")
    if any(curve.share):
        _where_rows_lie(plot, xs, shifts, curve.share)
    low, high = plot.ax.get_ylim()
    layers = [(_ice(curve), _ICE, 0.55), (list(others.values()), MUTED, 0.9), ([curve.average], ACCENT, 2)]
    for lines, colour, weight in layers:
        plot.lines([zip(xs, line, strict=False) for line in lines], colour, clip=True, linewidth=weight)
        for at, shift in enumerate(shifts, len(xs)):
            dots = [(1, line[at]) for line in lines if low <= line[at] <= high]
            beside = plot.moved(plot.ax.get_yaxis_transform(), shift, 0)
            plot.marks("dot", dots, colour, clip=False, transform=beside, markersize=2 * weight + 1.6)
    for text, shift in zip(apart, shifts, strict=True):
        plot.write((1, 0), text, shift=(shift, AXIS - 9 - plot.below), align="center")
    if curve.ale and curve.kind == "number":
        effects = zip(curve.ale.grid, curve.ale.effect, strict=True)
        plot.marks("dashes", effects, ORANGE, clip=True)
    if tags:
        ends = [line[len(xs) - 1] for line in [curve.average, *others.values()]]
        _tag(plot, tags, [(end - low) / (high - low) * plot.depth for end in ends], tags_at)
    return plot


def _where_rows_lie(
    plot: Plot, xs: Sequence[float], shifts: Sequence[float], shares: Sequence[float]
) -> None:
    """A bar under each point, as tall as its share of the rows. `shifts` place those beside the axes."""
    floor, fullest = -_STRIP / plot.depth, max(shares, default=0)
    tops = [
        floor + max((_STRIP - 1) * share / fullest, 0.6) / plot.depth if share else floor for share in shares
    ]
    bars = [[(x, floor), (x, top)] for x, top in zip(xs, tops, strict=False)]
    thickness = min(max(plot.length / len(xs) - 1.5, 1), 8)
    style: dict[str, Any] = {"clip": False, "linewidth": thickness, "solid_capstyle": "butt"}
    plot.lines(bars, GREY, transform=plot.ax.get_xaxis_transform(), **style)
    for top, shift in zip(tops[len(xs) :], shifts, strict=True):
        plot.lines([[(1, floor), (1, top)]], GREY, transform=plot.moved(plot.ax.transAxes, shift, 0), **style)


def _tag(plot: Plot, tags: Sequence[str], heights: Sequence[float], shift: float) -> None:
    """Names at the ends of lines, pushed apart; the first is the main line's. Heights are in points."""
    order, below = sorted(range(len(tags)), key=heights.__getitem__), -9.5
    for rank, at in enumerate(order):
        below = min(max(heights[at], below + 9.5), plot.depth - 2 - 9.5 * (len(tags) - 1 - rank))
        plot.write((1, below / plot.depth), tags[at], shift=(shift, 0), color=MUTED if at else ACCENT)


def _levels(curve: Dependence, name: str, score: str, extent: Sequence[float], ax: Axes | None) -> Panel:
    common = sorted(range(len(curve.grid)), key=lambda at: -curve.share[at])
    counted = any(curve.share)  # the Python function gives no shares
    shown = sorted(common[:_MOST_LEVELS] if counted else common, key=lambda at: -curve.average[at])
    if curve.ordered > 1:
        shown.sort()
    names = [curve.point_name(at) for at in shown]
    panel = Rows(
        name,
        names,
        "; ".join(f"{level} {number(curve.average[at])}" for level, at in zip(names, shown, strict=True)),
        figures={"Rows": [percent(curve.share[at], 0) for at in shown]} if counted else None,
        pitch=max((HEIGHT - TOP - AXIS - 4) // len(shown), pitch_for(names) - 3),
        ax=ax,
    )
    if len(shown) < len(curve.grid):
        panel.note(f"The {len(shown)} commonest of {len(curve.grid)} levels")
    panel.scale(extent, capital(score))
    half = 3 / panel.pitch
    strokes = [
        [(line[at], row - half), (line[at], row + half)]
        for row, at in enumerate(shown)
        for line in _ice(curve)
    ]
    panel.lines(strokes, SOFT, clip=True, linewidth=0.55)
    if curve.ale and curve.ordered > 1:
        numbers = positions(curve.grid, dates=False)
        effects = np.interp(numbers, curve.ale.grid, curve.ale.effect)
        panel.marks("dashes", zip(effects, range(len(numbers)), strict=True), ORANGE, clip=True)
    panel.marks("dot", [(curve.average[at], row) for row, at in enumerate(shown)], ACCENT, markersize=6.4)
    return panel


def pairs(results: Results, label: Label) -> list[Panel]:
    return [pair_panel(found, score_name(results, found.label), label) for found in results.pairs]


def pair_panel(
    found: PairDependence,
    score: str,
    label: Label,
    *,
    title: str = "",
    height: float = 236,
    ax: Axes | None = None,
) -> Panel:
    """A shaded cell for each two values. By default, the title is the features' names."""
    found = _upright(found)
    down, across = map(label, found.features)
    if _level_names(found, 0):
        height = max(height, TOP + AXIS + LINE * min(len(found.grids[0]), _MOST_ROWS_OF_CELLS))
    cells = [cell for row in found.average for cell in row]
    low, high = limits(cells, margin=0)
    decimals = shared_places([high - low], 2)
    ends = f"{fixed(min(cells), decimals)} to {fixed(max(cells), decimals)}"
    rows, columns = map(_grid_labels, found.grids, found.dates)
    panel = Cells(
        title or f"{down} and {across}",
        f"The average {score} runs from {ends}.",
        rows=rows,
        depths=[[(cell - low) / (high - low) for cell in row] for row in found.average],
        height=height,
        keep_last=found.grids[0][-1] is None,
        ax=ax,
    )
    depths = [(min(cells) + step / 7 * (max(cells) - min(cells)) - low) / (high - low) for step in range(8)]
    panel.key([("bar", [shade(min(depth, 1)) for depth in depths], ends)], right=True)
    panel.y_name(down, room=PANEL - width(ends, SMALL) - 72)
    needed = (1.3 * widest(list(columns.values()), SMALL) + 6) / panel.cell_width
    panel.name_columns(spaced(columns, needed, keep_last=found.grids[1][-1] is None), across)
    # A gap sets missing values apart, or they would be read as the highest ones.
    top, right = (len(grid) - 0.5 for grid in found.grids)
    gaps = [[(-0.5, top - 1), (right, top - 1)], [(right - 1, -0.5), (right - 1, top)]]
    missing = [gap for gap, grid in zip(gaps, found.grids, strict=True) if grid[-1] is None]
    panel.lines(missing, WHITE, linewidth=2, solid_capstyle="butt")
    return panel


def _upright(found: PairDependence) -> PairDependence:
    """Levels whose names don't fit side by side go down the left, where each has a line."""
    down, across = (len(names) * widest(names, SMALL) for names in (_level_names(found, at) for at in (0, 1)))
    if across <= max(down, PANEL / 2):
        return found
    turned = {name: getattr(found, name)[::-1] for name in ("features", "dates", "grids")}
    return found.model_copy(update=turned | {"average": np.transpose(found.average).tolist()})


def _level_names(found: PairDependence, axis: int) -> list[str]:
    return [] if found.dates[axis] else [at for at in found.grids[axis] if isinstance(at, str)]


def _grid_labels(grid: Sequence[Value], dates: bool) -> dict[float, str]:
    """A label for each cell or, for dates, round dates at their places among the cells."""
    days = positions(grid, dates=True) if dates else []
    if len(set(days)) < 2:
        digits = next((n for n in range(3, 9) if len({value(at, n) for at in grid}) == len(grid)), 9)
        return {cell: shorten(value(at, digits), 70, SMALL) for cell, at in enumerate(grid)}
    ticks = date_ticks((days[0], days[-1]), PANEL)
    labels = {float(np.interp(day, days, range(len(days)))): text for day, text in ticks.items()}
    return labels | {cell: value(None) for cell in range(len(days), len(grid))}
