"""A page of HTML as a tagged archival PDF."""

import gc
import os
import re
import ssl
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from datetime import datetime
from functools import partial
from io import BytesIO, StringIO
from threading import Lock
from typing import Any

from audit.charts.text import FACES, font_file
from audit.errors import InputError, listing
from audit.progress import log

_CAPTION = re.compile(r'<p class="caption">(.*?)</p>', re.DOTALL)
# The report's fonts have no italic, and WeasyPrint doesn't slant them as a browser does.
_EMPHASIS = "em, i { font-weight: 600 }"
_ONE_AT_A_TIME = Lock()  # the environment variables and the garbage collector belong to the whole process
_INSTALL = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango (in MSYS2)",
    "linux": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
}


def require_pdf_support() -> None:
    try:
        # WeasyPrint prints its own advice to standard output, which is kept for the verdict.
        with redirect_stdout(StringIO()):
            import weasyprint  # noqa: F401
    except OSError as error:
        raise InputError(
            "A PDF needs the Pango library, which isn't installed. Install it with "
            f"`{_INSTALL.get(sys.platform, _INSTALL['linux'])}`, or set `report.formats: [html]`."
        ) from error


def to_pdf(html: str, attachments: Mapping[str, bytes], created: datetime) -> bytes:
    from audit.report.pdf_structure import UnfamiliarTags, tidy_structure

    require_pdf_support()
    with _ONE_AT_A_TIME, _as_of(created), _collector_paused():
        write = partial(_write, attachments=attachments, created=created, finisher=tidy_structure)
        try:
            pdf, missing = write(html)
        except UnfamiliarTags:
            log.warning(
                "The PDF keeps this WeasyPrint's own tags, which make it larger and slower to read aloud."
            )
            write = partial(write, finisher=None)
            pdf, missing = write(html)
        if missing:
            # A character that no font has would print as a blank, and PDF/A forbids that.
            pdf, _ = write(html.translate({code: f"[U+{code:04X}]" for code in missing}))
    return pdf


def _write(
    html: str, attachments: Mapping[str, bytes], created: datetime, finisher: Callable[..., None] | None
) -> tuple[bytes, set[int]]:
    """The PDF, and the code points that no font could draw."""
    from weasyprint import CSS, HTML, Attachment

    refused: list[str] = []
    # WeasyPrint tags a <figcaption> as a caption, and a <p> only as a paragraph.
    html = _CAPTION.sub(r'<figcaption class="caption">\1</figcaption>', html)
    document = HTML(string=html, url_fetcher=_fetcher(refused)).render(stylesheets=[CSS(string=_EMPHASIS)])
    files = [
        Attachment(
            file_obj=BytesIO(content), name=name, created=created, modified=created, relationship="Data"
        )
        for name, content in sorted(attachments.items())
    ]
    pdf = document.write_pdf(pdf_variant="pdf/a-3a", attachments=files, finisher=finisher)
    if refused:
        raise InputError(
            f"report.templates: a template asks for {listing(refused)}, but a report loads nothing from "
            "outside itself. Embed it as a data: URL."
        )
    # `missing` isn't part of WeasyPrint's public interface. Without it, such characters print as blanks.
    return pdf, {code for font in document.fonts.values() for code in getattr(font, "missing", ())}


def _fetcher(refused: list[str]) -> Any:
    from weasyprint.urls import URLFetcher, URLFetcherResponse

    class EmbeddedOnly(URLFetcher):
        def fetch(self, url: str, headers: Any = None) -> URLFetcherResponse:
            scheme, _, rest = url.partition(":")
            if scheme == "font" and rest in FACES:
                return URLFetcherResponse(url, font_file(rest).read_bytes())
            if scheme != "data":
                refused.append(url)
                raise ValueError("A report loads nothing from outside itself.")
            return super().fetch(url, headers)

    # Without a context of its own, it would first load all the system's certificates.
    return EmbeddedOnly(ssl_context=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))


@contextmanager
def _as_of(created: datetime) -> Iterator[None]:
    """Makes the PDF repeatable: fontTools stamps each font with this variable's time, or else with the clock's."""
    before = os.environ.get("SOURCE_DATE_EPOCH")
    os.environ["SOURCE_DATE_EPOCH"] = str(int(created.timestamp()))
    try:
        yield
    finally:
        if before is None:
            del os.environ["SOURCE_DATE_EPOCH"]
        else:
            os.environ["SOURCE_DATE_EPOCH"] = before


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Layout makes many objects that all stay alive, so looking for garbage among them is wasted time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
