"""A whole run."""

from typing import Literal

from audit.results.base import Estimate, Record
from audit.results.checks import Check
from audit.results.comparison import Comparison
from audit.results.evidence import Evidence
from audit.results.explanations import Dependence, Example, Explainers, ImportanceResults, PairDependence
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
from audit.results.integrity import Integrity
from audit.results.reasons import ReasonsSummary

FORMAT = 1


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
