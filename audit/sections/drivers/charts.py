"""Each gap's largest parts."""

from audit.charts.panel import Panel
from audit.charts.rows import Rows
from audit.charts.style import INK, LOWERS, SOFT
from audit.charts.text import Label
from audit.results.base import Estimate
from audit.results.numbers import counted, fixed, shared_places
from audit.sections.drivers.result import OutputGap
from audit.sections.drivers.sentences import gap_title, shown_gaps, shown_parts
from audit.sections.naming import class_phrase
from audit.sections.results import Results
from audit.sections.wording import UNITS

__all__ = ["gap_parts"]

_MOST_PARTS = 5


def gap_parts(results: Results, label: Label) -> list[Panel]:
    return [_bars(results, gap, label) for gap in shown_gaps(results)]


def _bars(results: Results, gap: OutputGap, label: Label) -> Panel:
    assert gap.split
    parts = shown_parts(gap.split)
    # One part left over is shown as itself.
    first = parts if len(parts) <= _MOST_PARTS + 1 else parts[:_MOST_PARTS]
    rows = [(label(part.name), part.gap) for part in first]
    if rest := parts[len(first) :]:
        rows.append((counted(len(rest), "other"), Estimate(value=sum(part.gap.value or 0 for part in rest))))
    rows.append(("Whole gap", gap.gap))
    names, figures = [name for name, _ in rows], [figure for _, figure in rows]
    decimals = shared_places(each.value for each in figures)
    texts = [fixed(each.value, decimals, signed=True) for each in figures]
    alt = "; ".join(map(" ".join, zip(names, texts, strict=True)))
    panel = Rows(gap_title(results, gap), names, alt, figures={"": texts})
    of_class = f" for {class_phrase(results, gap.label)}" if results.model.task == "multiclass" else ""
    ends = [end for each in figures for end in (each.low, each.value, each.high)]
    panel.scale([0, *ends], f"Gap{of_class}, in {UNITS[results.shap_units]}")
    for row, each in enumerate(figures):
        panel.bar(row, each.value or 0, SOFT if (each.value or 0) > 0 else LOWERS)
    panel.whiskers([(each.low, each.high) for each in figures], INK, 1)
    panel.upright(0)
    panel.key([("bar", SOFT, "Raises"), ("bar", LOWERS, "Lowers"), ("line", INK, "95% interval")])
    return panel
