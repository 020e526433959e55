"""The rates section's part of results.json."""

from audit.results.base import Curve, Estimate, Record
from audit.results.measures import Measure, declared


class RateBand(Record):
    """The labelled rows in one range or level of a feature."""

    band: str
    tick: str  # a shorter name, for an axis on which the ranges stand in order
    ordered: bool  # it is a range, and not a level, a code or the blank
    rows: int
    exposure: float  # their number, without data.exposure; weighted like the rest
    actual: Estimate  # this and the next are per unit of exposure
    expected: float
    actual_expected: Estimate


class OneWay(Record):
    feature: str
    bands: list[RateBand]


class RateTotals(Record):
    """Over the labelled rows, each counted by its weight."""

    actual: float
    expected: float
    exposure: float


class RateReview(Record):
    rows: int
    totals: RateTotals | None = None
    gini: Estimate
    lorenz: Curve | None  # the share of outcomes against that of the exposure, from the lowest scores up
    by_importance: bool  # if not, the features are those along which the predictions vary most
    features: list[OneWay]


class RatesResult(Record):
    rates: RateReview | None = None


RATE_MEASURES = declared(
    {
        "lorenz_gini": Measure(
            "Lorenz Gini",
            "higher",
            "Twice the area between the diagonal and the curve of the share of outcomes against the share of "
            "exposure, from the lowest predicted rates up. It isn't normalised.",
        )
    }
)
