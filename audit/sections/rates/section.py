"""What the rates section declares. It has no finding: the search for weak spots tests such gaps."""

from collections.abc import Iterator

from audit.results.measures import FigureKey
from audit.sections.rates.result import RATE_MEASURES, RatesResult
from audit.sections.results import Results
from audit.sections.section import Need, Section
from audit.sections.tables import Row, estimate_cells


def _one_ways(results: Results) -> Iterator[Row]:
    for each in results.rates.features if results.rates else ():
        for band in each.bands:
            yield (
                {"feature": each.feature, "band": band.band, "rows": band.rows, "exposure": band.exposure}
                | estimate_cells("actual", band.actual)
                | {"expected": band.expected}
                | estimate_cells("actual_expected", band.actual_expected)
            )


def _lorenz(results: Results) -> Iterator[Row]:
    if results.rates and (curve := results.rates.lorenz):
        yield from ({"exposure_share": x, "outcome_share": y} for x, y in zip(curve.x, curve.y, strict=True))


SECTION = Section(
    name="rates",
    title="Rates, actual against expected",
    result=RatesResult,
    needs=[Need.LABELS],
    shown=lambda run: run.rates,
    measures=RATE_MEASURES,
    figures=lambda run: {FigureKey("lorenz_gini"): run.rates.gini} if run.rates else {},
    tables={"actual_expected": _one_ways, "lorenz": _lorenz},
)
