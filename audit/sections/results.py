"""A whole run."""

from typing import Literal

from audit.results.attribution import Explainers
from audit.results.base import Curve, Estimate, Record
from audit.results.checks import Check
from audit.results.inputs import (
    About,
    DataInfo,
    Framework,
    ModelInfo,
    Patterns,
    Presentation,
    Provenance,
    RowCap,
)
from audit.sections.comparison.result import Comparison
from audit.sections.data.result import Overlap, Profile
from audit.sections.dependence.result import Dependence, PairDependence
from audit.sections.drift.result import Drift
from audit.sections.examples.result import Example
from audit.sections.importance.result import Correlation, ImportanceResults
from audit.sections.performance.result import Calibration, ClassPerformance, Confusion, Residuals
from audit.sections.reasons.result import ReasonsSummary
from audit.sections.reconciliation.result import Integrity
from audit.sections.segments.result import ProtectedInput, Proxy, Segment

FORMAT = 1


class Evidence(Record):
    test: Profile | None = None
    train: Profile | None = None
    drift: Drift | None = None
    overlap: Overlap | None = None

    # Beside `Results.performance`, with the same keys.
    train_performance: dict[str, Estimate] = {}
    trivial_performance: dict[str, Estimate] = {}
    trivial: str | None = None  # what the trivial baseline does, as a sentence
    headline: str | None = None  # the key of the measure to lead with
    deviance_power: float | None = None  # rate models: 1 is Poisson, 2 is gamma
    roc: Curve | None = None  # binary: false positive rate across, recall up
    calibration: Calibration | None = None
    confusion: Confusion | None = None
    classes: list[ClassPerformance] = []  # multiclass
    residuals: Residuals | None = None
    # Not for showing: each measure's sampling error by random fold of the rows, for paired comparisons.
    folds: dict[str, list[float]] = {}

    segments: list[Segment] = []
    correlations: list[Correlation] = []  # strong pairs only, from the strongest down
    proxies: list[Proxy] = []  # each clear one, and the best few for each protected column; best first
    protected_inputs: list[ProtectedInput] = []


class Results(Record):
    format: int = FORMAT
    status: Literal["pass", "fail"] = "pass"
    title: str
    about: About = About()
    model: ModelInfo
    data: DataInfo
    patterns: Patterns = Patterns()
    importance: ImportanceResults
    dependence: list[Dependence] = []
    pairs: list[PairDependence] = []
    explainers: Explainers
    examples: list[Example] = []
    reasons: ReasonsSummary | None = None
    integrity: Integrity
    performance: dict[str, Estimate] = {}  # on the audited rows
    evidence: Evidence
    comparison: Comparison | None = None
    checks: list[Check] = []
    frameworks: list[Framework] = []
    caps: list[RowCap] = []
    # What wasn't done and why, by section name, check code or path of the field ("importance.train").
    gaps: dict[str, str] = {}
    presentation: Presentation = Presentation()
    provenance: Provenance
