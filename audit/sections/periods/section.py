"""What the periods section declares."""

from collections.abc import Iterator

from audit.results.base import Estimate
from audit.results.measures import FigureKey
from audit.sections.periods import checks
from audit.sections.periods.result import PERIOD_MEASURES, PeriodsResult, gini_of
from audit.sections.results import Results
from audit.sections.section import Bearing, Finding, Need, Section, Supply
from audit.sections.tables import Row, estimate_cells


def _figures(results: Results) -> dict[FigureKey, Estimate]:
    if not (summary := results.period_summary):
        return {}
    found = {"latest_psi": results.periods[-1].measures.get("psi")}
    if checks.period(results).status != "not_applicable":
        apart = {name for each in summary.departures for name in each.periods}
        found["periods_apart"] = Estimate(value=len(apart))
    if judged := [each for each in results.periods if not each.unjudged]:
        found["latest_actual_expected"] = judged[-1].measures.get("actual_expected")
        found["latest_gini"] = gini_of(judged[-1])
    return {FigureKey(key): estimate for key, estimate in found.items() if estimate}


def _table(results: Results) -> Iterator[Row]:
    for period in results.periods:
        row = period.model_dump(mode="json", exclude={"measures"})
        for key, estimate in period.measures.items():
            row |= estimate_cells(key, estimate)
        yield row


_FINDING = Finding(
    checks.CODE,
    Bearing.FIT,
    checks.period,
    "Find what changed then, in the data feed, the policy or the economy. If it lasts, recalibrate or retrain.",
)

SECTION = Section(
    name="periods",
    title="Over time",
    result=PeriodsResult,
    needs=[Need.DATES],
    shown=lambda run: run.periods,
    measures=PERIOD_MEASURES,
    figures=_figures,
    tables={"periods": _table},
    findings=lambda config: [_FINDING] if config.data.date else [],
    supplies={
        "period_performance": Supply(
            "performance by period (data.date)", lambda run: run.period_summary and run.period_summary.judged
        )
    },
)
