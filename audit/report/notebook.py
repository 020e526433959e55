"""What a notebook shows: a run's summary, and the Lorax chart as a Matplotlib figure."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from audit.report.charts.examples import lorax_chart
from audit.report.wording import labeller
from audit.results.base import Units
from audit.results.explanations import Example
from audit.results.numbers import number
from audit.results.run import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def summary_html(results: Results) -> str:
    from audit.report.document import of_run

    return of_run("notebook.html", results, {}).html()


def lorax_figure(
    example: Example, units: Units, labels: Mapping[str, str], num_features: int, how: str
) -> "Figure":
    from audit.report.plotting import figure

    names = labeller(labels)
    panels = lorax_chart(example, units, lambda name: names.get(name, name), num_features, how)
    of_class = "" if example.label is None else f", class {example.label}"
    return figure(panels, f"Example {example.name}{of_class}: prediction {number(example.prediction, 4)}")
