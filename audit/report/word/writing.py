"""A page of HTML and a house template, if there is one, become a .docx file."""

from base64 import b64decode
from datetime import datetime

import docx
from docx.document import Document
from docx.oxml.ns import qn

from audit.errors import InputError
from audit.report.word.archive import saved
from audit.report.word.converting import HtmlToWord
from audit.report.word.elements import w
from audit.report.word.furniture import add_header_and_footer, set_up_page
from audit.report.word.house import UnusableTemplate, cut_down, opened
from audit.report.word.lists import detach_styles
from audit.report.word.page import Printed, printed
from audit.report.word.paragraphs import one_space
from audit.report.word.styles import WordStyles, own_styles
from audit.results.inputs import Presentation
from audit.text import spelled

_LONGEST_PROPERTY = 255  # characters


def to_docx(html: str, created: datetime, presentation: Presentation) -> bytes:
    template, paper = presentation.word_template, presentation.paper
    page, document = printed(html), _from_template(template.content, paper) if template else _blank()
    styles, area = WordStyles(document.styles.element), set_up_page(document.sections[0], paper)
    detach_styles(document.part, styles.unnumbered)
    _describe(document, page, created)
    add_header_and_footer(document, styles)
    blocks = HtmlToWord(page, document.part, styles, area).blocks()
    document.element.body[:0] = [block.xml() for block in blocks]
    _ask_for_updates(document)
    return saved(document)


def _from_template(template: str, paper: str) -> Document:
    try:
        return opened(b64decode(template), paper)[0]
    except (UnusableTemplate, ValueError):
        raise InputError("The run's Word template is damaged. Restore its results.json.") from None


def _blank() -> Document:
    """python-docx's own document, without its styles, lists and page."""
    document = docx.Document()
    cut_down(document)
    document.styles.element[:] = list(own_styles())
    document.part.numbering_part.element[:] = []
    document.element.body[:] = [w("sectPr")]
    return document


def _describe(document: Document, page: Printed, created: datetime) -> None:
    about = document.core_properties
    kickers = [each.text for each in page.descendants() if "kicker" in each.get("class").split()]
    about.title = _property(page.element.findtext("head/title", ""))
    about.subject = _property("".join(kickers[:1]))
    about.author = about.last_modified_by = "model-audit"
    about.created = about.modified = created
    about.language = language = "en-GB" if page.get("lang") == "en" else page.get("lang")
    # Word checks spelling, and a screen reader speaks, in the language of the styles.
    styles = document.styles.element
    for each in styles.xpath(".//w:lang[@w:val][not(starts-with(@w:val, 'en'))]"):
        each.set(qn("w:val"), language)
    for normal in styles.xpath("w:style[@w:type='paragraph'][@w:default][not(w:rPr/w:lang)]"):
        later = ("w:eastAsianLayout", "w:specVanish", "w:oMath")
        normal.get_or_add_rPr().insert_element_before(w("lang", val=language), *later)


def _property(content: str) -> str:
    line = spelled(one_space(content).strip())
    return line if len(line) <= _LONGEST_PROPERTY else line[: _LONGEST_PROPERTY - 1] + "…"


def _ask_for_updates(document: Document) -> None:
    """Word is to fill in the contents' page numbers on opening, and to lay the file out as Word 2013 and later do."""
    mode = w(
        "compatSetting", name="compatibilityMode", uri="http://schemas.microsoft.com/office/word", val=15
    )
    for setting in (w("updateFields", val="true"), w("compat", mode)):
        document.settings.element.insert_element_before(setting, "w:themeFontLang", "w:clrSchemeMapping")
