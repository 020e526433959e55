"""The page over many runs: each model's history, verdicts and trends."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal
from urllib.parse import quote

from audit.report import wording
from audit.report.document import lay_out
from audit.results.base import Estimate, Record
from audit.sections.listed import SECTIONS
from audit.sections.results import Results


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
    formats = results.presentation.formats
    attention = wording.attention(results)
    return IndexEntry(
        name=results.provenance.name,
        title=results.title,
        created=results.provenance.created,
        status=results.status,
        verdict=wording.verdict(results),
        failed=[check.code for check in attention if check.fails_run],
        warnings=[check.code for check in attention if not check.fails_run and check.status != "waived"],
        page=next((f"report.{each}" for each in ("html", "pdf", "docx") if each in formats), "summary.md"),
        model_sha256=results.model.sha256,
        rows=results.data.test.rows_used,
        measures={key: found for section in SECTIONS for key, found in section.trends(results).items()},
    )


class Attempt(Record):
    """An audit that left no run, and that no run has followed."""

    name: str  # of the history's folder
    created: datetime
    ending: Literal["bad_input", "broke_down", "out_of_time", "stopped", "unfinished"]


ENDINGS = {
    "bad_input": "Error: bad input",
    "broke_down": "Error: broke down",
    "out_of_time": "Error: over its time limit",
    "stopped": "Error: stopped early",
    "unfinished": "Unfinished: still running, or killed",
}


@dataclass
class History:
    name: str
    runs: list[tuple[str, IndexEntry]] = field(default_factory=list)  # newest first, each with its link
    attempt: Attempt | None = None

    @property
    def latest(self) -> IndexEntry | None:
        return self.runs[0][1] if self.runs else None

    @property
    def failed(self) -> bool:
        return self.latest is not None and self.latest.status == "fail"


def index_html(
    runs: Iterable[tuple[str, IndexEntry | None]], attempts: Sequence[Attempt] = (), trends: bool = True
) -> str:
    """Each run comes with its folder, relative to the page. None stands for a run that can't be read."""
    listed = sorted(runs, key=lambda run: run[0], reverse=True)
    readable = [(folder, entry) for folder, entry in listed if entry]
    readable.sort(key=lambda run: run[1].created, reverse=True)
    histories: dict[object, History] = {}
    for folder, entry in readable:
        # A run that was put here with --out has no history's folder, so its name and title must do.
        key = folder.rpartition("/")[0] or (entry.name, entry.title)
        history = histories.setdefault(key, History(entry.name))
        history.runs.append((f"./{quote(f'{folder}/{entry.page}')}", entry))
    for attempt in attempts:
        alone = ((entry.name, entry.title) for folder, entry in readable if folder == attempt.name)
        histories.setdefault(next(alone, attempt.name), History(attempt.name)).attempt = attempt
    times = [entry.created for _, entry in readable] + [attempt.created for attempt in attempts]
    return lay_out(
        "index.html",
        max(times, default=datetime.fromtimestamp(0, UTC)),
        {},
        histories=sorted(histories.values(), key=lambda each: (not each.attempt, not each.failed, each.name)),
        endings=ENDINGS,
        trends=trends,
        damaged=[folder for folder, entry in listed if entry is None],
    ).html()
