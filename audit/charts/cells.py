"""Charts that are a grid of shaded cells."""

from collections.abc import Sequence
from math import ceil

from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from audit.charts.panel import Panel
from audit.charts.style import PANEL, SMALL, shade
from audit.charts.text import widest

_SHADES = 24


class Cells(Panel):
    """The cell of a row and a column is centred on (column, row). `depths` run from 0 to 1."""

    def __init__(
        self,
        title: str,
        alt: str,
        *,
        rows: Sequence[str],
        depths: Sequence[Sequence[float]],
        height: float,
        across: float = PANEL,
        aside: str = "",
    ) -> None:
        left = 5 + widest(rows, SMALL)
        super().__init__(title, alt, height=height, left=left, right=1, across=across, aside=aside)
        every = ceil(13 * len(rows) / self.depth)
        self.label_ticks(self.ax.yaxis, {row: rows[row] for row in range(0, len(rows), every)})
        self.ax.set_ylim(-0.5, len(rows) - 0.5)
        self.cell_width = self.length / len(depths[0])
        # One path for each shade is far smaller and faster to print than one for each cell.
        squares: dict[int, list[Path]] = {}
        for row, line in enumerate(depths):
            for column, depth in enumerate(line):
                square = Path.unit_rectangle().transformed(Affine2D().translate(column - 0.5, row - 0.5))
                squares.setdefault(round(depth * _SHADES), []).append(square)
        for step, paths in sorted(squares.items()):
            self.add(PathPatch(Path.make_compound_path(*paths), color=shade(step / _SHADES), linewidth=0.3))

    def name_columns(self, columns: Sequence[str], name: str, every: int = 1) -> None:
        ticks = {float(column): columns[column] for column in range(0, len(columns), every)}
        self.x_axis((-0.5, len(columns) - 0.5), ticks, name)
