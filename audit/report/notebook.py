"""What a notebook shows: a run's summary, and the Lorax chart as a Matplotlib figure."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from audit.charts.figures import figure_for
from audit.charts.rows import pitch_for
from audit.charts.style import styled
from audit.report.document import of_run
from audit.results.base import Units
from audit.results.numbers import number
from audit.sections.examples.charts import Bars, lorax_bars, placements
from audit.sections.examples.result import Example
from audit.sections.naming import labeller
from audit.sections.results import Results


def summary_html(results: Results) -> str:
    return of_run("notebook.html", results, {}).html()


def lorax_figure(
    example: Example, units: Units, labels: Mapping[str, str], num_features: int, how: str
) -> Figure:
    """The bars and, by features, where each value lies."""
    if example.lorax is None:
        raise ValueError("This example has no Lorax contributions.")
    names, by_feature = labeller(labels), how == "features"
    contributions = example.lorax.contributions if by_feature else example.lorax.groups
    bars = Bars(contributions, num_features, lambda name: names.get(name, name), how.removesuffix("s"))
    of_class = "" if example.label is None else f" for class {example.label}"
    heading = f"Example {example.name}: the prediction{of_class} is {number(example.prediction, 4)}"
    pitch = pitch_for(bars.names) + 3
    with styled():
        figure = figure_for(len(bars.names) * pitch, panels=2 if by_feature else 1, heading=heading)
        title = f"Lorax contributions{'' if by_feature else ' by pattern'}{of_class}"
        lorax_bars(bars, title, units, pitch=pitch, ax=figure.axes[0])
        if by_feature:
            placements(example, bars, pitch, ax=figure.axes[1])
    return figure
