"""Drawings painted straight onto a PDF's pages.

WeasyPrint lays out SVG text letter by letter, which takes seconds for a report's charts. So it is given an
empty box for each chart, and the chart is painted there once the pages are made.
"""

from collections.abc import Sequence
from html import escape
from typing import Any

import pydyf

from audit.report.drawing import ALIGN, DASHES, Drawing, Text, channels
from audit.report.typeface import chart_face, font_file, glyphs, is_plain, width

POINTS_PER_PIXEL = 0.75
TALLEST = 800  # a taller chart is scaled down to fit a page
_SHIFT = {"start": 0.0, "middle": 0.5, "end": 1.0}


def box(drawing: Drawing, number: int) -> str:
    """The chart's place on the page, holding the texts that need a system font or shaping."""
    scale = min(1, TALLEST / drawing.height)
    spans = []
    for text in drawing.printed_texts():
        if not _plain(text):
            spans.append(
                f'<span style="position:absolute;white-space:pre;line-height:0;width:600px;'
                f"text-align:{ALIGN[text.anchor]};"
                f"left:{text.x * scale - 600 * _SHIFT[text.anchor]:.1f}px;"
                f"top:{(text.y - 0.33 * text.size) * scale:.1f}px;font-size:{text.size * scale:.1f}px;"
                f'font-weight:{600 if text.bold else 400};color:{text.colour}">{escape(text.text)}</span>'
            )
    size = f"width:{drawing.width * scale:g}px;height:{drawing.height * scale:g}px"
    position = ";position:relative" if spans else ""
    return f'<span class="panel" id="chart-{number}" style="{size}{position}">{"".join(spans)}</span>'


def paint(drawings: Sequence[Drawing], document: Any, pdf: pydyf.PDF) -> None:
    """Paint each drawing into its box: a `finisher` for WeasyPrint."""
    by_anchor = {f"chart-{number}": drawing for number, drawing in enumerate(drawings)}
    save = _stream(pdf, b"q")
    for page, reference in zip(document.pages, pdf.page_references, strict=True):
        operators = []
        for anchor, (left, top, right, _) in page.anchors.items():
            if drawing := by_anchor.get(anchor):
                scale = POINTS_PER_PIXEL * (right - left) / drawing.width
                x, y = POINTS_PER_PIXEL * left, POINTS_PER_PIXEL * (page.height - top)
                operators += [f"q {scale:.4f} 0 0 {-scale:.4f} {x:.2f} {y:.2f} cm", *_operators(drawing), "Q"]
        entry = _follow(pdf, reference)
        if operators:
            charts = _stream(pdf, "\n".join(["Q", *operators]).encode())
            entry["Contents"] = pydyf.Array([save, entry["Contents"], charts])
    fonts = _follow(pdf, _follow(pdf, entry["Resources"])["Font"])  # all pages share their resources
    for bold in (False, True):
        texts = (text for drawing in drawings for text in drawing.texts if text.bold == bold)
        if used := sorted({character for text in texts if _plain(text) for character in text.text}):
            fonts[f"Chart{bold:d}"] = _font(pdf, bold, used)


def _plain(text: Text) -> bool:
    return is_plain(text.text, text.bold)


def _colour(colour: str) -> str:
    return " ".join(f"{channel / 255:.3f}" for channel in channels(colour))


def _operators(drawing: Drawing) -> list[str]:
    operators = ["1 J 1 j"]
    for pen, paths in drawing.paths.items():
        if pen.width is None:
            operators.append(f"{_colour(pen.colour)} rg")
        else:
            dashes = f"{DASHES[0]} {DASHES[1]}" if pen.dashed else ""
            operators.append(f"{_colour(pen.colour)} RG {pen.width:g} w [{dashes}] 0 d")
        for (x, y), *rest in paths:
            operators += [f"{x:g} {y:g} m", *(f"{x:g} {y:g} l" for x, y in rest)]
        operators.append("f" if pen.width is None else "S")
    for text in filter(_plain, drawing.printed_texts()):
        x = text.x - _SHIFT[text.anchor] * width(text.text, text.size, text.bold)
        operators.append(
            f"BT {_colour(text.colour)} rg /Chart{text.bold:d} {text.size:g} Tf "
            f"1 0 0 -1 {x:.2f} {text.y:.2f} Tm <{text.text.encode('utf-16-be').hex()}> Tj ET"
        )
    return operators


def _font(pdf: pydyf.PDF, bold: bool, used: list[str]) -> bytes:
    """Embed a face, with each character's code point as its identifier."""
    known, program = glyphs(bold), font_file(chart_face(bold)).read_bytes()
    name = "/AuditCharts-Bold" if bold else "/AuditCharts"
    descriptor = {
        "Type": "/FontDescriptor",
        "FontName": name,
        "Flags": 4,
        "FontBBox": "[-500 -330 1500 1000]",
        "ItalicAngle": 0,
        "Ascent": 1000,
        "Descent": -326,
        "CapHeight": 660,
        "StemV": 80,
        "FontFile2": _stream(pdf, program, Length1=len(program)),
    }
    to_glyph = (known.get(chr(code), (0, 0))[0].to_bytes(2) for code in range(ord(used[-1]) + 1))
    descendant = {
        "Type": "/Font",
        "Subtype": "/CIDFontType2",
        "BaseFont": name,
        "CIDSystemInfo": "<< /Registry (Adobe) /Ordering (Identity) /Supplement 0 >>",
        "FontDescriptor": _add(pdf, pydyf.Dictionary(descriptor)),
        "CIDToGIDMap": _stream(pdf, b"".join(to_glyph)),
        "W": pydyf.Array(f"{ord(character)} [{known[character][1]}]" for character in used),
    }
    to_unicode = [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
        "1 begincodespacerange\n<0000> <ffff>\nendcodespacerange",
        *(f"1 beginbfchar\n<{ord(character):04x}> <{ord(character):04x}>\nendbfchar" for character in used),
        "endcmap CMapName currentdict /CMap defineresource pop end end",
    ]
    font = {
        "Type": "/Font",
        "Subtype": "/Type0",
        "BaseFont": name,
        "Encoding": "/Identity-H",
        "DescendantFonts": pydyf.Array([_add(pdf, pydyf.Dictionary(descendant))]),
        "ToUnicode": _stream(pdf, "\n".join(to_unicode).encode()),
    }
    return _add(pdf, pydyf.Dictionary(font))


def _add(pdf: pydyf.PDF, item: pydyf.Object) -> bytes:
    pdf.add_object(item)
    return item.reference


def _stream(pdf: pydyf.PDF, content: bytes, **extra: int) -> bytes:
    return _add(pdf, pydyf.Stream([content], extra, compress=True))


def _follow(pdf: pydyf.PDF, reference: bytes) -> Any:
    return pdf.objects[int(reference.split()[0])]
