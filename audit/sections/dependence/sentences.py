"""The sentences of the dependence section."""

from audit.results.numbers import number
from audit.sections.dependence.result import Dependence
from audit.sections.examples.sentences import _where

__all__ = ["course", "span", "steepest"]


def span(curve: Dependence) -> float:
    return max(curve.average) - min(curve.average)


def course(curve: Dependence, digits: int = 3) -> str:
    """Where a dependence curve is lowest and highest."""
    if not span(curve):
        return f"stays at {number(curve.average[0], digits)}"
    ends = sorted(curve.average.index(end(curve.average)) for end in (min, max))
    if curve.kind == "category":
        ends.sort(key=lambda at: curve.average[at])
    start, end = (f"{number(curve.average[at], digits)} ({_where(curve, at)})" for at in ends)
    return f"{'ranges' if curve.kind == 'category' else 'moves'} from {start} to {end}"


def steepest(curves: list[Dependence]) -> Dependence:
    return max(curves, key=span)
