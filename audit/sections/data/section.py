"""What the data section declares."""

from audit.results.base import Estimate
from audit.results.measures import FigureKey
from audit.sections.data import checks
from audit.sections.data.result import DATA_MEASURES, DataResult
from audit.sections.data.revisions import REVISIONS
from audit.sections.data.tables import TABLES
from audit.sections.results import Results
from audit.sections.section import Bearing, Finding, Section, Supply


def _held_out(results: Results) -> bool:
    overlaps = any(c.code == "data.overlap" and c.status in ("warn", "waived") for c in results.checks)
    return results.data.sample in ("holdout", "out_of_time") and not overlaps


def _out_of_time(results: Results) -> bool:
    test, train = (profile and profile.period for profile in (results.evidence.test, results.evidence.train))
    earlier = test and train and test.first < train.last[: len(test.first)]  # either may be a month
    return results.data.sample == "out_of_time" and _held_out(results) and not earlier


def _figures(results: Results) -> dict[FigureKey, Estimate]:
    profile, overlap = results.evidence.test, results.evidence.overlap
    found = {FigureKey("overlap"): Estimate(value=overlap.share)} if overlap else {}
    for feature in profile.features if profile else []:
        found[FigureKey("missing", feature.feature)] = Estimate(value=feature.missing)
    return found


SECTION = Section(
    name="data",
    title="The data",
    result=DataResult,
    required=True,
    measures=DATA_MEASURES,
    figures=_figures,
    compared=False,
    tables=TABLES,
    findings=lambda config: [
        Finding(
            "data.levels",
            Bearing.TRUST,
            checks.levels,
            "Check whether the values were recoded since training.",
        ),
        Finding(
            "data.overlap",
            Bearing.TRUST,
            checks.overlap,
            "Remove the repeated rows, and split by person before any oversampling.",
        ),
    ],
    supplies={
        "data_profile": Supply("a profile of the data", lambda run: run.evidence.test),
        "held_out": Supply(
            "rows stated to be held out (data.sample), and not found in training", _held_out, by_owner=True
        ),
        "out_of_time": Supply(
            "rows stated to be from a later period (data.sample), and not found to be otherwise",
            _out_of_time,
            by_owner=True,
        ),
    },
    revisions=REVISIONS,
)
