"""The grades section's part of results.json."""

from audit.results.base import Estimate, Record
from audit.results.measures import Measure, declared
from audit.sections.performance.result import OtherRows


class Grade(Record):
    """Its figures are of the labelled rows, or of all rows if none has a label."""

    grade: str
    rows: int
    share: float  # of the weight, or of the exposure
    joined: bool = False  # the rows of grades that are too small to show are counted with it
    ranked: bool = True  # False for the rows without a grade, which come last
    # The declared range of scores, which includes its top. None at an open end, or for a column's grades.
    above: float | None = None
    highest: float | None = None
    events: int | None = None  # unweighted: positive rows, or the total of a count
    predicted: float | None = None  # the mean score
    observed: Estimate | None = None  # share of positive rows, mean outcome, or outcomes per unit of exposure
    # One-sided, and small where the prediction is too low. Probabilities have the first two, amounts the third.
    jeffreys_p: float | None = None
    binomial_p: float | None = None
    normal_p: float | None = None
    holm_p: float | None = None  # two-sided, after Holm's correction across the grades
    # Observed less predicted, in multiples of the gap that matters. None unless it is material and beyond noise.
    failed_by: float | None = None


class Reversal(Record):
    """Neighbouring grades, of which the one with the higher prediction has the lower outcome."""

    lower: str
    higher: str
    holm_p: float  # one-sided, after Holm's correction across all neighbours
    clear: bool  # material and beyond noise


class GradeSummary(Record):
    column: str | None  # None: the grades follow from the score
    in_points: bool = False  # the grades' ranges are in a scorecard's points
    labelled: bool
    measures: dict[str, Estimate]
    variation: float | None  # the coefficient of variation of the grades' shares
    reversals: list[Reversal]
    can_tell: bool  # whether some grade has the rows to show a large gap
    from_periods: bool  # whether the grades that failed did so only through periods that stand apart
    other_rows: OtherRows | None = None  # those outside the grades that failed, if any did
    edge_moved: bool = False  # a few rows next to the model's cut-off are counted with the next grade


class GradesResult(Record):
    grades: list[Grade] = []  # from the lowest predicted outcome up
    grade_summary: GradeSummary | None = None


GRADE_MEASURES = declared(
    {
        "grade_auc": Measure("AUC on grades", "higher", "The AUC, with each row's grade as its score."),
        "grade_concentration": Measure(
            "concentration in grades",
            "lower",
            "The Herfindahl index: 0 if the grades are equally full, and 1 if one holds every row.",
            exact=True,
        ),
        "grades_failed": Measure(
            "grades that fail their back-test",
            "lower",
            "How many grades have outcomes that differ from prediction, materially and beyond noise.",
            exact=True,
            whole=True,
        ),
    }
)
