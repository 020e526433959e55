"""A route is what the audit can compute from a model's insides, without calling the model itself."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Literal, NamedTuple

import pandas as pd

from audit.arrays import Floats, Ints
from audit.models.routes.pair_terms import PairTerms
from audit.results.attribution import ShapKind

# Takes rows of the model's features, by position; returns a float64 array with one row for each.
RowFunction = Callable[[pd.DataFrame], Floats]
RowChange = Callable[[pd.DataFrame], pd.DataFrame]
# Takes rows and one of the model's outputs. Gives (rows, players) and a base value that all rows share.
Explainer = Callable[[pd.DataFrame, int], tuple[Floats, float]]
Method = Literal["importance", "dependence", "shap"]

# Methods with a fast route use every row up to this many.
FAST_ROWS = 25_000
FEWEST_EXACT_SHAP_ROWS = 2_000
# Through a model's own predict, a row costs a hundred times as much or more.
_SLOW_ROWS = {"importance": 5_000, "dependence": 1_000, "shap": 100}
NO_SECOND_COMPUTATION = "The SHAP values come from {}, so there is no second computation to compare."


class TreeSize(NamedTuple):
    trees: int | None = None
    nodes: int | None = None
    depth: int | None = None


class Rebuilt(NamedTuple):
    outputs: Floats  # (rows, outputs)
    # Times the unit roundoff of the library's arithmetic, this bounds how far its own outputs may lie from these.
    error_scale: float

    @classmethod
    def from_sums(cls, outputs: Floats, operations: int, largest_sum: float) -> "Rebuilt":
        """Each operation rounds once, by a share of the largest running sum. Four more are allowed for."""
        return cls(outputs, float((operations + 4) * largest_sum))


class Reference(NamedTuple):
    """SHAP values from other people's code, in the model's units."""

    values: Floats
    single_precision: bool
    against: str  # a phrase that completes "compared with ..."


class Points(NamedTuple):
    """A scorecard's own points, as its table lists them. They may be rounded, which its output never is."""

    of: RowFunction  # (rows, players), which add up with `base` to the score
    base: float
    direction: int  # 1 if more points mean a higher output, and -1 if a lower one


class Route:
    """The route of a model that can only be called. Each other route is a subclass that can do more.

    Where a route has no shortcut to offer, `explainers/` calls the model instead.
    """

    name: Literal["trees", "linear", "additive", "mixed", "library", "agnostic"] = "agnostic"
    calls_only: ClassVar[bool] = True  # SHAP values too take many calls of the model for each row
    rebuilds = False  # it computes outputs itself: it has `rebuilt` and `replaced`
    continuous = False  # it is known to have no thresholds for rounding to cross
    needs_background = True  # for SHAP values
    whole_background = False  # it needs only means, so a background may be a `Population`
    single_precision = False  # the library adds up in float32
    points: Points | None = None

    @property
    def size(self) -> TreeSize:
        return TreeSize()

    def default_rows(self, method: Method, interventional: bool = False) -> int:
        """How many rows a method takes unless the config says. It is the same on any machine."""
        return FAST_ROWS if self.rebuilds else _SLOW_ROWS[method]

    def uses(self, player: int) -> bool | None:
        """Whether the player at this position can affect the output; None if the route can't tell."""
        return None

    def split_values(self, X: pd.DataFrame) -> Floats | None:
        """The numbers that are compared with thresholds. Rows that agree in these get the same output."""
        return None

    def rebuilt(self, X: pd.DataFrame) -> Rebuilt:
        """The model's outputs as computed here, or the scores that its map takes, to check against its own."""
        raise NotImplementedError

    def replaced(
        self, X: pd.DataFrame, groups: Sequence[Sequence[int]], donors: pd.DataFrame, picks: Ints | None
    ) -> Iterator[Floats]:
        """Outputs with each group of players replaced in turn, as `explainers.what_if.replaced` describes."""
        raise NotImplementedError

    def lorax(self) -> Explainer | None:
        return None

    def shap(self, background: pd.DataFrame | None) -> tuple[Explainer, ShapKind] | None:
        """Exact SHAP values, and their kind."""
        return None

    def interactions(self, background: pd.DataFrame | None) -> PairTerms | None:
        """Exact SHAP interaction values. Trees give path-dependent ones, whatever the background."""
        return None

    def second_opinion(
        self, X: pd.DataFrame, output: int, ours: Floats, background: pd.DataFrame | None
    ) -> tuple[Floats, Reference] | str:
        """`ours`, the values that `shap` gave, and other people's in the same shape; or why there are none."""
        return NO_SECOND_COMPUTATION.format("the model's predictions alone")

    def fed(self, change: RowChange) -> "Route":
        """The same route, with all rows going through `change` on their way to it."""
        return self

    def narrowed(self, kept: list[int]) -> "Route":
        """The same route, giving values for only the players at these positions. The rest must be unused."""
        return self


def feeding(function: Any, change: RowChange) -> Any:
    """The function, with every frame among its arguments going through `change` first. None stays None."""
    return function and (
        lambda *given: function(*(change(x) if isinstance(x, pd.DataFrame) else x for x in given))
    )
