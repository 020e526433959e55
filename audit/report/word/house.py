"""A house template, cut down to its styles, page set-up, header and footer."""

import re
import zlib
from base64 import b64encode
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import docx
from docx.document import Document
from docx.opc.constants import CONTENT_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE as RELATION
from docx.opc.part import Part, XmlPart
from docx.oxml.ns import qn
from lxml import etree

from audit.errors import InputError, listing
from audit.progress import log
from audit.report.word.archive import saved, zipped
from audit.report.word.elements import Xml, w
from audit.report.word.fields import freeze_fields
from audit.report.word.furniture import set_up_page
from audit.results.inputs import WordTemplate

LARGEST = 5_000_000  # bytes, once cut down, since results.json holds it
_LARGEST_UNZIPPED = 200_000_000
_NARROWEST = 5670  # twips
_TYPES = "[Content_Types].xml"
_TEMPLATE = b"application/vnd.openxmlformats-officedocument.wordprocessingml.template.main+xml"
_WITH_MACROS = re.compile(rb"ms-word\.\w+\.macroEnabled\w*\.main")
_PARTS = {RELATION.STYLES, RELATION.NUMBERING, RELATION.THEME, RELATION.FONT_TABLE, RELATION.SETTINGS}
_MEDIA = ("/image", "/hdphoto", "/font")
_PAGE_SET_UP = ("pgSz", "pgMar", "pgBorders", "titlePg")
# The settings that are kept. The others may name files, people and databases, or lock the document.
_SETTINGS = (
    *("embedTrueTypeFonts", "mirrorMargins", "gutterAtTop", "defaultTabStop", "autoHyphenation"),
    *("evenAndOddHeaders", "themeFontLang", "clrSchemeMapping"),
)
# Tracked changes are accepted. The other marks lead to parts that are dropped.
_DROPPED = (
    *("del", "moveFrom", "pPrChange", "rPrChange", "tblPrChange", "trPrChange", "tcPrChange", "placeholder"),
    *("bookmarkStart", "bookmarkEnd", "commentRangeStart", "commentRangeEnd", "commentReference"),
)
_UNWRAPPED = ("ins", "moveTo", "hyperlink")


class UnusableTemplate(Exception):
    """Says why, and what to do about it."""


def stored_template(path: Path, paper: str) -> WordTemplate:
    """The template as a run keeps it."""
    try:
        document, unlinked = opened(given := path.read_bytes(), paper)
        if len(content := saved(document)) > LARGEST:
            raise UnusableTemplate(
                f"its pictures and fonts take over {LARGEST:,} bytes. Compress the pictures, and embed no fonts"
            )
    except OSError as error:
        raise InputError(
            f"report.word_template: can't read '{path}': {error.strerror}. Check the path."
        ) from None
    except UnusableTemplate as error:
        raise InputError(f"report.word_template: '{path.name}' can't be used: {error}.") from None
    if unlinked:
        log.warning(
            "report.word_template: in the header or footer of '%s', only what is shown now is kept of %s.",
            path.name,
            listing(list(dict.fromkeys(unlinked))),
        )
    return WordTemplate(file=path.name, sha256=sha256(given).hexdigest(), content=b64encode(content).decode())


def opened(content: bytes, paper: str) -> tuple[Document, list[str]]:
    """The template as an empty document, and the links and fields of which only the text or picture is left."""
    try:
        document = docx.Document(BytesIO(_as_document(content)))
        unlinked = cut_down(document)
        area = set_up_page(document.sections[0], paper)
    except (BadZipFile, zlib.error, RuntimeError, LookupError, ValueError, AttributeError, etree.LxmlError):
        raise UnusableTemplate(
            "it is damaged, has a password, or isn't a Word file of 2007 or later. "
            "Open it in Word and save it as a .docx or .dotx, without a password"
        ) from None
    if min(area.width, area.height) < _NARROWEST:
        raise UnusableTemplate(
            "its margins leave under 10 cm for the text. Narrow them, or choose a larger page"
        )
    return document, unlinked


def _as_document(content: bytes) -> bytes:
    """python-docx opens no .dotx, which differs from a .docx only in its declared type."""
    with ZipFile(BytesIO(content)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > _LARGEST_UNZIPPED:
            raise UnusableTemplate(f"it unzips to over {_LARGEST_UNZIPPED:,} bytes. Delete its body text")
        parts = {name: archive.read(name) for name in archive.namelist()}
    if _WITH_MACROS.search(parts[_TYPES]):
        raise UnusableTemplate("it can hold macros. Save it as a .docx or .dotx, which drops them")
    if b"purl.oclc.org/ooxml" in parts["_rels/.rels"]:
        raise UnusableTemplate(
            "it is in the Strict Open XML format. Save it as a plain Word Document (.docx)"
        )
    parts[_TYPES] = parts[_TYPES].replace(_TEMPLATE, CONTENT_TYPE.WML_DOCUMENT_MAIN.encode())
    return zipped(parts)


def cut_down(document: Document) -> list[str]:
    """Drops the body, the authors, and all that could run or fetch anything. Names the links and fields it cut."""
    section, root, package = _body_section(document), document.element, document.part.package
    root[:] = [w("body", section)]
    used = set(section.xpath("*/@r:id"))
    for key, relation in list(document.part.rels.items()):
        if key not in used and relation.reltype not in _PARTS:
            del document.part.rels[key]
    for key, relation in list(package.rels.items()):
        if relation.reltype != RELATION.OFFICE_DOCUMENT:
            del package.rels[key]
    settings = document.settings.element
    settings[:] = [each for each in settings if each.tag in {qn(f"w:{name}") for name in _SETTINGS}]
    document.part.part_related_by(RELATION.SETTINGS).rels.clear()
    custom = set(document.styles.element.xpath("w:style[@w:customStyle]/w:name/@w:val"))
    parts = [relation.target_part for relation in document.part.rels.values()]
    return [each for part in parts for each in _unlink(part, custom)]


def _body_section(document: Document) -> Xml:
    """The set-up of the last upright section: a cover comes before it, and a landscape annex after it."""
    sections = document.element.xpath("w:body//w:sectPr[not(parent::w:sectPrChange)]") or [w("sectPr")]
    upright = [each for each in sections if not each.xpath("w:pgSz[@w:orient='landscape']")]
    chosen = (upright or sections)[-1]
    # A section without a header or a footer of its own has that of the section before.
    references = {
        (reference.tag, reference.get(qn("w:type"))): reference
        for section in sections[: sections.index(chosen) + 1]
        for reference in section.xpath("w:headerReference | w:footerReference")
    }
    return w("sectPr", *references.values(), *(chosen.find(qn(f"w:{name}")) for name in _PAGE_SET_UP))


def _unlink(part: Part, custom_styles: set[str]) -> list[str]:
    """Cuts a part's links and unsafe fields, and names them. Refuses a part that needs anything from outside."""
    root, unlinked = part.element if isinstance(part, XmlPart) else w("p"), []
    for key, relation in list(part.rels.items()):
        users = [(each, name) for each in root.iter("{*}*") for name, value in each.items() if value == key]
        has_copy = bool(users) and all(each.get(qn("r:embed")) for each, _ in users)
        if relation.is_external and (relation.reltype == RELATION.HYPERLINK or has_copy):
            unlinked.append(f"the link to {relation.target_ref}")
            del part.rels[key]
            for each, name in users:
                del each.attrib[name]
        elif relation.is_external:
            raise UnusableTemplate(
                f"it loads '{relation.target_ref}' from outside. Insert that without a link"
            )
        elif not relation.reltype.endswith(_MEDIA):
            raise UnusableTemplate(
                "its header or footer holds an object or a control. Replace that with a picture"
            )
        else:
            relation.target_part.rels.clear()
    etree.strip_elements(root, "{*}hlinkClick", "{*}hlinkHover", *(qn(f"w:{name}") for name in _DROPPED))
    etree.strip_tags(root, *(qn(f"w:{name}") for name in _UNWRAPPED))
    etree.strip_attributes(root, "{*}href", "{*}althref", "src")
    for binding in list(root.iter("{*}dataBinding")):
        if ":title[" not in binding.get(qn("w:xpath"), ""):
            binding.getparent().remove(binding)
    return unlinked + [f"the {name} field" for name in freeze_fields(root, custom_styles)]
