"""What the drift section declares."""

from audit.results.base import Estimate
from audit.results.measures import FigureKey
from audit.sections.drift import checks
from audit.sections.drift.result import DRIFT_MEASURES, DriftResult
from audit.sections.drift.revisions import REVISIONS
from audit.sections.drift.tables import TABLES
from audit.sections.results import Results
from audit.sections.section import Bearing, Finding, Need, Section, Supply


def _figures(results: Results) -> dict[FigureKey, Estimate]:
    if not (drift := results.evidence.drift):
        return {}
    return {FigureKey("psi"): drift.score.psi} | {
        FigureKey("psi", shift.feature): shift.psi for shift in drift.features
    }


SECTION = Section(
    name="drift",
    title="Drift",
    result=DriftResult,
    needs=[Need.TRAINING_ROWS],
    measures=DRIFT_MEASURES,
    figures=_figures,
    trends=lambda run: {"psi": run.evidence.drift.score.psi} if run.evidence.drift else {},
    tables=TABLES,
    findings=lambda config: [
        Finding(
            "data.drift",
            Bearing.FIT,
            checks.drift,
            "Rule out a change of coding or units. Check performance on recent rows, and retrain if it fell.",
        )
    ],
    supplies={"drift": Supply("drift (data.train)", lambda run: run.evidence.drift)},
    revisions=REVISIONS,
)
