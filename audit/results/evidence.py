"""The data, the model's performance on it, and its segments.

Every share, mean and measure is weighted where the config has `data.weight`; `rows` always counts rows.
A dict of measures is keyed as `MEASURES`, runs in the order to show, and holds only what applies.
Where a part is empty or None, `Results.gaps` has the reason under "performance", "performance.train",
"calibration", "drift" or "segments".
"""

from audit.results.base import Estimate, Record
from audit.results.performance import Calibration, ClassPerformance, Confusion, Curve, Residuals
from audit.results.profiles import Drift, Overlap, Profile
from audit.results.segments import ProtectedInput, Proxy, Segment


class Correlation(Record):
    features: tuple[str, str]
    correlation: float  # Spearman's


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
    proxies: list[Proxy] = []  # each clear one, and the best few for each protected column; best first
    protected_inputs: list[ProtectedInput] = []
