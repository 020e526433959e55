"""A Word document is a zip archive of parts."""

from collections.abc import Mapping
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from docx.document import Document


def zipped(parts: Mapping[str, bytes]) -> bytes:
    """The same parts give the same bytes, at any time and on any system."""
    out = BytesIO()
    with ZipFile(out, "w") as archive:
        for name, content in sorted(parts.items()):
            entry = ZipInfo(name)
            entry.create_system = 0
            archive.writestr(entry, content, ZIP_STORED if name.endswith(".png") else ZIP_DEFLATED)
    return out.getvalue()


def saved(document: Document) -> bytes:
    document.save(out := BytesIO())
    with ZipFile(out) as archive:
        return zipped({name: archive.read(name) for name in archive.namelist()})
