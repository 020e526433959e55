"""The route of a model whose output is an intercept plus one term for each player."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

from audit.arrays import Floats, Ints
from audit.models.routes import shap_reference
from audit.models.routes.pair_terms import PairTerms, without_pairs
from audit.models.routes.population import Background, mean_over
from audit.models.routes.route import Explainer, Points, Rebuilt, Reference, Route, RowChange, feeding
from audit.results.attribution import ShapKind

# Takes rows, a function of their values that gives an array, and the columns that matter (None: all of them).
# The values are what the coefficients multiply, dense or sparse. They come in chunks, whose results are joined.
OnValues = Callable[[pd.DataFrame, Callable[[Any], Any], Ints | None], Any]


@dataclass(frozen=True, eq=False)
class LinearRoute(Route):
    name = "linear"
    calls_only = False
    rebuilds = True
    continuous = True
    whole_background = True  # only its means are needed
    shap_kind: ClassVar[ShapKind] = "linear"

    intercept: Floats  # (outputs,)
    weights: Floats  # (outputs, columns)
    by_player: Any  # sparse (columns, players), with a 1 for each column's player
    on_values: OnValues
    single_precision: bool = False

    def terms(self, X: pd.DataFrame, output: int) -> Floats:
        """(rows, players): each one's coefficients times its values."""
        spread = self._spreads[output]
        return self._on_columns(X, lambda values: _dense(values @ spread), self._owned)

    @cached_property
    def _owned(self) -> Ints:
        """The columns that belong to a player."""
        return np.flatnonzero(np.diff(self.by_player.indptr))

    @cached_property
    def _spreads(self) -> list[Any]:
        """For each output, sparse (owned columns, players), with each column's weight in its player's place."""
        return [
            sparse.csr_array(self.by_player.multiply(each[:, None]))[self._owned] for each in self.weights
        ]

    def _on_columns(self, X: pd.DataFrame, work: Callable[[Any], Any], columns: Ints) -> Any:
        """`work` on the values of these columns. Other columns aren't made."""
        if not len(columns):
            return work(np.zeros((len(X), 0)))
        return self.on_values(X, work, columns if len(columns) < self.by_player.shape[0] else None)

    def rebuilt(self, X: pd.DataFrame) -> Rebuilt:
        spreads = self._spreads

        def sums(values: Any) -> Floats:
            """Each row's outputs, and then the most that its terms' sizes add up to for any of them."""
            # SciPy would otherwise copy dense values to this layout for every output.
            values = values if sparse.issparse(values) else np.asfortranarray(values)
            found = np.zeros((values.shape[0], len(spreads) + 1))
            for output, (intercept, spread) in enumerate(zip(self.intercept, spreads, strict=True)):
                terms = _dense(values @ spread)
                found[:, output] = intercept + terms.sum(axis=1)
                found[:, -1] = np.maximum(found[:, -1], abs(intercept) + np.abs(terms).sum(axis=1))
            return found

        found = self._on_columns(X, sums, self._owned)
        return Rebuilt.from_sums(found[:, :-1], 2 * self.by_player.shape[1], found[:, -1].max())

    def replaced(
        self, X: pd.DataFrame, groups: Sequence[Sequence[int]], donors: pd.DataFrame, picks: Ints | None
    ) -> Iterator[Floats]:
        stored = self.by_player.tocsc()
        of_player = np.split(stored.indices, stored.indptr[1:-1])
        of_group = [sorted(column for player in group for column in of_player[player]) for group in groups]
        columns = np.array(sorted({column for members in of_group for column in members}), np.int64)
        outputs, own = self.rebuilt(X).outputs, self._values(X, columns)
        given = own if donors is X else self._values(donors, columns)
        chosen = np.arange(len(donors))[:, None] if picks is None else picks
        for members in of_group:
            places, weights = np.searchsorted(columns, members), self.weights[:, members]
            before = _weighted_sums(own[:, places], weights)
            after = before if given is own else _weighted_sums(given[:, places], weights)
            changed = np.empty((len(chosen), *outputs.shape))
            for replacement, rows in zip(changed, chosen, strict=True):
                np.subtract(after[rows], before, out=replacement)
                replacement += outputs
            yield changed

    def _values(self, X: pd.DataFrame, columns: Ints) -> Any:
        """Dense or sparse, and laid out so that a column is quick to take."""
        chunks = self._on_columns(X, _boxed, columns)
        if any(map(sparse.issparse, chunks)):
            return sparse.vstack([sparse.csr_array(chunk) for chunk in chunks], format="csc")
        return np.concatenate(chunks, out=np.empty((len(X), len(columns)), order="F"))

    def lorax(self) -> Explainer:
        return lambda X, output: (self.terms(X, output), float(self.intercept[output]))

    def shap(self, background: Background | None) -> tuple[Explainer, ShapKind]:
        means = (self.weights * self._means(background)) @ self.by_player

        def explain(X: pd.DataFrame, output: int) -> tuple[Floats, float]:
            return self.terms(X, output) - means[output], float(self.intercept[output] + means[output].sum())

        return explain, self.shap_kind

    def interactions(self, background: Background | None) -> PairTerms:
        return without_pairs(self.shap(background)[0], self.by_player.shape[1])

    def _means(self, background: Background | None) -> Floats:
        """Of each column's values."""
        assert background is not None
        return mean_over(background, self._column_sums)

    def _column_sums(self, X: pd.DataFrame, weights: Floats) -> Floats:
        chunks = self.on_values(X, _boxed, None)
        ends = np.cumsum([chunk.shape[0] for chunk in chunks])[:-1]
        parts = zip(chunks, np.split(weights, ends), strict=True)
        return np.sum([(chunk * part[:, None]).sum(axis=0) for chunk, part in parts], axis=0).ravel()

    def reference(self, X: pd.DataFrame, output: int, background: Background | None) -> Reference | str:
        """The shap library's values by player, or why there are none."""
        values, means = self.on_values(X, _dense, None), self._means(background)
        found = shap_reference.attempted(lambda: shap_reference.linear(self.weights[output], values, means))
        return found if isinstance(found, str) else found._replace(values=found.values @ self.by_player)

    def second_opinion(
        self, X: pd.DataFrame, output: int, ours: Floats, background: Background | None
    ) -> tuple[Floats, Reference] | str:
        theirs = self.reference(X, output, background)
        return theirs if isinstance(theirs, str) else (ours, theirs)

    def fed(self, change: RowChange) -> Route:
        return replace(self, on_values=feeding(self.on_values, change))

    def narrowed(self, kept: list[int]) -> Route:
        return replace(self, by_player=self.by_player[:, kept])


@dataclass(frozen=True, eq=False)
class ScorecardRoute(LinearRoute):
    """A linear model of binned features, which may also have a table of points."""

    name = "additive"  # type: ignore[assignment]
    continuous = False
    shap_kind = "additive"

    points: Points | None = None

    def fed(self, change: RowChange) -> Route:
        points = self.points and self.points._replace(of=feeding(self.points.of, change))
        return replace(self, on_values=feeding(self.on_values, change), points=points)

    def narrowed(self, kept: list[int]) -> Route:
        whole = self.points
        points = whole and whole._replace(of=lambda X: whole.of(X)[:, kept])
        return replace(self, by_player=self.by_player[:, kept], points=points)


def _weighted_sums(values: Any, weights: Floats) -> Floats:
    """(rows, outputs). A sparse product adds in one order on every processor, which BLAS doesn't."""
    if values.shape[1] == 1:
        return _dense(values) * weights.T
    return np.ascontiguousarray(_dense(values @ sparse.csr_array(weights.T)))


def _dense(values: Any) -> Floats:
    return values.toarray() if sparse.issparse(values) else values


def _boxed(values: Any) -> Any:
    """An array of one object, since sparse matrices can't be joined as arrays are."""
    box = np.empty(1, object)
    box[0] = values
    return box
