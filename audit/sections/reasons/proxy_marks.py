"""Which reasons rest on a feature that can stand in for a protected column."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from audit.errors import listing
from audit.sections.naming import label
from audit.sections.results import Results
from audit.sections.segments.result import is_clear
from audit.sections.tables import Row


class StandIn(NamedTuple):
    feature: str
    protected: str


def players_of(results: Results, factors: Iterable[str]) -> set[str]:
    """The features and derived features that these factors hold. A factor may be a pattern."""
    return {name for factor in factors for name in results.patterns.members.get(factor, [factor])}


def inputs_of(results: Results, players: Iterable[str]) -> set[str]:
    return {name for player in players for name in results.model.derived.get(player, [player])}


def proxies_among(results: Results, factors: Iterable[str]) -> list[StandIn]:
    """The clear proxies that these patterns, features or derived features hold or are made from."""
    return proxies_behind(results, players_of(results, factors))


def proxies_behind(results: Results, players: Collection[str]) -> list[StandIn]:
    # Runs of 0.1.0 have only the segments section's proxies.
    found = [StandIn(each.feature, each.protected) for each in results.evidence.proxies if is_clear(each)]
    for feature, columns in results.reasons.proxies.items() if results.reasons else ():
        found += [StandIn(feature, column) for column in columns]
    inputs = inputs_of(results, players)
    return [each for each in dict.fromkeys(found) if each.feature in inputs]


def proxy_note(results: Results, proxies: Iterable[StandIn]) -> str:
    """What the mark means, or nothing if no reason has it."""
    stands_for: dict[str, dict[str, None]] = {}
    for each in proxies:
        stands_for.setdefault(label(results, each.protected), {})[label(results, each.feature)] = None
    cases = "; ".join(f"{listing(features)} for {column}" for column, features in stands_for.items())
    return cases and f"‡ It rests on a feature that can stand in for a protected column: {cases}."


def proxy_cells(proxies: Collection[StandIn]) -> Row:
    """The protected columns, for a CSV table."""
    return {"proxy_for": ", ".join(sorted({each.protected for each in proxies}))} if proxies else {}
