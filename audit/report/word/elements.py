"""Making Word's XML elements. Word refuses a file whose elements are out of the schema's order."""

from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

Xml = Any  # an element of lxml, which has no types
TWIPS = 15  # in a pixel of the page. Word measures in these twentieths of a point.


def w(tag: str, *children: Xml | None, **attributes: str | int | None) -> Xml:
    """An element in Word's main namespace. Children and attributes that are None are left out."""
    given = {qn(f"w:{name}"): str(value) for name, value in attributes.items() if value is not None}
    element = OxmlElement(f"w:{tag}", given)
    element.extend(child for child in children if child is not None)
    return element


def option(tag: str, value: str | int | None) -> Xml | None:
    """A property with its value, or nothing if there is none. True turns a property on."""
    if not value:
        return None
    return w(tag) if value is True else w(tag, val=value)


def properties(tag: str, *children: Xml | None) -> Xml | None:
    return w(tag, *children) if any(child is not None for child in children) else None


def shading(fill: str | None) -> Xml | None:
    return w("shd", val="clear", color="auto", fill=fill) if fill else None


def line(side: str, colour: str | None, eighths: int = 4) -> Xml | None:
    """A border, whose width is in eighths of a point."""
    return w(side, val="single", sz=eighths, space=0, color=colour) if colour else None


def text(content: str, tag: str = "t") -> Xml:
    element = w(tag)
    element.set(qn("xml:space"), "preserve")
    element.text = content
    return element


def field_mark(kind: str) -> Xml:
    return w("fldChar", fldCharType=kind)


def field_start(instruction: str) -> list[Xml]:
    return [field_mark("begin"), text(f" {instruction} ", "instrText"), field_mark("separate")]


def field(instruction: str, result: str) -> list[Xml]:
    """The runs of a field, which shows `result` until it is updated. No user's text may be in `instruction`."""
    return [w("r", each) for each in [*field_start(instruction), text(result), field_mark("end")]]
