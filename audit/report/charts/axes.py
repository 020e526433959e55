"""The two kinds of panel that every chart is made of: labelled rows, and a plot of y against x."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, Self

from audit.report.drawing import ACCENT, GREY, INK, MUTED, PANEL, RULE, SIZE, WHITE, Drawing
from audit.report.typeface import one_line, shorten, width, wrap, wrap_apart
from audit.results.numbers import fixed, places

Label = Callable[[str], str]
Mark = Literal["bar", "dot", "ring", "line", "dashes", "tick"]
Key = tuple[Mark, str, str]  # how a series is drawn, its colour and its name
Tick = tuple[float, str]

SMALL, TITLE = 9, 10.5
TOP = 33  # room for a panel's title and key
AXIS = 29  # room for ticks and the axis's name
LINE = 9  # the height of each line of a long name
NAMES = 130  # the width that names may take


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start: float
    end: float

    @classmethod
    def over(cls, values: Iterable[float | None], start: float, end: float, margin: float = 0.0) -> Self:
        known = [x for x in values if x is not None] or [0.0]
        low, high = min(known), max(known)
        if high - low <= 1e-12 * max(abs(low), abs(high), 1e-200):
            low, high = (low - abs(low) / 10, high + abs(high) / 10) if abs(low) > 1e-200 else (0, 1)
        return cls(low - margin * (high - low), high + margin * (high - low), start, end)

    def __call__(self, x: float) -> float:
        return self.start + (x - self.low) / (self.high - self.low) * (self.end - self.start)

    def ticks(self, spacing: float, whole: bool = False, across: bool = True) -> list[Tick]:
        """Round numbers about `spacing` apart, or as much further as their labels need."""
        rough = (self.high - self.low) * min(spacing / abs(self.end - self.start), 0.4)
        unit = 10.0 ** math.floor(math.log10(max(rough, 1) if whole else rough))
        for step in (unit * multiple for multiple in (1, 2, 5, 10, 20, 50, 100)):
            counts = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
            ticks = [(n * step, self._label(n * step, step)) for n in counts]
            widest = max((width(text, SMALL) for _, text in ticks), default=0) if across else SMALL
            if step >= 0.8 * rough and abs(self(step) - self(0)) >= widest + 7:
                break
        return ticks

    def _label(self, x: float, step: float) -> str:
        largest = max(abs(self.low), abs(self.high))
        for size, suffix in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
            if x and 2 * size <= largest < 1e13 and step >= 5e3:
                return fixed(x / size, places(1.01 * step / size, 1)) + suffix
        text = fixed(x, places(1.01 * step, 1)) if x else "0"
        return text.replace(",", "") if largest < 1e4 else text


class Panel(Drawing):
    def heading(self, title: str, aside: str = "") -> None:
        room = self.width - width(aside, SMALL) - 8 * bool(aside)
        self.text(0, 6, shorten(title, room, TITLE, True), size=TITLE, bold=True)
        self.text(self.width, 6, aside, "end", MUTED, SMALL)

    def key(self, entries: Sequence[Key]) -> None:
        x = 1.0
        for mark, colour, name in entries:
            self.mark(mark, x + 5, 21, colour)
            self.text(x + 14, 21, name, colour=MUTED, size=SMALL)
            x += 24 + width(name, SMALL)

    def mark(self, mark: Mark, x: float, y: float, colour: str) -> None:
        if mark == "bar":
            self.rect(x - 5, y - 3, x + 5, y + 3, colour)
        elif mark == "ring":
            turns = (turn * math.pi / 6 for turn in range(13))
            self.line([(x + 2.5 * math.cos(a), y + 2.5 * math.sin(a)) for a in turns], colour, 1.2)
        elif mark == "dot":
            self.dot(x, y, colour)
        elif mark == "tick":
            self.line([(x, y - 4.5), (x, y + 4.5)], colour, 1.3)
        else:
            self.line([(x - 5, y), (x + 5, y)], colour, 1.5, dashed=mark == "dashes")

    def centred(self, x: float, y: float, text: str, colour: str = MUTED, bold: bool = False) -> None:
        """Small text, centred on x as nearly as the panel's edges allow."""
        text = shorten(text, self.width - 2, SMALL, bold)
        half = width(text, SMALL, bold) / 2 + 0.5
        self.text(min(max(x, half), self.width - half), y, text, "middle", colour, SMALL, bold)

    def axis(self, x: Scale, y: float, name: str, ticks: Sequence[Tick]) -> None:
        self.line([(x.start, y), (x.end, y)], GREY)
        for at, text in ticks:
            self.line([(x(at), y), (x(at), y + 2.5)], GREY)
            self.centred(x(at), y + 9, text)
        self.centred((x.start + x.end) / 2, y + 21.5, name)

    def whisker(self, x0: float, y0: float, x1: float, y1: float, colour: str = INK) -> None:
        self.line([(x0, y0), (x1, y1)], colour, 0.9)


class Rows(Panel):
    """One row for each name, with the names down the left."""

    def __init__(
        self,
        title: str,
        names: Sequence[str],
        alt: str,
        pitch: float = 15,
        foot: float = 0,
        room: float = NAMES,
    ) -> None:
        self.pitch, self.bottom = pitch, TOP + len(names) * pitch + foot + 2
        self.reach = min(0.32 * pitch, 8)  # half a bar's thickness
        super().__init__(self.bottom + AXIS, f"{title}. {alt}")
        self.heading(title)
        size = SMALL if any(width(name, SIZE) > room for name in names) else SIZE
        labels = wrap_apart(names, room, size, max(int(pitch - 1) // LINE, 1))
        self.left = 8 + max((width(line, size) for lines in labels for line in lines), default=0)
        for row, lines in enumerate(labels):
            for position, line in enumerate(lines):
                self.text(0, self.y(row) + LINE * (position - (len(lines) - 1) / 2), line, size=size)

    def y(self, row: int) -> float:
        return TOP + (row + 0.5) * self.pitch

    def figures(self, texts: Sequence[str], heading: str = "", right: float = PANEL) -> float:
        """A column of figures down the right. Gives the x at which the room for marks ends."""
        for row, text in enumerate(texts):
            self.text(right, self.y(row), text, "end")
        self.text(right, 21, heading, "end", MUTED, SMALL)
        return right - 9 - max([width(heading, SMALL), *(width(text, SIZE) for text in texts)])

    def scale(self, values: Iterable[float | None], right: float, name: str, margin: float = 0.03) -> Scale:
        x = Scale.over(values, self.left, right, margin)
        ticks = x.ticks(36)
        for at, _ in ticks:
            self.upright(x(at), RULE)
        self.axis(x, self.bottom, name, ticks)
        return x

    def upright(self, x: float, colour: str = MUTED, dashed: bool = False) -> None:
        self.line([(x, TOP - 2), (x, self.bottom)], colour, 0.6, dashed)

    def bar(self, row: int, x0: float, x1: float, colour: str = ACCENT, half: int = 0) -> None:
        """`half` is −1 or 1 for the upper or lower of a pair."""
        y, reach = self.y(row), self.reach
        top, bottom = {0: (-reach, reach), -1: (-reach - 0.6, -0.3), 1: (0.3, reach + 0.6)}[half]
        self.rect(x0, y + top, x1, y + bottom, colour)


def pitch_for(names: Iterable[str], room: float = NAMES) -> float:
    """The height of a row that holds any of the names, on up to three lines."""
    return max([15, *(LINE * len(wrap(name, room, SMALL, 3)) + 4 for name in names)])


def under_long_title(name: str, draw: Callable[[str], Drawing]) -> Drawing:
    """The panel that `draw` makes for a title, with a line more on top if the name needs it."""
    room = PANEL - 104  # beside a plot's aside
    if width(name, TITLE, True) <= room:
        return draw(name)
    first, *rest = wrap(name, PANEL, TITLE, 2, True)
    panel = draw(one_line(name)[len(first) :].strip() if rest else "")
    panel.alt = f"{first} {panel.alt}"
    panel.lower(12)
    panel.text(0, 6, first, size=TITLE, bold=True)
    return panel


def paired_bars(
    title: str,
    names: Sequence[str],
    series: Sequence[tuple[str, str, Sequence[float | None]]],
    axis: str,
    show: Callable[[float | None], str],
    pitch: float | None = None,
    foot: float = 0,
) -> Drawing:
    """Bars from zero for one or two series, each given as its name, colour and values."""
    alt = "; ".join(
        f"{name}: " + ", ".join(f"{heading} {show(values[row])}".strip() for heading, _, values in series)
        for row, name in enumerate(names)
    )
    room = NAMES if len(series) == 1 else NAMES - 18
    panel = Rows(title, names, alt, pitch or pitch_for(names, room), foot, room)
    right = float(PANEL)
    for heading, _, values in reversed(series):
        right = panel.figures([show(x) for x in values], heading, right)
    x = panel.scale([0, *(at for _, _, values in series for at in values)], right, axis)
    for half, (_, colour, values) in zip((0,) if len(series) == 1 else (-1, 1), series, strict=True):
        for row, at in enumerate(values):
            if at:
                panel.bar(row, x(0), x(at), colour, half)
    if len(series) > 1:
        panel.key([("bar", colour, heading) for heading, colour, _ in series])
    panel.upright(x(0))
    return panel


class Plot(Panel):
    """Gridlines across, labelled on the left. The y axis is named above it."""

    def __init__(
        self,
        title: str,
        alt: str,
        y_name: str,
        y_values: Iterable[float | None],
        height: float = 190,
        across: float = PANEL,
        aside: str = "",
        foot: float = 0,
    ) -> None:
        super().__init__(height, f"{title}. {alt}", across)
        self.heading(title, aside)
        self.text(0, 20, shorten(y_name, across, SMALL), colour=MUTED, size=SMALL)
        self.bottom = height - AXIS
        self.y = Scale.over(y_values, self.bottom - foot, TOP - 2, 0.03)
        ticks = self.y.ticks(20, across=False)
        self.left = 6 + max((width(text, SMALL) for _, text in ticks), default=0)
        for at, text in ticks:
            self.line([(self.left, self.y(at)), (across - 1, self.y(at))], RULE)
            self.text(self.left - 4, self.y(at), text, "end", MUTED, SMALL)

    def scale(self, values: Sequence[float], name: str, spare: float = 0, of_feature: bool = False) -> Scale:
        x = Scale.over(values, self.left, self.width - 4 - spare, 0.03)
        self.axis(x, self.bottom, name, x.ticks(42, whole=of_feature and all(at % 1 == 0 for at in values)))
        return x

    def curve(
        self,
        x: Scale,
        xs: Iterable[float],
        ys: Iterable[float],
        colour: str,
        weight: float,
        dashed: bool = False,
    ) -> None:
        points = [(x(a), round(self.y(b), 1)) for a, b in zip(xs, ys, strict=False)]
        # Trees give long level stretches, whose inner points add nothing.
        level = [a[1] == b[1] for a, b in pairwise(points)]
        kept = [p for at, p in enumerate(points) if not (0 < at < len(level) and level[at - 1] and level[at])]
        self.line(kept, colour, weight, dashed)


def ink_on(share: float) -> str:
    """The colour of text on a cell that is this far from white to the accent."""
    return WHITE if share > 0.55 else INK
