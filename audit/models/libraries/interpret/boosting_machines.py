"""Explainable boosting machines, whose terms are tables over the bins of one or a few features."""

import copy
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.models import links
from audit.models.libraries.family import (
    Family,
    Input,
    TableFamily,
    TermTable,
    Unsupported,
    descends_from,
    not_fitted,
)

_POWERS = {"poisson_deviance": 1.0, "gamma_deviance": 2.0, "tweedie_deviance": 1.5}


class BoostingMachine(TableFamily):
    library = "InterpretML"

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.link = _link(estimator)
        self.shapes = [scores.shape[: len(term)] for term, scores in self._terms()]
        # A copy whose tables hold their own cells' numbers makes the library say which bins a row is in.
        self.numbered = copy.copy(estimator)
        self.numbered.term_scores_ = [
            np.arange(np.prod(shape), dtype=float).reshape(shape) for shape in self.shapes
        ]
        self.numbered.intercept_ = 0.0

    def _terms(self) -> Any:
        return zip(self.estimator.term_features_, self.estimator.term_scores_, strict=True)

    def names(self) -> list[str] | None:
        # It makes up such names for the columns of an array.
        names = [str(name) for name in self.estimator.feature_names_in_]
        return None if all(re.fullmatch(r"feature_\d{4,}", name) for name in names) else names

    def width(self) -> int:
        return len(self.estimator.feature_names_in_)

    def inputs(self, width: int) -> Sequence[Input]:
        # It keeps a category's levels as text, whatever their type was, and matches cells by their text.
        return [
            Input("category", tuple(binnings[0]), "objects")
            if binnings and isinstance(binnings[0], dict)
            else Input("number" if kind == "continuous" else "unknown")
            for kind, binnings in zip(self.estimator.feature_types_in_, self.estimator.bins_, strict=True)
        ]

    def raw(self, X: Any) -> Any:
        if hasattr(self.estimator, "decision_function"):
            return self.estimator.decision_function(X)
        return self.estimator.eval_terms(X).sum(axis=1) + self.estimator.intercept_

    def tables(self) -> tuple[list[TermTable], Floats]:
        tables = [
            TermTable(tuple(map(int, term)), np.reshape(scores, (*shape, -1)))
            for (term, scores), shape in zip(self._terms(), self.shapes, strict=True)
        ]
        return tables, np.ravel(self.estimator.intercept_).astype(np.float64)

    def bins(self, X: Any) -> Ints:
        cells = self.numbered.eval_terms(X).astype(np.intp)
        axes = [
            axis for at, shape in enumerate(self.shapes) for axis in np.unravel_index(cells[:, at], shape)
        ]
        return np.array(axes, np.intp).reshape(len(axes), len(cells)).T


def _link(estimator: Any) -> links.Link:
    if estimator.link_ == "log":
        objective, _, settings = str(estimator.objective).partition(":")
        given = re.search(r"variance_power\s*=\s*([\d.]+)", settings)
        return links.log(float(given[1]) if given else _POWERS.get(objective.strip()))
    known = {"identity": links.VALUE, "logit": links.logit(), "mlogit": links.SOFTMAX}
    if estimator.link_ not in known:
        raise Unsupported(f"The model's link, {estimator.link_}, isn't one that can be read.")
    return known[estimator.link_]


def family(estimator: Any, kind: str) -> Family | None:
    if not descends_from(estimator, "EBMModel"):
        return None
    if not hasattr(estimator, "term_scores_"):
        raise not_fitted(estimator)
    return BoostingMachine(estimator) if hasattr(estimator, "eval_terms") else None
