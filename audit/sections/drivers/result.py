"""The drivers section's part of results.json."""

from audit.results.base import Estimate, Record


class GapPart(Record):
    name: str  # a feature, a derived feature or a pattern; or POOLED
    gap: Estimate  # in mean SHAP value


class GapSplit(Record):
    """Features and patterns each add up to `total`."""

    rows: int  # those that were explained
    reference_rows: int
    features: list[GapPart]  # from the largest down, whatever the sign
    patterns: list[GapPart] = []
    total: float
    residual: float  # total less the gap in the model's own mean output
    estimated: bool = False  # the SHAP values are estimates, and the intervals allow for that


class OutputGap(Record):
    """A group less its reference, or the audited rows less the training rows, in the units of the SHAP values."""

    name: str  # "SEX = 1", or DRIFT
    column: str | None = None  # these three are None for drift
    group: str | None = None
    reference: str | None = None
    label: str | None = None  # the class whose output it is
    rows: int
    reference_rows: int
    gap: Estimate  # over all the rows, as are the next two
    mean_prediction: float
    reference_prediction: float
    size: float  # in standard deviations of the audited rows' output or prediction, whichever gives more
    material: bool
    split: GapSplit | None = None  # None if it isn't worth more SHAP values, or is beyond the largest few


class DriversResult(Record):
    drivers: list[OutputGap] = []  # material ones first, and then from the largest down


DRIFT = "audited against training rows"
# A gap is material from this many standard deviations, if it is also this many standard errors from zero.
MATERIAL_SIZE, MATERIAL_ERRORS = 0.1, 3.0
