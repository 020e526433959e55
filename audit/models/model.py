"""What the rest of the program knows about a model, whichever library made it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import pandas as pd

from audit.arrays import Floats, Ints
from audit.errors import InputError
from audit.models.maps import Map, ScoreFunction
from audit.models.routes.route import Method, Route, RowChange, RowFunction, feeding
from audit.models.sharing import once
from audit.results.base import Predicts, Task, Units, Unsteady

if TYPE_CHECKING:
    from audit.models.feeder import Feeder
    from audit.models.libraries.registry import Families

MAX_FEATURES = 5_000
# Budgets for a model that can only be called. Importance hands it rows times shuffles times features squared
# values, which is over the budget only beyond 100 features. SHAP has a budget of calls for each row.
_SHUFFLED_CELLS, _FEWEST_SHUFFLED, _FEWEST_SHUFFLES = 500_000_000, 500, 3
_ESTIMATED_CELLS, _FEWEST_ESTIMATED = 20_000, 25
_ROWS_THROUGH_STEPS = {"importance": 10_000, "dependence": 2_500}
_CLASS_SCORES = 2_500_000  # rows times classes, for each shuffle or point of a curve

# Takes a feature's position, and levels or else the range of a number; gives the share of its cells outside them.
Strays = Callable[[int, list[Any] | range], float]


@dataclass(frozen=True)
class Feature:
    name: str
    # unknown: the model doesn't say, so the data decides.
    kind: Literal["number", "category", "unknown"] = "number"
    # The values that a category had in training, as the model holds them; empty if it doesn't say.
    levels: tuple[Any, ...] = ()
    dropped: bool = False  # the pipeline's first step discards it unread; see `Model.without`


class Derived(NamedTuple):
    """A feature that the model's steps make from several inputs, such as a ratio."""

    name: str
    inputs: tuple[int, ...]  # positions among the model's features


class Derivation(NamedTuple):
    features: tuple[Derived, ...]
    values: Callable[[pd.DataFrame], pd.DataFrame]  # a column for each, which may hold SEVERAL_VALUES


class AuditedRows(NamedTuple):
    """What a library's module may look at to settle something that its models don't keep."""

    X: pd.DataFrame  # a sample, evenly spread
    y: Floats | None  # of all the rows, as is `exposure`; NaN without a label
    exposure: Floats | None
    target: str | None
    no_missing_codes: bool  # the config says that no number stands for a blank


# Gives the model as the rows show it to be, or raises an InputError that names the key to set.
Doubt = Callable[["Model", AuditedRows], "Model"]


@dataclass(frozen=True)
class Model:
    """Multiclass models have an output for each class. Others have one, for `classes[1]` if binary."""

    description: str
    task: Task
    features: tuple[Feature, ...]
    named: bool  # False for a model fitted on bare arrays
    classes: tuple[str, ...]
    units: Units
    # These three call the user's own object, and give the same bits whatever the number of threads.
    predict: RowFunction  # (rows, outputs): values, probabilities, or margins if it has no probabilities
    output: RowFunction  # (rows, outputs) in `units`
    decide: Callable[[pd.DataFrame], Ints] | None  # a classifier's own predict, as positions in `classes`
    # A model has at most one of the next two. Use `to_prediction`.
    inverse_link: ScoreFunction | None = None  # outputs to predictions
    map: Map | None = None  # for a model that holds other models
    uncalibrated: RowFunction | None = None  # the probabilities that it would give without its calibrator
    probabilistic: bool = True
    decides_by_score: bool = (
        False  # `decide` depends on the scores alone; whoever replaces it must reset this
    )
    tweedie_power: float | None = None  # log-link models: 1 is Poisson, 2 is gamma
    predicts: Predicts = "mean"
    quantile: float | None = None  # which one, from 0 to 1
    unsteady: Unsteady | None = None
    # The next two are for `data/examining.py`, which settles them on the audited rows.
    # task: it lists no classes, so it is taken for a regression. scores: its predict may give labels or scores.
    unsettled: Literal["task", "scores"] | None = None
    doubts: tuple[Doubt, ...] = ()
    fits_shares: bool = False  # it has classes, but may have been fitted on shares from 0 to 1
    # For a model that lists its categories' levels but not their columns: itself, with the columns that fit.
    placed: "Callable[[Strays], Model | None] | None" = None
    route: Route = field(default_factory=Route)
    why_opaque: str | None = None  # why there are neither trees nor linear terms
    # For steps that only rows can show the workings of. Use `learned`, `derived` and `player_values`.
    learn: "Callable[[Model, pd.DataFrame], Model] | None" = None
    derivation: Derivation | None = None
    feed: RowChange | None = None  # all that `fed` has put in front of the estimator
    impurity: Floats | None = None  # by player, summing to 1
    # A linear model's, (outputs, players); NaN for a player with several.
    coefficients: Floats | None = None
    averaged: bool = False  # it is or holds a single tree, a forest or bagging
    single_precision_rows: bool = False  # it is given float32 columns, so it may compute in float32
    libraries: tuple[str, ...] = ()  # distributions whose versions the run records
    loses_spaces: bool = False  # an underscore in a feature's name may have been a space
    splits_on_values: bool = False  # it is or holds trees whose thresholds are training values
    notes: tuple[str, ...] = ()  # sentences for the report
    # What it still shows of its training rows: see `training_clues.py`.
    kept_levels: Callable[[], list[str | None]] = list
    landings: Callable[[pd.DataFrame], int] | None = None
    # The way to the fitted object itself, from which `specification/` reads.
    fitted: "tuple[Feeder, Families] | None" = None

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def derived(self) -> tuple[Derived, ...]:
        """A model that can only be called has none, since only its inputs can be changed."""
        return () if self.route.calls_only else self.derived_so_far

    @property
    def derived_so_far(self) -> tuple[Derived, ...]:
        """Whatever the route, for the code that is still building one."""
        return self.derivation.features if self.derivation else ()

    @property
    def players(self) -> list[str]:
        """What Lorax and SHAP give a value to: the features, and then the derived features."""
        return [*self.names, *(feature.name for feature in self.derived)]

    def player_values(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows, with a further column for each derived feature."""
        if not (self.derivation and self.derived):
            return rows
        return pd.concat([rows, self.derivation.values(rows).set_axis(rows.index)], axis=1)

    def players_of(self, features: Collection[int]) -> list[int]:
        """The positions of these features, and of the derived features that any of them goes into."""
        fed = [at for at, made in enumerate(self.derived) if any(one in features for one in made.inputs)]
        return [*features, *(len(self.features) + at for at in fed)]

    def default_rows(self, method: Method, interventional: bool = False) -> int:
        """Fewer than the route would take, with very many classes, or if changed rows must go through the steps or a
        wide model's predict.
        """
        rows, width = self.route.default_rows(method, interventional), len(self.features)
        if method == "shap":
            return (
                min(rows, max(_ESTIMATED_CELLS // width, _FEWEST_ESTIMATED))
                if self.route.calls_only
                else rows
            )
        rows = min(rows, _CLASS_SCORES // self.outputs)
        if method == "importance" and not self.route.rebuilds:
            return min(rows, max(_SHUFFLED_CELLS // (_FEWEST_SHUFFLES * width**2), _FEWEST_SHUFFLED))
        return min(rows, _ROWS_THROUGH_STEPS[method]) if self.derived and self.learn else rows

    def affordable_shuffles(self, rows: int, wanted: int) -> int:
        """For the same number of calls, more rows measure importance better than more shuffles do."""
        affordable = max(_SHUFFLED_CELLS // max(rows * len(self.features) ** 2, 1), _FEWEST_SHUFFLES)
        return wanted if self.route.rebuilds else min(wanted, affordable)

    def learned(self, rows: pd.DataFrame) -> "Model":
        """The model with the route that its steps' behaviour on these rows allows.

        Given further rows later, it returns itself unless they show more. Then its players may change.
        """
        return self.learn(self, rows) if self.learn else self

    @property
    def outputs(self) -> int:
        return len(self.classes) if self.task == "multiclass" else 1

    @property
    def to_prediction(self) -> ScoreFunction | None:
        """Turns what the route rebuilds into predictions. None if the output is the prediction."""
        return self.map.predict if self.map else self.inverse_link

    @property
    def class_total(self) -> float:
        """What a binary model's outputs for its two classes add up to."""
        return float(self.units in ("probability", "uncalibrated_probability"))

    def noted(self, note: str) -> "Model":
        return replace(self, notes=(*self.notes, note))

    def renamed(self, names: Sequence[str]) -> "Model":
        """The same model with other names for its features, in order. Costs nothing."""
        if self.features and len(names) != len(self.features):
            raise InputError(
                f"The model takes {len(self.features)} features, but {len(names)} are named. "
                "List exactly the columns that it was fitted on, in that order, in data.features."
            )
        features = self.features or [Feature(name, "unknown") for name in names]
        pairs = zip(features, names, strict=True)
        return replace(self, features=tuple(replace(feature, name=name) for feature, name in pairs))

    def without(self, names: Collection[str]) -> "Model":
        """The same model, less those of `names` that it drops unread, such as an ID or the target."""
        kept = [at for at, f in enumerate(self.features) if not (f.dropped and f.name in names)]
        if len(kept) == len(self.features):
            return self

        def widen(rows: pd.DataFrame) -> pd.DataFrame:
            wide = rows.set_axis(kept, axis=1).reindex(columns=range(len(self.features)))
            return wide.set_axis(self.names, axis=1)

        fed, players = self.fed(widen), [*kept, *range(len(self.features), len(self.players))]
        if fed.derivation:
            moved = tuple(Derived(name, tuple(map(kept.index, inputs))) for name, inputs in self.derived)
            fed = replace(fed, derivation=fed.derivation._replace(features=moved), learn=None)
        return replace(
            fed,
            features=tuple(self.features[at] for at in kept),
            route=fed.route.narrowed(players),
            impurity=None if self.impurity is None else self.impurity[players],
            coefficients=None if self.coefficients is None else self.coefficients[:, players],
        )

    def fed(self, change: RowChange) -> "Model":
        """The same model, with all rows going through `change` on their way to it."""
        made, change = self.derivation, partial(once, change, change)
        return replace(
            self,
            feed=feeding(self.feed, change) or change,
            derivation=made and made._replace(values=feeding(made.values, change)),
            predict=feeding(self.predict, change),
            output=feeding(self.output, change),
            decide=feeding(self.decide, change),
            map=self.map and self.map.fed(change),
            uncalibrated=feeding(self.uncalibrated, change),
            route=self.route.fed(change),
            landings=feeding(self.landings, change),
        )
