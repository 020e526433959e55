"""Every measure of a run under one kind of key, for gates and comparisons to look up."""

from audit.results.base import Estimate
from audit.results.measures import FigureKey
from audit.sections.listed import SECTIONS
from audit.sections.results import Results


def figures(results: Results) -> dict[FigureKey, Estimate]:
    """Where two sections have the same figure, the earlier one's stands."""
    found: dict[FigureKey, Estimate] = {}
    for section in SECTIONS:
        for key, estimate in section.figures(results).items():
            found.setdefault(key, estimate)
    return found


def compared_measures(results: Results) -> set[str]:
    """The measures of the whole run that a comparison shows even if no gate names them."""
    keys = (key for section in SECTIONS if section.compared for key in section.figures(results))
    return {key.measure for key in keys if key == FigureKey(key.measure)}
