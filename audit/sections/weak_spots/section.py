"""What the weak-spot section declares."""

from collections.abc import Iterator

from audit.results.base import Estimate
from audit.results.measures import FigureKey
from audit.sections.results import Results
from audit.sections.section import Bearing, Finding, Need, Section, Supply
from audit.sections.tables import Row, estimate_cells
from audit.sections.weak_spots import checks
from audit.sections.weak_spots.result import WEAK_SPOT_MEASURES, WeakSpotsResult
from audit.sections.weak_spots.sentences import spot_place


def _figures(results: Results) -> dict[FigureKey, Estimate]:
    search = results.weak_spot_search
    return {FigureKey("weak_spot_share"): Estimate(value=search.share)} if search else {}


def _table(results: Results) -> Iterator[Row]:
    for spot in results.weak_spots:
        yield (
            {"where": spot_place(results, spot)}
            | spot.model_dump(include={"rows", "share", "p_value", "impact"})
            | estimate_cells("mean_actual", spot.measures["mean_actual"])
            | {key: each.value for key, each in spot.measures.items() if key != "mean_actual"}
        )


SECTION = Section(
    name="weak_spots",
    title="Weak spots",
    result=WeakSpotsResult,
    needs=[Need.LABELS],
    shown=lambda run: run.weak_spot_search,
    measures=WEAK_SPOT_MEASURES,
    figures=_figures,
    compared=False,
    tables={"weak_spots": _table},
    findings=lambda config: [
        Finding(
            "performance.weak_spot",
            Bearing.FIT,
            checks.weak_spot,
            "Check those rows' data. Then let the model learn the effect, or adjust or review their scores.",
        )
    ],
    supplies={"weak_spots": Supply("a search for weak spots", lambda run: run.weak_spot_search)},
)
