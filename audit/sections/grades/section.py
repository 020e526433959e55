"""What the grades section declares."""

from collections.abc import Iterator

from audit.results.base import Estimate
from audit.results.measures import FigureKey
from audit.sections.grades import checks
from audit.sections.grades.result import GRADE_MEASURES, GradesResult
from audit.sections.results import Results
from audit.sections.section import Bearing, Finding, Section, Supply
from audit.sections.tables import Row, estimate_cells


def _figures(results: Results) -> dict[FigureKey, Estimate]:
    measures = results.grade_summary.measures if results.grade_summary else {}
    return {FigureKey(key): estimate for key, estimate in measures.items()}


def _table(results: Results) -> Iterator[Row]:
    for grade in results.grades:
        yield grade.model_dump(exclude={"observed"}) | estimate_cells("observed", grade.observed)


_FINDING = Finding(
    checks.CODE,
    Bearing.FIT,
    checks.backtest,
    "Recalibrate those grades or redraw their cut-offs, and review the prices and limits that rest on them.",
)

SECTION = Section(
    name="grades",
    title="Rating grades",
    result=GradesResult,
    shown=lambda run: run.grades or run.provenance.settings.get("grades"),
    measures=GRADE_MEASURES,
    figures=_figures,
    tables={"grades": _table},
    findings=lambda config: [_FINDING] if config.grades else [],
    supplies={
        "grade_backtest": Supply(
            "a back-test of grades (grades)",
            lambda run: run.grade_summary and "grades_failed" in run.grade_summary.measures,
        )
    },
)
