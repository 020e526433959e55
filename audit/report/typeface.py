"""The report's own fonts, as CSS."""

from base64 import b64encode
from functools import cache
from io import BytesIO

from fontTools.ttLib import TTFont

from audit.charts.text import FACES, font_file


@cache
def _woff(face: str) -> bytes:
    font, out = TTFont(BytesIO(font_file(face).read_bytes()), recalcTimestamp=False), BytesIO()
    font.flavor = "woff"
    font.save(out)
    return out.getvalue()


def font_rules(embedded: bool) -> str:
    """CSS for the faces: inside the page itself, or under a scheme that only the PDF's fetcher serves."""
    rules = []
    for face, (family, weight) in FACES.items():
        url = f"font:{face}"
        if embedded:
            url = f"data:font/woff;base64,{b64encode(_woff(face)).decode()}"
        rules.append(f'@font-face{{font-family:"{family}";font-weight:{weight};src:url("{url}")}}')
    return "<style>" + "\n".join(rules) + "</style>"
