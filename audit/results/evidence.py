"""The data, the model's performance on it, and its segments.

Every share, mean and measure is weighted where the config has `data.weight`; `rows` always counts rows.
A dict of measures is keyed as `MEASURES`, runs in the order to show, and holds only what applies.
Where a part is empty or None, `Results.gaps` has the reason under "performance", "performance.train",
"calibration", "drift" or "segments".
"""

from typing import Literal

from audit.results.base import Estimate, Record


class Level(Record):
    name: str
    share: float


class FeatureProfile(Record):
    feature: str
    kind: Literal["number", "category"]
    missing: float  # a share
    distinct: int
    # Numbers. None if there are none. A redacted column has only its mean.
    minimum: float | None = None
    median: float | None = None
    maximum: float | None = None
    mean: float | None = None
    levels: list[Level] = []  # categories: the commonest few that have `min_group` rows


class Period(Record):
    first: str  # ISO dates
    last: str
    undated: int = 0  # rows


class Profile(Record):
    """One data set."""

    rows: int
    labelled: int
    classes: list[Level] = []  # class balance among the labelled rows
    target_mean: float | None = None  # regression; per unit of exposure if there is one
    period: Period | None = None
    features: list[FeatureProfile] = []


class Shift(Record):
    """One distribution in the training rows and in the audited rows."""

    feature: str  # for the score: "score", or for multiclass "predicted class"
    psi: Estimate
    noise: float  # the PSI that sampling alone exceeds, for any feature or the score, in one run of 100
    p_value: float  # of there being no shift
    band: Literal["stable", "moderate", "large"]  # by 0.10 and 0.25; stable too where noise explains it
    bins: list[str]  # labels, such as "≤ 3", "3 to 7", "missing", "other"
    train: list[float]  # the share in each bin
    test: list[float]


class Drift(Record):
    score: Shift
    features: list[Shift]  # from the largest PSI down


class Overlap(Record):
    rows: int  # audited rows that equal a training row in every feature, and in the label if both have one
    share: float
    chance: float  # the share that coincidence would give, judged by repeats within each data set
    ids: int | None = None  # audited rows whose ID is a training row's; None without IDs


class Band(Record):
    """About a tenth of the labelled rows, by score. Equal scores are never split, so there may be fewer."""

    rows: int
    share: float  # of the weight, or of the exposure
    low: float  # the scores that it spans
    high: float
    predicted: float | None  # the mean; None if scores aren't probabilities
    actual: Estimate  # share of positive rows, mean outcome, or outcomes per unit of exposure
    actual_expected: Estimate | None = None  # probabilities and rate models
    # Binary and rate models: its outcome over everyone's, and the share of outcomes from the top to here.
    lift: float | None = None
    captured: float | None = None


class Calibration(Record):
    """Score deciles. Multiclass: the top class's probability, against whether that class is right."""

    bands: list[Band]  # from the highest scores down
    p_value: float | None = None  # of every band's outcome matching its prediction
    worst: int | None = None  # position of the band that is furthest off for its noise


class Curve(Record):
    """At most about a hundred points."""

    x: list[float]
    y: list[float]


class Confusion(Record):
    classes: list[str]
    rows: list[list[int]]  # actual down, decided across
    shares: list[list[float]]  # the same cells as shares of all labelled rows


class ClassPerformance(Record):
    """One class against the rest."""

    name: str
    rows: int
    measures: dict[str, Estimate]  # roc_auc, ks, average_precision, precision, recall, actual_expected


class Residuals(Record):
    """Actual less predicted, binned."""

    edges: list[float]  # of the histogram; the outer bins also hold whatever lies beyond
    shares: list[float]
    predicted: list[float]  # the mean prediction of each of up to twenty bands, ascending
    quantiles: list[list[float]]  # for each band, the residual's 5th, 25th, 50th, 75th and 95th percentiles


class Group(Record):
    name: str
    rows: int
    share: float
    withheld: bool = False  # it has under `min_group` rows
    measures: dict[str, Estimate] = {}  # ratios are absent for the reference group


class Segment(Record):
    name: str  # "SEX", or "SEX × MARRIAGE"
    columns: list[str]
    protected: bool  # any of its columns is
    reference: str | None  # a group's name; None if no group can be shown
    reference_by: Literal["named", "most_favoured", "largest"] | None
    measures: list[str]  # the keys that its groups have, in the order to show
    groups: list[Group]
    overall: dict[str, Estimate] = {}


class Correlation(Record):
    features: tuple[str, str]
    correlation: float  # Spearman's


class Proxy(Record):
    """How well one feature alone tells a protected group from the rest, cross-validated."""

    protected: str
    feature: str
    group: str  # the group that it tells best
    auc: Estimate  # 0.5: not at all. 1: perfectly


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
    proxies: list[Proxy] = []  # the best few for each protected column, from the best down
