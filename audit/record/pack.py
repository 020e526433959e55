"""The PDF as an evidence pack: its attachments, and a checksum of its own bytes."""

import io
import re

from audit.record.manifest import sha256

_SEAL = re.compile(rb"% model-audit sha256 ([0-9a-f]{64})\n(startxref\s+\d+\s+%%EOF\n?)")


def seal(pdf: bytes) -> bytes:
    """Adds the file's hash as a comment before `startxref`, where it changes no object's offset."""
    end = pdf.rindex(b"startxref")
    return b"%s%% model-audit sha256 %s\n%s" % (pdf[:end], sha256(pdf).encode(), pdf[end:])


def sealed_part(pdf: bytes) -> bytes | None:
    """The PDF as it was written, without what was appended later, such as signatures. None if it changed."""
    found = _SEAL.search(pdf)
    if found and sha256(pdf[: found.start()] + found[2]) == found[1].decode():
        return pdf[: found.end()]
    return None


def attachments(pdf: bytes) -> dict[str, bytes]:
    """Empty for a file that has none or is too damaged to read."""
    from pypdf import PdfReader

    try:
        return {name: found[0] for name, found in PdfReader(io.BytesIO(pdf)).attachments.items()}
    except Exception:  # a parser fails on damaged bytes in any number of ways
        return {}
