"""How tables share their width among columns, and figures their panels among rows and pages."""

from collections.abc import Sequence

from audit.charts.style import PANEL
from audit.report.pictures import Picture
from audit.sections.prose import capital
from audit.sections.wording import measure_name

# The most pixels that a figure's panels take, so that moving it to the next page leaves under half a page empty.
_TALLEST = 400


def columns(headings: Sequence[str], room: float) -> list[tuple[str, float]]:
    """Columns of figures that share a width, in the form that the table macro takes."""
    return [(heading, -room / len(headings)) for heading in headings]


def measure_columns(keys: Sequence[str], room: float) -> list[tuple[str, float]]:
    return columns([capital(measure_name(key)) for key in keys], room)


def panel_rows(drawings: Sequence[Picture]) -> list[Sequence[Picture]]:
    """Two panels fill the page's width, or three narrow ones."""
    across = 3 if drawings and drawings[0].width < PANEL else 2
    return [drawings[start : start + across] for start in range(0, len(drawings), across)]


def figure_parts(drawings: Sequence[Picture]) -> list[list[Picture]]:
    """A figure's panels, in parts that each keep to one page."""
    parts: list[list[Picture]] = []
    height = 0.0
    for row in panel_rows(drawings):
        tallest = max(panel.height for panel in row)
        if not parts or height + tallest > _TALLEST:
            parts.append([])
            height = 0
        parts[-1] += row
        height += tallest
    return parts
