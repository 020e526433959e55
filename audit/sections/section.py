"""What a section declares, so that the pipeline, gates, report and replay need no lists of their own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any, NamedTuple

from audit.config.schema import Config
from audit.results.absence import Absence, Cause
from audit.results.base import Estimate, Record
from audit.results.measures import FigureKey, Measure
from audit.sections.judgement import Judgement
from audit.sections.results import Results
from audit.sections.revision import Revision
from audit.sections.tables import Row


class Need(Enum):
    """What a section can't do without, and the cause and sentence for when it is lacking."""

    MODEL = "no_model", "There is no model, only its scores."
    LABELS = "no_labels", "No labels: data.target isn't set."
    TRAINING_ROWS = "no_training_rows", "No training rows: data.train isn't set."
    DATES = "no_dates", "No dates: data.date isn't set."
    BASELINE = "not_asked", "There is no earlier run to compare with."

    def absence(self, part: str) -> Absence:
        cause: Cause = self.value[0]
        return Absence(part=part, cause=cause, reason=self.value[1])


class Computed(NamedTuple):
    """What a section's `compute` returns, unless it returns an Absence for the whole section."""

    result: Record  # its fields have the names that they have in results.json
    absences: Sequence[Absence] = ()  # of its parts


class Bearing(IntEnum):
    """What a finding bears on. Findings are listed in this order."""

    TRUST = 1  # whether the audit's figures can be believed
    PEOPLE = 2
    FIT = 3
    READING = 4  # how to read the explanations


class Finding(NamedTuple):
    code: str
    bears_on: Bearing
    decide: Callable[[Results], Judgement]  # not called if its section is absent
    next_step: str  # what a reviewer should do about it


class Supply(NamedTuple):
    """Evidence that a clause of the regulatory index can ask for."""

    what: str  # as it reads after "Lacks"
    held: Callable[[Results], object]
    by_owner: bool = False  # it is the owner's word, not a computation


@dataclass(frozen=True)
class Section:
    """One section of the audit. Its template is `templates/NAME.html`.

    The modules of its folder that are slow to import are found by name when they are needed:
    `compute.py` has `compute(subject, results)`, where `results` holds the earlier sections';
    `problems.py` has `problems(config, rows)`, for mistakes that can be found before anything slow runs;
    `charts.py` and `sentences.py` list in `__all__` what templates know as `charts` and `say`.
    """

    name: str
    title: str
    result: type[Record] | None = None  # None: it computes nothing, and only shows what the run holds
    needs: Sequence[Need] = ()
    required: bool = False  # it can't be skipped
    shown: Callable[[Results], object] = lambda results: True  # if not, the report doesn't mention it
    measures: Mapping[str, Measure] = field(default_factory=dict)
    figures: Callable[[Results], Mapping[FigureKey, Estimate]] = lambda results: {}  # for gates
    compared: bool = True  # its figures for the whole run are shown in a comparison of two runs
    trends: Callable[[Results], Mapping[str, Estimate]] = lambda results: {}  # what the index follows
    tables: Mapping[str, Callable[[Results], Iterable[Row]]] = field(default_factory=dict)
    findings: Callable[[Config], Iterable[Finding]] = lambda config: ()
    supplies: Mapping[str, Supply] = field(default_factory=dict)
    revisions: Sequence[Revision] = ()  # from the oldest on; never remove one

    @property
    def revision(self) -> int:
        return 1 + len(self.revisions)

    def module(self, name: str) -> ModuleType | None:
        """One of the modules in the section's folder, if it has it."""
        path = f"{__package__}.{self.name}.{name}"
        return import_module(path) if find_spec(path) else None

    def offered(self, module: str) -> dict[str, Any]:
        """What that module lists for templates."""
        found = self.module(module)
        return {name: getattr(found, name) for name in found.__all__} if found else {}
