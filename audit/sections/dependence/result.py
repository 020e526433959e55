"""The dependence section's part of results.json."""

from typing import Literal

from pydantic import Field

from audit.results.base import Record, Value
from audit.results.numbers import value

# Numbers with names are drawn as levels, unless there are more of them than this.
MOST_CODED_POINTS = 12


class LocalEffects(Record):
    """Accumulated local effects, centred on the mean prediction so that they share dependence's axis."""

    correlated_with: str
    correlation: float
    grid: list[float]
    effect: list[float]


class Dependence(Record):
    feature: str
    kind: Literal["number", "category", "date"]
    grid: list[Value]  # dates are ISO text; text after numbers is a special code; None, last, is "missing"
    average: list[float]
    label: str | None = Field(None, alias="class")  # the class that `average` and `ice` are for
    by_class: dict[str, list[float]] = {}  # multiclass: every class's average
    ice: list[list[float]] = []  # each the mean of `ice_rows` similar rows, drawn anew for each feature
    ice_rows: int = 1
    share: list[float]  # of the rows nearest to each grid point
    # Numbers and dates: the share of rows whose own curve moves against each direction by a material amount.
    falling_share: float | None = None
    rising_share: float | None = None
    # The share whose curve ends lower, or higher, than it starts, by however little.
    ends_lower_share: float | None = None
    ends_higher_share: float | None = None
    ale: LocalEffects | None = None
    names: list[str | None] = Field([], exclude=True)  # of the points; only `readable` results have them

    def point_name(self, at: int, digits: int = 6) -> str:
        return (self.names[at] if self.names else None) or value(self.grid[at], digits)

    @property
    def is_line(self) -> bool:
        """Whether it is drawn along an axis, and not level by level."""
        coded = any(self.names[: self.ordered]) and len(self.grid) <= MOST_CODED_POINTS
        return self.ordered > 1 and not coded

    @property
    def ordered(self) -> int:
        """How many of the first points lie along an axis, unlike levels, codes and the blank."""
        along = {"number": float, "date": str}.get(self.kind, ())
        return sum(isinstance(point, along) for point in self.grid)


class PairDependence(Record):
    features: tuple[str, str]
    dates: tuple[bool, bool] = (False, False)  # whether each grid holds dates, as ISO text
    grids: tuple[list[Value], list[Value]]
    average: list[list[float]]  # first feature down, second across
    label: str | None = Field(None, alias="class")


class DependenceResult(Record):
    dependence: list[Dependence]
    pairs: list[PairDependence]
