"""The comparison section's part of results.json."""

from datetime import datetime
from typing import Literal

from audit.results.base import Estimate, Record, Value
from audit.results.checks import Check, Status
from audit.results.inputs import PointsCutOff

# noise: the interval of the change includes zero. better, worse: it doesn't. changed: likewise, for a measure
# with no better direction. unclear: there is no interval, or the runs share their rows and it is too wide.
Verdict = Literal["same", "noise", "unclear", "better", "worse", "changed"]
PAIRED = "Each interval says how far the change could differ on other rows like them."


class RunNote(Record):
    title: str
    name: str
    created: datetime
    status: Literal["pass", "fail"]
    version: str | None = None  # the model's, from `about`


class ModelNote(Record):
    description: str
    file: str | None
    sha256: str | None
    threshold: float | None = None
    points_cut_off: PointsCutOff | None = None


class InputChange(Record):
    what: str  # "Model", "Audited data", "Training data", "Config", "Templates"
    old: str | None  # SHA-256
    new: str | None
    changed: bool | None  # None: unknown, as for an object handed over in Python


class SettingChange(Record):
    key: str  # "model.threshold", or a library's name
    old: str | None  # None: not set
    new: str | None


class MeasureChange(Record):
    measure: str  # a key of MEASURES
    old: Estimate
    new: Estimate
    change: Estimate  # new less old
    verdict: Verdict
    feature: str | None = None  # these three only in `Comparison.details`
    segment: list[str] = []
    group: str | None = None
    scenario: str | None = None


class RatioChange(Record):
    """A group's rate over that of the new run's reference group, in each run."""

    measure: str  # "favourable_ratio" or "error_ratio"
    segment: list[str]
    group: str
    reference: str
    old: Estimate
    new: Estimate


class RankChange(Record):
    feature: str
    old_rank: int | None  # None: not a feature of that model
    new_rank: int | None
    old: float | None  # None too where the two runs' importances aren't in the same units
    new: float | None
    beyond_noise: bool | None = None  # None: can't be told


class CurveChange(Record):
    feature: str
    kind: Literal["number", "category", "date"]
    old_grid: list[Value]
    old_average: list[float]
    new_grid: list[Value]
    new_average: list[float]
    largest_gap: float | None  # where the grids overlap


class ContributionChange(Record):
    feature: str
    old: float | None  # None: not a feature of that model
    new: float | None


class ExampleChange(Record):
    name: str
    method: Literal["shap", "lorax"]
    old_prediction: float
    new_prediction: float
    old_decision: str | None = None
    new_decision: str | None = None
    values_changed: list[str] = []  # features whose value in this row differs between the runs
    contributions: list[ContributionChange]  # from the largest change down


class CheckChange(Record):
    code: str
    change: Literal["new", "gone", "changed", "remains"]  # as something that needs attention
    old: Status | None  # None: that run had no such check
    new: Status | None
    message: str  # the new run's, or the old one's where the check is absent now


class Comparison(Record):
    old: RunNote
    new: RunNote
    summary: str  # what changed, in a sentence or two
    models: list[ModelNote] = []  # the old and then the new
    approval: MeasureChange | None = None  # of all rows' favourable rate
    ratios: list[RatioChange] = []
    inputs: list[InputChange] = []
    settings: list[SettingChange] = []
    libraries: list[SettingChange] = []
    hyperparameters: list[SettingChange] = []  # also the model's parts and monotone constraints
    features_added: list[str] = []
    features_removed: list[str] = []
    same_rows: bool = False  # by the file's hash, or by the summaries of its features
    noise: str = ""  # how to read the intervals of the changes, in a sentence or two
    measures: list[MeasureChange] = []
    details: list[MeasureChange] = []  # the other measures that the new run's gates can apply to
    importance_by: str | None = None  # what the ranks are of, such as "permutation importance"
    importance: list[RankChange] = []  # by new rank, then the features that are gone
    dependence: list[CurveChange] = []
    examples: list[ExampleChange] = []
    checks: list[CheckChange] = []  # only those that need attention in either run
    old_checks: list[Check] = []  # kept so that `checks` can be filled in once the new run is judged
    # What wasn't compared and why, under "measures", "importance", "dependence" or "examples".
    gaps: dict[str, str] = {}


class ComparisonResult(Record):
    comparison: Comparison
