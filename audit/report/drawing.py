"""A chart as strokes, fills and texts, which are then replayed as SVG, as PDF operators or in Matplotlib.

Units are CSS pixels on the printed page, from the top left.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from audit.report.typeface import one_line

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]

# Two panels or three thirds fill a page's width, and one panel a phone's.
PANEL, THIRD = 316, 204
SIZE = 10

INK, MUTED, GREY, RULE, WHITE = "#1c232b", "#59636e", "#8e98a3", "#dde2e7", "#ffffff"
ACCENT, SOFT, PALE, ORANGE = "#16477a", "#8fb0d1", "#d3e0ee", "#d96c06"


class Pen(NamedTuple):
    colour: str
    width: float | None = None  # None fills the path
    dashed: bool = False


DASHES = (3, 3)
ALIGN = {"start": "left", "middle": "center", "end": "right"}


class Text(NamedTuple):
    x: float
    y: float  # of the baseline
    text: str
    anchor: Anchor
    colour: str
    size: float
    bold: bool
    # Where a panel stands beside its neighbour or, on a phone, beneath it.
    only: Literal["beside", "stacked"] | None


@dataclass
class Drawing:
    height: float
    alt: str  # the text alternative
    width: float = PANEL
    # Pens are layered in the order of their first use, and texts lie on top.
    paths: dict[Pen, list[list[Point]]] = field(default_factory=dict)
    texts: list[Text] = field(default_factory=list)

    def line(self, points: Iterable[Point], colour: str, width: float = 0.6, dashed: bool = False) -> None:
        self._add(Pen(colour, width, dashed), points)

    def area(self, points: Iterable[Point], colour: str) -> None:
        self._add(Pen(colour), points)

    def rect(self, x0: float, y0: float, x1: float, y1: float, colour: str) -> None:
        (x0, x1), (y0, y1) = sorted((x0, x1)), sorted((y0, y1))
        self.area([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], colour)

    def dot(self, x: float, y: float, colour: str, radius: float = 2.6) -> None:
        # Strokes have round ends, so the shortest is a dot.
        self.line([(x - 0.1, y), (x + 0.1, y)], colour, 2 * radius)

    def text(
        self,
        x: float,
        middle: float,
        text: str,
        anchor: Anchor = "start",
        colour: str = INK,
        size: float = SIZE,
        bold: bool = False,
        only: Literal["beside", "stacked"] | None = None,
    ) -> None:
        if text:
            self.texts.append(Text(x, middle + 0.33 * size, one_line(text), anchor, colour, size, bold, only))

    def lower(self, by: float) -> None:
        """Make room at the top."""
        self.height += by
        self.paths = {
            pen: [[(x, round(y + by, 1)) for x, y in path] for path in paths]
            for pen, paths in self.paths.items()
        }
        self.texts = [text._replace(y=text.y + by) for text in self.texts]

    def printed_texts(self) -> list[Text]:
        return [text for text in self.texts if text.only != "stacked"]

    def _add(self, pen: Pen, points: Iterable[Point]) -> None:
        if path := [(round(x, 1), round(y, 1)) for x, y in points]:
            self.paths.setdefault(pen, []).append(path)


def channels(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:]))


def blend(start: str, end: str, share: float) -> str:
    pairs = zip(channels(start), channels(end), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()
