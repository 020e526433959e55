"""Which features matter overall."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from matplotlib.axes import Axes

from audit.charts.panel import Mark, Panel, Point
from audit.charts.rows import Rows, Series, bar_chart
from audit.charts.style import ACCENT, INK, ORANGE, SOFT
from audit.charts.text import Label
from audit.results.base import Units
from audit.results.numbers import fixed, shared_places
from audit.sections.importance.result import Importance, Swarm
from audit.sections.prose import capital
from audit.sections.wording import UNITS, metric_change

__all__ = ["beeswarm", "magnitudes", "permutation", "shown"]

# A feature's five fifths from light to dark, then missing or categorical.
_FIFTHS = ("#f3c27e", "#c9c3b4", "#7fa3c7", "#3d70a6", "#0d2c52", "#a9a2b8")
_COLUMN, _STACK = 2.2, 1.8  # how far apart a swarm's dots are, across and down


def shown(count: int) -> int:
    """How many of so many features get a bar: leaving out just one or two would save nothing."""
    return count if count <= 12 else 10


def permutation(
    title: str,
    items: Sequence[Importance],
    train: Sequence[Importance],
    metric: str | None,
    label: Label,
    ax: Axes | None = None,
) -> Panel:
    items = items[: shown(len(items))]
    names, ends = [label(item.feature) for item in items], [item.whisker for item in items]
    trained = {item.feature: item.mean for item in train}
    rings = [(trained[item.feature], row) for row, item in enumerate(items) if item.feature in trained]
    # Figures get no more digits than the widest whisker supports.
    reach = [(high - low) / 2 for low, high in ends if low is not None and high is not None]
    decimals = min(shared_places(item.mean for item in items), shared_places(reach, 2) if any(reach) else 9)
    texts = [fixed(item.mean, decimals) for item in items]
    alt = "; ".join(map(" ".join, zip(names, texts, strict=True)))
    panel = Rows(title, names, alt, figures={"": texts}, ax=ax)
    xs = [item.mean for item in items] + [x for x, _ in rings]
    panel.scale(
        [0, *xs, *(x for pair in ends for x in pair)], f"{capital(metric_change(metric))} when shuffled"
    )
    for row, item in enumerate(items):
        panel.bar(row, item.mean, SOFT)
    panel.whiskers(ends, INK, 0.9)
    panel.marks("ring", rings, ORANGE)
    if rings:
        panel.key([("bar", SOFT, "Audited rows"), ("ring", ORANGE, "Training rows")])
    elif ax is None:
        panel.key([("bar", SOFT, "Audited rows")])
    panel.upright(0)
    return panel


def magnitudes(title: str, items: Sequence[Importance], axis: str, label: Label) -> Panel:
    items = items[: shown(len(items))]
    names, values = [label(item.feature) for item in items], [item.mean for item in items]
    decimals = shared_places(values)
    return bar_chart(title, names, [Series("", ACCENT, values)], axis=axis, show=lambda x: fixed(x, decimals))


def beeswarm(
    swarms: Sequence[Swarm],
    units: Units,
    label: Label,
    noun: str = "SHAP value",
    about: str = "",
    ax: Axes | None = None,
) -> Panel:
    swarms = swarms[: shown(len(swarms))]
    names, xs = [label(swarm.feature) for swarm in swarms], [x for swarm in swarms for x in swarm.shap]
    decimals = shared_places(xs)
    alt = "; ".join(
        f"{name} drawn from {fixed(min(s.shap, default=0), decimals)} to {fixed(max(s.shap, default=0), decimals)}"
        for name, s in zip(names, swarms, strict=True)
    )
    panel = Rows(f"{noun}s{about}, row by row", names, alt, ax=ax)
    panel.scale([0, *xs], f"{noun}, in {UNITS[units]}")
    panel.upright(0)
    key: list[tuple[Mark, Sequence[str], str]] = [("dot", _FIFTHS[:5], "The feature's value, low to high")]
    if any(counts[-1] for swarm in swarms for counts in swarm.counts):
        key.append(("dot", _FIFTHS[5:], "Missing or a category"))
    panel.key(key)
    # A very short stroke with round ends is a dot, and a thousand of them print much faster than markers.
    half = 0.1 * panel.x_per_point
    for colour, dots in zip(_FIFTHS, _dots(swarms, panel), strict=True):
        panel.lines([[(x - half, y), (x + half, y)] for x, y in dots], colour, linewidth=2.3)
    return panel


def _dots(swarms: Sequence[Swarm], panel: Rows) -> list[list[Point]]:
    """The dots of each colour. A stack's height grows with the square root of its rows, and its colours keep
    their shares.
    """
    dots: list[list[Point]] = [[] for _ in _FIFTHS]
    step, tallest = _COLUMN * panel.x_per_point, min(panel.pitch - 2, 18) // _STACK
    for row, swarm in enumerate(swarms):
        columns: dict[int, list[int]] = {}
        for x, counts in zip(swarm.shap, swarm.counts, strict=True):
            before = columns.get(round(x / step), [0] * len(_FIFTHS))
            columns[round(x / step)] = [a + b for a, b in zip(before, counts, strict=True)]
        fullest = max(map(sum, columns.values()), default=0) or 1
        for column, counts in columns.items():
            totals = list(accumulate(counts))
            stack = min(math.ceil(tallest * math.sqrt(totals[-1] / fullest)), totals[-1])
            for dot in range(stack):
                fifth = bisect_left(totals, (dot + 0.5) / stack * totals[-1])
                dots[fifth].append((column * step, row + _STACK * (dot - (stack - 1) / 2) / panel.pitch))
    return dots
