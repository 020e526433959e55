"""What the rest of the program knows about a model, whichever library made it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import pandas as pd

from audit.arrays import Floats, Ints
from audit.errors import InputError
from audit.models.routes.route import Route, RowChange, RowFunction, feeding
from audit.results.base import Predicts, Task, Units, Unsteady

MAX_FEATURES = 5_000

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
    inverse_link: Callable[[Floats], Floats] | None = None  # outputs (last axis) to predictions
    probabilistic: bool = True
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
    impurity: Floats | None = None  # by feature, summing to 1
    # A linear model's, (outputs, features); NaN for a feature with several.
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

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def outputs(self) -> int:
        return len(self.classes) if self.task == "multiclass" else 1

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

        fed = self.fed(widen)
        return replace(
            fed,
            features=tuple(self.features[at] for at in kept),
            route=fed.route.narrowed(kept),
            impurity=None if self.impurity is None else self.impurity[kept],
            coefficients=None if self.coefficients is None else self.coefficients[:, kept],
        )

    def fed(self, change: RowChange) -> "Model":
        """The same model, with all rows going through `change` on their way to it."""
        return replace(
            self,
            predict=feeding(self.predict, change),
            output=feeding(self.output, change),
            decide=feeding(self.decide, change),
            route=self.route.fed(change),
            landings=feeding(self.landings, change),
        )
