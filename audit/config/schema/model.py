"""The keys of the audited model and of its challengers."""

from typing import Literal, Self

from pydantic import (
    model_validator,
)

from audit.config.schema.part import ConfigPart, key
from audit.config.typed import (
    Digest,
    Located,
    LocatedModel,
    Text,
    Texts,
)

BENCHMARKS = ("linear benchmark", "boosting benchmark")
ScoreKind = Literal["probabilities", "percentages", "rising_points", "falling_points", "rates", "counts"]


class ModelConfig(ConfigPart):
    path: LocatedModel | None = key(
        None, "A joblib, pickle, skops or ONNX file, a booster's own, an MLflow folder, or a models:/ URI."
    )
    allow_pickle: bool = key(
        False, "A pickle, a pyfunc model and model.code run code, so they need this line."
    )
    code: Located | None = key(None, "A folder of the modules that the model imports.")
    output: Text | None = key(None, "The output to audit, of an ONNX or pyfunc model that gives several.")
    trusted: Texts = key([], "Further types that a skops file may hold, by their full names.")
    sha256: Digest | None = key(None, "Any other file or folder is refused before it is loaded.")
    task: Literal["regression", "binary", "multiclass"] | None = key(
        None, "What a model that doesn't say so itself predicts."
    )
    classes: Texts = key([], "The labels of a classifier that doesn't list them, in the order of its scores.")
    base_margin: bool | None = key(None, "Whether XGBoost was fitted with log(exposure) as its base margin.")
    scores: ScoreKind | None = key(
        None,
        "Without a model: what data.score holds. Falling points make the positive class less likely. "
        "A challenger's model may state rates or counts.",
    )
    positive_class: Text | None = key(
        None, "For binary models. Required unless the labels are 0 and 1, or booleans."
    )
    threshold: float | None = key(
        None,
        "A score at or above it is positive. A scorecard's may be in points: if they fall with the probability, "
        "a row below it is positive. Without it, the model's own predict decides.",
    )
    adverse: Literal["high", "low"] | None = key(
        None,
        "Which end of the score counts against a person, on the scale of the threshold. Reasons and favourable "
        "rates need it.",
    )
    # This stays last, since it hides the function of the same name from the lines below it.
    key: Text | list[Text] | None = key(
        None, "The model's entry in a saved dictionary. A list is its steps, and then the model."
    )


class ChallengerConfig(ModelConfig):
    """It also takes the keys of `model`, except that its `threshold` only adds the approval rate at that cut-off."""

    score: Text | None = key(None, "A column of its scores, in place of a path. It may have blanks.")
    features: Texts | None = key(None, "Its columns in its order, if it stores no names.")
    float32: bool | None = key(None, "As data.read.float32, which is only for the audited model.")
    verbatim: dict[Text, bool] = key({}, "As data.read.verbatim, likewise.")

    @model_validator(mode="after")
    def _a_model_or_a_column(self) -> Self:
        if (self.path is None) == (self.score is None):
            raise ValueError("Give either path, for a model, or score, for a column.")
        of_a_column = {"score", "scores", "positive_class", "threshold", "adverse"}
        if self.score is not None and (others := sorted(self.model_fields_set - of_a_column)):
            raise ValueError(f"A column of scores takes no {' or '.join(others)}.")
        if self.path and self.scores not in (None, "rates", "counts"):
            raise ValueError("For a model, the key scores can only be rates or counts.")
        return self
