"""The contents list, and the bookmarks that it and other links lead to."""

from docx.oxml import parse_xml

from audit.report.word.elements import Xml, field, field_mark, field_start, w
from audit.report.word.paragraphs import Lettering, Phrase, WordParagraph

_FOR_WORD = """<mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"
  xmlns:w15="http://schemas.microsoft.com/office/word/2012/wordml">
<mc:Choice Requires="w15"/><mc:Fallback/></mc:AlternateContent>"""


def bookmark(name: str, number: int) -> Phrase:
    return Phrase("", made=[w("bookmarkStart", id=number, name=name), w("bookmarkEnd", id=number)])


def contents(headings: dict[str, str], style: str, room: int) -> list[WordParagraph]:
    """An entry for each heading's text, by its bookmark.

    Only the program that lays out the pages knows their numbers, so the fields are left empty for it to fill.
    """
    entries = []
    for name, title in headings.items():
        linked = Lettering(link=("w:anchor", name))
        page = Phrase("", linked, made=[w("r", w("tab")), *field(rf"PAGEREF {name} \h", "")])
        entries.append(WordParagraph(style, [Phrase(title, linked), page], right_tab=room))
    if entries:
        entries[0].phrases.insert(0, _for_word(field_start(r'TOC \o "1-1" \h \z')))
        entries[-1].phrases.append(_for_word([field_mark("end")]))
    return entries


def _for_word(marks: list[Xml]) -> Phrase:
    """The marks, hidden from all but Word. LibreOffice wouldn't fill in page numbers inside a TOC field."""
    runs = []
    for mark in marks:
        alternatives = parse_xml(_FOR_WORD)
        alternatives[0].append(mark)
        runs.append(w("r", alternatives))
    return Phrase("", made=runs)
