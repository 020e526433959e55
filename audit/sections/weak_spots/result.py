"""The weak-spot section's part of results.json."""

from audit.results.base import Estimate, Record
from audit.results.measures import Measure, declared


class Condition(Record):
    """A feature lies above `low` and at or below `high`; or else it has `level`, or is blank."""

    feature: str
    low: float | None = None
    high: float | None = None
    level: str | None = None
    blank: bool = False
    without: list[float] = []  # special codes inside the range, which are no part of it


class WeakSpot(Record):
    """All figures are of the rows that the search didn't see."""

    conditions: list[Condition]  # a row must meet them all
    rows: int
    share: float
    # mean_actual, mean_prediction (unless the scores are points), and `like_scores`: the mean outcome of all
    # rows that have the same scores.
    measures: dict[str, Estimate]
    p_value: float  # after Holm's correction
    # How much outcome the spot has too much or too little: as a share of all events, or for an amount, as the
    # spot's share of the rows times its gap in standard deviations.
    impact: float


class SpotSearch(Record):
    searched_rows: int
    confirming_rows: int
    features: int
    tested: int  # candidates
    share: float  # of the confirming rows that lie in any spot
    mean_actual: float  # of all labelled rows
    detectable_gap: float  # in a tenth of the rows, on the outcome's scale


class WeakSpotsResult(Record):
    weak_spots: list[WeakSpot] = []
    weak_spot_search: SpotSearch | None = None


WEAK_SPOT_MEASURES = declared(
    {
        "weak_spot_share": Measure(
            "share in weak spots",
            "lower",
            "The share of rows that lie in a confirmed weak spot.",
            share=True,
            exact=True,
        )
    }
)
