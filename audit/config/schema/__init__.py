"""Every config key, with its default and meaning. The top level is here, and each subject has a module."""

from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    field_validator,
)

from audit.config.schema.data import (
    SOURCE_KEYS,
    ConditionConfig,
    DataConfig,
    ReadConfig,
    SourceConfig,
    SourceKey,
    SqlConfig,
)
from audit.config.schema.gates import Gate, Waiver
from audit.config.schema.model import BENCHMARKS, ChallengerConfig, ModelConfig, ScoreKind
from audit.config.schema.part import ConfigPart, key
from audit.config.schema.report import AboutConfig, ReportConfig
from audit.config.schema.sections import (
    MOST_GRADES,
    ChangeConfig,
    DependenceConfig,
    ExamplesConfig,
    GradesConfig,
    ImportanceConfig,
    PeriodLength,
    ReasonCode,
    ReasonsConfig,
    SegmentConfig,
    ShapConfig,
)
from audit.config.typed import (
    SCALAR,
    SCALARS,
    AlsoTyped,
    Located,
    Regexes,
    Text,
    Texts,
    one_or_many,
)

__all__ = [
    "BENCHMARKS",
    "MOST_GRADES",
    "SOURCE_KEYS",
    "ChallengerConfig",
    "ChangeConfig",
    "ConditionConfig",
    "Config",
    "ConfigPart",
    "DataConfig",
    "ExamplesConfig",
    "Gate",
    "ModelConfig",
    "PeriodLength",
    "ReadConfig",
    "ReasonCode",
    "ScoreKind",
    "SegmentConfig",
    "SourceConfig",
    "SourceKey",
    "SqlConfig",
    "Waiver",
    "json_schema",
]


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
