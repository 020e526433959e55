"""The fitted results whose prediction is a link of coefficients times the columns of a design matrix."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from audit.arrays import Floats
from audit.models import links
from audit.models.glm_links import glm_link
from audit.models.libraries.family import (
    Family,
    LinearFamily,
    Term,
    Unsupported,
    descends_from,
    library_of,
    reading,
)
from audit.models.libraries.statsmodels.results import FittedResults

# By exact class, since subclasses such as the zero-inflated and smoothed models predict in other ways.
_FIXED_LINKS = {
    **dict.fromkeys(("OLS", "WLS", "GLS", "GLSAR", "QuantReg", "RLM", "MixedLM", "PHReg"), links.VALUE),
    **dict.fromkeys(("NegativeBinomial", "NegativeBinomialP", "GeneralizedPoisson"), links.log()),
    "Poisson": links.log(1.0),
    "Logit": links.logit(),
}
_OWN_LINKS = ("Probit", "MNLogit", "GLM", "GEE", "BetaModel")
_POWERS = {"Poisson": 1.0, "Gamma": 2.0, "InverseGaussian": 3.0}
_MANY_ROWS = 1_000  # from here on, building the terms one by one is the faster way


class LinearResults(FittedResults, LinearFamily):
    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        params = np.asarray(estimator.params, np.float64)
        # MNLogit has a column for each class but the first, whose score is zero.
        self.params = np.vstack([np.zeros(len(params)), params.T]) if params.ndim == 2 else params[None]
        self.link, notes = _link(self.model, len(self.params))
        self.notes = (*self.notes, *notes)
        # Each column's place among the params. Any that follow them are the distribution's, such as alpha.
        self.params_at = [at for at in range(len(self.design_names)) if at != self.constant]

    def weights(self) -> tuple[Floats, Floats]:
        intercept = np.zeros(len(self.params)) if self.constant is None else self.params[:, self.constant]
        return self.params[:, self.params_at], intercept

    def column_names(self) -> list[str]:
        return [self.design_names[at] for at in self.params_at]


class FormulaResults(LinearResults):
    """The design is kept by patsy or by formulaic, whichever read the formula."""

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        names = self.names() or []
        self.design_names, self.constant = list(self.design.column_names), None
        self.variables = names
        self.categories = {
            at for at, wanted in enumerate(self.inputs(len(names))) if wanted.kind == "category"
        }
        reads = {}  # by a term's place in the design: its name, its inputs and its columns
        for place, (term, span) in enumerate(self.design.term_slices.items()):
            codes = [factor.name() if hasattr(factor, "name") else factor.expr for factor in term.factors]
            if codes in ([], ["1"]):
                self.constant = span.start
            else:
                reads[place] = ":".join(codes), self._inputs_of(codes), span
        self.params_at = [at for at in range(len(self.design_names)) if at != self.constant]
        self.own_terms = {
            Term(name, inputs, tuple(map(self.params_at.index, range(span.start, span.stop)))): place
            for place, (name, inputs, span) in reads.items()
        }

    def _inputs_of(self, codes: list[str]) -> tuple[int, ...]:
        """The positions of the variables that a term reads, given its factors as the formula writes them."""
        names = self.variables
        found = [name for code in codes for name in ([code] if code in names else self.variables_in(code))]
        if not found:
            raise Unsupported(f"The formula's term {':'.join(codes)} names no column of the training data.")
        return tuple(map(names.index, dict.fromkeys(found)))

    @property
    def design(self) -> Any:
        """It isn't kept here, since patsy's can't be pickled. statsmodels builds its own again when it is loaded."""
        return getattr(self.model.data, "model_spec", None) or self.model.data.design_info

    def terms(self) -> list[Term]:
        return list(self.own_terms)

    def values(self, X: Any) -> Floats:
        if len(X) < _MANY_ROWS:
            return _matrix(self.design, X)[:, self.params_at]
        return self.some_values(X, range(len(self.params_at)))

    def some_values(self, X: Any, columns: Sequence[int]) -> Floats:
        return np.hstack(
            [self._term_values(X, term) for term in self.own_terms if term.columns[0] in columns]
        )

    def _term_values(self, X: pd.DataFrame, term: Term) -> Floats:
        """patsy looks up a category's level one cell at a time, so it gets each distinct row only once."""
        design = self.design.subset([list(self.design.term_slices)[self.own_terms[term]]])
        if self.categories.isdisjoint(term.inputs):
            return _matrix(design, X)
        inputs = [self.variables[at] for at in term.inputs]
        kinds = X.groupby(inputs, sort=False, dropna=False, observed=True).ngroup().to_numpy()
        chosen = np.empty(kinds.max() + 1, np.intp)
        chosen[kinds] = np.arange(len(X))
        return _matrix(design, X.iloc[chosen])[kinds]


def _matrix(design: Any, X: Any) -> Floats:
    if library_of(design) == "patsy":
        # By default it would drop the rows with blanks.
        return np.asarray(import_module("patsy").build_design_matrices([design], X, NA_action="raise")[0])
    return np.asarray(design.get_model_matrix(X, na_action="raise"), np.float64)


def _link(model: Any, scores: int) -> tuple[links.Link, Sequence[str]]:
    kind = type(model).__name__
    if kind in _FIXED_LINKS:
        return _FIXED_LINKS[kind], ()
    if kind == "MNLogit":
        return links.multinomial(scores), ()
    if kind == "Probit":
        return glm_link("probit", ndtri, ndtr, None)
    distribution = getattr(model, "family", None)
    link = (distribution or model).link
    name = link.power if descends_from(link, "Power") else type(link).__name__.lower()
    power = _POWERS.get(type(distribution).__name__, getattr(distribution, "var_power", None))
    return glm_link(name, link, link.inverse, power or None)


def family(estimator: Any, kind: str) -> Family:
    called = FittedResults(estimator)
    if type(called.model).__name__ not in (*_FIXED_LINKS, *_OWN_LINKS):
        return called
    try:
        with reading(called.library):
            return FormulaResults(estimator) if called.formula else LinearResults(estimator)
    except Unsupported as reason:
        called.why_unread = str(reason)
        return called
