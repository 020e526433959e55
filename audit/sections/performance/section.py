"""What the performance section declares."""

from audit.results.measures import FigureKey
from audit.sections.performance import checks
from audit.sections.performance.result import PERFORMANCE_MEASURES, PerformanceResult
from audit.sections.performance.revisions import REVISIONS
from audit.sections.performance.tables import TABLES
from audit.sections.section import Bearing, Finding, Need, Section, Supply

SECTION = Section(
    name="performance",
    title="Performance",
    result=PerformanceResult,
    needs=[Need.LABELS],
    measures=PERFORMANCE_MEASURES,
    figures=lambda run: {FigureKey(key): estimate for key, estimate in run.performance.items()},
    trends=lambda run: {
        key: estimate for key, estimate in run.performance.items() if key == run.evidence.headline
    },
    tables=TABLES,
    findings=lambda config: [
        Finding(
            "performance.skill",
            Bearing.TRUST,
            checks.ranks_backwards,
            "Correct the input or the config, and run the audit again.",
        ),
        Finding(
            "performance.overfit",
            Bearing.FIT,
            checks.overfit,
            "Quote only held-out figures. If these rows are later or from elsewhere, find what changed. "
            "If not, try a simpler model.",
        ),
        Finding(
            "performance.calibration",
            Bearing.FIT,
            checks.calibration,
            "Recalibrate on held-out rows. Look for class weights, resampling or a missing exposure.",
        ),
    ],
    supplies={"performance": Supply("performance (data.target)", lambda run: run.evidence.headline)},
    revisions=REVISIONS,
)
