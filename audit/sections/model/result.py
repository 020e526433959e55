"""The model section's part of results.json."""

from typing import Literal

from audit.results.base import Record, Units


class Part(Record):
    """A wrapper, a step or an estimator."""

    name: str  # the names that its pipelines and ensembles give it, such as "prepare/numbers/scale"
    kind: str  # its class; "passthrough" or "drop" for columns that are only kept or left out
    # branches: its parts work side by side. training: it acts only then, as a sampler does.
    # combiner: a stack's last estimator. detail: a piece of the part above it.
    role: Literal["wrapper", "branches", "step", "training", "estimator", "combiner", "detail"]
    depth: int = 0  # how many parts hold it
    follows: bool = False  # it takes the output of the step before it
    takes: list[str] = []  # otherwise, those of its columns that are features or derived features
    width: int | None = None  # how many columns it takes, if that is known
    copies: int = 1  # how many members were fitted alike, as on folds; only the first is listed
    hyperparameters: dict[str, str] = {}  # those that differ from the defaults
    note: str = ""


class Constraint(Record):
    """A monotone constraint, as the library was given it."""

    name: str  # the feature, or the column that is made from `inputs`
    member: str = ""
    inputs: list[str]
    direction: Literal["rises", "falls"]  # what the estimator's score may do as `name` rises
    of_feature: bool  # False: it binds only that column, so the score need not be monotone in the inputs


class Coefficient(Record):
    name: str
    output: str | None = None  # the class, where each has its own coefficients
    inputs: list[str] = []
    # amount: `unit` of the input make one of the column. scaled: likewise, but the unit would give away extreme
    # values. indicator: 1 where `name` holds and otherwise 0, or with `unit` a step of one over that.
    # evidence: the value of the feature's bin.
    # encoded: anything else that the steps make. withheld: redacted, or made of rare levels.
    scale: Literal["intercept", "amount", "scaled", "indicator", "evidence", "encoded", "withheld"]
    unit: float | None = None
    reference: str | None = None  # an indicator's level that has no column
    value: float | None = None
    error: float | None = None  # the library's standard error
    inflation: float | None = None
    grouped: bool = False  # its inflation is shared with the other columns that are made from the same inputs
    collinear: bool = False  # the other columns determine it, so its inflation is infinite


class Equation(Record):
    """One linear estimator."""

    name: str = ""  # the member
    units: Units
    of_class: str | None = None  # the class whose score it gives, for a binary model
    of_prediction: bool  # False: a wrapper changes or combines its score
    repeat: bool = False  # it was fitted like an earlier member, on other rows
    coefficients: list[Coefficient]
    left_out: int = 0  # the smallest coefficients of a very wide model
    inflation_on: Literal["train", "test"] | None = None
    inflation_rows: int = 0
    notes: list[str] = []


class BinCounts(Record):
    rows: int
    rate: float | None = None  # of events, or the mean outcome
    woe: float | None = None  # None without both events and non-events


class Bin(Record):
    name: str
    applied: float | None = None  # the value that the model puts in the bin's place
    points: float | None = None
    # None: there are no such counts, or they are withheld.
    train: BinCounts | None = None
    test: BinCounts | None = None


class Binning(Record):
    """One feature's bins."""

    name: str
    member: str = ""
    repeat: bool = False
    bins: list[Bin]  # none for a redacted feature
    train_iv: float | None = None
    test_iv: float | None = None
    pooled: bool = False  # withheld bins count as one in an information value


class Scorecard(Record):
    features: list[Binning]
    event: str | None  # the class whose rate is given; None for a regression
    # Whose share is on top in the weight of evidence. None: there are no outcomes to tell by.
    numerator: Literal["non_events", "events"] | None
    train_counts: Literal["model", "rows"] | None  # kept by the model, or counted in `data.train`
    points: Literal["own", "terms"] | None  # terms: each coefficient times the bin's value
    base_points: float = 0.0


class Specification(Record):
    parts: list[Part]
    link: str | None = None  # the inverse link, where one function gives the prediction from the score
    constraints: list[Constraint] = []
    # Derived features that equal one of their inputs in every audited row, each with that input.
    unchanged: dict[str, str] = {}
    equations: list[Equation] = []
    scorecard: Scorecard | None = None


class ModelResult(Record):
    specification: Specification | None = None  # None: there is no model, or the run is older
