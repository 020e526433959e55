"""The route of a sum of trees, which the compiled kernels walk."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.models.routes import shap_reference
from audit.models.routes.pair_terms import PairTerms
from audit.models.routes.route import (
    FAST_ROWS,
    FEWEST_EXACT_SHAP_ROWS,
    Explainer,
    Method,
    Rebuilt,
    Reference,
    Route,
    RowChange,
    RowFunction,
    TreeSize,
    feeding,
)
from audit.results.attribution import ShapKind
from audit.trees import paths
from audit.trees.ensemble import Ensemble
from audit.trees.interactions import meetings, pair_values
from audit.trees.interventional import interventional
from audit.trees.shap import path_dependent
from audit.trees.what_if import what_if

_SHAP_NODE_VISITS = 5_000_000_000
_OTHER_MODE = " (path-dependent values, as its interventional mode can't be used here)"


def affordable_shap_rows(nodes: int) -> int:
    """How many rows get path-dependent values by default, for trees with this many nodes in all."""
    affordable, counts = _SHAP_NODE_VISITS // max(nodes, 1), (FEWEST_EXACT_SHAP_ROWS, 5_000, 10_000)
    return next((count for count in counts if count >= affordable), FAST_ROWS)


@dataclass(frozen=True, eq=False)
class TreeRoute(Route):
    name = "trees"
    calls_only = False
    rebuilds = True
    needs_background = False  # trees keep how many training rows went each way

    ensemble: Ensemble
    encode: RowFunction  # C-ordered, with one column for each of `ensemble.columns`
    owner: Ints  # for each of those columns, the one player that it belongs to
    players: int
    path_reference: Callable[[pd.DataFrame, int], Reference]  # other people's path-dependent values
    single_precision: bool = False

    @property
    def size(self) -> TreeSize:
        return TreeSize(len(self.ensemble.depths), len(self.ensemble.nodes), self.ensemble.depth)

    def default_rows(self, method: Method, interventional: bool = False) -> int:
        if method != "shap":
            return FAST_ROWS
        return FEWEST_EXACT_SHAP_ROWS if interventional else affordable_shap_rows(len(self.ensemble.nodes))

    def uses(self, player: int) -> bool:
        return player in self.owner

    def split_values(self, X: pd.DataFrame) -> Floats:
        return self.encode(X)

    def rebuilt(self, X: pd.DataFrame) -> Rebuilt:
        outputs, peak = paths.predict_with_peak(self.ensemble, self.encode(X))
        largest_sum = peak + np.abs(self.ensemble.offset).max()
        return Rebuilt.from_sums(outputs, len(self.ensemble.trees_for(0)), largest_sum)

    def replaced(
        self, X: pd.DataFrame, groups: Sequence[Sequence[int]], donors: pd.DataFrame, picks: Ints | None
    ) -> Iterator[Floats]:
        encoded = self.encode(X)
        given = encoded if donors is X else self.encode(donors)
        group_of = np.full(self.players, -1)
        for number, group in enumerate(groups):
            group_of[list(group)] = number
        yield from what_if(self.ensemble, encoded, group_of[self.owner], len(groups), given, picks)

    def lorax(self) -> Explainer:
        return self._lorax

    def _lorax(self, X: pd.DataFrame, output: int) -> tuple[Floats, float]:
        values = paths.lorax(self.ensemble, self.encode(X), output, self.owner, self.players)
        return values, self.ensemble.base(output)

    def shap(self, background: pd.DataFrame | None) -> tuple[Explainer, ShapKind]:
        if background is None:
            return partial(self._shap, None), "path_dependent"
        return partial(self._shap, _Background(self, background)), "interventional"

    def _shap(
        self, background: "_Background | None", X: pd.DataFrame, output: int, by_column: bool = False
    ) -> tuple[Floats, float]:
        """By player or, with `by_column`, with each encoded column as a player of its own."""
        ensemble, encoded = self.ensemble, self.encode(X)
        players = (np.arange(len(self.owner)), len(self.owner)) if by_column else (self.owner, self.players)
        if background is None:
            return path_dependent(ensemble, encoded, output, *players), ensemble.base(output)
        return interventional(ensemble, encoded, background.encoded, output, *players), background.bases[
            output
        ]

    def interactions(self, background: pd.DataFrame | None) -> PairTerms:
        met = meetings(self.ensemble, self.owner)
        return PairTerms(met.pairs, lambda X, output: pair_values(self.ensemble, self.encode(X), output, met))

    def reference(self, X: pd.DataFrame, output: int, background: pd.DataFrame | None) -> Reference | str:
        """Other people's values, with one for each encoded column; or why there are none."""
        if background is None:
            return shap_reference.attempted(lambda: self.path_reference(X, output))
        return shap_reference.attempted(
            lambda: shap_reference.interventional(
                self.ensemble, self.encode(X), output, self.encode(background)
            )
        )

    def second_opinion(
        self, X: pd.DataFrame, output: int, ours: Floats, background: pd.DataFrame | None
    ) -> tuple[Floats, Reference] | str:
        theirs = self.reference(X, output, background)
        other_mode = isinstance(theirs, str) and background is not None
        if other_mode:
            background, theirs = None, self.reference(X, output, None)
        if isinstance(theirs, str):
            return theirs
        if other_mode:
            theirs = theirs._replace(against=theirs.against + _OTHER_MODE)
        # shap can't treat a feature's several columns as one player, so the kernels also explain column by
        # column for this comparison.
        if other_mode or len(np.unique(self.owner)) < len(self.owner):
            behind = None if background is None else _Background(self, background)
            return self._shap(behind, X, output, by_column=True)[0], theirs
        by_feature = np.zeros_like(ours)
        by_feature[:, self.owner] = theirs.values
        return ours, theirs._replace(values=by_feature)

    def fed(self, change: RowChange) -> Route:
        return replace(
            self, encode=feeding(self.encode, change), path_reference=feeding(self.path_reference, change)
        )

    def narrowed(self, kept: list[int]) -> Route:
        return replace(self, owner=np.searchsorted(kept, self.owner), players=len(kept))


@dataclass
class _Background:
    """Rows that are encoded and scored once, however many rows and classes are explained against them."""

    route: TreeRoute
    rows: pd.DataFrame

    @cached_property
    def encoded(self) -> Floats:
        return self.route.encode(self.rows)

    @cached_property
    def bases(self) -> list[float]:
        return [float(outputs.mean()) for outputs in paths.predict(self.route.ensemble, self.encoded).T]
