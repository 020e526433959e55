"""Results become the files of a run. All are made in memory, so that the disk is touched last and briefly."""

from pathlib import Path
from tempfile import gettempdir

from audit.progress import stage
from audit.record import pack
from audit.record.folders import Destination, name_full_disk
from audit.record.manifest import CONFIG, DOCX, HTML, MANIFEST, PDF, RESULTS, manifest_bytes
from audit.record.stored import results_bytes
from audit.report import document
from audit.report.junit import junit_xml
from audit.report.pdf import require_pdf_support
from audit.report.summary import summary_markdown
from audit.report.tables import csv_tables
from audit.sections.comparison.result import Comparison
from audit.sections.results import Results


def write_diff(new: Results, comparison: Comparison, out: Path) -> Path:
    destination = Destination(out)
    destination.check()
    require_pdf_support()
    pages = document.diff(new.model_copy(update={"comparison": comparison}))
    data = {"diff.json": comparison.model_dump_json(by_alias=True).encode() + b"\n"}
    files = {**data, "diff.html": pages.html().encode(), "diff.pdf": _pdf(pages, data)}
    return destination.publish(files, new.provenance.created)


def run_files(results: Results, stored: bytes | None = None) -> dict[str, bytes]:
    """`stored` is results.json, for a run that has been written before."""
    stored = stored or results_bytes(results)
    with stage("Charts and tables"):
        report = document.report(results)
        texts = {
            CONFIG: results.provenance.config,
            "checks.xml": junit_xml(results),
            "summary.md": summary_markdown(results),
            **{f"tables/{name}": table for name, table in csv_tables(results).items()},
            **({HTML: report.html()} if "html" in results.presentation.formats else {}),
        }
    files = {RESULTS: stored, **{name: text.encode() for name, text in texts.items()}}
    if "docx" in results.presentation.formats:  # before the PDF, so that its signature covers this too
        with stage("Word"):
            files[DOCX] = report.docx(results.presentation)
    if "pdf" in results.presentation.formats:
        with stage("PDF"):
            attached = {CONFIG: files[CONFIG], RESULTS: stored, MANIFEST: manifest_bytes(results, files)}
            files[PDF] = pack.seal(_pdf(report, attached))
    return {**files, MANIFEST: manifest_bytes(results, files)}  # written last: it marks a complete run


def _pdf(pages: document.Document, attached: dict[str, bytes]) -> bytes:
    try:
        return pages.pdf(attached)
    except OSError as error:
        name_full_disk(error, Path(gettempdir()))  # where WeasyPrint puts the fonts
        raise
