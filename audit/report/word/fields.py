"""The fields in a house template's header and footer."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from docx.oxml.ns import qn
from lxml import etree

from audit.report.word.elements import Xml

# The fields that may stay live, as they read only the report itself.
# Others read files, run programs, or cite the template's dropped body.
_LIVE = {"PAGE", "NUMPAGES", "SECTIONPAGES", "SECTION", "TITLE", "SUBJECT", "FILENAME", "STYLEREF", "IF", "="}
_LIVE |= {"DATE", "TIME", "CREATEDATE", "SAVEDATE", "PRINTDATE"}
_SIMPLE, _MARK, _INSTRUCTION, _TEXT = (qn(f"w:{tag}") for tag in ("fldSimple", "fldChar", "instrText", "t"))


@dataclass
class WordField:
    instruction: str = ""
    marks: list[Xml] = field(default_factory=list)  # what makes it a field, with that of the fields in it
    texts: list[Xml] = field(default_factory=list)  # what it shows
    inner: list["WordField"] = field(default_factory=list)

    @property
    def name(self) -> str:
        words = self.instruction.upper().replace('"', " ").replace("=", "= ").replace("\\", " ").split()
        if words[:2] in (["DOCPROPERTY", "TITLE"], ["DOCPROPERTY", "SUBJECT"]):
            return words[1]
        return words[0] if words else ""


def fields_in(root: Xml) -> Iterator[WordField]:
    """Word writes a field either as one element, or as a begin mark and an end mark, with other fields between."""
    unfinished: list[WordField] = []
    for element in root.iter(_SIMPLE, _MARK, _INSTRUCTION, _TEXT):
        kind, found = element.get(qn("w:fldCharType")), WordField()
        if element.tag == _SIMPLE:
            yield (found := WordField(element.get(qn("w:instr"), ""), [element], list(element.iter(_TEXT))))
        if unfinished and (element.tag == _SIMPLE or kind == "begin"):
            unfinished[-1].instruction += "{}"  # so that a name put together by fields is no known name
            unfinished[-1].inner.append(found)
        if kind == "begin":
            unfinished.append(found)
        for each in unfinished:
            (each.texts if element.tag == _TEXT else each.marks).append(element)
        if unfinished and element.tag == _INSTRUCTION:
            unfinished[-1].instruction += element.text or ""
        if unfinished and kind == "end":
            yield unfinished.pop()
    yield from unfinished


def freeze_fields(root: Xml, custom_styles: set[str]) -> list[str]:
    """Turns each field that can't stay live into the text that it shows, and gives their names."""
    frozen = [each for each in fields_in(root) if not _stays_live(each, custom_styles)]
    for mark in (mark for each in frozen for mark in each.marks):
        mark.tag = "frozen"
        if not any(child.tag == qn("w:r") for child in mark):
            mark.clear()
    etree.strip_tags(root, "frozen")
    return [each.name for each in frozen]


def _stays_live(found: WordField, custom_styles: set[str]) -> bool:
    if found.name == "STYLEREF":  # the report has no text in the template's own styles
        return not any(style.upper() in found.instruction.upper() for style in custom_styles)
    return found.name in _LIVE and all(_stays_live(each, custom_styles) for each in found.inner)


def fill_in(root: Xml, title: str, subject: str) -> None:
    """Fields show their old text until they are updated, and that is the template's."""
    shown = []
    for found in fields_in(root):
        if found.name == "STYLEREF":
            shown.append((found.texts, title if "TITLE" in found.instruction.upper() else ""))
        elif found.name in ("TITLE", "SUBJECT"):
            shown.append((found.texts, title if found.name == "TITLE" else subject))
    for binding in root.iter(qn("w:dataBinding")):
        settings = binding.getparent()
        etree.strip_elements(settings, qn("w:showingPlcHdr"))
        shown.append((list(settings.getparent().iter(_TEXT)), title))
    for texts, content in shown:
        for number, old in enumerate(texts):
            old.text = "" if number else content
