"""The definitions of bullets and numbers, beside those that a house template already has."""

from collections.abc import Collection

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml.ns import qn
from docx.parts.document import DocumentPart
from docx.parts.numbering import NumberingPart

from audit.report.word.elements import Xml, w

STEP = 340  # twips of indent for each level
LEVELS = 9  # Word's limit


def new_list(part: DocumentPart, start: int | None) -> int:
    """The number of a new list, which counts from `start`, or without that has bullets."""
    numbering = _numbering(part)
    taken = numbering.xpath("w:abstractNum/@w:abstractNumId | w:num/@w:numId")
    number = max(map(int, taken), default=0) + 1
    levels = [_level(level, start) for level in range(LEVELS)]
    definition = w("abstractNum", w("multiLevelType", val="multilevel"), *levels, abstractNumId=number)
    numbering.insert(len(numbering.xpath("w:numPicBullet | w:abstractNum")), definition)
    use = w("num", w("abstractNumId", val=number), numId=number)
    numbering.insert(len(numbering.xpath("w:numPicBullet | w:abstractNum | w:num")), use)
    return number


def detach_styles(part: DocumentPart, style_ids: Collection[str | None]) -> None:
    """Takes these styles out of the template's lists, since Word numbers any style that a list names."""
    for link in _numbering(part).xpath("w:abstractNum/w:lvl/w:pStyle"):
        if link.get(qn("w:val")) in style_ids:
            link.getparent().remove(link)


def _level(level: int, start: int | None) -> Xml:
    return w(
        "lvl",
        w("start", val=1 if start is None else start),
        w("numFmt", val="bullet" if start is None else "decimal"),
        w("lvlText", val="•–"[level % 2] if start is None else f"%{level + 1}."),
        w("lvlJc", val="left"),
        w("pPr", w("ind", left=STEP * (level + 1), hanging=STEP)),
        ilvl=level,
    )


def _numbering(part: DocumentPart) -> Xml:
    if all(each.reltype != RELATIONSHIP_TYPE.NUMBERING for each in part.rels.values()):
        name = PackURI("/word/numbering.xml")
        empty = NumberingPart(name, CONTENT_TYPE.WML_NUMBERING, w("numbering"), part.package)
        part.relate_to(empty, RELATIONSHIP_TYPE.NUMBERING)
    return part.numbering_part.element
