"""What the comparison section declares."""

from audit.sections.comparison.result import ComparisonResult
from audit.sections.comparison.revisions import REVISIONS
from audit.sections.comparison.tables import TABLES
from audit.sections.results import Results
from audit.sections.section import Need, Section, Supply


def _performance_change(results: Results) -> bool:
    changes = results.comparison.measures if results.comparison else []
    return any(change.measure in results.performance for change in changes)


SECTION = Section(
    name="comparison",
    title="Change since the baseline",
    result=ComparisonResult,
    needs=[Need.BASELINE],
    shown=lambda run: run.comparison,
    tables=TABLES,
    supplies={
        "comparison": Supply("a comparison with an earlier run (baseline)", lambda run: run.comparison),
        "performance_change": Supply("performance against an earlier run (baseline)", _performance_change),
    },
    revisions=REVISIONS,
)
