"""The keys that set up single sections of the audit."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import (
    field_validator,
    model_validator,
)

from audit.config.schema.part import ConfigPart, key
from audit.config.typed import (
    SCALAR,
    AlsoTyped,
    Text,
    Texts,
    one_or_many,
)

DEFAULT_EXAMPLES = {"highest": 1, "near_cut_off": 1, "lowest": 1, "errors": 1}
MOST_EXAMPLES = 1000
MOST_GRADES = 100
PeriodLength = Literal["day", "week", "month", "quarter", "year"]


class ExamplesConfig(ConfigPart):
    ids: Annotated[list[Texts], one_or_many, AlsoTyped(SCALAR)] = key(
        [], "Rows by ID, compared as text. A composite ID is a list: [[17, 2017-08-21]]."
    )
    highest: int = key(0, "How many of the highest scores.", ge=0, le=MOST_EXAMPLES)
    near_cut_off: int = key(
        0, "How many of the closest decisions, on the adverse or positive side.", ge=0, le=MOST_EXAMPLES
    )
    lowest: int = key(0, "How many of the lowest scores.", ge=0, le=MOST_EXAMPLES)
    errors: int = key(0, "How many of the largest errors.", ge=0, le=MOST_EXAMPLES)
    varied: bool = key(
        False, "For a classifier, leave out a highest or lowest row if a largest error has about its score."
    )
    pred_class: Text | None = key(
        None, "The class to explain. By default the positive class, or else each row's predicted class."
    )
    num_features: int = key(10, "Bars in a chart. The rest are summed as 'other'.", ge=1, le=100)

    @model_validator(mode="before")
    @classmethod
    def _default_choice(cls, given: Any) -> Any:
        if isinstance(given, dict) and all(given.get(name) is None for name in ("ids", *DEFAULT_EXAMPLES)):
            return {"varied": True} | given | DEFAULT_EXAMPLES
        return given

    @field_validator("ids")
    @classmethod
    def _not_too_many(cls, ids: list[list[str]]) -> list[list[str]]:
        if len(ids) > MOST_EXAMPLES:
            raise ValueError(f"The limit is {MOST_EXAMPLES:,} IDs. The explain command covers every row.")
        return ids


class ImportanceConfig(ConfigPart):
    metric: str | None = key(
        None, "A scikit-learn scorer. By default r2, roc_auc, neg_log_loss, or a log-link model's deviance."
    )
    repeats: int = key(
        10, "Shuffles of each column. A wide model that can only be called gets as few as 3.", ge=1, le=1000
    )
    max_rows: int | None = key(None, "Use a seeded sample of at most this many rows.", ge=2)


class DependenceConfig(ConfigPart):
    features: Texts | None = key(None, "The features to draw. By default the eight most important.")
    grid: int = key(50, "Points on a curve.", ge=2, le=1000)
    data: Literal["test", "train"] = key("test", "The rows to average over.")
    max_rows: int | None = key(None, "Use a seeded sample of at most this many rows.", ge=1)
    pairs: list[tuple[Text, Text]] = key([], "Pairs for two-way dependence: [[income, age]].")


class ShapConfig(ConfigPart):
    of: Literal["inner", "prediction"] = key(
        "inner", "What SHAP values and reasons add up to: the model's inner score, or its final prediction."
    )
    background: Literal["none", "train", "test"] = key(
        "none", "Rows for interventional SHAP. With none, trees are explained along their own paths."
    )
    background_rows: int = key(
        100,
        "The size of the background's seeded sample. Unless it is set, an additive model takes every row.",
        ge=1,
        le=100_000,
    )
    max_rows: int | None = key(None, "Explain a seeded sample of at most this many rows.", ge=1)


class SegmentConfig(ConfigPart):
    columns: Texts = key(..., "A column, or several for their intersection.", alias="column")
    bins: Annotated[list[float], one_or_many, AlsoTyped({"type": "number"})] = key(
        [], "Rising edges that cut one numeric column into bands. With [], each value is a group."
    )
    reference: Text | None = key(
        None, "The group that others are compared with. By default the most favoured that is large enough."
    )

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"column": given}

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if not self.columns or len(set(self.columns)) < len(self.columns):
            raise ValueError("Name one column, or several different ones.")
        if self.bins and len(self.columns) > 1:
            raise ValueError("Bins cut one column. Give that column a segment of its own.")
        if any(low >= high for low, high in pairwise(self.bins)):
            raise ValueError("The bins must rise, as in [25, 40, 62].")
        return self


class GradesConfig(ConfigPart):
    highest: dict[Text, float] = key(
        {},
        "Each grade's highest score, or a scorecard's highest points. The grades can stand alone, without this key.",
    )
    column: Text | None = key(None, "A column that holds each row's grade.")

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "column" in given or isinstance(given.get("highest"), dict):
            return given
        return {"highest": given}

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.column is not None and self.highest:
            raise ValueError("Give either the grades' highest scores or a column, not both.")
        if self.column is None and not 2 <= len(self.highest) <= MOST_GRADES:
            raise ValueError(
                f"Give 2 to {MOST_GRADES} grades, as in {{A: 0.01, B: 1}}, or {{column: grade}}."
            )
        ends = list(self.highest.values())
        if len(set(ends)) < len(ends) or ends not in (sorted(ends), sorted(ends, reverse=True)):
            raise ValueError("The grades' highest scores must all rise, or all fall, from one to the next.")
        return self


class ChangeConfig(ConfigPart):
    times: float | None = key(None, "Multiplies the feature. Blanks and special codes stay as they are.")
    plus: float | None = key(None, "Is added, after any times. Blanks and special codes stay as they are.")
    set: Text | None = key(None, "The number or level that every row gets.")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.set is None) == (self.times is None and self.plus is None):
            raise ValueError("Give times, plus or both, as in {times: 0.8}; or else set alone.")
        return self


class ReasonCode(ConfigPart):
    code: Text | None = key(None, "Your code for the reason.")
    text: Text | None = key(None, "The reason in your words.")
    missing_text: Text | None = key(None, "The words to use when the value is blank.")


class ReasonsConfig(ConfigPart):
    top: int = key(4, "The most reasons for one decision.", ge=1, le=100)
    reference: Literal["all", "near_threshold"] = key(
        "all", "Compare with all rows, or with the accepted rows nearest the cut-off."
    )
    codes: dict[Text, ReasonCode] = key({}, "Wording by pattern, or by feature if there are no patterns.")
    max_rows: int = key(
        500,
        "The most adverse decisions that the report's summary explains. Unset, an additive model has no limit.",
        ge=1,
    )
