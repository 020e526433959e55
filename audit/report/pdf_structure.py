"""WeasyPrint's tags, rewritten as a screen reader should meet them.

WeasyPrint tags every box of the layout, down to each line, and marks the running headers as content that
belongs nowhere. Here the tree keeps only what has a meaning, which also makes the file much smaller.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from pydyf import PDF, Array, Dictionary

_POINTS = 0.75  # in a CSS pixel
_INLINE = ("/Span", "/NonStruct")
_CONTAINERS = ("/Div", "/Part", "/Sect", "/Art")  # cut at each page's end, so the headings give the outline
_HOLD_TEXT = ("/P", "/TD", "/TH", "/Caption", "/Link", "/LBody", "/Lbl", *(f"/H{n}" for n in range(1, 7)))


@dataclass
class Tag:
    kind: str
    page: bytes  # a reference
    kids: list["Kid"]
    entries: dict[str, Any] = field(default_factory=dict)  # such as Alt


# A number is marked content, and a dictionary points to a link's annotation.
Kid: TypeAlias = Tag | int | Dictionary


class UnfamiliarTags(Exception):
    """The tags aren't laid out as expected. Their layout is no part of WeasyPrint's public interface."""


def tidy_structure(document: Any, pdf: PDF) -> None:
    """A finisher for `write_pdf`. If it raises, the PDF may be half rewritten, and has to be made again."""
    try:
        _rewrite(pdf)
    except (LookupError, AttributeError, TypeError, ValueError) as error:
        raise UnfamiliarTags from error


def _rewrite(pdf: PDF) -> None:
    root = _object(pdf, pdf.catalog["StructTreeRoot"])
    top = _object(pdf, root["K"][0])
    tags = [
        tag for each in top["K"] for tag in _blocks(_read(pdf, each, "/Document"), _object(pdf, each)["Pg"])
    ]
    writer = _Writer(pdf, keep=top)
    top["K"] = Array(writer.add(tag, top) for tag in _tables_joined(tags))
    _object(pdf, root["ParentTree"])["Nums"] = writer.parent_tree()
    writer.finish()
    for page in pdf.page_references:
        _mark_artifacts(_object(pdf, _object(pdf, page)["Contents"]), writer.owners.get(page, {}))


def _object(pdf: PDF, reference: bytes) -> Any:
    return pdf.objects[int(reference.split()[0])]


def _read(pdf: PDF, reference: bytes | int, within: str) -> list[Kid]:
    """What stands for one of WeasyPrint's elements. `within` is the nearest element around it that stays."""
    if isinstance(reference, int):
        return [reference]
    element = _object(pdf, reference)
    if element["Type"] == "/OBJR":
        return [Dictionary(element)]
    kind, page = element["S"], element["Pg"]
    # An element that means nothing is passed over, and its content kept. That includes one with its parent's
    # tag, which is only an anonymous box of the layout, unless it is a list inside a list.
    passing = kind in _INLINE or kind in _CONTAINERS or kind == within != "/L"
    kids = [kid for each in element["K"] for kid in _read(pdf, each, within if passing else kind)]
    if kind == "/Span" and (charts := [kid for kid in kids if _is(kid, "/Figure")]):
        return charts  # the names that are laid over a chart are in its alternative text
    if not passing:
        return [_tag(pdf, element, kids)]
    if within in _HOLD_TEXT or kind == "/Span" or not kids:
        return kids
    if not any(isinstance(kid, Tag) for kid in kids) and kind in _INLINE:
        return kids
    return _captioned(_blocks(kids, page), page)


def _is(kid: Kid, kind: str) -> bool:
    return isinstance(kid, Tag) and kid.kind == kind


def _blocks(kids: list[Kid], page: bytes) -> list[Any]:
    """Text that no element holds becomes a paragraph."""
    blocks: list[Tag] = []
    loose = None
    for kid in kids:
        if isinstance(kid, Tag) and kid.kind != "/Link":
            blocks.append(kid)
            loose = None
            continue
        if loose is None:
            blocks.append(loose := Tag("/P", page, []))
        loose.kids.append(kid)
    return blocks


def _captioned(blocks: list[Tag], page: bytes) -> list[Any]:
    """A caption goes into the table after it, or into a group with the charts after it."""
    joined: list[Tag] = []
    for block in blocks:
        if joined and joined[-1].kind == "/Caption" and block.kind == "/Table":
            block.kids.insert(0, joined.pop())
        joined.append(block)
    return [Tag("/Div", page, [*joined])] if joined[0].kind == "/Caption" else joined


def _tag(pdf: PDF, element: Dictionary, kids: list[Kid]) -> Tag:
    tag = Tag(element["S"], element["Pg"], kids)
    if tag.kind == "/Figure":
        # WeasyPrint gives the box in pixels from the top, where a reader expects points from the bottom.
        left, top, right, bottom = (_POINTS * edge for edge in element["A"]["BBox"])
        height = _object(pdf, tag.page)["MediaBox"][3]
        box = Array(round(edge, 1) for edge in (left, height - bottom, right, height - top))
        tag.entries = {"Alt": element["Alt"]} if "Alt" in element else {}
        tag.entries["A"] = Dictionary({"O": "/Layout", "BBox": box})
    elif tag.kind in ("/TH", "/TD"):
        spans = {key: element["A"][key] for key in ("ColSpan", "RowSpan") if key in element["A"]}
        tag.entries = {"A": Dictionary({"O": "/Table", **spans})} if spans else {}
    return tag


def _tables_joined(blocks: list[Tag]) -> list[Tag]:
    """A table that goes on over the page is one table again, and its repeated head isn't read."""
    joined: list[Tag] = []
    for before, block in zip([None, *blocks], blocks, strict=False):
        if before and before.page != block.page and _continues(block, joined[-1]):
            _parts(joined[-1], "/TBody")[-1].kids += [
                row for body in _parts(block, "/TBody") for row in body.kids
            ]
        else:
            joined.append(block)
    return joined


def _continues(block: Tag, table: Tag) -> bool:
    """A new table would have a caption of its own."""
    heads = [
        [len(row.kids) for head in _parts(each, "/THead") for row in _tags(head)] for each in (block, table)
    ]
    captions = [bool(_parts(each, "/Caption")) for each in (block, table)]
    return heads[0] == heads[1] != [] and captions == [False, True] and bool(_parts(table, "/TBody"))


def _parts(table: Tag, kind: str) -> list[Tag]:
    return [part for part in _tags(table) if part.kind == kind]


def _name_headers(table: Tag) -> None:
    """Cells in the head name their columns, and in a numbered table the first cell names its row."""
    numbered = bool(_parts(table, "/Caption") and _parts(table, "/THead"))
    for part in _tags(table):
        for row in _tags(part):
            for position, cell in enumerate(_tags(row)):
                if cell.kind == "/TH" or (numbered and position == 0 and cell.kids):
                    cell.kind = "/TH"
                    attributes = cell.entries.setdefault("A", Dictionary({"O": "/Table"}))
                    attributes["Scope"] = "/Column" if part.kind == "/THead" else "/Row"


def _tags(tag: Tag) -> Iterator[Tag]:
    return (kid for kid in tag.kids if isinstance(kid, Tag))


class _Writer:
    """Puts the new elements in the places of the old, since an object's number is its position."""

    def __init__(self, pdf: PDF, keep: Dictionary) -> None:
        self.pdf = pdf
        self.owners: dict[bytes, dict[int, bytes]] = {}  # of each page's marked content
        self.links: dict[int, bytes] = {}
        self.metadata = _object(pdf, pdf.catalog["Metadata"])
        self.free = [
            number
            for number, each in reversed(list(enumerate(pdf.objects)))
            if each is self.metadata
            or (isinstance(each, dict) and each.get("Type") in ("/StructElem", "/OBJR") and each is not keep)
        ]

    def add(self, tag: Tag, parent: Dictionary) -> bytes:
        if tag.kind == "/Table":
            _name_headers(tag)
        element = Dictionary({"S": tag.kind, "P": parent.reference, "Pg": tag.page, **tag.entries})
        self._place(element)
        for kid in tag.kids:
            if isinstance(kid, int):
                self.owners.setdefault(tag.page, {})[kid] = element.reference
            elif not isinstance(kid, Tag):
                self.links[_object(self.pdf, kid["Obj"])["StructParent"]] = element.reference
        element["K"] = Array(self.add(kid, element) if isinstance(kid, Tag) else kid for kid in tag.kids)
        return element.reference

    def parent_tree(self) -> Array:
        """From each page's marked content, and from each link, back to its element."""
        entries = Array()
        for number, page in enumerate(self.pdf.page_references):
            owners = self.owners.get(page, {})
            entries += [
                number,
                Array(owners.get(mark, "null") for mark in range(max(owners, default=-1) + 1)),
            ]
        for number in sorted(self.links):
            entries += [number, self.links[number]]
        return entries

    def finish(self) -> None:
        """The metadata comes after the elements, so it moves up to let the unused places go."""
        self._place(self.metadata)
        self.pdf.catalog["Metadata"] = self.metadata.reference
        for number in self.free:
            if number == len(self.pdf.objects) - 1:
                self.pdf.objects.pop()
            else:
                self.pdf.objects[number] = empty = Dictionary()
                empty.number = number

    def _place(self, new: Any) -> None:
        if self.free:
            new.number = self.free.pop()
            self.pdf.objects[new.number] = new
        else:
            self.pdf.add_object(new)


def _mark_artifacts(content: Any, owners: dict[int, bytes]) -> None:
    """Marked content that no element holds, such as a running header, isn't to be read."""
    operators = content.stream
    for at, operand in enumerate(operators):
        if isinstance(operand, dict) and "MCID" in operand and operand["MCID"] not in owners:
            operators[at - 1 : at + 1] = ["/Artifact", Dictionary({"Type": "/Pagination"})]
