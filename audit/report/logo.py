"""A user's logo as a data: URI that runs nothing and fetches nothing."""

import re
from base64 import b64encode
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

from audit.errors import InputError

LARGEST_SVG = 300_000  # bytes
_PIXELS = (900, 240)  # three times the largest printed size
_SVG = "{http://www.w3.org/2000/svg}"
_ACTIVE = {f"{_SVG}{tag}" for tag in ("script", "foreignObject", "image", "feImage")}
_OUTSIDE = re.compile(r"""@import|url\(\s*(?!["'\s]*#)""", re.IGNORECASE)


def logo_uri(path: Path) -> str:
    try:
        kind, content = (
            ("svg+xml", _vector(path)) if path.suffix.lower() == ".svg" else ("png", _raster(path))
        )
    except (OSError, ValueError, ElementTree.ParseError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"report.logo: '{path.name}' can't be used: {cause}. Give a PNG, a JPEG or a plain SVG."
        ) from error
    return f"data:image/{kind};base64,{b64encode(content).decode()}"


def _vector(path: Path) -> bytes:
    if path.stat().st_size > LARGEST_SVG:
        raise ValueError(f"it is over {LARGEST_SVG:,} bytes")
    root = ElementTree.fromstring(path.read_bytes())
    if root.tag != f"{_SVG}svg":
        raise ValueError("it isn't an SVG image")
    for element in list(root.iter()):
        # Editors keep their author's name and folders in elements and attributes of their own.
        element[:] = [
            child for child in element if child.tag.startswith(_SVG) and child.tag != f"{_SVG}metadata"
        ]
        element.attrib = {
            key: text for key, text in element.items() if not key.startswith("{") or "//www.w3.org/" in key
        }
    for element in root.iter():
        links = [text for key, text in element.items() if key.endswith("href")]
        if (
            element.tag in _ACTIVE
            or any(key.lower().startswith("on") for key in element.attrib)
            or any(not link.startswith("#") for link in links)
            or _OUTSIDE.search(" ".join([element.text or "", *element.attrib.values()]))
        ):
            raise ValueError("it holds a script, a bitmap or a link to something outside itself")
    return ElementTree.tostring(root)


def _raster(path: Path) -> bytes:
    """Saved anew, which drops its metadata and the colour spaces that PDF/A refuses."""
    from PIL import Image, ImageOps

    try:
        with Image.open(BytesIO(path.read_bytes()), formats=["PNG", "JPEG"]) as opened:
            image = ImageOps.exif_transpose(opened).convert("RGBA")
    except (Image.UnidentifiedImageError, Image.DecompressionBombError) as error:
        raise ValueError("it isn't an image of a kind and size that can be read") from error
    image.thumbnail(_PIXELS)
    image.info.clear()
    out = BytesIO()
    image.save(out, "PNG")
    return out.getvalue()
