"""The performance section's part of results.json."""

from audit.results.base import Estimate, Record


class Band(Record):
    """One of up to ten bands of the labelled rows, by score. Equal scores are never split."""

    rows: int
    share: float  # of the weight, or of the exposure
    low: float  # the scores that it spans
    high: float
    predicted: float | None  # the mean; None for a quantile, or a class's score that isn't a probability
    actual: Estimate  # share of positive rows, mean outcome, outcomes per unit of exposure, or coverage
    actual_expected: Estimate | None = None  # probabilities and rate models
    # Binary and rate models: its outcome over everyone's, and the share of outcomes from the top to here.
    lift: float | None = None
    captured: float | None = None


class Direction(Record):
    """Whether higher scores go with higher outcomes."""

    label: str | None  # the class whose score it is
    gini: (
        float  # 1 in the outcomes' own order, 0 by chance, -1 in reverse; for a class, twice the AUC less one
    )
    p_value: float  # the chance that an unrelated score has a Gini this low


class Calibration(Record):
    """Score deciles. Multiclass: the top class's probability, against whether that class is right."""

    bands: list[Band]  # from the highest scores down
    p_value: float | None = None  # of every band's outcome matching its prediction
    worst: int | None = None  # position of the band that is furthest off for its noise
    ruled_out: int = 0  # rows whose own class was given a probability of 0
    directions: list[Direction] = []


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
