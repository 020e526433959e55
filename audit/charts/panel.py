"""One Matplotlib axes with its title, key and labelled x axis, which every kind of chart builds on."""

from collections.abc import Iterable, Mapping, Sequence
from math import nan
from typing import Any, Literal

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.legend_handler import HandlerTuple
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Transform, offset_copy

from audit.charts.style import GREY, INK, MUTED, PANEL, SMALL, TITLE, families_for
from audit.charts.text import one_line, shorten, width, wrap
from audit.charts.ticks import STEPS, Limits, NumberLabels, number_ticks

Point = tuple[float, float]
Mark = Literal["bar", "dot", "ring", "line", "dashes", "tick"]

TOP = 31  # room above the axes for the title and the key
AXIS = 29  # room below them for the ticks and the axis's name
KEY = 10  # how far above the axes the key's line is
_TITLE_LINE = 12.5
_MARKS: dict[Mark, dict[str, Any]] = {
    "dot": {"linestyle": "", "marker": "o", "markersize": 5.2, "markeredgewidth": 0},
    "ring": {"linestyle": "", "marker": "o", "markersize": 5, "markeredgewidth": 1.2, "fillstyle": "none"},
    "tick": {"linestyle": "", "marker": "|", "markersize": 9, "markeredgewidth": 1.3},
    "line": {"linewidth": 1.5},
    "dashes": {"linewidth": 1.5, "linestyle": (0, (3, 2))},
}


class Panel:
    """One chart. Make it inside `styled()`.

    Without `ax` it is a report's panel: a figure of its own, whose margins are worked out from the widths of
    the texts, since that is much faster than a layout engine. With `ax` it draws on a user's axes, and
    leaves their place to the user's figure. `alt` says in words what the chart shows.

    `across` and `height` are the whole panel's size, and `left`, `right` and `below` its margins around the axes,
    all in points. `aside` is a short text to the right of the title.
    """

    def __init__(
        self,
        title: str,
        alt: str,
        *,
        height: float,
        left: float,
        right: float,
        across: float = PANEL,
        below: float = AXIS,
        aside: str = "",
        ax: Axes | None = None,
    ) -> None:
        lines = wrap(title, across - width(aside, SMALL) - 8 * bool(aside), TITLE, 3, bold=True)
        self.title, self.shows, self.editable = title, alt, ax is not None
        self.axis_names: dict[str, str] = {}
        self.width, self.height = across, height + _TITLE_LINE * (len(lines) - 1)
        self.left, self.right, self.below = left, right, below
        self.length, self.depth = across - left - right, height - TOP - below  # of the axes
        if ax is None:
            figure = Figure(figsize=(self.width / 72, self.height / 72), dpi=72, frameon=False)
            place = (left / across, below / self.height, self.length / across, self.depth / self.height)
            ax = figure.add_axes(place)
            ax.patch.set_visible(False)
        self.ax = ax
        ax.spines[["left", "right", "top"]].set_visible(False)
        ax.set_axisbelow(True)
        ax.tick_params(labelsize=SMALL, labelcolor=MUTED, color=GREY, width=0.6, length=2.5, pad=2.5)
        ax.tick_params(axis="y", length=0, pad=4)
        # Matplotlib spaces a text's lines by their fonts, so a report sets the upper lines itself.
        whole, upper = ("\n".join(lines), ()) if self.editable else (lines[-1], lines[:-1])
        for number, line in enumerate(reversed(upper), 1):
            shift = (-left, 25 + _TITLE_LINE * number)
            self.write((0, 1), line, shift=shift, size=TITLE, color=INK, weight="bold")
        # Giving `y` saves Matplotlib from measuring everything else on the axes to place the title.
        heading = ax.set_title(whole, loc="left", y=1, size=TITLE, weight="bold", color=INK)
        heading.set_transform(self.moved(ax.transAxes, -left, 21.5))
        self.adopt(heading)
        self.write((1, 1), aside, shift=(right, 24.5), align="right")

    @property
    def alt(self) -> str:
        """The text alternative: the title, what the axes measure, and what the chart shows."""
        axes = (f"{side} axis: {name}" for side, name in sorted(self.axis_names.items()) if name)
        return " ".join(f"{part.rstrip('.')}." for part in (self.title, *axes, self.shows) if part)

    def moved(self, transform: Transform, right: float, up: float) -> Transform:
        return offset_copy(transform, self.ax.get_figure(root=True), right, up, units="points")

    def adopt(self, text: Text) -> None:
        """Fixes a text's font and keeps it from being read as maths, as a user's figure is drawn outside `styled()`."""
        if self.editable:
            text.set(parse_math=False, usetex=False, family=families_for(text.get_text()))

    def write(
        self,
        at: Point,
        text: str,
        *,
        on: Transform | None = None,
        shift: Point = (0, 0),
        align: str = "left",
        size: float = SMALL,
        color: str = MUTED,
        **style: Any,
    ) -> None:
        """One line, centred in height on a point of `on` (the axes, by default) and then shifted by points."""
        if text:
            place = self.moved(on or self.ax.transAxes, shift[0], shift[1] - 0.33 * size)
            written = Text(*at, one_line(text), color=color, size=size, ha=align, transform=place, **style)
            self.add(written, clip=False)
            self.adopt(written)

    def note(self, text: str) -> None:
        """A remark in the key's place."""
        self.write((0, 1), shorten(text, self.width, SMALL), shift=(-self.left, KEY))

    def add(self, artist: Artist, clip: bool | None = None) -> None:
        """Marks are clipped where a user may zoom in. In a report they fit already."""
        artist.set_clip_on(self.editable if clip is None else clip)
        self.ax.add_artist(artist)

    def marks(self, mark: Mark, points: Iterable[Point], colour: str, **style: Any) -> None:
        self.lines([points], colour, **(_MARKS[mark] | style))

    def lines(
        self, paths: Iterable[Iterable[Point]], colour: str, clip: bool | None = None, **style: Any
    ) -> None:
        """Any number of lines as one artist, which is much faster than one for each."""
        points = [point for path in paths for point in [(nan, nan), *path]][1:]
        if points:
            xs, ys = zip(*points, strict=True)
            style.setdefault("linewidth", 0.6)
            self.add(Line2D(xs, ys, color=colour, snap=False, **style), clip)

    def key(self, entries: Sequence[tuple[Mark, str | Sequence[str], str]], right: bool = False) -> None:
        """Each entry is a mark, its colour or a run of colours, and its name."""
        runs = [[colours] if isinstance(colours, str) else colours for _, colours, _ in entries]
        handles = [
            tuple(_sample(mark, colour) for colour in run)
            for (mark, _, _), run in zip(entries, runs, strict=True)
        ]
        self.ax.legend(
            handles,
            [name for _, _, name in entries],
            loc="center right" if right else "center left",
            bbox_to_anchor=(float(right), 1),
            bbox_transform=self.moved(self.ax.transAxes, self.right - 1 if right else 1 - self.left, KEY),
            ncols=len(entries),
            frameon=False,
            labelcolor=MUTED,
            borderpad=0,
            borderaxespad=0,
            columnspacing=1.2,
            handlelength=max(1.1, 0.75 * max(map(len, runs))),
            handletextpad=0.45,
            handler_map={tuple: HandlerTuple(ndivide=None, pad=0)},
        )

    def x_numbers(self, span: Limits, name: str, whole: bool = False) -> None:
        self.x_axis(span, number_ticks(span, self.length, whole=whole), name)
        self.follow_zoom(self.ax.xaxis, whole)

    def x_axis(self, span: Limits, ticks: Mapping[float, str], name: str) -> None:
        """The limits are widened where an outer tick's label would otherwise leave the panel."""
        scale = self.ax.xaxis.get_transform()
        low, high = scale.transform(span)
        if ticks:
            first, last = scale.transform([min(ticks), max(ticks)])
            # How many points each outer tick must keep from its end of the axis.
            before = max(width(ticks[min(ticks)], SMALL) / 2 + 0.5 - self.left, 0)
            after = max(width(ticks[max(ticks)], SMALL) / 2 + 0.5 - self.right, 0)
            # The axis's units to a point: the least at which both limits and both outer labels fit.
            per_point = max(
                (end - start) / (self.length - start_inset - end_inset)
                for start, start_inset in [(low, 0), (first, before)]
                for end, end_inset in [(high, 0), (last, after)]
            )
            low, high = min(low, first - before * per_point), max(high, last + after * per_point)
        self.label_ticks(self.ax.xaxis, ticks)
        self.ax.set_xlim(*scale.inverted().transform([low, high]))
        self.axis_names["Horizontal"] = name
        name = shorten(name, self.width - 2, SMALL)
        shift = self.inward(self.left + self.length / 2, width(name, SMALL))
        self.adopt(self.ax.set_xlabel(name, va="baseline", size=SMALL, color=MUTED))
        self.ax.xaxis.set_label_coords(0.5, 0, self.moved(self.ax.transAxes, shift, 4.5 - self.below))

    def y_name(self, name: str, room: float | None = None) -> None:
        """Above the axis, where it can be read without turning the page."""
        self.axis_names["Vertical"] = name
        name = shorten(name, room or self.width, SMALL)
        self.adopt(self.ax.set_ylabel(name, rotation=0, ha="left", va="baseline", size=SMALL, color=MUTED))
        self.ax.yaxis.set_label_coords(0, 1, self.moved(self.ax.transAxes, -self.left, KEY - 3))

    def label_ticks(self, axis: Axis, ticks: Mapping[float, str]) -> None:
        axis.set_ticks(list(ticks), list(ticks.values()))
        for label in axis.get_ticklabels() if self.editable else []:
            self.adopt(label)

    def follow_zoom(self, axis: Axis, whole: bool = False) -> None:
        """A user's axis finds new ticks when its limits change."""
        if self.editable:
            bins = max(len(axis.get_ticklocs()) + 1, 3)
            axis.set_major_locator(MaxNLocator(bins, steps=STEPS, integer=whole))
            axis.set_major_formatter(NumberLabels())

    def inward(self, centre: float, extent: float) -> float:
        """The shift that keeps a text of this extent, centred so far from the left, inside the panel."""
        half = extent / 2 + 0.5
        return min(max(centre, half), self.width - half) - centre

    @property
    def x_per_point(self) -> float:
        low, high = self.ax.get_xlim()
        return (high - low) / self.length


def _sample(mark: Mark, colour: str) -> Artist:
    if mark == "bar":
        return Patch(facecolor=colour, linewidth=0)
    return Line2D([], [], color=colour, **_MARKS[mark])
