"""Figures for users of the Python interface, who may go on to edit them."""

from io import BytesIO

from matplotlib.figure import Figure

from audit.charts.panel import AXIS, TOP
from audit.charts.style import INK, PANEL, families_for
from audit.charts.text import shorten

_WIDTH = PANEL + 60
_MARGIN = 8


class NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook draws plain figures only once pyplot has been used."""
        out = BytesIO()
        self.savefig(out, format="png")
        return out.getvalue()


def figure_for(depth: float, panels: int = 1, heading: str = "") -> Figure:
    """A figure with axes side by side, each about `depth` points tall. Call it inside `styled()`."""
    across, down = panels * _WIDTH, depth + TOP + AXIS + 2 * _MARGIN + 26 * bool(heading)
    figure = NotebookFigure(figsize=(across / 72, down / 72), dpi=120)
    figure.set_layout_engine("constrained", w_pad=_MARGIN / 72, h_pad=_MARGIN / 72)
    figure.subplots(1, panels)
    if heading := shorten(heading, across - 2 * _MARGIN, 12, bold=True):
        family = families_for(heading)
        figure.suptitle(
            heading, x=_MARGIN / across, ha="left", size=12, weight="bold", color=INK, family=family
        )
    return figure
