"""What the challengers section declares."""

from audit.results.base import Estimate
from audit.results.measures import FigureKey
from audit.sections.challengers import checks
from audit.sections.challengers.result import CHALLENGER_MEASURES, ChallengersResult
from audit.sections.challengers.tables import TABLES
from audit.sections.challengers.wording import is_misread
from audit.sections.results import Results
from audit.sections.section import Bearing, Finding, Section, Supply


def _held_out(results: Results) -> bool:
    return bool(results.challenger_rows and not results.challenger_rows.in_sample)


def _figures(results: Results) -> dict[FigureKey, Estimate]:
    """The largest of several leads lies between the largest of their lower ends and that of their upper ends.

    Where a comparison can't be relied on there is no interval, so that no gate passes on it.
    """
    found = {}
    for key, benchmarks in {"challenger_lead": False, "benchmark_lead": True}.items():
        contests = [each for each in results.challengers if (each.kind == "benchmark") == benchmarks]
        if leads := [dict(each.lead) for each in contests if each.lead]:
            sure = _held_out(results) and not any(map(is_misread, contests))
            sure &= len(leads) == len(contests) and all(lead["low"] is not None for lead in leads)
            ends = ("value", "low", "high") if sure else ("value",)
            found[FigureKey(key)] = Estimate(**{end: max(lead[end] for lead in leads) for end in ends})
    return found


SECTION = Section(
    name="challengers",
    title="Challengers",
    result=ChallengersResult,
    shown=lambda run: run.challengers,
    measures=CHALLENGER_MEASURES,
    figures=_figures,
    compared=False,
    tables=TABLES,
    findings=lambda config: [
        Finding(
            "challenger.better",
            Bearing.FIT,
            checks.better,
            "Confirm that the challenger never saw these rows. Then adopt it, or record why the model stays.",
        )
    ],
    supplies={
        "challengers": Supply(
            "a comparison with other models on held-out rows (challengers, or data.train)",
            lambda run: _held_out(run) and any(each.lead for each in run.challengers),
        )
    },
)
