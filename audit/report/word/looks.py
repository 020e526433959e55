"""Which of Word's styles an element takes, and what it takes from its CSS."""

from dataclasses import dataclass, field, replace

from audit.report.word.lists import STEP
from audit.report.word.page import Printed
from audit.report.word.paragraphs import Lettering
from audit.report.word.styles import WordStyles

_BY_TAG = {
    "h1": "Title",
    **{f"h{level + 1}": f"heading {level}" for level in range(1, 6)},
    "caption": "caption",
    "figcaption": "caption",
    "blockquote": "Quote",
    "pre": "Report Code",
}
_BY_CLASS = {
    "caption": "caption",
    "kicker": "Report Kicker",
    "lead": "Report Lead",
    "note": "Report Note",
    "question": "Report Part",
}
_CHARACTER_STYLES = {
    "small": "Report Small",
    **dict.fromkeys(["code", "kbd", "samp", "tt"], "Report Inline Code"),
}
# In these styles, the stylesheet has no say over any of the text.
_WHOLLY_STYLED = {*_BY_TAG.values(), "Report Table Heading"} - {"Quote"}
_ALIGNMENTS = {"left": None, "start": None, "right": "right", "end": "right", "center": "center"}
_POSITIONS = {"sub": "subscript", "super": "superscript"}
_BOLD = {"bold", "bolder", "600", "700", "800", "900"}
_BODY, _CELL, _SMALLEST, _LARGEST = 10, 9, 8, 72  # points


@dataclass(frozen=True)
class Surroundings:
    """What an element hands down to those in it."""

    room: int  # twips
    style: str = "Body Text"  # the paragraph style's name
    lettering: Lettering = field(default_factory=Lettering)
    align: str | None = None
    indent: int = 0
    preformatted: bool = False
    is_outermost: bool = True  # outside the sections, where no override can write
    in_cell: bool = False


def within(node: Printed, outer: Surroundings, styles: WordStyles) -> Surroundings:
    """An element that has a style takes its whole look from that, so that a house template can change it."""
    css, lettering = node.css, outer.lettering
    named = [_BY_TAG.get(node.tag), *(_BY_CLASS.get(name) for name in node.get("class").split())]
    style = next(filter(None, named), None) if node.is_block else None
    if style:
        lettering = Lettering(link=lettering.link)
    elif node.tag in _CHARACTER_STYLES and outer.style != "Report Code":
        lettering = replace(lettering, style=styles[_CHARACTER_STYLES[node.tag]], colour=None, points=None)
        lettering = replace(lettering, bold=lettering.bold and _is_bold(node, True))
    elif outer.style in _WHOLLY_STYLED:
        lettering = _emphasised(node, lettering)
    elif node.tag != "html":
        lettering = _lettered(node, _emphasised(node, lettering), _CELL if outer.in_cell else _BODY, styles)
    return replace(
        outer,
        style=style or outer.style,
        lettering=lettering,
        align=_ALIGNMENTS.get(css.get("text-align") or node.get("align"), outer.align),
        is_outermost=outer.is_outermost and node.tag in ("html", "body", "main", "nav"),
        indent=outer.indent + STEP * (node.tag == "dd"),
        preformatted=css.get("white-space", "pre" * outer.preformatted).startswith("pre"),
    )


def _emphasised(node: Printed, outer: Lettering) -> Lettering:
    return replace(
        outer,
        italic=node.css["font-style"] != "normal" if "font-style" in node.css else outer.italic,
        decoration=node.css.get("text-decoration", outer.decoration),
        position=_POSITIONS.get(node.css.get("vertical-align", ""), outer.position),
    )


def _lettered(node: Printed, outer: Lettering, usual: float, styles: WordStyles) -> Lettering:
    colour, points = node.colour("color"), outer.points
    # The page's slight changes of size are left to the styles.
    if (size := node.pixels("font-size", 13)) and not 0.85 < size / 13 < 1.15:
        points = min(max((points or usual) * size / 13, _SMALLEST), _LARGEST)
    return replace(
        outer,
        bold=_is_bold(node, outer.bold),
        colour=styles.recoloured(colour) if colour else outer.colour,
        points=points,
    )


def _is_bold(node: Printed, inherited: bool) -> bool:
    return node.css["font-weight"] in _BOLD if "font-weight" in node.css else inherited
