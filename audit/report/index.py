"""The page over many runs: each model's history, verdicts and trends."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal
from urllib.parse import quote

from audit.report import wording
from audit.report.document import lay_out
from audit.results.base import Estimate, Record
from audit.results.run import Results


class IndexEntry(Record):
    """The little that the index shows of a run, so that it can be made without reading whole results."""

    name: str
    title: str
    created: datetime
    status: Literal["pass", "fail"]
    verdict: str
    failed: list[str]  # checks' codes
    warnings: list[str]
    page: str  # the file to link to
    model_sha256: str | None
    rows: int
    measures: dict[str, Estimate]  # the headline measure, and the score's PSI


def index_entry(results: Results) -> IndexEntry:
    evidence, formats = results.evidence, results.presentation.formats
    measures = {key: estimate for key, estimate in results.performance.items() if key == evidence.headline}
    attention = wording.attention(results)
    return IndexEntry(
        name=results.provenance.name,
        title=results.title,
        created=results.provenance.created,
        status=results.status,
        verdict=wording.verdict(results),
        failed=[check.code for check in attention if check.fails_run],
        warnings=[check.code for check in attention if not check.fails_run and check.status != "waived"],
        page=f"report.{min(formats)}" if formats else "summary.md",
        model_sha256=results.model.sha256,
        rows=results.data.test.rows_used,
        measures=measures | ({"psi": evidence.drift.score.psi} if evidence.drift else {}),
    )


def index_html(runs: Iterable[tuple[str, IndexEntry | None]]) -> str:
    """Each run comes with its folder, relative to the page. None stands for a run that can't be read."""
    listed = sorted(runs, key=lambda run: run[0], reverse=True)
    readable = [(f"./{quote(f'{folder}/{entry.page}')}", entry) for folder, entry in listed if entry]
    readable.sort(key=lambda run: run[1].created, reverse=True)
    histories: dict[str, list[tuple[str, IndexEntry]]] = {}
    for link, entry in readable:
        histories.setdefault(entry.name, []).append((link, entry))
    return lay_out(
        "index.html",
        readable[0][1].created if readable else datetime.fromtimestamp(0, UTC),
        {},
        histories=sorted(histories.values(), key=lambda runs: (runs[0][1].status != "fail", runs[0][1].name)),
        damaged=[folder for folder, entry in listed if entry is None],
    ).html()
