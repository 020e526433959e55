"""Paragraphs, and the runs of text in them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from docx.oxml.ns import qn

from audit.report.word.elements import Xml, line, option, properties, shading, text, w
from audit.report.word.images import Bitmap
from audit.text import right_to_left_parts, spelled

_SPACES = re.compile(r"[ \t\n\r\f]+")


@dataclass(frozen=True)
class Lettering:
    style: str | None = None  # a character style's ID
    bold: bool = False
    italic: bool = False
    decoration: str = ""  # CSS's text-decoration
    position: str | None = None  # subscript or superscript
    colour: str | None = None
    points: float | None = None
    link: tuple[str, str] | None = None  # the attribute of a w:hyperlink, and its value

    def xml(self, right_to_left: bool) -> Xml | None:
        size = round(2 * self.points) if self.points else None
        return properties(
            "rPr",
            option("rStyle", self.style),
            *(option(tag, self.bold) for tag in ("b", "bCs")),
            *(option(tag, self.italic) for tag in ("i", "iCs")),
            option("strike", "line-through" in self.decoration),
            option("color", self.colour),
            *(option(tag, size) for tag in ("sz", "szCs")),
            option("u", "single" if "underline" in self.decoration else None),
            option("vertAlign", self.position),
            option("rtl", right_to_left),
        )


@dataclass(frozen=True)
class Phrase:
    """Text in one lettering, where a line feed breaks the line. `made` is XML to stand in its place."""

    text: str
    lettering: Lettering = Lettering()
    made: list[Xml] | None = None
    picture: Bitmap | None = None
    preformatted: bool = False

    def xml(self) -> Iterator[Xml]:
        if self.made is not None:
            yield from self.made
            return
        for number, each in enumerate(self.text.split("\n")):
            if number:
                yield w("r", w("br"))
            for part, right_to_left in right_to_left_parts(spelled(each)):
                yield w("r", self.lettering.xml(right_to_left), text(part))


@dataclass
class WordParagraph:
    style: str  # its ID
    phrases: list[Phrase] = field(default_factory=list)
    align: str | None = None
    fill: str | None = None
    rule: str | None = None  # the colour of a line under it
    numbering: tuple[int, int] | None = None  # the list's number, and the level
    indent: int = 0  # this and the next two are in twips
    space_before: int | None = None
    right_tab: int | None = None
    keep_with_next: bool = False
    new_page: bool = False

    @property
    def text(self) -> str:
        return "".join(phrase.text for phrase in self.phrases)

    def xml(self) -> Xml:
        numbering = self.numbering and [w("ilvl", val=self.numbering[1]), w("numId", val=self.numbering[0])]
        paragraph = w(
            "p",
            w(
                "pPr",
                w("pStyle", val=self.style),
                option("keepNext", self.keep_with_next),
                option("pageBreakBefore", self.new_page),
                properties("numPr", *numbering or []),
                properties("pBdr", line("bottom", self.rule)),
                shading(self.fill),
                w("tabs", w("tab", val="right", leader="dot", pos=self.right_tab))
                if self.right_tab
                else None,
                None if self.space_before is None else w("spacing", before=self.space_before),
                w("ind", left=self.indent) if self.indent else None,
                option("jc", self.align),
            ),
        )
        for link, phrases in groupby(self.phrases, lambda phrase: phrase.lettering.link):
            parent = paragraph
            if link:
                paragraph.append(parent := w("hyperlink"))
                parent.set(qn(link[0]), link[1])
            parent.extend(run for phrase in phrases for run in phrase.xml())
        return paragraph


def one_space(content: str) -> str:
    """HTML shows any run of white space as one space."""
    return _SPACES.sub(" ", content)


def trimmed(phrases: list[Phrase]) -> list[Phrase]:
    """Without the spaces that HTML doesn't show: after another space, and at either end of a line."""
    kept: list[Phrase] = []
    at_gap = True
    for phrase in phrases:
        if phrase.made or phrase.picture:
            kept.append(phrase)
            at_gap = at_gap and not phrase.picture
        elif content := phrase.text.lstrip(" ") if at_gap and not phrase.preformatted else phrase.text:
            kept.append(replace(phrase, text=content))
            at_gap = content[-1] in " \n"
    while kept and kept[-1].text.endswith((" ", "\n")):
        last = kept.pop()
        if content := last.text.rstrip(" \n"):
            kept.append(replace(last, text=content))
    return kept
