"""What the quality section declares."""

from audit.results.base import Estimate
from audit.results.measures import FigureKey
from audit.sections.quality import checks
from audit.sections.quality.result import QUALITY_MEASURES, QualityResult
from audit.sections.quality.tables import TABLES
from audit.sections.results import Results
from audit.sections.section import Bearing, Finding, Section, Supply


def _figures(results: Results) -> dict[FigureKey, Estimate]:
    if not (quality := results.quality):
        return {}
    found = {FigureKey("special_codes", name): 0.0 for name in quality.searched}
    found |= {FigureKey("outliers", name): 0.0 for name in quality.sized}
    for code in quality.codes:
        found[FigureKey("special_codes", code.feature)] += code.share
    found |= {FigureKey("outliers", each.feature): each.rows for each in quality.outliers}
    return {key: Estimate(value=figure) for key, figure in found.items()}


SECTION = Section(
    name="quality",
    title="Data quality",
    result=QualityResult,
    shown=lambda run: run.quality,
    measures=QUALITY_MEASURES,
    figures=_figures,
    compared=False,
    tables=TABLES,
    findings=lambda config: [
        Finding(
            "data.special_codes", Bearing.FIT, checks.special_codes, "Declare each code in data.special."
        ),
        Finding(
            "data.missingness",
            Bearing.FIT,
            checks.missingness,
            "Find out why the value is blank, and whether it is already blank when the decision is made. "
            "If so, monitor the share of blanks; if not, retrain without it.",
        ),
        Finding(
            "data.outliers",
            Bearing.FIT,
            checks.outliers,
            "Trace the values to their source. Correct or cap them, in training and in use.",
        ),
    ],
    supplies={
        "data_quality": Supply("a search for codes, informative blanks and outliers", lambda run: run.quality)
    },
)
