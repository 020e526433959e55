"""Charts that are a grid of shaded cells."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from audit.charts.panel import Panel
from audit.charts.style import PANEL, SMALL, shade
from audit.charts.text import widest
from audit.charts.ticks import spaced

_SHADES = 24
LINE = 13  # the height that a row's label needs


class Cells(Panel):
    """The cell of a row and a column is centred on (column, row). `depths` run from 0 to 1.

    `rows` gives the labels down the left by their positions, which may lie between two cells. Labels that
    would overlap are left out, but with `keep_last` never the last.
    """

    def __init__(
        self,
        title: str,
        alt: str,
        *,
        rows: Mapping[float, str],
        depths: Sequence[Sequence[float]],
        height: float,
        across: float = PANEL,
        aside: str = "",
        keep_last: bool = False,
        ax: Axes | None = None,
    ) -> None:
        left = 5 + widest(list(rows.values()), SMALL)
        super().__init__(title, alt, height=height, left=left, right=1, across=across, aside=aside, ax=ax)
        self.label_ticks(self.ax.yaxis, spaced(rows, LINE * len(depths) / self.depth, keep_last))
        self.ax.set_ylim(-0.5, len(depths) - 0.5)
        self.columns = len(depths[0])
        self.cell_width = self.length / self.columns
        # One path for each shade is far smaller and faster to print than one for each cell.
        squares: dict[int, list[Path]] = {}
        for row, line in enumerate(depths):
            for column, depth in enumerate(line):
                square = Path.unit_rectangle().transformed(Affine2D().translate(column - 0.5, row - 0.5))
                squares.setdefault(round(depth * _SHADES), []).append(square)
        for step, paths in sorted(squares.items()):
            self.add(PathPatch(Path.make_compound_path(*paths), color=shade(step / _SHADES), linewidth=0.3))

    def name_columns(self, labels: Mapping[float, str], name: str) -> None:
        self.x_axis((-0.5, self.columns - 0.5), labels, name)
