"""The drift section's part of results.json."""

from typing import Literal

from audit.results.base import Estimate, Record
from audit.results.measures import Measure, declared

Unjudged = Literal["constant", "blank", "rare_levels", "few_rows"]


class Shift(Record):
    """One distribution in the training rows and in the audited rows."""

    feature: str  # for the score: "score", or for multiclass "predicted class"
    psi: Estimate
    noise: float  # the PSI that sampling alone exceeds, for any feature or the score, in one run of 100
    p_value: float  # of there being no shift
    # By 0.10 and 0.25; stable too where noise explains it. For unknown, `unjudged` says why.
    band: Literal["stable", "moderate", "large", "unknown"]
    bins: list[str]  # labels, such as "≤ 3", "3 to 7", "missing", "other"
    train: list[float]  # the share in each bin
    test: list[float]
    unjudged: Unjudged | None = None

    @property
    def moved(self) -> bool:
        return self.band in ("moderate", "large")

    @property
    def within_noise(self) -> bool:
        return self.psi.value is not None and self.psi.value <= self.noise


class Drift(Record):
    score: Shift
    features: list[Shift]  # from the largest PSI down


MODERATE, LARGE = 0.10, 0.25


class DriftResult(Record):
    drift: Drift | None = None


DRIFT_MEASURES = declared(
    {
        "psi": Measure(
            "PSI",
            "lower",
            "How far a distribution has moved from the training rows'.",
            of_feature="optionally",
        ),
    }
)
