"""The route of a model whose output is an intercept plus one term for each player."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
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
        return self._sums(X, self.by_player, [output])[:, :, 0]

    def _sums(self, X: pd.DataFrame, by_group: Any, outputs: Sequence[int]) -> Floats:
        """(rows, groups, outputs): the terms of each group of columns. Other columns aren't made."""
        columns = np.flatnonzero(np.diff(by_group.indptr))
        if not len(columns):
            return np.zeros((len(X), by_group.shape[1], len(outputs)))
        spreads = [sparse.csr_array(by_group.multiply(self.weights[at][:, None]))[columns] for at in outputs]
        return self.on_values(
            X,
            lambda values: np.stack([_dense(values @ spread) for spread in spreads], axis=-1),
            columns if len(columns) < by_group.shape[0] else None,
        )

    def rebuilt(self, X: pd.DataFrame) -> Rebuilt:
        outputs, largest_sum = np.empty((len(X), len(self.intercept))), 0.0
        for output, intercept in enumerate(self.intercept):
            terms = self.terms(X, output)
            outputs[:, output] = intercept + terms.sum(axis=1)
            largest_sum = max(largest_sum, abs(intercept) + np.abs(terms).sum(axis=1).max())
        return Rebuilt.from_sums(outputs, 2 * self.by_player.shape[1], largest_sum)

    def replaced(
        self, X: pd.DataFrame, groups: Sequence[Sequence[int]], donors: pd.DataFrame, picks: Ints | None
    ) -> Iterator[Floats]:
        members = sparse.lil_array((self.by_player.shape[1], len(groups)))
        for at, group in enumerate(groups):
            members[list(group), at] = 1.0
        by_group, every = sparse.csr_array(self.by_player @ members), range(len(self.intercept))
        outputs, own = self.rebuilt(X).outputs, self._sums(X, by_group, every)
        given = own if donors is X else self._sums(donors, by_group, every)
        chosen = np.arange(len(donors))[:, None] if picks is None else picks
        for at in range(len(groups)):
            yield outputs + (given[:, at][chosen] - own[:, at])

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

        def sums(X: pd.DataFrame, weights: Floats) -> Floats:
            chunks = self.on_values(X, _boxed, None)
            ends = np.cumsum([chunk.shape[0] for chunk in chunks])[:-1]
            parts = zip(chunks, np.split(weights, ends), strict=True)
            return np.sum([(chunk * part[:, None]).sum(axis=0) for chunk, part in parts], axis=0).ravel()

        assert background is not None
        return mean_over(background, sums)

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


def _dense(values: Any) -> Floats:
    return values.toarray() if sparse.issparse(values) else values


def _boxed(values: Any) -> Any:
    """An array of one object, since sparse matrices can't be joined as arrays are."""
    box = np.empty(1, object)
    box[0] = values
    return box
