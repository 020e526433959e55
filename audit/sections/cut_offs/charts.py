"""Outcomes and group ratios against the approval rate."""

from audit.charts.panel import Panel
from audit.charts.plot import Plot
from audit.charts.style import ACCENT, ORANGE
from audit.charts.ticks import limits
from audit.results.base import Estimate
from audit.results.numbers import number, percent
from audit.sections.cut_offs.result import CutOff
from audit.sections.prose import capital
from audit.sections.results import Results
from audit.sections.wording import outcome_noun
from audit.stats.intervals import scaled

__all__ = ["across_cut_offs"]

_HEIGHT = 140


def across_cut_offs(results: Results) -> list[Panel]:
    scale, unit = (100, "Per cent") if results.model.task == "binary" else (1, "Mean")
    outcomes = [
        (each, scaled(each.approved_outcome, scale)) for each in results.cut_offs if each.approved_outcome
    ]
    ratios = [(each, each.lowest_ratio.ratio) for each in results.cut_offs if each.lowest_ratio]
    panels = [
        (capital(f"{outcome_noun(results)} among the approved"), unit, outcomes),
        ("Lowest ratio between protected groups", "Ratio", ratios),
    ]
    return [_against_approvals(*panel) for panel in panels if len(panel[2]) > 1]


def _against_approvals(title: str, unit: str, found: list[tuple[CutOff, Estimate]]) -> Panel:
    points = [(100 * (entry.favourable_rate.value or 0), figure.value or 0) for entry, figure in found]
    xs, figures = [x for x, _ in points], [figure for _, figure in found]
    alt = "; ".join(f"{percent(x / 100, 0)} approved: {number(y)}" for x, y in points)
    ends = [end for each in figures for end in (each.low, each.value, each.high)]
    plot = Plot(title, alt, y_name=unit, y_values=ends, height=_HEIGHT)
    plot.x_numbers(limits([0, 100], 0.02), "Approval rate, per cent")
    plot.lines([points], ACCENT, linewidth=1)
    plot.estimates(xs, figures, size=4)
    if current := [point for point, (entry, _) in zip(points, found, strict=True) if entry.current]:
        plot.marks("ring", current, ORANGE, markersize=9)
        plot.key([("ring", ORANGE, "Current cut-off")], right=True)
    return plot
