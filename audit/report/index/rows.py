"""The index as one CSV table. The column `kind` says what a row is about."""

from collections.abc import Iterable, Iterator, Sequence

from audit.monitoring.entry import WaiverTerm
from audit.monitoring.timeline import PastRun, Timeline
from audit.report.index.attempt import Attempt
from audit.report.index.findings import Followed
from audit.report.index.series import Trend
from audit.report.tables import csv_lines
from audit.sections.tables import Row

_COLUMNS = (
    "kind", "model", "date", "check", "name", "value", "low", "high", "min", "max", "status", "severity", "alarm",
    "since", "message", "owner", "run",
)  # fmt: skip
HEADER = csv_lines([_COLUMNS])


def history_lines(
    model: str, timeline: Timeline, trends: Sequence[Trend], findings: Sequence[Followed]
) -> str:
    return _lines(model, [*map(_finding, findings), *_measures(timeline.standing, trends), *_runs(timeline)])


def notice_lines(model: str, errors: Iterable[Attempt], waivers: Iterable[WaiverTerm]) -> str:
    rows: list[Row] = [
        {"kind": "error", "date": each.created.date(), "status": each.ending} for each in errors
    ]
    rows += [
        {"kind": "waiver", "date": each.expires, "check": each.check, "name": each.case, "owner": each.owner}
        for each in waivers
    ]
    return _lines(model, rows)


def _lines(model: str, rows: Iterable[Row]) -> str:
    return csv_lines([model if column == "model" else row.get(column) for column in _COLUMNS] for row in rows)


def _finding(found: Followed) -> Row:
    return dict(found) | {"kind": "finding", "date": found.day, "check": found.code, "name": found.headline}


def _measures(runs: Sequence[PastRun], trends: Sequence[Trend]) -> Iterator[Row]:
    for code, newest, readings in trends:
        for run, reading in zip(runs, readings, strict=True):
            if reading:
                about = {"kind": "measure", "date": run.entry.day, "check": code, "name": newest.name}
                judged = {"min": reading.min, "max": reading.max, "status": reading.status}
                yield about | dict(reading.estimate) | judged | {"run": run.folder}


def _runs(timeline: Timeline) -> Iterator[Row]:
    for point in timeline.points:
        for run in point:
            kind, entry = "run" if run is point[-1] else "replaced run", run.entry
            about = {"name": entry.title, "status": entry.status, "message": entry.verdict}
            yield {"kind": kind, "date": entry.day, "run": run.folder} | about
