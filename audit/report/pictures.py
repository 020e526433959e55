"""A chart's Matplotlib figure as SVG, for each format of the report."""

import re
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from html import escape
from io import StringIO
from itertools import count
from typing import Any
from xml.etree.ElementTree import Element, fromstring, tostring

from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from audit.charts.panel import Panel
from audit.charts.style import PANEL, styled
from audit.charts.text import FAMILY, is_plain, one_line, width
from audit.text import fenced

_TALLEST = 800  # a taller chart is scaled down to fit a page
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_LONG_DECIMALS = re.compile(r"(?<=\.\d\d)\d+")
# A text with one of these as its `gid` is shown only where its panel stands beside, or under, its neighbour.
_LAYOUTS = ("beside", "stacked")
_ALIGN = {"start": ("left", 0.0), "middle": ("center", 0.5), "end": ("right", 1.0)}


@dataclass(frozen=True)
class Picture:
    width: float
    height: float
    alt: str
    elements: list[Element]

    def for_screen(self) -> str:
        """Inline, since an SVG in an <img> can't use the page's fonts."""
        kind = "panel" if self.width == PANEL else "panel third"
        return self._svg(self.elements, {"class": kind, "role": "img", "aria-label": self.alt})

    def for_print(self) -> str:
        """An <img>, which WeasyPrint lays out much faster than inline SVG.

        WeasyPrint sets an SVG's text letter by letter, which reverses Hebrew and breaks up Arabic. So a text
        that needs shaping or another font is laid over the image as HTML.
        """
        scale = min(1, _TALLEST / self.height)
        drawn, spans = [], []
        for element in self.elements:
            if element.get("class") == "stacked":
                continue
            if element.tag != "text":
                drawn.append(element)
            elif is_plain(element.text or ""):
                drawn.append(_from_its_start(element))
            else:
                spans.append(_span(element, scale))
        size = f"width:{self.width * scale:g}px;height:{self.height * scale:g}px"
        image = self._image(drawn, size)
        position = ";position:relative" if spans else ""
        return f'<span class="panel" style="{size}{position}">{image}{"".join(spans)}</span>'

    def for_word(self) -> str:
        """An <img> that holds all of its text, clear of the edges, which scaling a bitmap can shave."""
        drawn = Element("g", transform="translate(1.5)")
        drawn.extend(element for element in self.elements if element.get("class") != "stacked")
        return replace(self, width=self.width + 3)._image([drawn], f"width:{self.width:g}px;background:white")

    def _image(self, elements: list[Element], style: str) -> str:
        svg = self._svg(elements, {"xmlns": "http://www.w3.org/2000/svg", "font-family": FAMILY})
        source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
        return f'<img style="{style}" alt="{escape(self.alt)}" src="{source}">'

    def _svg(self, elements: list[Element], attributes: dict[str, str]) -> str:
        root = Element("svg", attributes, viewBox=f"0 0 {self.width:g} {self.height:g}")
        root.set("stroke-linejoin", "round")
        root.extend(elements)
        return tostring(root, encoding="unicode")


def as_pictures(charts: Mapping[str, Any]) -> dict[str, Any]:
    """The chart functions for one page's templates, giving pictures in place of panels.

    A template must never hold a Matplotlib object, whose methods read and write files.
    """
    numbers = count()

    def converted(made: Any) -> Any:
        if isinstance(made, list):
            return [converted(each) for each in made]
        return picture(made, next(numbers)) if isinstance(made, Panel) else made

    def wrapped(function: Callable[..., Any]) -> Callable[..., Any]:
        def draw(*arguments: Any, **keywords: Any) -> Any:
            with styled():
                return converted(function(*arguments, **keywords))

        return draw

    return {name: wrapped(member) if callable(member) else member for name, member in charts.items()}


def picture(panel: Panel, number: int) -> Picture:
    """Call it inside `styled()`. The number keeps the chart's IDs apart from those of the page's other charts."""
    out, figure = StringIO(), panel.ax.figure
    assert isinstance(figure, Figure)
    with warnings.catch_warnings():
        # Matplotlib only places the texts. The browser or WeasyPrint finds the fonts that show them.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        FigureCanvasSVG(figure).print_svg(out, metadata=_NO_METADATA)
    return Picture(
        panel.width, panel.height, one_line(panel.alt), list(_tidied(fromstring(out.getvalue()), number))
    )


def _tidied(parent: Element, number: int) -> Iterator[Element]:
    """The children without Matplotlib's empty groups and its stylesheet, which would apply to the whole page."""
    for child in parent:
        tag = child.tag.rpartition("}")[2]
        if tag == "g" and set(child.keys()) <= {"id"}:
            yield from _tidied(child, number)
        elif tag != "style":
            element = Element(tag, _attributes(child, number))
            element.extend(list(_tidied(child, number)))
            if tag == "text":
                _finish_text(element, child.text, parent.get("id"))
            if tag != "defs" or len(element):
                yield element


def _attributes(element: Element, number: int) -> dict[str, str]:
    """Styles become plain attributes and paths lose needless digits, to be smaller and faster to print."""
    found = {key.rpartition("}")[2]: text for key, text in element.items()}
    for rule in filter(None, found.pop("style", "").split(";")):
        key, _, text = rule.partition(":")
        found[key.strip()] = text.strip()
    for key in found.keys() & {"d", "x", "y"}:
        found[key] = _LONG_DECIMALS.sub("", " ".join(found[key].split()))
    for key in found.keys() & {"href", "clip-path"}:
        found[key] = found[key].replace("#", f"#chart-{number}-")
    if "id" in found:
        found["id"] = f"chart-{number}-{found['id']}"
    found.pop("font-family", None)
    return found


def _finish_text(element: Element, text: str | None, gid: str | None) -> None:
    element.text = fenced(text or "")
    element.attrib.pop("transform", None)  # a rotation by zero
    if "font-weight" in element.attrib:
        element.set("font-weight", "600")
    if gid in _LAYOUTS:
        element.set("class", gid)


def _from_its_start(text: Element) -> Element:
    """The same text anchored at its left end. WeasyPrint makes a separate PDF object for text with any other anchor."""
    moved = Element("text", text.attrib)
    moved.text = text.text
    _, share = _ALIGN[moved.attrib.pop("text-anchor", "start")]
    extent = width(text.text or "", _size(text), bold="font-weight" in text.attrib)
    moved.set("x", f"{float(text.attrib['x']) - share * extent:.2f}")
    return moved


def _size(text: Element) -> float:
    return float(text.attrib["font-size"].removesuffix("px"))


def _span(text: Element, scale: float) -> str:
    """An SVG text as HTML in the same place. It is aligned in a wide box, since its own width isn't known."""
    align, share = _ALIGN[text.get("text-anchor", "start")]
    size = _size(text) * scale
    left, top = float(text.attrib["x"]) * scale - 600 * share, float(text.attrib["y"]) * scale - 0.33 * size
    return (
        f'<span style="position:absolute;white-space:pre;line-height:0;width:600px;text-align:{align};'
        f"left:{left:.1f}px;top:{top:.1f}px;font-size:{size:.1f}px;"
        f'font-weight:{text.get("font-weight", 400)};color:{text.get("fill")}">{escape(text.text or "")}</span>'
    )
