"""The strongest pairs, and how the prediction moves with one of them."""

from matplotlib.axes import Axes

from audit.charts.panel import Panel
from audit.charts.rows import Rows
from audit.charts.style import INK, MUTED, SOFT
from audit.charts.text import Label
from audit.results.base import Units, Z
from audit.results.numbers import fixed, shared_places
from audit.sections.dependence.charts import pair_panel
from audit.sections.interactions.result import SHOWN_PAIRS, InteractionSummary
from audit.sections.interactions.sentences import strongest_alone
from audit.sections.results import Results
from audit.sections.wording import UNITS, score_name

__all__ = ["SHOWN_PAIRS", "interactions"]

_LOWEST = 190  # a grid of cells needs this height


def interactions(results: Results, label: Label) -> list[Panel]:
    found = results.interactions
    assert found
    bars = ranking(found, results.model.units, label)
    if not found.dependence:
        return [bars]
    score = score_name(results, found.dependence.label)
    height = max(bars.height, _LOWEST)
    return [bars, pair_panel(found.dependence, score, label, title=f"The average {score}", height=height)]


def bar_names(found: InteractionSummary, label: Label) -> list[str]:
    pairs = (" × ".join(map(label, pair.features)) for pair in found.pairs[:SHOWN_PAIRS])
    return [f"{label(strongest_alone(found))} alone", *pairs]


def ranking(found: InteractionSummary, units: Units, label: Label, ax: Axes | None = None) -> Panel:
    """The strongest pairs, under the largest main effect, which gives them a scale."""
    pairs, names = found.pairs[:SHOWN_PAIRS], bar_names(found, label)
    means = [found.main_effects[strongest_alone(found)], *(pair.mean for pair in pairs)]
    ends = [
        (max(pair.mean - Z * pair.error, 0), pair.mean + Z * pair.error) if pair.error else (None, None)
        for pair in pairs
    ]
    texts = [fixed(mean, shared_places(means[1:] or means, 2)) for mean in means]
    alt = "; ".join(map(" ".join, zip(names, texts, strict=True)))
    title = "The strongest pairs" if pairs else "No two features interact"
    panel = Rows(title, names, alt, figures={"": texts}, ax=ax)
    panel.scale([0, *means, *(high for _, high in ends)], f"Mean absolute effect, in {UNITS[units]}")
    for row, mean in enumerate(means):
        panel.bar(row, mean, SOFT if row else MUTED)
    panel.whiskers([(None, None), *ends], INK, 0.9)
    if pairs:
        panel.key([("bar", MUTED, "The strongest feature alone"), ("bar", SOFT, "A pair")])
    panel.upright(0)
    return panel
