"""The page's size, margins, header and footer."""

from docx.document import Document
from docx.section import Section
from docx.shared import Length, Mm, Twips

from audit.report.word.converting import TextArea
from audit.report.word.elements import field
from audit.report.word.fields import fields_in, fill_in
from audit.report.word.paragraphs import Phrase, WordParagraph
from audit.report.word.styles import WordStyles

_PAPERS = {"A4": (11906, 16838), "Letter": (12240, 15840)}
_TEXT_WIDTH = 9750  # twips, as in the PDF


def set_up_page(section: Section, paper: str) -> TextArea:
    """Whatever a house template has set is kept."""
    across, down = _PAPERS[paper]
    side = Twips((across - _TEXT_WIDTH) // 2)
    usual: dict[str, Length] = {
        "page_width": Twips(across),
        "page_height": Twips(down),
        "left_margin": side,
        "right_margin": side,
    }
    usual |= {"top_margin": Mm(22), "bottom_margin": Mm(20), "gutter": Mm(0)}
    usual |= {"header_distance": Mm(11), "footer_distance": Mm(10)}
    for name, length in usual.items():
        if getattr(section, name) is None:
            setattr(section, name, length)
    twips = {name: abs(getattr(section, name).twips) for name in usual}
    return TextArea(
        twips["page_width"] - twips["left_margin"] - twips["right_margin"] - twips["gutter"],
        twips["page_height"] - twips["top_margin"] - twips["bottom_margin"],
    )


def add_header_and_footer(document: Document, styles: WordStyles) -> None:
    """A house template's own are kept, and get page numbers if they have none."""
    section, about = document.sections[0], document.core_properties
    own = [
        relation.target_part.element
        for relation in document.part.rels.values()
        if relation.reltype.endswith(("/header", "/footer"))
    ]
    for root in own:
        fill_in(root, about.title, about.subject)
    if any(found.name == "PAGE" for root in own for found in fields_in(root)):
        return
    footers = [section.footer]
    if document.settings.odd_and_even_pages_header_footer:
        footers.append(section.even_page_footer)
    if not own:
        section.different_first_page_header_footer = True
        footers.append(section.first_page_footer)
        section.header.is_linked_to_previous = False
        header = WordParagraph(styles["header"], [_field("TITLE", about.title)])
        section.header.part.element[:] = [header.xml()]
    for footer in footers:
        numbers = [Phrase("Page "), _field("PAGE", ""), Phrase(" of "), _field("NUMPAGES", "")]
        if not own:
            numbers = [_field("SUBJECT", about.subject), Phrase(" · "), *numbers]
        if footer.is_linked_to_previous:
            footer.is_linked_to_previous = False
            del footer.part.element[:]
        footer.part.element.append(WordParagraph(styles["footer"], numbers, align="right").xml())


def _field(name: str, result: str) -> Phrase:
    return Phrase(result, made=field(name, result))
