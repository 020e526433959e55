"""Charts with one row for each name: the names down the left, marks in the middle and figures on the right."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from audit.charts.panel import AXIS, KEY, TOP, Panel
from audit.charts.style import INK, MUTED, RULE, SIZE, SMALL
from audit.charts.text import widest, width, wrap, wrap_apart
from audit.charts.ticks import limits

NAMES = 130  # the width that names may take
_LINE = 9  # the height of each line of a long name


class Rows(Panel):
    """Row n lies at y = n, counted from the top.

    `figures` gives the columns on the right by their headings. `pitch` is a row's height, `room` the width
    for names, and `foot` extra height under the last row.
    """

    def __init__(
        self,
        title: str,
        names: Sequence[str],
        alt: str,
        *,
        figures: Mapping[str, Sequence[str]] | None = None,
        pitch: float | None = None,
        room: float = NAMES,
        foot: float = 0,
        left: float | None = None,
        ax: Axes | None = None,
    ) -> None:
        self.pitch = pitch = pitch or pitch_for(names, room)
        self.reach = min(0.32, 8 / pitch)  # half a bar's thickness, in rows
        size = SMALL if widest(names, SIZE) > room else SIZE
        labels = wrap_apart(names, room, size, max(int(pitch - 1) // _LINE, 1))
        figures = figures or {}
        columns = [9 + max(width(heading, SMALL), widest(texts, SIZE)) for heading, texts in figures.items()]
        super().__init__(
            title,
            alt,
            height=TOP + len(names) * pitch + 4 + foot + AXIS,
            left=left or 8 + widest([line for lines in labels for line in lines], size),
            right=sum(columns) or 2,
            ax=ax,
        )
        self.ax.set_ylim(len(names) - 0.5 + (2 + foot) / pitch, -0.5 - 2 / pitch)
        self.by_row = self.ax.get_yaxis_transform()  # x from 0 to 1 across the axes, and y in rows
        self._name_rows(labels, size)
        for column, (heading, texts) in enumerate(figures.items(), 1):
            edge = sum(columns[:column])
            self.write((1, 1), heading, shift=(edge, KEY), align="right")
            for row, text in enumerate(texts):
                self.write(
                    (1, row), text, on=self.by_row, shift=(edge, 0), align="right", size=SIZE, color=INK
                )

    def _name_rows(self, labels: Sequence[Sequence[str]], size: float) -> None:
        self.ax.grid(False, axis="y")
        if self.editable:
            self.ax.tick_params(axis="y", pad=self.left, labelsize=size, labelcolor=INK)
            self.label_ticks(self.ax.yaxis, {row: "\n".join(lines) for row, lines in enumerate(labels)})
            for label in self.ax.get_yticklabels():
                label.set(ha="left", va="center")
            return
        # Plain texts look the same as tick labels, and are several times as fast to make.
        self.ax.yaxis.set_visible(False)
        for row, lines in enumerate(labels):
            for position, line in enumerate(lines):
                shift = (-self.left, _LINE * ((len(lines) - 1) / 2 - position))
                self.write((0, row), line, on=self.by_row, shift=shift, size=size, color=INK)

    def scale(self, values: Iterable[float | None], name: str, margin: float = 0.03) -> None:
        self.x_numbers(limits(values, margin), name)
        self.ax.grid(True, axis="x", color=RULE, linewidth=0.6)

    def upright(self, x: float) -> None:
        self.lines([[(x, 0), (x, 1)]], MUTED, transform=self.ax.get_xaxis_transform())

    def bar(self, row: int, length: float, colour: str, half: int = 0) -> None:
        """A bar from zero. `half` is −1 or 1 for the upper or lower of a pair."""
        gap = 0.3 / self.pitch
        top = {0: -self.reach, -1: -self.reach - 2 * gap, 1: gap}[half]
        thickness = self.reach + gap if half else 2 * self.reach
        self.add(Rectangle((0, row + top), length, thickness, facecolor=colour, linewidth=0))

    def whiskers(self, ends: Iterable[tuple[float | None, float | None]], colour: str, weight: float) -> None:
        """A line between the two ends in each row that has both."""
        paths = [
            [(low, row), (high, row)]
            for row, (low, high) in enumerate(ends)
            if low is not None and high is not None
        ]
        self.lines(paths, colour, linewidth=weight)


def pitch_for(names: Iterable[str], room: float = NAMES, least: float = 15) -> float:
    """The height of a row that holds any of the names, on up to three lines."""
    return max([least, *(_LINE * len(wrap(name, room, SMALL, 3)) + 4 for name in names)])


class Series(NamedTuple):
    name: str
    colour: str
    values: Sequence[float | None]


def bar_chart(
    title: str,
    names: Sequence[str],
    series: Sequence[Series],
    *,
    axis: str,
    show: Callable[[float | None], str],
    pitch: float | None = None,
    foot: float = 0,
) -> Rows:
    """Bars from zero for one or two series, with each value as `show` words it."""
    alt = "; ".join(
        f"{name}: " + ", ".join(f"{each.name} {show(each.values[row])}".strip() for each in series)
        for row, name in enumerate(names)
    )
    paired = len(series) > 1
    figures = {each.name: [show(x) for x in each.values] for each in series}
    panel = Rows(title, names, alt, figures=figures, pitch=pitch, room=NAMES - 18 * paired, foot=foot)
    panel.scale([0, *(x for each in series for x in each.values)], axis)
    for half, each in zip((-1, 1) if paired else (0,), series, strict=True):
        for row, x in enumerate(each.values):
            if x:
                panel.bar(row, x, each.colour, half)
    if paired:
        panel.key([("bar", each.colour, each.name) for each in series])
    panel.upright(0)
    return panel
