"""The interactions section's part of results.json."""

from pydantic import Field

from audit.results.base import Record
from audit.sections.dependence.result import PairDependence

SHOWN_PAIRS = 8


class PairStrength(Record):
    features: tuple[str, str]  # in the model's order
    mean: float  # of the absolute value of the pair's whole interaction, in the model's units
    error: float = 0.0  # that mean's standard error


class InteractionSummary(Record):
    rows: int = 0  # none are needed where the model's form allows no interaction
    label: str | None = Field(None, alias="class")  # None: a regression, or each row's predicted class
    main_effects: dict[str, float] = {}  # mean absolute values
    pairs: list[PairStrength] = []  # the strongest, from the first on
    pair_count: int = 0  # of all the pairs that interact in those rows, stored or not
    pair_total: float = 0.0  # the sum of their means
    dependence: PairDependence | None = None  # of the strongest pair that can be drawn


class InteractionsResult(Record):
    interactions: InteractionSummary | None
