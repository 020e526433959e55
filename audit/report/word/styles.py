"""The document's styles: a house template's where it has them, and the report's own for the rest."""

import re
from importlib.resources import files

from docx.oxml import parse_xml
from docx.oxml.ns import qn

from audit.charts.style import ACCENT, INK
from audit.report.word.elements import Xml

_ACCENT, _INK = ACCENT[1:].upper(), INK[1:].upper()
_PALE = 480  # red, green and blue together, of 765
_VALUE, _ID = qn("w:val"), qn("w:styleId")


def own_styles() -> Xml:
    return parse_xml(files(__package__).joinpath("styles.xml").read_bytes())


class WordStyles:
    """Gives a style's ID for its name. Word translates the IDs of its styles, but saves their names in English.

    The report's styles that `element` lacks are added to it, in its own font and its first heading's colour.
    """

    def __init__(self, element: Xml) -> None:
        self.by_id = {style.get(_ID): style for style in element.xpath("w:style")}
        present = {_key(style): key for key, style in self.by_id.items()}
        for default in element.xpath("w:style[@w:default='1' or @w:default='true'][@w:type='paragraph']"):
            present["paragraph", "normal"] = default.get(_ID)
        heading = self.by_id.get(present.get(("paragraph", "heading 1")))
        self.accent = _ACCENT if heading is None else _legible(heading.xpath("string(w:rPr/w:color/@w:val)"))

        own = own_styles().xpath("w:style")
        ids = {style.get(_ID): present.get(_key(style)) or self._unused(style.get(_ID)) for style in own}
        self.ids = {style.xpath("string(w:name/@w:val)"): ids[style.get(_ID)] for style in own}
        for style in own:
            if _key(style) not in present:
                self._adapt(style, ids)
                element.append(style)
                self.by_id[style.get(_ID)] = style
        self.unnumbered: set[str | None] = set()
        for name in self.ids.keys() - {"List Bullet", "List Number"}:
            self._unnumber(self[name])

    def __getitem__(self, name: str) -> str:
        return self.ids[name]

    def recoloured(self, colour: str | None) -> str | None:
        """The page's ink is left to the styles, and its accent becomes the document's."""
        return None if colour == _INK else self.accent if colour == _ACCENT else colour

    def _unnumber(self, key: str | None) -> None:
        """Stops Word from numbering a style, since the report's headings have numbers already, which its text cites."""
        seen = set()
        while key in self.by_id and key not in seen:
            seen.add(key)
            for each in self.by_id[key].xpath("w:pPr[w:numPr]/*[self::w:numPr or self::w:ind]"):
                each.getparent().remove(each)
            key = self.by_id[key].basedOn_val
        self.unnumbered |= seen

    def _unused(self, key: str) -> str:
        while key.lower() in {str(each).lower() for each in self.by_id}:
            key += "0"
        return key

    def _adapt(self, style: Xml, ids: dict[str, str]) -> None:
        style.set(_ID, ids[style.get(_ID)])
        for reference in style.xpath("w:basedOn | w:next"):
            reference.set(_VALUE, ids[reference.get(_VALUE)])
        for font in style.xpath("w:rPr/w:rFonts[@w:ascii='Cambria']"):
            font.getparent().remove(font)
        for element in style.iter():
            element.attrib.update({name: self.accent for name, value in element.items() if value == _ACCENT})


def _legible(colour: str) -> str:
    """The colour, if it is dark enough for white paper. A template's heading may be pale on a dark band."""
    is_dark = re.fullmatch("[0-9A-Fa-f]{6}", colour) and sum(bytes.fromhex(colour)) < _PALE
    return colour if is_dark else "auto"


def _key(style: Xml) -> tuple[str, str]:
    """A style's type and its name, without the aliases that may follow the name after a comma."""
    name = style.xpath("string(w:name/@w:val)")
    return style.get(qn("w:type"), "paragraph"), name.partition(",")[0].lower()
