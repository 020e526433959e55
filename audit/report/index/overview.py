"""One model's part of the index. It depends on that model's runs alone, so it can be kept until they change."""

import re
from collections.abc import Sequence
from datetime import datetime
from hashlib import sha256
from urllib.parse import quote

from audit.monitoring.entry import IndexEntry, WaiverTerm
from audit.monitoring.timeline import PastRun, Timeline
from audit.report.document import lay_out
from audit.report.index.attempt import ENDINGS, Attempt
from audit.report.index.findings import Followed, followed_findings
from audit.report.index.rows import history_lines
from audit.report.index.series import trends_of
from audit.results.base import Record

_CHART_ID = re.compile(r'(?:(?<= id=")|(?<=href="#)|(?<="url\(#))chart-')


class Overview(Record):
    name: str
    runs: int = 0
    folder: str = ""  # the latest run's
    latest: IndexEntry | None = None
    last_made: datetime | None = None
    findings: list[Followed] = []
    waivers: list[WaiverTerm] = []
    errors: list[Attempt] = []  # the earlier ones, from the oldest on
    html: str = ""  # its charts and its list of runs
    csv: str = ""  # its measures, runs and findings


def overview_of(runs: Sequence[PastRun], errors: Sequence[Attempt] = (), name: str = "") -> Overview:
    """`runs` come in the order in which they were made, with their folders as the page reaches them."""
    # An audit that was still running when the next began has a run after all.
    finished = {run.entry.created for run in runs}
    errors = [each for each in errors if each.ending != "unfinished" or each.created not in finished]
    one_offs = [run for run in runs if run.entry.one_off]
    runs = [run for run in runs if not run.entry.one_off]
    if not runs:
        return Overview(name=name, errors=errors)
    timeline = Timeline(runs)
    standing, findings = timeline.standing, followed_findings(timeline)
    trends, (folder, latest) = trends_of(standing), standing[-1]
    page = lay_out(
        "index_model.html",
        latest.created,
        {},
        trends=trends,
        days=[run.entry.day for run in standing],
        runs=[(run, run is not point[-1]) for point in timeline.points for run in point][::-1],
        one_offs=one_offs[::-1],
        errors=errors[::-1],
        endings=ENDINGS,
        link=link,
    ).html()
    # Each model's charts are numbered from 0, so their IDs need a prefix to share a page.
    own = sha256(folder.encode(errors="surrogateescape")).hexdigest()[:8]
    return Overview(
        name=latest.name,
        runs=len(runs),
        folder=folder,
        latest=latest,
        last_made=runs[-1].entry.created,
        findings=findings,
        waivers=runs[-1].entry.waivers,
        errors=errors,
        html=_CHART_ID.sub(f"chart-{own}-", page),
        csv=history_lines(latest.name, timeline, trends, findings),
    )


def link(folder: str, page: str) -> str:
    return f"./{quote(f'{folder}/{page}')}"
