"""Every model's overview, put together as the page and as its CSV."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from markupsafe import Markup

from audit.monitoring.entry import WaiverTerm
from audit.report.document import lay_out
from audit.report.index.attempt import ENDINGS, Attempt
from audit.report.index.findings import Followed
from audit.report.index.overview import Overview, link
from audit.report.index.rows import HEADER, notice_lines

_SOON = timedelta(30)


@dataclass(frozen=True)
class Monitored:
    overview: Overview
    attempt: Attempt | None = None  # its last audit, if that left no run

    @property
    def errors(self) -> list[Attempt]:
        return [*self.overview.errors, *filter(None, [self.attempt])]

    @property
    def error(self) -> Attempt | None:
        """The error that still calls for action. A good run of an older period doesn't make up for it."""
        latest = self.overview.latest
        unmended = (
            each for each in reversed(self.overview.errors) if latest and each.created > latest.created
        )
        return self.attempt or next(unmended, None)

    @property
    def failed(self) -> bool:
        return self.overview.latest is not None and self.overview.latest.status == "fail"

    @property
    def failed_earlier(self) -> bool:
        """Whether a failure is open that the latest run couldn't judge."""
        return not self.failed and any(each.fails_run for each in self.open)

    @property
    def open(self) -> list[Followed]:
        return [each for each in self.overview.findings if each.alarm != "resolved"]

    @property
    def new(self) -> list[Followed]:
        return [each for each in self.overview.findings if each.alarm == "new"]

    @property
    def html(self) -> Markup:
        return Markup(self.overview.html)

    def expiring(self, now: datetime) -> list[WaiverTerm]:
        """The waivers that end soon, or have just ended."""
        return [each for each in self.overview.waivers if abs(each.expires - now.date()) <= _SOON]


def index_html(models: Sequence[Monitored], damaged: Sequence[str] = ()) -> str:
    """`damaged` has the folders of the runs that can't be read."""
    now, models = _last_audit(models), _ordered(models)
    waivers = [(model, waiver) for model in models for waiver in model.expiring(now)]
    return lay_out(
        "index.html",
        now,
        {},
        models=models,
        waivers=sorted(waivers, key=lambda pair: pair[1].expires),
        damaged=damaged,
        endings=ENDINGS,
        link=link,
    ).html()


def index_csv(models: Sequence[Monitored]) -> str:
    now = _last_audit(models)
    return HEADER + "".join(
        notice_lines(model.overview.name, model.errors, model.expiring(now)) + model.overview.csv
        for model in _ordered(models)
    )


def _ordered(models: Sequence[Monitored]) -> list[Monitored]:
    return sorted(
        models,
        key=lambda each: (not each.error, not each.failed, not each.failed_earlier, each.overview.name),
    )


def _last_audit(models: Sequence[Monitored]) -> datetime:
    """The page is as of this time and not the clock's, so that the same runs give the same page."""
    times = [each.created for model in models for each in model.errors]
    times += filter(None, (model.overview.last_made for model in models))
    return max(times, default=datetime.fromtimestamp(0, UTC))
