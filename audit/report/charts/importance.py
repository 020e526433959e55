"""Which features matter overall."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from audit.report.charts.axes import SMALL, Label, Rows, paired_bars, pitch_for
from audit.report.drawing import ACCENT, MUTED, ORANGE, PANEL, SOFT, Drawing
from audit.report.wording import UNITS, capital, metric_change
from audit.results.base import Units
from audit.results.explanations import Importance, Swarm
from audit.results.numbers import fixed, shared_places

# A feature's five fifths from light to dark, then missing or categorical.
_FIFTHS = ("#f3c27e", "#c9c3b4", "#7fa3c7", "#3d70a6", "#0d2c52", "#a9a2b8")
_COLUMN = 2.2  # the width of a column of dots


def shown(count: int) -> int:
    """How many of so many features get a bar: leaving out just one or two would save nothing."""
    return count if count <= 12 else 10


def permutation(
    title: str, items: Sequence[Importance], train: Sequence[Importance], metric: str | None, label: Label
) -> Drawing:
    items = items[: shown(len(items))]
    names = [label(item.feature) for item in items]
    reach = [1.96 * item.error if item.error is not None else item.std or 0 for item in items]
    on_train = [
        next((other.mean for other in train if other.feature == item.feature), None) for item in items
    ]
    # The digits that the largest bar's uncertainty supports.
    decimals = min(shared_places(item.mean for item in items), shared_places(reach, 2) if any(reach) else 9)
    texts = [fixed(item.mean, decimals) for item in items]
    panel = Rows(title, names, "; ".join(map(" ".join, zip(names, texts, strict=True))), pitch_for(names))
    ends = [item.mean + sign * half for item, half in zip(items, reach, strict=True) for sign in (-1, 1)]
    x = panel.scale(
        [0, *ends, *on_train], panel.figures(texts), f"{capital(metric_change(metric))} when shuffled"
    )
    for row, (item, half, trained) in enumerate(zip(items, reach, on_train, strict=True)):
        panel.bar(row, x(0), x(item.mean), SOFT)
        if half:
            panel.whisker(x(item.mean - half), panel.y(row), x(item.mean + half), panel.y(row))
        if trained is not None:
            panel.mark("ring", x(trained), panel.y(row), ORANGE)
    panel.key([("bar", SOFT, "Audited rows"), *[("ring", ORANGE, "Training rows") for _ in train[:1]]])
    panel.upright(x(0))
    return panel


def magnitudes(title: str, items: Sequence[Importance], axis: str, label: Label) -> Drawing:
    values = [item.mean for item in items[: shown(len(items))]]
    names, decimals = [label(item.feature) for item in items[: shown(len(items))]], shared_places(values)
    return paired_bars(title, names, [("", ACCENT, values)], axis, lambda x: fixed(x, decimals))


def beeswarm(swarms: Sequence[Swarm], units: Units, label: Label) -> Drawing:
    swarms = swarms[: shown(len(swarms))]
    names, decimals = [label(s.feature) for s in swarms], shared_places(x for s in swarms for x in s.shap)
    alt = "; ".join(
        f"{name} from {fixed(min(s.shap, default=0), decimals)} to {fixed(max(s.shap, default=0), decimals)}"
        for name, s in zip(names, swarms, strict=True)
    )
    panel = Rows("SHAP values, row by row", names, alt, pitch_for(names))
    x = panel.scale([0, *(at for s in swarms for at in s.shap)], PANEL - 2, f"SHAP value, in {UNITS[units]}")
    panel.upright(x(0))
    _swarm_key(panel, other=any(counts[-1] for swarm in swarms for counts in swarm.counts))
    for row, swarm in enumerate(swarms):
        columns: dict[int, list[int]] = {}
        for at, counts in zip(swarm.shap, swarm.counts, strict=True):
            column = round(x(at) / _COLUMN)
            columns[column] = [a + b for a, b in zip(columns.get(column, [0] * 6), counts, strict=True)]
        fullest = max(map(sum, columns.values()), default=1)
        for column, counts in columns.items():
            totals = list(accumulate(counts))
            dots = min(
                math.ceil(min(panel.pitch - 2, 18) // 1.8 * math.sqrt(totals[-1] / fullest)), totals[-1]
            )
            for dot in range(dots):
                colour = _FIFTHS[bisect_left(totals, (dot + 0.5) / dots * totals[-1])]
                panel.dot(column * _COLUMN, panel.y(row) + 1.8 * (dot - (dots - 1) / 2), colour, 1.15)
    return panel


def _swarm_key(panel: Rows, other: bool) -> None:
    panel.text(0, 21, "The feature's value: low", colour=MUTED, size=SMALL)
    for fifth, colour in enumerate(_FIFTHS[:5]):
        panel.dot(98 + 7 * fifth, 21, colour)
    panel.text(133, 21, "high", colour=MUTED, size=SMALL)
    if other:
        panel.dot(170, 21, _FIFTHS[5])
        panel.text(177, 21, "missing or a category", colour=MUTED, size=SMALL)
