"""The challengers section's part of results.json."""

from typing import Literal

from audit.results.base import Curve, Estimate, Record
from audit.results.measures import Measure, declared
from audit.results.origin import ChallengerSource


class Swap(Record):
    """Rows that only one of the two puts on the chosen side. Rows tied at the cut-off count in part."""

    rows: int
    share: float  # of all audited rows
    outcome: Estimate | None = None  # their mean; None without labels, or where it would tell of too few rows


class GroupRatio(Record):
    """A protected group's favourable rate over that of the reference group, which has 1."""

    columns: list[str]
    group: str
    model: Estimate
    challenger: Estimate


class SwapSet(Record):
    """The decisions when the challenger chooses as many rows as the model. Where it has no score, they stand."""

    chosen: Literal["approved", "positive"]  # positive: the config doesn't say which end is adverse
    rate: float
    swap_in: Swap  # chosen only by the challenger
    swap_out: Swap
    # The mean outcome of all the rows that each one chooses.
    model_outcome: Estimate | None = None
    challenger_outcome: Estimate | None = None
    own_rate: float | None = None  # at the challenger's own cut-off, if it has one
    ratios: list[GroupRatio] = []


class LiftBand(Record):
    """Rows in which the challenger's prediction stands in about the same ratio to the model's."""

    rows: int
    share: float  # of the exposure
    actual: Estimate  # these three are per unit of exposure
    model: float
    challenger: float


class Fit(Record):
    """What a benchmark was fitted on."""

    rows: int
    features: int
    of_features: int


class Contest(Record):
    """One challenger beside the model. Every figure of either is of the same rows."""

    name: str
    kind: Literal["model", "column", "benchmark"]
    source: ChallengerSource | None = None  # a named one's
    fit: Fit | None = None  # a benchmark's
    unscored: int = 0  # audited rows without its score
    rows: int  # the labelled rows behind the measures
    by: str | None = None  # the key of the measure that decides which is better
    classes: list[str] = []  # those that its AUC averages over, unless that is all that the rows have
    measures: dict[str, Estimate] = {}
    model: dict[str, Estimate] = {}
    difference: dict[str, Estimate] = {}  # the challenger's less the model's, paired row by row
    # ROC curves; or Lorenz curves; or for other amounts, the mean outcome against the score's percentile.
    curve: Curve | None = None
    model_curve: Curve | None = None
    swaps: SwapSet | None = None
    double_lift: list[LiftBand] = []

    @property
    def lead(self) -> Estimate | None:
        """By how much the challenger is better, in the measure `by`."""
        gap = self.difference.get(self.by or "")
        if gap is None or gap.value is None:
            return None
        if self.by != "pinball_loss":
            return gap
        low, high = (None if end is None else -end for end in (gap.high, gap.low))
        return Estimate(value=-gap.value, low=low, high=high)


class ContestRows(Record):
    """How the audited rows stand to the training rows."""

    in_sample: bool = False  # they are training rows, so no comparison of performance can be relied on
    repeats: int = 0  # otherwise, those that repeat a training row and are left out of the measures
    trimmed: bool = False  # a few more are left out, since they could otherwise be had by subtraction


class ChallengersResult(Record):
    challengers: list[Contest] = []
    challenger_rows: ContestRows | None = None


CHALLENGER_MEASURES = declared(
    {
        "challenger_lead": Measure(
            "best challenger's lead",
            "lower",
            "The best named challenger's AUC less the model's; for an amount its Gini, or the pinball loss it saves.",
            part="challengers.named",
        ),
        "benchmark_lead": Measure(
            "best benchmark's lead",
            "lower",
            "The better automatic benchmark's AUC less the model's; for an amount, its Gini.",
            part="challengers.benchmarks",
        ),
    }
)
