"""glum's regressors, fitted on an array, on a frame with categories, or with a formula."""

import re
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy import sparse

from audit.arrays import Floats
from audit.models.glm_links import glm_link
from audit.models.libraries.family import Family, Input, LinearFamily, Term, descends_from, not_fitted
from audit.models.matrices import codes_in
from audit.models.steps import category


class GlumRegressor(LinearFamily):
    library = "glum"

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        link, distribution = estimator.link_instance, estimator.family_instance
        name: str | float = type(link).__name__.removesuffix("Link").lower()
        if name == "tweedie":
            name = "log" if link.power == 1 else 1 - link.power
        self.link, self.notes = glm_link(name, link.link, link.inverse, _tweedie_power(distribution))
        self.notes += (
            "glum keeps no offset, so the predictions here leave out any that it was fitted with.",
        )
        self.fits_shares = descends_from(distribution, "BinomialDistribution")
        self.says_regression = not self.fits_shares
        self.single_precision = estimator.coef_.dtype == np.float32

    def interface(self) -> Any:
        if self.fits_shares:
            return SimpleNamespace(classes_=(0, 1), predict_proba=self.estimator.predict)
        return self.estimator

    def raw(self, X: Any) -> Any:
        return self.estimator.linear_predictor(X)

    def weights(self) -> tuple[Floats, Floats]:
        intercept = np.array([self.estimator.intercept_], np.float64)
        return self.estimator.coef_[None].astype(np.float64), intercept

    def column_names(self) -> list[str]:
        return [str(name) for name in self.estimator.feature_names_]


class GlumOnColumns(GlumRegressor):
    """A number has one coefficient, and a category has one for each level."""

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.columns: dict[str, list[int]] = {}
        for at, name in enumerate(estimator.term_names_):
            self.columns.setdefault(str(name), []).append(at)
        # Newer versions keep the levels, and older ones the frame's types.
        levels = getattr(estimator, "categorical_levels_", None) or {
            name: dtype.categories
            for name, dtype in getattr(estimator, "feature_dtypes_", {}).items()
            if hasattr(dtype, "categories")
        }
        self.levels = {str(name): list(known) for name, known in levels.items()}

    def names(self) -> list[str] | None:
        return None if all(re.fullmatch(r"_col_\d+", name) for name in self.columns) else list(self.columns)

    def width(self) -> int:
        return len(self.columns)

    def inputs(self, width: int) -> Sequence[Input]:
        return [_input(self.levels.get(name)) for name in self.columns]

    def terms(self) -> list[Term] | None:
        terms = [Term(name, (at,), tuple(columns)) for at, (name, columns) in enumerate(self.columns.items())]
        return terms if self.levels else None

    def values(self, X: Any) -> Any:
        if not self.levels:
            return super().values(X)
        return sparse.hstack([self._encoded(X, term) for term in self.terms() or ()], format="csr")

    def _encoded(self, X: Any, term: Term) -> Any:
        cells, levels = X.iloc[:, term.inputs[0]], self.levels.get(term.name)
        if levels is None:
            return sparse.csr_array(cells.to_numpy(np.float64)[:, None])
        # A blank's column comes after the levels', if there is one.
        places = np.where(cells.isna(), len(levels), codes_in(levels, cells)) - self.estimator.drop_first
        rows = np.flatnonzero((places >= 0) & (places < len(term.columns)))
        return sparse.csr_array((np.ones(len(rows)), (rows, places[rows])), (len(X), len(term.columns)))


class GlumOnFormula(GlumRegressor):
    picks_by_name = True

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.spec = spec = estimator.X_model_spec_
        in_data = spec.variables_by_source.get("data", ())
        self.by_factor = {
            factor.expr: sorted(str(name) for name in names if name in in_data)
            for factor, names in spec.factor_variables.items()
        }
        self.reads = {
            term: list(dict.fromkeys(name for factor in term.factors for name in self.by_factor[factor.expr]))
            for term, columns in spec.term_indices.items()
            if columns
        }
        self.variables = list(dict.fromkeys(name for names in self.reads.values() for name in names))

    def names(self) -> list[str]:
        return self.variables

    def width(self) -> int:
        return len(self.variables)

    def inputs(self, width: int) -> Sequence[Input]:
        return [self._variable(name) for name in self.variables]

    def _variable(self, name: str) -> Input:
        """The levels of a factor such as C(age > 40) say nothing of its column's, so then the data decides."""
        factors = [factor for factor, names in self.by_factor.items() if name in names]
        itself = rf"{re.escape(name)}|C\(\s*`?{re.escape(name)}`?\s*(,.*)?\)"
        levels = [self.spec.encoder_state.get(factor, (None, {}))[1].get("categories") for factor in factors]
        if (
            all(re.fullmatch(itself, factor) for factor in factors)
            and len({each is None for each in levels}) == 1
        ):
            return _input(levels[0])
        return Input("unknown")

    def terms(self) -> list[Term]:
        return [
            Term(str(term), tuple(map(self.variables.index, names)), tuple(self.spec.term_indices[term]))
            for term, names in self.reads.items()
        ]

    def values(self, X: Any) -> Floats:
        return np.asarray(self.spec.get_model_matrix(X).toarray(), np.float64)

    def some_values(self, X: Any, columns: Sequence[int]) -> Floats:
        wanted = [term for term in self.reads if self.spec.term_indices[term][0] in columns]
        return np.hstack([self.spec.subset([term]).get_model_matrix(X).toarray() for term in wanted])


def _input(levels: Sequence[Any] | None) -> Input:
    return Input() if levels is None else category(np.asarray(levels))


def _tweedie_power(distribution: Any) -> float | None:
    powers = {"PoissonDistribution": 1.0, "GammaDistribution": 2.0, "InverseGaussianDistribution": 3.0}
    return powers.get(type(distribution).__name__) or getattr(distribution, "power", None) or None


def family(estimator: Any, kind: str) -> Family | None:
    if not descends_from(estimator, "GeneralizedLinearRegressorBase"):
        return None
    if not hasattr(estimator, "coef_"):
        raise not_fitted(estimator)
    return GlumOnFormula(estimator) if hasattr(estimator, "X_model_spec_") else GlumOnColumns(estimator)
