"""The route of a model whose output is an intercept plus one term for each feature."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.models.routes import shap_reference
from audit.models.routes.route import Explainer, Rebuilt, Reference, Route, RowChange, feeding
from audit.results.attribution import ShapKind


@dataclass(frozen=True, eq=False)
class LinearRoute(Route):
    name = "linear"
    calls_only = False
    rebuilds = True
    continuous = True
    whole_background = True  # only its means are needed

    intercept: Floats  # (outputs,)
    terms: Callable[[pd.DataFrame, int], Floats]  # (rows, features): coefficient times value, for one output
    # The shap library's values by feature, given rows, an output and a background.
    linear_reference: Callable[[pd.DataFrame, int, pd.DataFrame], Reference]
    single_precision: bool = False

    def rebuilt(self, X: pd.DataFrame) -> Rebuilt:
        outputs, largest_sum = np.empty((len(X), len(self.intercept))), 0.0
        for output, intercept in enumerate(self.intercept):
            terms = self.terms(X, output)
            outputs[:, output] = intercept + terms.sum(axis=1)
            largest_sum = max(largest_sum, abs(intercept) + np.abs(terms).sum(axis=1).max())
        return Rebuilt.from_sums(outputs, 2 * X.shape[1], largest_sum)

    def replaced(
        self, X: pd.DataFrame, groups: Sequence[Sequence[int]], donors: pd.DataFrame, picks: Ints | None
    ) -> Iterator[Floats]:
        def group_terms(rows: pd.DataFrame) -> Floats:
            each = (self.terms(rows, output) for output in range(len(self.intercept)))
            return np.stack(
                [[terms[:, list(group)].sum(axis=1) for group in groups] for terms in each], axis=-1
            )

        outputs, own = self.rebuilt(X).outputs, group_terms(X)
        chosen = np.arange(len(donors))[:, None] if picks is None else picks
        for before, after in zip(own, own if donors is X else group_terms(donors), strict=True):
            yield outputs + (after[chosen] - before)

    def lorax(self) -> Explainer:
        return lambda X, output: (self.terms(X, output), float(self.intercept[output]))

    def shap(self, background: pd.DataFrame | None) -> tuple[Explainer, ShapKind]:
        assert background is not None

        def explain(X: pd.DataFrame, output: int) -> tuple[Floats, float]:
            means = self.terms(background, output).mean(axis=0)
            return self.terms(X, output) - means, float(self.intercept[output] + means.sum())

        return explain, "linear"

    def reference(self, X: pd.DataFrame, output: int, background: pd.DataFrame) -> Reference | str:
        return shap_reference.attempted(lambda: self.linear_reference(X, output, background))

    def second_opinion(
        self, X: pd.DataFrame, output: int, ours: Floats, background: pd.DataFrame | None
    ) -> tuple[Floats, Reference] | str:
        assert background is not None
        theirs = self.reference(X, output, background)
        return theirs if isinstance(theirs, str) else (ours, theirs)

    def fed(self, change: RowChange) -> Route:
        return replace(
            self, terms=feeding(self.terms, change), linear_reference=feeding(self.linear_reference, change)
        )

    def narrowed(self, kept: list[int]) -> Route:
        def linear_reference(X: pd.DataFrame, output: int, background: pd.DataFrame) -> Reference:
            found = self.linear_reference(X, output, background)
            return found._replace(values=found.values[:, kept])

        return replace(
            self, terms=lambda X, output: self.terms(X, output)[:, kept], linear_reference=linear_reference
        )
