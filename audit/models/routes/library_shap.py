"""The route of trees that the kernels can't read, but whose library gives exact SHAP values."""

from dataclasses import dataclass

import pandas as pd

from audit.arrays import Floats
from audit.models.routes.route import (
    FEWEST_EXACT_SHAP_ROWS,
    NO_SECOND_COMPUTATION,
    Explainer,
    Method,
    Reference,
    Route,
    RowChange,
    feeding,
)
from audit.results.attribution import ShapKind


@dataclass(frozen=True, eq=False)
class LibraryRoute(Route):
    """The library's values are path-dependent. Against a background, the model can only be called."""

    name = "library"
    calls_only = False
    needs_background = False

    own_shap: Explainer

    def default_rows(self, method: Method, interventional: bool = False) -> int:
        exact = method == "shap" and not interventional
        return FEWEST_EXACT_SHAP_ROWS if exact else super().default_rows(method)

    def shap(self, background: pd.DataFrame | None) -> tuple[Explainer, ShapKind] | None:
        return (self.own_shap, "library") if background is None else None

    def second_opinion(
        self, X: pd.DataFrame, output: int, ours: Floats, background: pd.DataFrame | None
    ) -> tuple[Floats, Reference] | str:
        if background is None:
            return NO_SECOND_COMPUTATION.format("the model's own library")
        return super().second_opinion(X, output, ours, background)

    def fed(self, change: RowChange) -> Route:
        return LibraryRoute(feeding(self.own_shap, change))

    def narrowed(self, kept: list[int]) -> Route:
        def own_shap(X: pd.DataFrame, output: int) -> tuple[Floats, float]:
            values, base = self.own_shap(X, output)
            return values[:, kept], base

        return LibraryRoute(own_shap)
