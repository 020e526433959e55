"""Groups against each other."""

from audit.charts.panel import Panel
from audit.charts.rows import Rows
from audit.charts.style import ACCENT, SOFT
from audit.results.base import Estimate
from audit.results.numbers import with_interval
from audit.sections.cuts import cut_groups
from audit.sections.naming import group_label
from audit.sections.prose import capital
from audit.sections.results import Results
from audit.sections.segments.result import CROSS
from audit.sections.segments.sentences import segment_name
from audit.sections.wording import measure_name

__all__ = ["MOST_GROUPS", "actual_expected", "leading_ratios", "ratios"]

MOST_GROUPS = 20


def ratios(results: Results) -> list[Panel]:
    """A panel for each ratio, with the groups of every segment."""
    return [panel for panels in _by_measure(results).values() for panel in panels]


def leading_ratios(results: Results) -> list[list[Panel]]:
    """The panels of the first two ratios and of any that a gate limits, and then the others' panels."""
    panels = _by_measure(results)
    # Where errors grow with the mean, the error ratio says little more than which group has the higher risk.
    telling = [
        key for key in panels if key != "error_ratio" or not results.evidence.errors_grow_with_the_mean
    ]
    leading = {*telling[:2], *(gate["measure"] for gate in results.provenance.settings.get("gates", []))}
    return [
        [each for key in panels if (key in leading) == wanted for each in panels[key]]
        for wanted in (True, False)
    ]


def actual_expected(results: Results) -> list[Panel]:
    """For a model of counts or costs, this takes the place of the error ratio."""
    if not results.evidence.errors_grow_with_the_mean:
        return []
    return _by_measure(results, "actual_expected").get("actual_expected", [])


def _by_measure(results: Results, ending: str = "_ratio") -> dict[str, list[Panel]]:
    by_measure: dict[str, list[tuple[str, Estimate]]] = {}
    for segment in results.evidence.segments:
        for group in cut_groups(results, segment.columns, segment.groups, MOST_GROUPS).shown:
            name = f"{segment_name(results, segment)}: {group.name}"
            if len(segment.columns) > 1 and CROSS in group.name:
                name = group_label(results, segment.columns, group.name)
            for key, estimate in group.measures.items():
                if key.endswith(ending) and estimate.value is not None:
                    by_measure.setdefault(key, []).append((name, estimate))
    return {
        key: [
            _forest(key, rows[start : start + 2 * MOST_GROUPS])
            for start in range(0, len(rows), 2 * MOST_GROUPS)
        ]
        for key, rows in by_measure.items()
    }


def _forest(key: str, rows: list[tuple[str, Estimate]]) -> Panel:
    names, estimates = [name for name, _ in rows], [estimate for _, estimate in rows]
    texts = [with_interval(each) for each in estimates]
    alt = "; ".join(map(" ".join, zip(names, texts, strict=True)))
    panel = Rows(capital(measure_name(key)), names, alt, figures={"": texts}, room=120)
    panel.key([("dot", ACCENT, "Ratio"), ("line", SOFT, "95% interval")])
    ends = [x for each in estimates for x in (each.low, each.value, each.high)]
    axis = "Ratio to the reference group" if key.endswith("_ratio") else "Total outcome over total predicted"
    panel.scale([1, *ends], axis, margin=0.06)
    panel.upright(1)
    panel.whiskers([(each.low, each.high) for each in estimates], SOFT, 1.5)
    panel.marks("dot", [(each.value or 0, row) for row, each in enumerate(estimates)], ACCENT)
    return panel
