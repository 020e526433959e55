"""The findings that are open for a model, and those that were resolved lately."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any

from audit.monitoring.timeline import PastRun, Timeline
from audit.monitoring.trail import Trail
from audit.results.base import Record
from audit.results.checks import SEVERITIES, Alarm, Severity, Status

_RECENT = timedelta(7)  # a resolved finding is listed for so long
_SAME_NIGHT = timedelta(hours=12)  # a new one stays new until a run is made this much later


class Followed(Record):
    """A finding, as the last run that could judge it left it."""

    code: str
    alarm: Alarm
    since: date | None
    status: Status
    fails_run: bool = False
    severity: Severity | None = None
    headline: str
    message: str = ""
    run: str  # that run's folder
    page: str
    day: date  # of its data if that is dated, or else of the run
    dated: bool
    audited: date


def followed_findings(timeline: Timeline) -> list[Followed]:
    """The open ones from the gravest down, and then the resolved ones."""
    runs = timeline.runs
    found = sorted(
        _open(runs),
        key=lambda each: (not each.fails_run, [*SEVERITIES, None].index(each.severity), each.code),
    )
    # A resolved finding isn't listed if it is open again, unless that is only for the latest run's lack of labels.
    awaited = {code for code, raised in runs[-1].entry.raised.items() if not raised.cases}
    raised_again = {each.code for each in found if each.code not in awaited or each.run != runs[-1].folder}
    return found + [each for each in _resolved_lately(runs) if each.code not in raised_again]


def _resolved_lately(runs: list[PastRun]) -> Iterator[Followed]:
    made = sorted(runs, key=lambda run: run.entry.created)
    recent = [run for run in made if made[-1].entry.created - run.entry.created < _RECENT]
    headlines = {code: raised.headline for run in made for code, raised in run.entry.raised.items()}
    resolving = {code: run for run in recent for code in run.entry.resolved}
    for code, run in resolving.items():
        headline = headlines.get(code, "")
        yield Followed(code=code, alarm="resolved", since=None, status="pass", headline=headline, **_of(run))


def _open(runs: list[PastRun]) -> Iterator[Followed]:
    entries = [run.entry for run in runs]
    latest, last_made = entries[-1], max(reversed(entries), key=lambda entry: entry.created)
    # A gate that has been taken out of the config leaves the page.
    for code in dict.fromkeys([*latest.codes, *last_made.codes]):
        trail = Trail(code, entries)
        episodes = trail.open_cases(entries).values()
        # The last run to raise each open case. The one with the gravest case speaks for the check.
        witnesses = [episode[0] for episode in episodes] or [latest] * bool(trail.unknown(latest))
        if not witnesses:
            continue
        run = max(
            (run for run in reversed(runs) if any(run.entry is each for each in witnesses)),
            key=lambda run: max(run.entry.raised[code].cases.values(), default=0),
        )
        raised = run.entry.raised[code]
        is_new = raised.new and last_made.created - run.entry.created < _SAME_NIGHT
        yield Followed(
            code=code,
            alarm="new" if is_new else "continuing",
            since=trail.since([each for episode in episodes for each in episode] or witnesses),
            status=raised.status,
            fails_run=code in run.entry.failed,
            severity=raised.severity,
            headline=raised.headline,
            message=raised.message,
            **_of(run),
        )


def _of(run: PastRun) -> dict[str, Any]:
    entry = run.entry
    return {
        "run": run.folder,
        "page": entry.page,
        "day": entry.day,
        "dated": bool(entry.data_date),
        "audited": entry.created.date(),
    }
