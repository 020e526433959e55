"""Every config key, with its default and meaning."""

from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


class About(Section):
    version: str | None = None
    owner: str | None = None
    purpose: str | None = None
    limitations: str | None = None
    reviewers: list[str] = []


class ModelConfig(Section):
    path: Path | None = None
    allow_pickle: bool = False
    trusted: list[str] = []
    sha256: str | None = None
    positive_class: str | None = None
    threshold: float | None = None
    adverse: Literal["high", "low"] | None = None


class ReadConfig(Section):
    separator: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    missing: list[str] = []
    encoding: str | None = None


class DataConfig(Section):
    path: Path | None = None
    train: Path | None = None
    id: list[str] = []
    target: str | None = None
    sample: Literal["in_sample", "holdout", "out_of_time"] | None = None
    date: str | None = None
    weight: str | None = None
    exposure: str | None = None
    score: str | None = None
    features: list[str] | None = None
    labels: dict[str, str] = {}
    read: ReadConfig = ReadConfig()


class ExamplesConfig(Section):
    ids: list[list[str]] = []
    highest: int = 0
    lowest: int = 0
    errors: int = 0
    pred_class: str | None = None
    num_features: int = 10


class ImportanceConfig(Section):
    metric: str | None = None
    repeats: int = 10
    max_rows: int | None = None


class DependenceConfig(Section):
    features: list[str] | None = None
    grid: int = 50
    data: Literal["test", "train"] = "test"
    max_rows: int | None = None
    pairs: list[tuple[str, str]] = []


class ShapConfig(Section):
    background: Literal["none", "train", "test"] = "none"
    background_rows: int = 100
    max_rows: int | None = None


class SegmentConfig(Section):
    columns: list[str] = Field(alias="column")
    bins: list[float] = []
    reference: str | None = None


class ReasonCode(Section):
    code: str | None = None
    text: str | None = None
    missing_text: str | None = None


class ReasonsConfig(Section):
    top: int = 4
    reference: Literal["all", "near_threshold"] = "all"
    codes: dict[str, ReasonCode] = {}
    max_rows: int = 500


class Gate(Section):
    measure: str
    name: str | None = None
    min: float | None = None
    max: float | None = None
    feature: str | None = None
    segment: list[str] = []
    change: bool = False
    inconclusive: Literal["fail", "warn"] = "fail"


class Waiver(Section):
    check: str
    reason: str
    owner: str
    expires: date


class ReportConfig(Section):
    formats: list[Literal["html", "pdf"]] = ["html", "pdf"]
    paper: Literal["A4", "Letter"] = "A4"
    logo: Path | None = None
    templates: Path | None = None
    frameworks: list[str] = []
    redact: list[str] = []
    min_group: int = 10


class Config(Section):
    title: str = "Model audit"
    about: About = About()
    model: ModelConfig = ModelConfig()
    data: DataConfig = DataConfig()
    examples: ExamplesConfig = ExamplesConfig(highest=2, lowest=2, errors=2)
    patterns: dict[str, str] = {}
    unmatched: Literal["error", "keep"] = "error"
    importance: ImportanceConfig = ImportanceConfig()
    dependence: DependenceConfig = DependenceConfig()
    shap: ShapConfig = ShapConfig()
    segments: list[SegmentConfig] = []
    protected: list[str] = []
    expect: dict[str, Literal["increasing", "decreasing"]] = {}
    reasons: ReasonsConfig | None = None
    gates: list[Gate] = []
    waivers: list[Waiver] = []
    baseline: Path | None = None
    report: ReportConfig = ReportConfig()
    seed: int = 42
