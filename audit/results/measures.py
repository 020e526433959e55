"""The measures that a run reports and a gate can name."""

from typing import Literal, NamedTuple


class Measure(NamedTuple):
    name: str  # as it reads inside a sentence
    better: Literal["higher", "lower"] | None  # None: neither direction is better
    meaning: str
    share: bool = False  # a share of rows, which reads well as a percentage
    of_feature: Literal["never", "optionally", "always"] = "never"
    exact: bool = False  # a fact about the file, which needs no interval
    whole: bool = False  # a count, which has no decimals
    part: str | None = None  # the part of its section whose absence says why there is no figure


# Each section's result.py adds its own, so this is complete wherever there are results.
MEASURES: dict[str, Measure] = {}


def declared(measures: dict[str, Measure]) -> dict[str, Measure]:
    """Adds a section's measures to `MEASURES`, and returns them."""
    if taken := measures.keys() & MEASURES.keys():
        raise ValueError(f"Two sections declare the measures {sorted(taken)}.")
    MEASURES.update(measures)
    return measures


class FigureKey(NamedTuple):
    """Which figure of a run is meant: a measure of all rows, of one feature, or of one group.

    With a scenario, it is of the rows as that changes them.
    """

    measure: str
    feature: str | None = None
    segment: tuple[str, ...] = ()
    group: str | None = None
    scenario: str | None = None
