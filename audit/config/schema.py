"""Every config key, with its default and meaning."""

from datetime import date
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from audit.config.ranges import range_kind, require_no_zone
from audit.config.typed import (
    SCALAR,
    SCALARS,
    AlsoTyped,
    Digest,
    Encoding,
    Format,
    Frameworks,
    Located,
    LocatedModel,
    Paper,
    Paths,
    Regexes,
    Separator,
    Text,
    Texts,
    VariableName,
    one_alone,
    one_or_many,
)

DEFAULT_EXAMPLES = {"highest": 1, "near_cut_off": 1, "lowest": 1, "errors": 1}
MOST_EXAMPLES = 1000
BENCHMARKS = ("linear benchmark", "boosting benchmark")
MOST_GRADES = 100
SourceKey = Literal["path", "train", "outcomes"]
SOURCE_KEYS: tuple[SourceKey, ...] = ("path", "train", "outcomes")
PeriodLength = Literal["day", "week", "month", "quarter", "year"]
ScoreKind = Literal["probabilities", "percentages", "rising_points", "falling_points", "rates", "counts"]


def key(default: Any, description: str, **bounds: Any) -> Any:
    return Field(default, description=description, **bounds)


class ConfigPart(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = {field.alias or name for name, field in cls.model_fields.items()}
        return {name: value for name, value in given.items() if value is not None or name not in known}


class AboutConfig(ConfigPart):
    version: Text | None = key(None, "The model's version.")
    owner: Text | None = key(None, "Who answers for the model.")
    purpose: Text | None = key(None, "What the model is used for.")
    limitations: Text | None = key(None, "Known limits on its use.")
    reviewers: Texts = key([], "Names for the sign-off block.")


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
        None, "Without a model: what data.score holds. Falling points make the positive class less likely."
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
        if self.path and self.scores:
            raise ValueError("The key scores is for a column. Remove it.")
        return self


class ReadConfig(ConfigPart):
    separator: Separator | None = key(None, "The character between cells, or the word tab.")
    decimal: Literal[".", ","] | None = key(None, "The decimal mark.")
    thousands: Literal[",", ".", " ", "'"] | None = key(None, "The mark between groups of digits.")
    float32: bool | None = key(None, "Whether the model takes its numbers as float32.")
    verbatim: dict[Text, bool] = key(
        {}, "By feature: true gives the model its cells as typed, and false tidies them."
    )
    day_first: bool | None = key(None, "Whether 01/02/2024 in data.date is 1 February.")
    header_row: int | None = key(None, "The line or row with the column names, from 1.", ge=1, le=1000)
    columns: Texts = key([], "The column names of a text file or a sheet that has none, in its order.")
    sheet: Text | None = key(None, "The name of the workbook's sheet.")
    missing: Texts = key([], "Further spellings of a missing value, such as '?' or -999.")
    encoding: Encoding | None = key(
        None, "A text file's encoding, such as cp1250, if it isn't UTF-8, UTF-16 or Windows-1252."
    )

    @model_validator(mode="after")
    def _marks_differ(self) -> Self:
        if self.decimal and self.decimal == self.thousands:
            raise ValueError("The decimal and thousands marks must differ.")
        return self


class ConditionConfig(ConfigPart):
    values: Texts = key(
        [], "The values to keep; null is a blank cell. They can stand alone, without this key.", alias="in"
    )
    start: Text | None = key(None, "The lowest number, date or text to keep.", alias="from")
    end: Text | None = key(None, "The highest. A date or a month is kept to its end.", alias="to")

    @property
    def ends(self) -> list[str]:
        return [end for end in (self.start, self.end) if end is not None]

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, given: Any) -> Any:
        if isinstance(given, list):
            return {"in": ["null" if value is None else value for value in given]}
        return given if isinstance(given, dict) else {"in": [] if given is None else given}

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if bool(self.values) == bool(self.ends):
            raise ValueError("Give a value, a list of values, or a range such as {from: 1, to: 5}.")
        for text in (*self.values, *self.ends):
            require_no_zone(text)
        if self.ends:
            range_kind(self.ends)
        return self

    @model_serializer
    def _as_typed(self) -> Any:
        ends = {name: end for name, end in (("from", self.start), ("to", self.end)) if end is not None}
        return ends or one_alone(self.values)


class SqlConfig(ConfigPart):
    url_env: VariableName = key(..., "The name of the environment variable that holds the SQLAlchemy URL.")
    query: str = key(..., "One SELECT. It is stored with the run.")

    @model_validator(mode="before")
    @classmethod
    def _holds_no_url(cls, given: Any) -> Any:
        """Other messages repeat what was typed."""
        if not isinstance(given, dict) or any(name == "url" or "://" in name for name in given):
            raise ValueError(
                "Put the URL in an environment variable, and write "
                "{url_env: WAREHOUSE_URL, query: select * from loans}."
            )
        return given


class SourceConfig(ConfigPart):
    path: Paths = key(
        [], "A [data file](data.md), a folder, a pattern such as 2026/*.csv, or a list of them."
    )
    sql: SqlConfig | None = key(None, "A [query](sql.md), in place of path.")
    where: dict[Text, Annotated[ConditionConfig, AlsoTyped(SCALAR, {"type": "array"}, {"type": "null"})]] = (
        key({}, "The rows to keep, by column: {split: test, opened: {from: 2026-01-01, to: 2026-06-30}}.")
    )
    read: ReadConfig = key(ReadConfig(), "Settles what can't be told from the files.")

    @model_validator(mode="after")
    def _files_or_a_query(self) -> Self:
        if self.path and self.sql:
            raise ValueError("Give path or sql, not both.")
        return self

    @property
    def given(self) -> bool:
        """Whether it says where its rows are. Rows handed over in Python need no path."""
        return bool(self.path or self.sql)


class FurtherSourceConfig(SourceConfig):
    """A path alone, or the keys with which `data` names its own rows. Its `read` changes `data.read`."""

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, given: Any) -> Any:
        return given if isinstance(given, dict | SourceConfig) else {"path": given}

    @model_validator(mode="after")
    def _of_the_files_alone(self) -> Self:
        if of_model := sorted(self.read.model_fields_set & {"float32", "verbatim"}):
            raise ValueError(
                f"Move {' and '.join(of_model)} to data.read, as the model takes all rows alike."
            )
        return self

    @model_serializer(mode="wrap")
    def _as_typed(self, serialize: SerializerFunctionWrapHandler) -> Any:
        keys = {name: value for name, value in serialize(self).items() if name in self.model_fields_set}
        return keys["path"] if list(keys) == ["path"] else keys


FurtherSource = Annotated[FurtherSourceConfig, AlsoTyped({"type": "string"}, SCALARS)]


class DataConfig(SourceConfig):
    train: FurtherSource | None = key(None, "The training rows. Adds importance on them, and drift.")
    outcomes: FurtherSource | None = key(
        None, "Rows that hold the target, joined on data.id. A row without a match has no label."
    )
    id: Texts = key([], "The column or columns that name a row. Without it, rows are numbered from 0.")
    target: Text | None = key(None, "The true outcome. Without it, what needs labels is not applicable.")
    sample: Literal["in_sample", "holdout", "out_of_time"] | None = key(
        None, "How the rows relate to training. Unstated, the report doesn't call them held out."
    )
    date: Text | None = key(None, "A column of dates, for the period covered and the results by period.")
    weight: Text | None = key(None, "A column of weights, for every metric and average.")
    exposure: Text | None = key(None, "For rate models: the expected count is the prediction times this.")
    score: Text | None = key(
        None,
        "A column of stored scores that the model must reproduce. Without a model, they are audited alone.",
    )
    features: Texts | None = key(
        None,
        "A model's columns in its order, if it stores no names. With scores alone, the inputs to examine.",
    )
    labels: dict[Text, Text] = key({}, "Readable names for the report, by column.")
    values: dict[Text, dict[Text, Text]] = key(
        {}, "Readable names for levels and classes, by column: {SEX: {1: Male, 2: Female}}."
    )
    special: dict[Text, dict[float, Text]] = key(
        {}, "Codes that aren't amounts, by feature: {age: {-9: No record}}. {age: {}} says that it has none."
    )

    def source(self, name: SourceKey) -> SourceConfig:
        """The audited rows' source for "path", or else the one of that name, with the `read` that applies."""
        if name == "path":
            return self
        own = getattr(self, name) or SourceConfig()
        # Outcomes are another table, so the layout of the audited one says nothing about them.
        unshared = {"columns", "header_row", "separator", "sheet"} if name == "outcomes" else set()
        read = self.read.model_dump(exclude_unset=True, exclude=unshared)
        read |= own.read.model_dump(exclude_unset=True)
        return own.model_copy(update={"read": ReadConfig.model_construct(**read)})

    @field_validator("id", "features")
    @classmethod
    def _each_once(cls, names: list[str] | None) -> list[str] | None:
        seen = set()
        for name in names or []:
            if name in seen:
                raise ValueError(f"'{name}' is listed twice.")
            seen.add(name)
        return names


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


class Gate(ConfigPart):
    measure: str = key(..., "A reported measure, such as roc_auc, psi or favourable_ratio.")
    name: Text | None = key(None, "The check's code is gate.NAME. By default the measure.")
    min: float | None = key(None, "The lowest value that passes.")
    max: float | None = key(None, "The highest value that passes.")
    feature: Text | None = key(None, "For a measure of one feature. Without it, psi is of the score.")
    segment: Texts = key([], "For a measure by group: the segment's column or columns.")
    scenario: Text | None = key(None, "For a measure under one of the scenarios: its name.")
    change: bool = key(False, "Apply the limits to the change since the baseline run.")
    inconclusive: Literal["fail", "warn"] = key(
        "fail", "What happens when the interval spans the limit, or the measure can't be computed."
    )

    @model_validator(mode="after")
    def _has_limits(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("A gate needs min, max or both.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("Nothing can pass, as min is above max.")
        return self


class Waiver(ConfigPart):
    check: str = key(..., "The check's code, such as gate.psi. Integrity checks can't be waived.")
    case: Text | None = key(None, "One case of the check, by its name. Without it, all are waived.")
    accepts: float | None = key(None, "For a gate: the worst value that is accepted.")
    reason: Text = key(..., "Why the result is accepted.")
    owner: Text = key(..., "Who accepts it.")
    expires: date = key(..., "Its last day, as 2027-06-30.")


class ReportConfig(ConfigPart):
    formats: Annotated[
        list[Format], one_or_many, AlsoTyped({"type": "string", "enum": ["html", "pdf", "docx"]})
    ] = key(["html", "pdf"], "The reports to write. docx is Word, and needs the docx extra.")
    paper: Paper = key("A4", "The page size.")
    logo: Located | None = key(None, "An image for page one.")
    templates: Located | None = key(None, "A folder of templates that replace the built-in ones by name.")
    word_template: Located | None = key(
        None, "A .docx or .dotx file whose styles, page set-up, header and footer the Word report takes."
    )
    frameworks: Frameworks = key([], "Indexes from clause to evidence: built-in keys, or YAML files.")
    redact: Texts = key(
        [], "These columns' values are masked, with the contributions that would give them away."
    )
    min_group: int = key(
        10, "The fewest rows that a group, a level, an extreme value or a line may stand for.", ge=1
    )


class Config(ConfigPart):
    title: Text = key("Model audit", "The report's title.")
    about: AboutConfig = key(AboutConfig(), "What the owner says of the model.")
    model: ModelConfig = key(ModelConfig(), "The model, and how its scores become decisions.")
    data: DataConfig = key(DataConfig(), "The rows, and what their columns mean.")
    examples: ExamplesConfig = key(
        ExamplesConfig(),
        "Rows explained one by one: by default one of each kind, varied. Without this key, no ID is stored.",
    )
    patterns: Regexes = key({}, "Groups of features, as name: regex or a list of regexes. Uses re.search.")
    unmatched: Literal["error", "keep"] = key(
        "error", "Each feature must match exactly one pattern. With keep, the rest stand alone."
    )
    importance: ImportanceConfig = key(ImportanceConfig(), "Permutation importance.")
    dependence: DependenceConfig = key(DependenceConfig(), "Partial dependence and ICE.")
    shap: ShapConfig = key(ShapConfig(), "SHAP values.")
    periods: PeriodLength | None = key(
        None, "The length of the periods that data.date is cut into. By default it suits the rows."
    )
    grades: Annotated[GradesConfig, AlsoTyped({"type": "object", "additionalProperties": SCALAR})] | None = (
        key(
            None,
            "Rating grades to back-test: each one's highest score, as {A: 0.01, B: 0.04, C: 1}, or a column.",
        )
    )
    segments: Annotated[
        list[Annotated[SegmentConfig, AlsoTyped(SCALAR, SCALARS)]], one_or_many, AlsoTyped(SCALAR)
    ] = key([], "Groups to compare. Each is a column, a list of columns, or a mapping of these keys.")
    protected: Texts = key([], "Columns of protected characteristics. Each is a segment too.")
    expect: dict[Text, Literal["increasing", "decreasing"]] = key(
        {}, "The direction in which the score should move with a feature: increasing or decreasing."
    )
    scenarios: dict[Text, Annotated[dict[Text, ChangeConfig], Field(min_length=1)]] = key(
        {}, "Changes to score the rows under, by name and feature: {recession: {income: {times: 0.8}}}."
    )
    reasons: ReasonsConfig | None = key(
        None, "Principal reasons for adverse decisions. A bare 'reasons:' takes the defaults."
    )
    challengers: dict[Text, ChallengerConfig] = key(
        {}, "Other models or columns of scores to compare on the same rows, each under a name."
    )
    gates: list[Gate] = key([], "Limits that fail the run. Each is a mapping of these keys.")
    waivers: list[Waiver] = key([], "Accepted exceptions. Each is a mapping of these keys.")
    baseline: Located | None = key(
        None, "An earlier run to compare with. A history's latest means its newest run that passed."
    )
    notes: Located | None = key(
        None, "A file of the reviewer's [opinion, commentary and findings](review.md)."
    )
    report: ReportConfig = key(ReportConfig(), "What is written, and how it looks.")
    skip: Texts = key([], "Sections to leave out, such as importance. Page one lists them.")
    time_limit: float | None = key(
        None,
        "Seconds after which the work is ended, with status 3, even if the model hangs.",
        ge=0.1,
        le=1_000_000,
    )
    seed: int = key(42, "Every sample and shuffle derives from it.", ge=0, le=2**32 - 1)

    @field_validator("challengers")
    @classmethod
    def _own_names(cls, named: dict[str, ChallengerConfig]) -> dict[str, ChallengerConfig]:
        if any(name in BENCHMARKS or not name.strip() for name in named):
            raise ValueError(f"Each needs a name, other than {' or '.join(map(repr, BENCHMARKS))}.")
        return named


def json_schema() -> dict[str, Any]:
    """The schema of a config as it is typed, in which any optional key may be left blank."""
    schema = Config.model_json_schema()
    for section in (schema, *schema["$defs"].values()):
        for name, entry in section["properties"].items():
            if name not in section.get("required", []):
                about = {word: entry.pop(word) for word in ("description", "default") if word in entry}
                section["properties"][name] = about | {"anyOf": [entry, {"type": "null"}]}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "title": "model-audit config",
    }
