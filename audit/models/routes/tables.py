"""The route of a model whose output is an intercept plus terms that are looked up by the bins of their inputs."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.models.routes.pair_terms import PairTerms
from audit.models.routes.population import Background, mean_over
from audit.models.routes.route import (
    NO_SECOND_COMPUTATION,
    Explainer,
    Rebuilt,
    Reference,
    Route,
    RowChange,
    feeding,
)
from audit.results.attribution import ShapKind

Players = tuple[int, ...]  # ascending positions
# What some players are credited with: tables' positions, each with a value for every cell and output.
Credits = list[tuple[int, Floats]]


class LookUp(NamedTuple):
    """One term."""

    scores: Floats  # an axis for each input, and a last one for the outputs
    owners: tuple[int, ...]  # each axis's player
    first_axis: int  # where its axes start among the columns of the rows' bins

    @property
    def players(self) -> Players:
        return tuple(sorted(set(self.owners)))

    @property
    def flat(self) -> Floats:
        return self.scores.reshape(-1, self.scores.shape[-1])

    def cells(self, bins: Ints, players: Collection[int] | None = None) -> Ints:
        """Each row's place in `flat`; or the part of that number which comes from these players' axes."""
        cells = np.zeros(len(bins), np.intp)
        for axis, owner in enumerate(self.owners):
            cells *= self.scores.shape[axis]
            if players is None or owner in players:
                cells += bins[:, self.first_axis + axis]
        return cells

    def dividends(self, shares: Floats) -> dict[Players, Floats]:
        """What each set of its players adds beyond all smaller sets (Harsanyi's dividends), for every cell.

        A set's worth is the term's mean when those players keep the cell's bins and the others take a
        background row's. `shares` is the share of the background in each cell.
        """
        shares = shares.reshape(*self.scores.shape[:-1], 1)
        found: dict[Players, Floats] = {}
        for size in range(len(self.players) + 1):
            for known in combinations(self.players, size):
                kept = tuple(axis for axis, owner in enumerate(self.owners) if owner in known)
                free = tuple(axis for axis, owner in enumerate(self.owners) if owner not in known)
                worth = (self.scores * shares.sum(axis=kept, keepdims=True)).sum(axis=free, keepdims=True)
                found[known] = worth - sum(part for inside, part in found.items() if set(inside) < set(known))
        return {
            known: np.broadcast_to(part, self.scores.shape).reshape(self.flat.shape)
            for known, part in found.items()
        }


@dataclass(frozen=True, eq=False)
class TableRoute(Route):
    name = "additive"
    calls_only = False
    rebuilds = True
    whole_background = True  # only its share in each cell is needed

    intercept: Floats  # (outputs,)
    tables: Sequence[LookUp]
    bins: Callable[[pd.DataFrame], Ints]  # (rows, the axes of all the tables)
    players: int

    def uses(self, player: int) -> bool:
        return any(player in table.owners and table.scores.any() for table in self.tables)

    def split_values(self, X: pd.DataFrame) -> Floats:
        return self.bins(X).astype(np.float64)

    def rebuilt(self, X: pd.DataFrame) -> Rebuilt:
        largest_sum = np.abs(self.intercept).max() + sum(np.abs(table.scores).max() for table in self.tables)
        return Rebuilt.from_sums(self._outputs(self.bins(X)), len(self.tables), largest_sum)

    def _outputs(self, bins: Ints) -> Floats:
        outputs = np.tile(self.intercept, (len(bins), 1))
        for table in self.tables:
            outputs += table.flat[table.cells(bins)]
        return outputs

    def replaced(
        self, X: pd.DataFrame, groups: Sequence[Sequence[int]], donors: pd.DataFrame, picks: Ints | None
    ) -> Iterator[Floats]:
        own = self.bins(X)
        given, outputs = own if donors is X else self.bins(donors), self._outputs(own)
        chosen = np.arange(len(donors))[:, None] if picks is None else picks
        for group in map(set, groups):
            changed = np.repeat(outputs[None], len(chosen), axis=0)
            for table in self.tables:
                if not group.isdisjoint(table.owners):
                    before = table.cells(own)
                    after = before - table.cells(own, group) + table.cells(given, group)[chosen]
                    changed += table.flat[after] - table.flat[before]
            yield changed

    def lorax(self) -> Explainer:
        """Each term as it stands. One of several players is shared equally between them."""
        credits: dict[Players, Credits] = defaultdict(list)
        for at, table in enumerate(self.tables):
            for player in table.players:
                credits[player,].append((at, table.flat / len(table.players)))
        return self._explainer(credits, self.intercept)

    def shap(self, background: Background | None) -> tuple[Explainer, ShapKind]:
        credits = self._shapley(background, largest=1)
        means = sum(values[0] for _, values in credits.get((), ()))
        return self._explainer(credits, self.intercept + means), "additive"

    def interactions(self, background: Background | None) -> PairTerms:
        credits = self._shapley(background, largest=2)
        listed = sorted({*((player,) for player in range(self.players)), *credits} - {()})
        pairs = np.array([(players[0], players[-1]) for players in listed])
        return PairTerms(pairs, lambda X, output: self._look_up(credits, listed, X, output))

    def _shapley(self, background: Background | None, largest: int) -> dict[Players, Credits]:
        """The base, each player's Shapley value and, with `largest` 2, each pair's Shapley interaction index.

        A dividend goes in equal parts to its players. For a pair, the two count as one of them.
        """
        assert background is not None
        ends = np.cumsum([len(table.flat) for table in self.tables])
        shares = np.split(mean_over(background, self._weight_by_cell), ends[:-1])
        credits: dict[Players, Credits] = defaultdict(list)
        for at, table in enumerate(self.tables):
            dividends = table.dividends(shares[at])
            credits[()].append((at, dividends[()]))
            for players in dividends:
                if 0 < len(players) <= largest:
                    parts = [
                        part / (len(known) - len(players) + 1)
                        for known, part in dividends.items()
                        if set(players) <= set(known)
                    ]
                    credits[players].append((at, np.sum(parts, axis=0)))
        return credits

    def _weight_by_cell(self, X: pd.DataFrame, weights: Floats) -> Floats:
        bins = self.bins(X)
        sums = [np.bincount(table.cells(bins), weights, len(table.flat)) for table in self.tables]
        return np.concatenate([np.empty(0), *sums])

    def _explainer(self, credits: dict[Players, Credits], base: Floats) -> Explainer:
        each: list[Players] = [(player,) for player in range(self.players)]
        return lambda X, output: (self._look_up(credits, each, X, output).T, float(base[output]))

    def _look_up(
        self, credits: dict[Players, Credits], wanted: Sequence[Players], X: pd.DataFrame, output: int
    ) -> Floats:
        """(wanted, rows)"""
        bins = self.bins(X)
        cells = [table.cells(bins) for table in self.tables]
        found = np.zeros((len(wanted), len(X)))
        for row, players in zip(found, wanted, strict=True):
            for at, values in credits.get(players, ()):
                row += values[cells[at], output]
        return found

    def second_opinion(
        self, X: pd.DataFrame, output: int, ours: Floats, background: Background | None
    ) -> tuple[Floats, Reference] | str:
        return NO_SECOND_COMPUTATION.format("the model's own tables of terms")

    def fed(self, change: RowChange) -> Route:
        return replace(self, bins=feeding(self.bins, change))

    def narrowed(self, kept: list[int]) -> Route:
        tables = [table._replace(owners=tuple(map(kept.index, table.owners))) for table in self.tables]
        return replace(self, tables=tables, players=len(kept))
