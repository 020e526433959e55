"""The audit's own numbers, set against the model's and against second computations."""

from audit.results.base import Record, Unsteady

UNSTEADY: dict[Unsteady, str] = {
    "random": "The model's predictions are random: the same row gets different scores from one call to the next.",
    "batch": "The model's predictions depend on the batch: a row's score changes with the rows scored beside it.",
}
# A mean of members' scores is explained only if it has this rank correlation with the model's prediction.
LEAST_RANK_CORRELATION = 0.95


class Reconciliation(Record):
    """Whether base plus contributions equals the model's output, over every explained row.

    `residual` is the largest gap. `base`, `total` and `output` are means over the rows if `averaged` is set,
    and otherwise belong to the row with that gap.
    """

    rows: int
    base: float | None  # None stands for a figure that isn't finite
    total: float | None
    output: float | None
    residual: float | None
    tolerance: float
    # The largest gap between the inverse link of base + contributions and the model's prediction.
    link_residual: float | None = None
    link_tolerance: float | None = None  # None: the model has no link
    averaged: bool = False  # base, total and output are means over the rows, or None if those are too few

    @property
    def adds_up(self) -> bool:
        return self.residual is not None and abs(self.residual) <= self.tolerance

    @property
    def holds(self) -> bool:
        """It adds up and, through the link, gives the prediction."""
        gap, limit = self.link_residual, self.link_tolerance
        return self.adds_up and (limit is None or (gap is not None and gap <= limit))


class Agreement(Record):
    """Two computations of the same numbers."""

    rows: int
    difference: float | None  # the largest; None if one isn't finite
    tolerance: float
    disagreeing_rows: int
    against: str
    blank_rows: int = 0  # left out of `rows`, because they have nothing to compare with
