"""What the rest of the program knows about a model, whichever library made it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from audit.arrays import Floats, Ints
from audit.results.base import Task, Units
from audit.results.inputs import Route
from audit.trees.ensemble import Ensemble

# Takes rows of the model's features, by position; returns a float64 array with one row for each.
RowFunction = Callable[[pd.DataFrame], Floats]


@dataclass(frozen=True)
class Feature:
    name: str
    # unknown: the model doesn't say, so the data decides.
    kind: Literal["number", "category", "unknown"] = "number"
    # The values that a category had in training, as the model holds them; empty if it doesn't say.
    levels: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Trees:
    ensemble: Ensemble
    encode: RowFunction  # C-ordered, with one column for each of `ensemble.columns`
    owner: Ints  # for each of those columns, the one feature that it is made from
    single_precision: bool = False  # the library adds its trees up in float32


@dataclass(frozen=True)
class Linear:
    intercept: Floats  # (outputs,)
    terms: Callable[[pd.DataFrame, int], Floats]  # (rows, features): coefficient times value, for one output
    single_precision: bool = False


@dataclass(frozen=True)
class Model:
    """Regression and binary models have one output, a binary model's being for `classes[1]`; others one a class."""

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
    trees: Trees | None = None
    linear: Linear | None = None
    # The library's exact SHAP where the kernels can't go: (rows, output) to values by feature, and the base.
    library_shap: Callable[[pd.DataFrame, int], tuple[Floats, float]] | None = None
    why_opaque: str | None = None  # why there are neither trees nor linear terms
    impurity: Floats | None = None  # by feature, summing to 1
    coefficients: Floats | None = (
        None  # a linear model's, (outputs, features); NaN for a feature with several
    )
    libraries: tuple[str, ...] = ()  # distributions whose versions the run records
    notes: tuple[str, ...] = ()  # sentences for the report

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def outputs(self) -> int:
        return len(self.classes) if self.task == "multiclass" else 1

    @property
    def route(self) -> Route:
        if self.trees:
            return "trees"
        if self.linear:
            return "linear"
        return "library" if self.library_shap else "agnostic"
