"""Drawings replayed in Matplotlib, without pyplot's state."""

from collections.abc import Sequence
from functools import cache
from io import BytesIO

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from audit.report.drawing import ALIGN, INK, Drawing
from audit.report.typeface import chart_face, font_file, is_plain, shorten

_POINTS = 1.05  # to a unit of the drawing: a screen wants it larger than a page
_MARGIN, _TITLE = 12, 24


class ShownFigure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook draws plain figures only once pyplot has been used."""
        out = BytesIO()
        self.savefig(out, format="png")
        return out.getvalue()


def figure(panels: Sequence[Drawing], title: str) -> Figure:
    """The panels side by side, each on axes of its own."""
    across = sum(panel.width + 2 * _MARGIN for panel in panels)
    down = max(panel.height for panel in panels) + 2 * _MARGIN + _TITLE
    made = ShownFigure(figsize=(across * _POINTS / 72, down * _POINTS / 72), facecolor="white")
    title = shorten(title, across - 2 * _MARGIN, 12, True)
    font = _font(title, 12, True)
    made.suptitle(
        title, x=_MARGIN / across, y=1 - _MARGIN / down, ha="left", font=font, color=INK, parse_math=False
    )
    left = float(_MARGIN)
    for panel in panels:
        axes = made.add_axes((left / across, _MARGIN / down, panel.width / across, panel.height / down))
        axes.set(xlim=(0, panel.width), ylim=(panel.height, 0))
        axes.set_axis_off()
        left += panel.width + 2 * _MARGIN
        for pen, paths in panel.paths.items():
            patch = PathPatch(
                Path.make_compound_path(*map(Path, paths)),
                facecolor=pen.colour if pen.width is None else "none",
                edgecolor=pen.colour,
                linewidth=(pen.width or 0) * _POINTS,
                linestyle="--" if pen.dashed else "-",
                capstyle="round",
                snap=False,
            )
            axes.add_artist(patch)
        for text in panel.printed_texts():
            font = _font(text.text, text.size, text.bold)
            axes.text(
                text.x,
                text.y,
                text.text,
                ha=ALIGN[text.anchor],
                color=text.colour,
                font=font,
                parse_math=False,
            )
    return made


def _font(text: str, size: float, bold: bool) -> FontProperties:
    if is_plain(text, bold):
        return FontProperties(fname=font_file(chart_face(bold)), size=size * _POINTS)
    return FontProperties(family=_system_families(), size=size * _POINTS)


@cache
def _system_families() -> list[str]:
    """Matplotlib falls back only on the fonts that it is given by name."""
    wide = ("CJK", "PingFang", "Hiragino Sans", "YaHei", "Malgun", "Arial Unicode", "Droid Sans Fallback")
    return [
        "DejaVu Sans",
        *sorted({font.name for font in fontManager.ttflist if any(w in font.name for w in wide)}),
    ]
