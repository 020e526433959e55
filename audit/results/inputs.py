"""What was audited, and how the run was made."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal

from audit.config.schema import ScoreKind
from audit.results.base import Predicts, Record, Task, Units, Unsteady
from audit.results.origin import ModelOrigin

# trees: compiled kernels. linear: closed form. library: the library's own SHAP. agnostic: predictions only.
# additive: closed form, for terms that are looked up in bins. none: there is no model, only its scores.
# mixed: members on more than one of the routes trees, linear and additive.
RouteName = Literal["trees", "linear", "additive", "mixed", "library", "agnostic", "none"]


class PointsCutOff(Record):
    """A cut-off in a scorecard's own points."""

    points: float
    falling: bool  # more points make the positive class less likely, so a row below the cut-off is positive


class ModelInfo(Record):
    file: str | None  # a bare name; None for an object handed over in Python
    sha256: str | None
    origin: ModelOrigin = ModelOrigin()
    description: str
    task: Task
    features: list[str]
    units: Units
    route: RouteName
    probabilistic: bool  # whether a classifier's scores are probabilities
    predicts: Predicts = "mean"
    quantile: float | None = None  # which one, from 0 to 1
    unsteady: Unsteady | None = None
    # The features that its steps make from several inputs, with those inputs.
    derived: dict[str, list[str]] = {}
    dropped: list[str] = []  # the features that its pipeline discards unread
    classes: list[str] = []
    positive_class: str | None = None
    threshold: float | None = None  # None: `points_cut_off` decides, or else the model's own predict
    points_cut_off: PointsCutOff | None = None
    adverse: Literal["high", "low"] | None = None
    averaged: bool = False  # a forest or the like, which fits its training rows closely by design
    trees: int | None = None
    nodes: int | None = None
    depth: int | None = None
    notes: list[str] = []
    scores: ScoreKind | None = None  # what the column holds, where there is no model

    @property
    def players(self) -> list[str]:
        """What Lorax and SHAP give a value to."""
        return [*self.features, *self.derived]

    @property
    def features_read(self) -> list[str]:
        dropped = set(self.dropped)
        return [name for name in self.features if name not in dropped]

    @property
    def positive_side(self) -> str:
        """Where a positive row's score lies from the cut-off."""
        falling = self.points_cut_off.falling if self.points_cut_off else self.scores == "falling_points"
        return "below" if falling else "at or above"

    @property
    def adverse_score(self) -> Literal["high", "low"] | None:
        """`adverse` on the scale of the cut-off. The two differ where a scorecard's points fall."""
        if self.adverse and self.points_cut_off and self.points_cut_off.falling:
            return "low" if self.adverse == "high" else "high"
        return self.adverse

    def made_from(self, features: Collection[str]) -> list[str]:
        """The derived features that any of these goes into."""
        return [name for name, inputs in self.derived.items() if any(one in features for one in inputs)]

    @property
    def absent(self) -> bool:
        """Whether only the scores were audited."""
        return self.route == "none"

    @property
    def additive(self) -> bool:
        """Whether its output is an intercept plus terms, as a linear model's or a scorecard's is."""
        return self.route in ("linear", "additive")


SOURCE_NAMES = {"data": "Audited data", "train": "Training data", "outcomes": "Outcome data"}


class Source(Record):
    """Where some rows came from, and what became of them."""

    file: str | None  # or the folder or pattern; None for rows handed over in Python
    sha256: str | None
    rows_read: int = 0
    rows_used: int = 0
    left_out: dict[str, int] = {}  # why, and how many
    unlabelled: int = 0  # used, except in what needs labels
    notes: list[str] = []  # every decision that the reader made
    files: dict[str, str] = {}  # of a folder, a pattern or a list: the SHA-256 of each file read, by its path
    # The rows are a SQL query's. The counts and `sha256` are of those that pass `where`, in any order, and for
    # outcomes of the IDs and labels that were joined.
    queried: bool = False
    filtered_out: int = 0  # of the rows read, by `where`
    # The files that `where` ruled out by their folders' names or their statistics, and their rows if known.
    unread_files: int = 0
    unread_rows: int | None = 0
    # Identifies which of the rows were taken, and in what order. None if it was all of them, as they come.
    selection: str | None = None
    outcomes: "Source | None" = None  # where the labels came from; its rows used are those that matched
    unmatched: int = 0  # the rows whose ID isn't among the outcomes

    def same_rows(self, other: "Source") -> bool:
        """Whether both are the same rows of the same files, in the same order. Joined labels may differ."""
        return bool(self.sha256) and (self.sha256, self.selection) == (other.sha256, other.selection)


# The share of a feature's rows with unseen levels past which `data.levels` fails.
MOSTLY_UNSEEN = 0.5


class DataInfo(Record):
    test: Source
    train: Source | None = None
    id_columns: list[str] = []
    target: str | None = None
    sample: Literal["in_sample", "holdout", "out_of_time"] | None = None
    weight: str | None = None
    exposure: str | None = None
    labels: dict[str, str] = {}  # readable names of columns
    # Readable names, by column and by level as the data spells it. A redacted column has none.
    values: dict[str, dict[str, str]] = {}
    # By category feature in use, the share of its filled rows whose level the model was found not to know.
    unseen_levels: dict[str, float] = {}

    @property
    def sources(self) -> dict[str, Source]:
        """Those that there are, by their names in the manifest."""
        every = {"data": self.test, "train": self.train, "outcomes": self.test.outcomes}
        return {role: source for role, source in every.items() if source}


class Patterns(Record):
    regexes: dict[str, str] = {}
    members: dict[str, list[str]] = {}  # with `unmatched: keep`, also each lone feature under its own name
    unused: list[str] = []  # patterns that match no feature


class RowCap(Record):
    """A method that ran on a seeded sample."""

    method: str
    rows: int
    of: int


# Runs of 0.1.0 don't list their sections.
_SECTIONS_OF_FIRST_RELEASE = (
    "model data performance importance dependence examples reconciliation segments drift reasons comparison "
    "checks frameworks methods provenance signoff"
)


class RenderedFrom(Record):
    """The run that `render` gave other notes or templates."""

    results_sha256: str  # of results.json as the audit wrote it, however many renderings ago
    version: str  # of the model-audit that rendered it


class Provenance(Record):
    created: datetime  # UTC, whole seconds
    name: str  # the config's
    version: str  # model-audit's
    libraries: dict[str, str]
    seed: int
    config_file: str | None
    config_sha256: str | None
    overridden: list[str] = []  # the keys that --set changed, as they were typed
    one_off: bool = False  # it is kept beside its history's runs, and is no part of their series
    templates_sha256: str
    config: str  # the config as YAML, with paths cut to file names and redacted IDs masked
    settings: dict[str, Any]  # the same with every default filled in
    revisions: dict[str, int] = dict.fromkeys(_SECTIONS_OF_FIRST_RELEASE.split(), 1)  # of each section
    rendered_from: RenderedFrom | None = None


class About(Record):
    version: str | None = None
    owner: str | None = None
    purpose: str | None = None
    limitations: str | None = None
    reviewers: list[str] = []


class Clause(Record):
    clause: str
    asks: str
    coverage: Literal["computed", "supplied", "missing"]
    sections: list[str] = []
    note: str = ""


class Framework(Record):
    key: str
    title: str
    as_of: str
    clauses: list[Clause]


class WordTemplate(Record):
    file: str
    sha256: str  # of the file as it was given
    content: str  # in Base64, cut down to its styles, page set-up, header and footer


class Presentation(Record):
    """All that drawing the report needs besides the numbers, so that a stored run can be drawn again."""

    formats: list[Literal["html", "pdf", "docx"]] = ["html", "pdf"]
    paper: Literal["A4", "Letter"] = "A4"
    num_features: int = 10
    logo: str | None = None  # a data: URI
    templates: dict[str, str] = {}  # the user's overrides, by file name
    word_template: WordTemplate | None = None
    redacted: list[str] = []
