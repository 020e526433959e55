"""Histories made from checks alone, without auditing anything."""

from datetime import UTC, date, datetime, timedelta

from report_samples import bare

from audit.config.schema import Gate
from audit.monitoring.timeline import PastRun, Timeline
from audit.report.index.describing import index_entry
from audit.report.index.overview import overview_of
from audit.report.index.page import Monitored, index_html
from audit.results.base import Estimate
from audit.results.checks import Case
from audit.runs.joining import in_history
from audit.sections.data.result import Profile
from audit.sections.figures import figures
from audit.sections.judgement import not_applicable, passed, warn
from audit.sections.results import Evidence
from audit.verdict.gates import check_gate
from audit.verdict.severity import rated
from audit.verdict.waivers import waive

SKIPPED = not_applicable("The config skips it.")


def march(day):
    return date(2027, 3, 1) + timedelta(day - 1)


def found(*names, severity="low"):
    """A finding with these cases, or a pass."""
    cases = [Case(name=name, message=name) for name in names]
    return warn(f"It found {', '.join(names)}.", cases, severity) if names else passed("It found nothing.")


class Nights:
    """Each audit is a minute after the last, and gives its checks by code."""

    def __init__(self, name="cards", title="Cards"):
        self.name, self.title, self.runs = name, title, []

    def audit(
        self, night, day="the night before", *, auc=None, gate=None, waivers=(), labelled=1, model="a", **said
    ):
        """`said` has the findings' outcomes, as data_drift=found("age"). `day=None` stands for no dates."""
        day = night - 1 if day == "the night before" else day
        created = datetime.combine(march(night), datetime.min.time(), UTC) + timedelta(minutes=len(self.runs))
        gates = [Gate(measure="roc_auc", **gate)] if gate else []
        settings = {
            "gates": [each.model_dump() for each in gates],
            "waivers": [each.model_dump(mode="json") for each in waivers],
        }
        profile = Profile(rows=100, labelled=round(100 * labelled), data_date=day and march(day))
        made = {"created": created, "name": self.name, "settings": settings}
        run = bare().model_copy(
            update={
                "title": self.title,
                "model": bare().model.model_copy(update={"sha256": model}),
                "provenance": bare().provenance.model_copy(update=made),
                "evidence": Evidence(test=profile, headline="roc_auc" if auc else None),
                "performance": {"roc_auc": Estimate(value=auc, low=auc - 0.02, high=auc + 0.02)}
                if auc
                else {},
            }
        )
        checks = [waive(check_gate(each, run, figures(run)), waivers, each, march(night)) for each in gates]
        for key, outcome in said.items():
            code = key.replace("_", ".", 1)
            checks.append(waive(outcome.as_check(code, code.partition(".")[0]), waivers, None, march(night)))
        status = "fail" if any(check.fails_run for check in checks) else "pass"
        run = run.model_copy(update={"checks": list(map(rated, checks)), "status": status})
        self.results = in_history(run, self.runs)
        self.runs.append(PastRun(f"{self.name}/{created:%Y%m%dT%H%M%SZ}", index_entry(self.results)))
        return {check.code: check for check in self.results.checks}

    def alarm(self, *arguments, **options):
        """Of an audit with one check: its alarm, and the night since which it is open."""
        (check,) = self.audit(*arguments, **options).values()
        return check.alarm, check.since and (check.since - march(0)).days

    @property
    def standing(self):
        """Each point's run, by the order in which the runs were made."""
        return [self.runs.index(run) for run in Timeline(self.runs).standing]

    def monitored(self):
        return Monitored(overview_of(self.runs))


def index_of_a_year():
    cards, loans = Nights(), Nights("loans", "Loans " + "x" * 80)
    for night in range(2, 366, 7):
        cards.audit(night, auc=0.8 - night / 2000, gate={"min": 0.7}, data_drift=found("age"))
    loans.audit(365, auc=0.8, data_drift=found("y" * 80))
    return index_html([cards.monitored(), loans.monitored()])
