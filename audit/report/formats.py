"""What each format needs to have installed, checked before any slow work."""

from collections.abc import Collection
from importlib.util import find_spec

from audit.errors import InputError
from audit.report.pdf import require_pdf_support


def require_support(formats: Collection[str]) -> None:
    if "pdf" in formats:
        require_pdf_support()
    if "docx" in formats:
        require_word_support()


def require_word_support() -> None:
    if not all(map(find_spec, ("docx", "resvg_py"))):
        raise InputError(
            "A Word file needs the docx extra, which isn't installed. "
            'Install it with `pip install "model-audit[docx]"`.'
        )
