"""The cut-offs section's part of results.json."""

from audit.results.base import Estimate, Record


class LowestRatio(Record):
    """The protected group whose approval rate is the smallest part of its segment's most favoured group's."""

    columns: list[str]
    group: str
    against: str
    ratio: Estimate


class CutOff(Record):
    cut_off: float | None  # on the scale of the scores as shown. None: the model's own predict decides
    current: bool = False
    favourable_rate: Estimate
    # The mean outcome of the approved rows that have a label. None without labels, or if it would tell of a few.
    approved_outcome: Estimate | None = None
    lowest_ratio: LowestRatio | None = None


class CutOffsResult(Record):
    cut_offs: list[CutOff] = []  # from the fewest approvals up
