"""Outcomes, discrimination, volume and drift over time."""

from collections.abc import Sequence
from datetime import timedelta

from matplotlib.dates import date2num
from matplotlib.patches import Polygon

from audit.charts.panel import Mark, Panel
from audit.charts.plot import Plot
from audit.charts.style import ACCENT, GREY, ORANGE, SOFT
from audit.charts.ticks import date_ticks, limits
from audit.results.base import Estimate
from audit.results.numbers import counted, number
from audit.sections.drift.result import MODERATE
from audit.sections.periods.result import PeriodFigures
from audit.sections.periods.sentences import MOST_SHOWN, period_marks
from audit.sections.results import Results

__all__ = ["over_time"]

_HEIGHT = 150
# The first of each that the periods have, with its title, its axis's name and its ideal.
_LEVELS = {
    "coverage": ("Coverage", "Outcomes within the quantile", None),
    "actual_expected": ("Calibration", "Actual / expected", 1.0),
    "bias": ("Calibration", "Actual less predicted", 0.0),
    "mean_actual": ("Outcomes", "Mean outcome", None),
}
_RANKINGS = {"roc_auc": ("Discrimination", "AUC", 0.5), "gini": ("Discrimination", "Gini", 0.0)}
_SHIFTS = {"psi": ("Drift of the score", "PSI against the others", MODERATE)}


def over_time(results: Results) -> list[Panel]:
    panels = []
    for choices in (_LEVELS, _RANKINGS, _SHIFTS):
        having = {key: sum(_has(each, key) for each in results.periods) for key in choices}
        if having[key := max(having, key=having.__getitem__)]:
            title, name, line = choices[key]
            panels.append(
                _measure(results, key, title, name, results.model.quantile if key == "coverage" else line)
            )
    return [*panels, _volume(results)]


def _has(period: PeriodFigures, key: str) -> bool:
    return key in period.measures and period.measures[key].value is not None


def _spans(periods: Sequence[PeriodFigures]) -> list[tuple[float, float]]:
    """Where each period lies on the axis: by its dates, or by its number if those are redacted."""
    return [
        (float(date2num(each.start)), float(date2num(each.end + timedelta(1))))
        if each.start and each.end
        else (at + 0.5, at + 1.5)
        for at, each in enumerate(periods)
    ]


def _plot(results: Results, title: str, name: str, alt: list[str], values: Sequence[float | None]) -> Plot:
    assert results.period_summary
    latest = f"The latest {MOST_SHOWN} of {len(alt):,}: " if len(alt) > MOST_SHOWN else ""
    plot = Plot(title, latest + "; ".join(alt[-MOST_SHOWN:]), y_name=name, y_values=values, height=_HEIGHT)
    spans = _spans(results.periods)
    ends, x_name = (spans[0][0], spans[-1][1]), f"By {results.period_summary.length}"
    if results.periods[0].start:
        plot.ax.xaxis_date()
        plot.x_axis(limits(ends, 0.01), date_ticks(ends, 0.9 * plot.length), x_name)
    else:
        plot.x_numbers(ends, "Period", whole=True)
    return plot


def _measure(results: Results, key: str, title: str, name: str, line: float | None) -> Panel:
    shown = [
        (each, (start + end) / 2, each.measures[key])
        for each, (start, end) in zip(results.periods, _spans(results.periods), strict=True)
        if _has(each, key)
    ]
    many = len(shown) > 2 * MOST_SHOWN
    # The wide interval of one thin period would flatten all the others, so it is cut short and drawn in dashes.
    values = [y.value or 0 for _, _, y in shown] + ([] if line is None else [line])
    widths = sorted((y.high or 0) - (y.low or 0) for _, _, y in shown)
    reach = max(widths[len(widths) // 2], max(values) - min(values))
    estimates = [
        Estimate(value=y.value) if many else _within(y, min(values) - reach, max(values) + reach)
        for _, _, y in shown
    ]
    alt = [f"{each.period}: {number(y.value)}" for each, _, y in shown]
    plot = _plot(results, title, name, alt, [*values, *(end for y in estimates for end in (y.low, y.high))])
    if line is not None:
        plot.marks("dashes", [(x, line) for x in plot.ax.get_xlim()], GREY, linewidth=0.7)
    whole: list[list[tuple[float, float]]] = []
    cut: list[list[tuple[float, float]]] = []
    for (_, x, own), drawn in zip(shown, estimates, strict=True):
        if drawn.low is not None and drawn.high is not None:
            is_whole = (drawn.low, drawn.high) == (own.low, own.high)
            (whole if is_whole else cut).append([(x, drawn.low), (x, drawn.high)])
    plot.lines(whole, SOFT, linewidth=0.9)
    plot.lines(cut, SOFT, linewidth=0.9, linestyle="dashed")
    points: dict[str, list[tuple[float, float]]] = {}
    for each, x, y in shown:
        kind = (
            "Not judged"
            if each.unjudged and key != "psi"
            else "Apart"
            if key in period_marks(results, each)
            else ""
        )
        points.setdefault(kind, []).append((x, y.value or 0))
    size = 2.6 if many else 4.6
    plot.marks("dot", points.get("", []), ACCENT, markersize=size)
    plot.marks("dot", points.get("Apart", []), ORANGE, markersize=1.5 * size)
    plot.marks("ring", points.get("Not judged", []), GREY, markersize=size)
    entries: list[tuple[Mark, str, str]] = [("dot", ORANGE, "Apart"), ("ring", GREY, "Not judged")]
    entries = [entry for entry in entries if entry[2] in points]
    if cut:
        entries.append(("dashes", SOFT, "Cut short"))
    if entries:
        plot.key(entries, right=True)
    return plot


def _within(estimate: Estimate, low: float, high: float) -> Estimate:
    if estimate.low is None or estimate.high is None:
        return estimate
    return Estimate(value=estimate.value, low=max(estimate.low, low), high=min(estimate.high, high))


def _volume(results: Results) -> Panel:
    periods = results.periods
    alt = [f"{each.period}: {counted(each.rows, 'row')}" for each in periods]
    plot = _plot(results, "Volume", "Rows", alt, [0, *(each.rows for each in periods)])
    layers = {SOFT: [float(each.rows) for each in periods]}
    if results.data.test.unlabelled and any(each.share_labelled for each in periods):
        layers[ACCENT] = [each.rows * (each.share_labelled or 0) for each in periods]
        plot.key([("bar", ACCENT, "Labelled"), ("bar", SOFT, "Not labelled")], right=True)
    inset = 0.08 if len(periods) <= 2 * MOST_SHOWN else 0
    for colour, heights in layers.items():
        corners = []
        for (start, end), height in zip(_spans(periods), heights, strict=True):
            left, right = start + inset * (end - start), end - inset * (end - start)
            corners += [(left, 0.0), (left, height), (right, height), (right, 0.0)]
        plot.add(Polygon(corners, facecolor=colour, linewidth=0))
    return plot
