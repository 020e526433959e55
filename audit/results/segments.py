"""Outcomes group by group, and features that give a protected column away."""

from typing import Literal

from audit.results.base import Estimate, Record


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


class Proxy(Record):
    """How well one feature alone tells a protected group from the rest, cross-validated."""

    protected: str
    feature: str
    group: str  # the group that it tells best
    auc: Estimate  # 0.5: not at all. 1: perfectly
