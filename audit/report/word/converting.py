"""The page's elements become Word's paragraphs and tables, by what they mean in HTML and how they print."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import count, groupby, pairwise
from urllib.parse import quote, unquote

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.parts.document import DocumentPart

from audit.errors import InputError
from audit.progress import log
from audit.report.word.contents import bookmark, contents
from audit.report.word.elements import TWIPS, field
from audit.report.word.images import bitmap
from audit.report.word.lists import LEVELS, STEP, new_list
from audit.report.word.looks import Surroundings, within
from audit.report.word.page import Printed
from audit.report.word.paragraphs import Phrase, WordParagraph, one_space, trimmed
from audit.report.word.spacing import closed, is_tall, keep_row_with_next, keep_together, spaced, with_breaks
from audit.report.word.styles import WordStyles
from audit.report.word.tables import (
    MOST_COLUMNS,
    PADDING,
    WordBlock,
    WordCell,
    WordRow,
    WordTable,
    column_widths,
    grid,
    paragraphs_in,
)

_PAGE = 656  # pixels: the width of the page's text, and a little to spare
_FIRST_PICTURE = 10_001  # clear of the numbers of a house template's pictures
_SHADED_MARGINS = {"top": 110, "left": 200, "bottom": 0, "right": 200}
_BARRED_MARGINS = {"top": 60, "left": 160, "bottom": 0, "right": 0}
_LABEL = re.compile(r"(Table|Figure) ([0-9]+)")
_Item = Phrase | WordBlock


@dataclass(frozen=True)
class TextArea:
    """A page less its margins, in twips."""

    width: int
    height: int


class HtmlToWord:
    """Converts one page. Its pictures, lists and outside links are added to `part` on the way."""

    def __init__(self, page: Printed, part: DocumentPart, styles: WordStyles, area: TextArea) -> None:
        self.page, self.part, self.styles, self.area = page, part, styles, area
        nodes = list(page.descendants())
        linked = {unquote(node.get("href")) for node in nodes if node.tag == "a"}
        targets = dict.fromkeys(node.get("id") for node in nodes if f"#{node.get('id')}" in linked - {"#"})
        # Word allows few characters in a bookmark's name, and hides one that starts with an underscore.
        self.bookmarks = {target: f"_Ref{number}" for number, target in enumerate(targets, 1)}
        self.unplaced = dict(self.bookmarks)
        self.waiting: list[str] = []  # bookmarks for the next text or picture
        self.headings: dict[str, str] = {}
        self.contents_at: list[WordParagraph] = []
        self.captions: Counter[str] = Counter()
        self.bookmark_numbers, self.picture_numbers = count(1), count(_FIRST_PICTURE)

    def blocks(self) -> list[WordBlock]:
        blocks = self._inside(self.page, Surroundings(self.area.width))
        for place, block in enumerate(blocks):
            if self.contents_at and block is self.contents_at[0]:
                blocks[place : place + 1] = contents(self.headings, self.styles["toc 1"], self.area.width)
                keep_together(blocks[place : place + len(self.headings)])
                break
        blocks.append(WordParagraph(self.styles["Report Gap"], self._bookmarked()))
        return spaced(blocks, self.styles)

    def _items(self, node: Printed | str, outer: Surroundings) -> list[_Item]:
        if isinstance(node, str):
            text = node.expandtabs(4) if outer.preformatted else one_space(node)
            phrase = Phrase(text, outer.lettering, preformatted=outer.preformatted)
            return [*(self._bookmarked() if text.strip() else []), phrase]
        self._reach(node)
        around = within(node, outer, self.styles)
        if node.tag == "a" and (link := self._link(node.get("href"))):
            linked = replace(around.lettering, link=link, style=self.styles["Hyperlink"], colour=None)
            around = replace(around, lettering=linked)
        if node.tag in ("img", "svg"):
            return self._picture(node, around)
        if node.tag == "br":
            return [Phrase("\n", around.lettering)]
        if node.is_block:
            return [*with_breaks(self._block(node, around), node, self.styles)]
        items = [item for each in node.content for item in self._items(each, around)]
        # The page may set these apart by a margin alone.
        return [Phrase(" "), *items, Phrase(" ")] if node.css.get("display") == "inline-block" else items

    def _block(self, node: Printed, around: Surroundings) -> list[WordBlock]:
        if node.tag == "table":
            return self._table(node, around)
        if node.tag in ("ul", "ol", "menu"):
            return self._list(node, around)
        if node.tag == "hr":
            return [WordParagraph(self.styles[around.style], rule="auto")]
        if node.tag == "nav" and around.is_outermost:
            return self._contents(node, around)
        if node.tag in ("div", "aside", "section") and (node.background or node.border("left")):
            return self._box(node, around)
        if around.style == "heading 1" and node.tag == "h2":
            self.waiting.append(name := f"_Toc{len(self.headings) + 1}")
            self.headings[name] = one_space(node.text).strip()
        return self._inside(node, around)

    def _inside(self, node: Printed, around: Surroundings) -> list[WordBlock]:
        items = [item for each in node.content for item in self._items(each, around)]
        blocks: list[WordBlock] = []
        for _, group in groupby(items, lambda item: isinstance(item, Phrase)):
            run = list(group)
            blocks += [item for item in run if not isinstance(item, Phrase)]
            if phrases := trimmed([item for item in run if isinstance(item, Phrase)]):
                blocks.append(self._paragraph(phrases, around, node))
        return blocks

    def _paragraph(self, phrases: list[Phrase], around: Surroundings, node: Printed) -> WordParagraph:
        style = around.style
        heights = [each.picture.height for each in phrases if each.picture and not each.picture.at_right]
        tallest = 0.0
        if heights and not any(phrase.text.strip() for phrase in phrases):
            style, tallest, phrases = "Report Figure", max(heights), _side_by_side(phrases)
        elif style == "caption":
            phrases = self._numbered(phrases)
        return WordParagraph(
            self.styles[style],
            [self._drawn(phrase, tallest) for phrase in phrases],
            align=around.align,
            fill=node.background if node.tag == "p" else None,
            indent=around.indent,
        )

    def _drawn(self, phrase: Phrase, height: float) -> Phrase:
        if not phrase.picture:
            return phrase
        return replace(
            phrase, made=[phrase.picture.lengthened(height).xml(self.part, next(self.picture_numbers))]
        )

    def _numbered(self, phrases: list[Phrase]) -> list[Phrase]:
        """A caption's number becomes a field, which keeps the page's number when Word updates it."""
        place = next((place for place, phrase in enumerate(phrases) if phrase.text), 0)
        if not (label := _LABEL.fullmatch(phrases[place].text.strip())):
            return phrases
        kind, number = label[1], int(label[2])
        restart = "" if number == self.captions[kind] + 1 else rf" \r {number}"
        self.captions[kind] = number
        counted = Phrase(label[2], made=field(rf"SEQ {kind} \* ARABIC{restart}", label[2]))
        rest = trimmed(phrases[place + 1 :])
        return [*phrases[:place], Phrase(f"{kind} "), counted, Phrase("\N{EN SPACE}"), *rest]

    def _reach(self, node: Printed) -> None:
        if name := self.unplaced.pop(node.get("id"), None):
            self.waiting.append(name)

    def _bookmarked(self) -> list[Phrase]:
        names, self.waiting = self.waiting, []
        return [bookmark(name, next(self.bookmark_numbers)) for name in names]

    def _link(self, address: str) -> tuple[str, str] | None:
        if address.startswith("#") and (name := self.bookmarks.get(unquote(address[1:]))):
            return "w:anchor", name
        if re.match(r"https?://[\w.-]+(:[0-9]{1,5})?([/?#]|$)|mailto:[\w.+-]+@[\w.-]+(\?|$)", address, re.I):
            target = quote(address, safe="%/:?#@!$&'()*+,;=")
            return "r:id", self.part.relate_to(target, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        return None

    def _picture(self, node: Printed, around: Surroundings) -> list[_Item]:
        alt = one_space(
            node.get("alt") or node.get("aria-label") or " ".join(node.element.itertext())
        ).strip()
        across = (around.room - around.indent) / TWIPS
        found = bitmap(node, alt, (across, 0.85 * self.area.height / TWIPS), across / _PAGE)
        if not found:
            log.warning("An image can't be drawn in the Word file, which has its text instead: '%s'.", alt)
            return self._items(alt, around)
        return [*self._bookmarked(), Phrase("", picture=found)]

    def _contents(self, node: Printed, around: Surroundings) -> list[WordBlock]:
        """The page's own list gives way to one of the headings, once they are all known."""
        titles = [each for each in node.descendants() if each.tag == "h2"][:1]
        blocks = [
            each for title in titles for each in self._inside(title, replace(around, style="TOC Heading"))
        ]
        self.contents_at.append(WordParagraph(self.styles["toc 1"]))
        return [*blocks, *self.contents_at]

    def _list(self, node: Printed, around: Surroundings) -> list[WordBlock]:
        start = node.whole_number("start", 1, 32767) if node.tag == "ol" else None
        number, level = new_list(self.part, start), min(around.indent // STEP, LEVELS - 1)
        style = around.style if around.in_cell else "List Bullet" if start is None else "List Number"
        inner = replace(around, indent=STEP * (level + 1))
        blocks: list[WordBlock] = []
        for item in node.content:
            made = self._inside(Printed(node.element, {}, [item]), inner)
            if isinstance(item, Printed) and item.tag == "li":
                if made and isinstance(made[0], WordParagraph) and not made[0].numbering:
                    first = made[0]
                else:
                    made.insert(0, first := WordParagraph(""))
                first.style, first.numbering, first.indent = self.styles[style], (number, level), 0
            blocks += made
        return blocks

    def _box(self, node: Printed, around: Surroundings) -> list[WordBlock]:
        """A shaded or barred block is a table of one cell, which can hold lists and tables as one."""
        margins = _SHADED_MARGINS if node.background else _BARRED_MARGINS
        room = around.room - margins["left"] - margins["right"]
        if not (blocks := self._inside(node, replace(around, room=room))):
            return []
        cell = WordCell(node, 0, blocks=closed(blocks, around.style, self.styles), margins=margins)
        cell.fill, cell.borders = node.background, {"left": self.styles.recoloured(node.border("left"))}
        row = WordRow([cell], may_split=is_tall(cell, room))
        for paragraph in paragraphs_in(blocks):
            paragraph.keep_with_next = False  # in a cell, it would tie the whole box to what follows
        return [WordTable(self.styles["Normal Table"], [row], [around.room])]

    def _table(self, node: Printed, around: Surroundings) -> list[WordBlock]:
        captions = [child for child in node.children if child.tag == "caption"]
        blocks = self._inside(Printed(node.element, {}, [*captions]), around)
        if not (rows := grid(node)):
            return blocks
        widths = column_widths([row for _, row in rows], around.room)
        if len(widths) > MOST_COLUMNS:
            raise InputError(
                f"A table has {len(widths)} columns, and Word allows {MOST_COLUMNS}. "
                "Split it, or take docx out of the formats."
            )
        for source, row in rows:
            self._reach(source)
            for cell in row.cells:
                room = sum(widths[cell.column : cell.column + cell.span]) - 2 * PADDING
                self._fill(cell, row, replace(within(source, around, self.styles), room=max(room, TWIPS)))
                row.may_split |= is_tall(cell, room)
            if row.is_header or source.css.get("break-after") == "avoid":
                keep_row_with_next(row)
        for (_, above), (source, _) in pairwise(rows):
            if source.css.get("break-before") == "avoid":
                keep_row_with_next(above)
        banded = any(source.background for source, _ in rows)
        return [*blocks, WordTable(self.styles["Report Table"], [row for _, row in rows], widths, banded)]

    def _fill(self, cell: WordCell, row: WordRow, outer: Surroundings) -> None:
        source, style = cell.source, "Report Table Heading" if row.is_header else "Report Table Text"
        around = within(source, replace(outer, style=style, indent=0, in_cell=True), self.styles)
        self._reach(source)
        blocks = [] if cell.merge == "continue" else self._inside(source, around)
        cell.blocks = closed(blocks, style, self.styles)
        if not row.is_header:  # the table's style draws the header's
            cell.fill = source.background
            cell.borders = {side: self.styles.recoloured(source.border(side)) for side in ("top", "bottom")}
        for side in ("left", "right"):
            if (padding := source.pixels(f"padding-{side}")) is not None:
                cell.margins[side] = round(padding * TWIPS)


def _side_by_side(phrases: list[Phrase]) -> list[Phrase]:
    """Pictures with the same gap between each two, whatever white space the page has there."""
    gap = Phrase("\N{EM SPACE}\N{EN SPACE}")
    pictures = [each for phrase in phrases if phrase.picture for each in (gap, phrase)]
    return [phrase for phrase in phrases if phrase.made] + pictures[1:]
