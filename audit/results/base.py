"""What all result types share."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Task = Literal["regression", "binary", "multiclass"]
# What the score stands for. A classifier's probability is a mean too.
Predicts = Literal["mean", "quantile", "survival", "ranking", "anomaly"]
# random: two calls give a row different scores. batch: its score depends on the rows sent with it.
Unsteady = Literal["random", "batch"]
Units = Literal[
    "value",
    "probability",
    "log_odds",
    "log",
    "margin",
    "probit",
    "cloglog",
    "link",
    # The rest are for the scores of the members inside a model, which a map turns into its prediction.
    "uncalibrated_probability",
    "uncalibrated_log_odds",
    "mean_log_odds",
    "mean_log",
    "transformed_target",
    "score",
]
# A feature's value as it is shown: None is missing.
Value = float | str | None
Z = 1.959963984540054  # standard errors to each side of a 95% interval


class Record(BaseModel):
    # NaN is refused, so that a number that couldn't be computed has to be stated as None.
    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, populate_by_name=True, extra="forbid", protected_namespaces=()
    )


class Estimate(Record):
    """A measure with its 95% interval. None: it can't be computed on these rows."""

    value: float | None
    low: float | None = None
    high: float | None = None


class Curve(Record):
    """At most about a hundred points."""

    x: list[float]
    y: list[float]
