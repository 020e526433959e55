"""Charts and other images as PNG, and the XML that shows one."""

from base64 import b64decode
from dataclasses import dataclass, replace
from functools import cache
from io import BytesIO
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.parts.document import DocumentPart
from matplotlib.font_manager import fontManager, get_font
from PIL import Image
from resvg_py import svg_to_bytes

from audit.charts.text import FACES, FAMILY, font_file, is_plain
from audit.report.word.elements import Xml, w
from audit.report.word.page import Printed
from audit.text import spelled

_SHARPNESS = 3.125  # dots to a pixel of the page, which makes 300 to the inch
_EMU = 9525  # in a pixel
_SVG = "{http://www.w3.org/2000/svg}"
_INLINE = """<wp:inline {namespaces} distT="0" distB="0" distL="0" distR="0">
<wp:extent {size}/>{picture}</wp:inline>"""
_AT_RIGHT = """<wp:anchor {namespaces} distT="0" distB="72000" distL="180000" distR="0" simplePos="0"
  relativeHeight="1" behindDoc="0" locked="0" layoutInCell="1" allowOverlap="0"><wp:simplePos x="0" y="0"/>
<wp:positionH relativeFrom="column"><wp:align>right</wp:align></wp:positionH>
<wp:positionV relativeFrom="paragraph"><wp:posOffset>0</wp:posOffset></wp:positionV>
<wp:extent {size}/><wp:wrapSquare wrapText="left"/>{picture}</wp:anchor>"""
_PICTURE = """<wp:docPr id="{number}" name="Picture {number}"/>
<wp:cNvGraphicFramePr><a:graphicFrameLocks noChangeAspect="1"/></wp:cNvGraphicFramePr>
<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic>
<pic:nvPicPr><pic:cNvPr id="{number}" name="Picture {number}"/><pic:cNvPicPr/></pic:nvPicPr>
<pic:blipFill><a:blip r:embed="{relationship}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>
<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom>
</pic:spPr></pic:pic></a:graphicData></a:graphic>"""


@dataclass(frozen=True)
class Bitmap:
    png: bytes
    width: float  # in pixels of the page
    height: float
    alt: str
    at_right: bool

    def lengthened(self, height: float) -> "Bitmap":
        """With blank room below. Pictures in a line stand on its baseline, so only this aligns their tops."""
        if height - self.height < 1:
            return self
        with Image.open(BytesIO(self.png)) as image:
            blank = "white" if image.getchannel("A").getextrema() == (255, 255) else "#ffffff00"
            canvas = Image.new("RGBA", (image.width, round(image.height * height / self.height)), blank)
            canvas.paste(image)
        return replace(self, png=_as_png(canvas), height=height)

    def xml(self, part: DocumentPart, number: int) -> Xml:
        relationship, _ = part.get_or_add_image(BytesIO(self.png))
        size = f'cx="{round(self.width * _EMU)}" cy="{round(self.height * _EMU)}"'
        picture = _PICTURE.format(number=number, relationship=relationship, size=size)
        frame = _AT_RIGHT if self.at_right else _INLINE
        drawing = parse_xml(
            frame.format(namespaces=nsdecls("wp", "a", "pic", "r"), size=size, picture=picture)
        )
        drawing.find(qn("wp:docPr")).set("descr", spelled(self.alt))
        return w("r", w("drawing", drawing))


def bitmap(source: Printed, alt: str, room: tuple[float, float], scale: float) -> Bitmap | None:
    """An <img> or <svg> at `scale` times its size on the page, and within `room`. None if it can't be drawn."""
    line = room[0] / scale
    width, height = source.pixels("width", line), source.pixels("height")
    try:
        kind, content = _content(source)
        if "svg" in kind:
            root = ElementTree.fromstring(content)
            if not width and not height:
                width = Printed(root, {}, []).pixels("width", line) or line
            png = _rasterised(root, min(width or line, line), source.background)
        else:
            png = _as_png(Image.open(BytesIO(content), formats=["PNG", "JPEG", "GIF", "WEBP", "BMP"]))
        across, down = Image.open(BytesIO(png)).size
    except (ValueError, OSError, ElementTree.ParseError, Image.DecompressionBombError):
        return None
    shown = min(
        scale * (width or (height * across / down if height else across)),
        min(room[0], source.pixels("max-width", room[0]) or room[0]),
        min(room[1], source.pixels("max-height") or room[1]) * across / down,
    )
    return Bitmap(png, shown, shown * down / across, alt, source.css.get("float") == "right")


def _as_png(image: Image.Image) -> bytes:
    image.convert("RGBA").save(out := BytesIO(), "PNG")
    return out.getvalue()


def _content(source: Printed) -> tuple[str, bytes]:
    if source.tag == "svg":
        return "svg", ElementTree.tostring(source.element).rpartition(b">")[0] + b">"
    kind, _, data = source.get("src").partition(",")
    if not kind.startswith("data:"):
        raise ValueError("A report loads nothing from outside itself.")
    return kind, b64decode(data) if kind.endswith(";base64") else unquote_to_bytes(data)


def _rasterised(root: ElementTree.Element, width: float, background: str | None) -> bytes:
    """resvg shapes Arabic and orders Hebrew, which Matplotlib before 3.11 doesn't."""
    fonts = [str(font_file(face)) for face in FACES]
    for element in root.iter():
        for key, target in element.items():
            if key.endswith("href") and not target.startswith(("#", "data:")):
                del element.attrib[key]  # resvg would read the file
        if element.tag in (f"{_SVG}text", f"{_SVG}tspan") and not is_plain(element.text or ""):
            element.text = "".join(_drawable(character, fonts) for character in element.text or "")
    png = svg_to_bytes(
        svg_string=ElementTree.tostring(root, encoding="unicode"),
        width=round(width * _SHARPNESS),
        dpi=96,
        background=background and f"#{background}",
        skip_system_fonts=True,
        font_files=fonts,
        font_family=FAMILY,
        serif_family=FAMILY,  # what resvg falls back on
        sans_serif_family=FAMILY,
    )
    return bytes(png)


def _drawable(character: str, fonts: list[str]) -> str:
    """Adds a font that has the character to `fonts`. If none has it, its code point is shown, as in the PDF."""
    if is_plain(character) or not character.isprintable():
        return character
    if not (font := _font_with(character)):
        return f"[U+{ord(character):04X}]"
    if font not in fonts:
        fonts.append(font)
    return character


@cache
def _font_with(character: str) -> str | None:
    """Regular sans-serif faces come first. Matplotlib's Last Resort has only a placeholder for each script."""
    fonts = sorted(
        (
            font.style != "normal",
            font.weight != 400,
            font.name != "DejaVu Sans",
            "Sans" not in font.name,
            font.fname,
        )
        for font in fontManager.ttflist
        if "Last Resort" not in font.name
    )
    return next((path for *_, path in fonts if get_font(path).get_char_index(ord(character))), None)
