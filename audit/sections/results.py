"""A whole run: exactly what results.json holds."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import computed_field, model_validator

from audit.config.notes import FiledNotes
from audit.results.absence import Absence
from audit.results.attribution import Explainers
from audit.results.base import Estimate, Record, Units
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
from audit.sections.challengers.result import Contest, ContestRows
from audit.sections.comparison.result import Comparison
from audit.sections.cut_offs.result import CutOff
from audit.sections.data.result import DataResult
from audit.sections.dependence.result import Dependence, PairDependence
from audit.sections.drift.result import DriftResult
from audit.sections.drivers.result import OutputGap
from audit.sections.examples.result import Example
from audit.sections.grades.result import Grade, GradeSummary
from audit.sections.importance.result import ImportanceEvidence, Importances
from audit.sections.interactions.result import InteractionSummary
from audit.sections.model.result import Specification
from audit.sections.performance.result import PerformanceEvidence
from audit.sections.periods.result import PeriodFigures, PeriodSummary
from audit.sections.quality.result import Quality
from audit.sections.rates.result import RateReview
from audit.sections.reasons.result import ReasonsSummary
from audit.sections.reconciliation.result import Integrity
from audit.sections.segments.result import SegmentsResult
from audit.sections.stress.result import Scenario, Sensitivity
from audit.sections.weak_spots.result import SpotSearch, WeakSpot

FORMAT = 2  # it only adds fields, with defaults, so format 1 needs no migration


class Evidence(SegmentsResult, ImportanceEvidence, PerformanceEvidence, DriftResult, DataResult):
    """The fields that results.json keeps under `evidence`. A new section's go in `Results` itself."""


class Results(Record):
    """Every share, mean and measure is weighted where the config has `data.weight`; `rows` always counts rows."""

    format: int = FORMAT
    status: Literal["pass", "fail"] = "pass"
    title: str
    about: About = About()
    model: ModelInfo
    data: DataInfo
    patterns: Patterns = Patterns()

    # The sections' results. Each has a default, which stands where the section is absent.
    specification: Specification | None = None
    quality: Quality | None = None
    importance: Importances = Importances()
    dependence: list[Dependence] = []
    pairs: list[PairDependence] = []
    interactions: InteractionSummary | None = None
    explainers: Explainers | None = None
    examples: list[Example] = []
    reasons: ReasonsSummary | None = None
    integrity: Integrity = Integrity()
    performance: dict[str, Estimate] = {}
    grades: list[Grade] = []
    grade_summary: GradeSummary | None = None
    periods: list[PeriodFigures] = []
    period_summary: PeriodSummary | None = None
    weak_spots: list[WeakSpot] = []
    weak_spot_search: SpotSearch | None = None
    challengers: list[Contest] = []
    challenger_rows: ContestRows | None = None
    rates: RateReview | None = None
    cut_offs: list[CutOff] = []
    drivers: list[OutputGap] = []
    scenarios: list[Scenario] = []
    sensitivity: Sensitivity | None = None
    evidence: Evidence = Evidence()
    comparison: Comparison | None = None

    checks: list[Check] = []
    frameworks: list[Framework] = []
    caps: list[RowCap] = []
    absences: list[Absence] = []
    notes: FiledNotes | None = None  # the reviewer's; nothing above depends on them
    presentation: Presentation = Presentation()
    provenance: Provenance

    @computed_field  # type: ignore[prop-decorator]
    @property
    def gaps(self) -> dict[str, str]:
        """The absences' sentences by part, for users' templates and scripts."""
        return {absence.part: absence.reason for absence in self.absences}

    @model_validator(mode="before")
    @classmethod
    def _absences_from_gaps(cls, stored: Any) -> Any:
        """Runs of 0.1.0 stored the sentences alone."""
        if not (isinstance(stored, dict) and isinstance(stored.get("gaps"), dict)):
            return stored
        absences = [
            {"part": part, "cause": "unrecorded", "reason": why} for part, why in stored["gaps"].items()
        ]
        return {"absences": absences} | {name: value for name, value in stored.items() if name != "gaps"}

    @property
    def min_group(self) -> int:
        """The `report.min_group` that the run was made with."""
        return int(self.provenance.settings["report"]["min_group"])

    @property
    def shap_of_prediction(self) -> bool:
        """Whether SHAP values and reasons add up to the prediction, where the model's output is something else."""
        return any(part and part.of == "prediction" for part in (self.explainers, self.reasons))

    @property
    def shap_units(self) -> Units:
        """The units of SHAP values and reasons. Those of Lorax contributions are always `model.units`."""
        if not self.shap_of_prediction:
            return self.model.units
        if self.model.task == "regression":
            return "value"
        return "probability" if self.model.probabilistic else "margin"

    def absence(self, part: str) -> Absence | None:
        """Why a section or a part is absent. "importance.test" is absent too where "importance" is."""
        by_part = {absence.part: absence for absence in self.absences}
        return by_part.get(part) or by_part.get(part.partition(".")[0])

    def including(self, result: Record | None, absences: Sequence[Absence] = ()) -> Self:
        """With a section's fields in their places."""
        fields = dict(result or ())
        nested = {name: fields.pop(name) for name in list(fields) if place_of(name) != name}
        evidence = self.evidence.model_copy(update=nested)
        return self.model_copy(
            update={**fields, "evidence": evidence, "absences": [*self.absences, *absences]}
        )


def place_of(field: str) -> str:
    """The path in results.json of a field of a section's result."""
    if field in Results.model_fields:
        return field
    if field in Evidence.model_fields:
        return f"evidence.{field}"
    raise LookupError(f"A section's result has the field '{field}'. Add it to Results too.")
