"""What each data set holds, and how the audited rows differ from the training rows."""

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
