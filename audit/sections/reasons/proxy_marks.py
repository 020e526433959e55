"""Which reasons rest on a feature that can stand in for a protected column."""

from collections.abc import Collection, Iterable

from audit.errors import listing
from audit.sections.naming import label
from audit.sections.results import Results
from audit.sections.segments.result import Proxy, is_clear
from audit.sections.tables import Row


def proxies_among(results: Results, factors: Iterable[str]) -> list[Proxy]:
    """The clear proxies that these patterns, features or derived features hold or are made from."""
    players = {name for factor in factors for name in results.patterns.members.get(factor, [factor])}
    return proxies_behind(results, players)


def proxies_behind(results: Results, players: Collection[str]) -> list[Proxy]:
    inputs = {name for player in players for name in results.model.derived.get(player, [player])}
    return [each for each in results.evidence.proxies if each.feature in inputs and is_clear(each)]


def proxy_note(results: Results, proxies: Iterable[Proxy]) -> str:
    """What the mark means, or nothing if no reason has it."""
    stands_for: dict[str, dict[str, None]] = {}
    for each in proxies:
        stands_for.setdefault(label(results, each.protected), {})[label(results, each.feature)] = None
    cases = "; ".join(f"{listing(features)} for {column}" for column, features in stands_for.items())
    return cases and f"‡ It rests on a feature that can stand in for a protected column: {cases}."


def proxy_cells(proxies: Collection[Proxy]) -> Row:
    """The protected columns, for a CSV table."""
    return {"proxy_for": ", ".join(sorted({each.protected for each in proxies}))} if proxies else {}
