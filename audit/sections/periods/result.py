"""The periods section's part of results.json."""

from datetime import date
from typing import Literal

from audit.config.schema import PeriodLength
from audit.results.base import Estimate, Record
from audit.results.measures import Measure, declared
from audit.sections.performance.result import OtherRows

# Why a period's outcomes aren't judged. arriving: it and all later periods lack labels that earlier ones have.
# incomplete: it lacks most of them. few: it has too few labelled rows.
Unjudged = Literal["arriving", "incomplete", "few"]


class PeriodFigures(Record):
    period: str  # 2026, 2026-Q4, 2026-11, 2026-W47 or 2026-11-18; "period 3" if the date is redacted
    start: date | None  # None if the date is redacted
    end: date | None  # its last day
    rows: int
    share_labelled: float | None = None  # None where that would tell of too few rows
    unjudged: Unjudged | None = None
    # Those that apply of: mean_prediction, mean_actual; actual_expected, bias or coverage; roc_auc or gini;
    # favourable_rate or selection_rate; and psi, which is the score's against the other periods.
    measures: dict[str, Estimate]
    moved_most: str | None = None  # the feature with the largest PSI
    moved_most_psi: float | None = None


class Departure(Record):
    """A period that differs from the others, materially and beyond noise."""

    name: str  # the period's, or that of a quarter which shorter periods make up
    periods: list[str]
    kind: Literal["outcomes", "ranking", "score", "feature"]
    feature: str | None = None
    value: float  # the mean outcome or the coverage, the Gini, or the PSI
    expected: float | None = None  # the mean prediction; for points, the usual outcome at those scores
    others: float | None = None  # the same as `value`, in the periods that it was set against
    others_expected: float | None = None
    size: float  # in multiples of the gap that matters; negative for a fall
    p_value: float  # after Holm's correction


class PeriodSummary(Record):
    length: PeriodLength
    asked: PeriodLength | None = None  # the config's length, where that would have told of too few rows
    undated: int
    stray: int  # rows with a placeholder date, or far from all others
    moved_rows: bool  # whether some rows are counted with another period, so that nothing can be subtracted
    departures: list[Departure]
    ever_moving: list[str]  # features that follow the date, or differ in most periods, and so make no jump
    judged: int  # periods whose outcomes were compared
    # The gap in a typical period's outcomes that would most likely have shown, on the outcome's scale. None if
    # the rows are too few to show even a large one.
    detectable_gap: float | None
    mean_actual: float | None = None  # of the judged periods
    other_rows: OtherRows | None = None  # those outside the periods whose outcomes depart, if any do


class PeriodsResult(Record):
    periods: list[PeriodFigures] = []  # from the earliest on; none is empty
    period_summary: PeriodSummary | None = None


PERIOD_MEASURES = declared(
    {
        "latest_actual_expected": Measure(
            "latest actual / expected",
            None,
            "Actual / expected in the latest period whose outcomes are judged.",
        ),
        "latest_gini": Measure(
            "latest Gini", "higher", "The Gini in the latest period whose outcomes are judged."
        ),
        "latest_psi": Measure(
            "latest PSI", "lower", "The score's PSI in the latest period, against the others."
        ),
        "periods_apart": Measure(
            "periods that stand apart",
            "lower",
            "How many periods differ from the others, materially and beyond noise.",
            exact=True,
            whole=True,
        ),
    }
)


def gini_of(period: PeriodFigures) -> Estimate | None:
    if not (auc := period.measures.get("roc_auc")):
        return period.measures.get("gini")
    return Estimate(**{end: None if figure is None else 2 * figure - 1 for end, figure in auc})
