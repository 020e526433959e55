"""scikit-learn's linear and generalised linear models."""

from typing import Any

import numpy as np
from scipy import sparse

from audit.arrays import Floats
from audit.models import links
from audit.models.libraries.family import LinearFamily

_ELSEWHERE = ("LinearSVC", "LinearSVR", "LinearDiscriminantAnalysis")


def family(estimator: Any, kind: str) -> LinearFamily | None:
    from sklearn import linear_model

    linear = kind in _ELSEWHERE or (hasattr(linear_model, kind) and kind != "SGDOneClassSVM")
    return LinearModel(estimator, kind) if linear and hasattr(estimator, "coef_") else None


class LinearModel(LinearFamily):
    def __init__(self, estimator: Any, kind: str) -> None:
        super().__init__(estimator)
        self.link = _link(estimator, kind)
        self.single_precision = estimator.coef_.dtype == np.float32

    def raw(self, X: Any) -> Any:
        if hasattr(self.estimator, "classes_"):
            return self.estimator.decision_function(X)
        return super().raw(X)

    def weights(self) -> tuple[Floats, Floats]:
        stored = self.estimator.coef_
        weights = np.atleast_2d(stored.toarray() if sparse.issparse(stored) else stored).astype(np.float64)
        intercept = np.zeros(len(weights)) + np.ravel(self.estimator.intercept_)
        return weights, intercept


def _link(model: Any, kind: str) -> links.Link:
    if not hasattr(model, "classes_"):
        if kind == "TweedieRegressor" and (model.link == "log" or (model.link == "auto" and model.power > 0)):
            return links.log(float(model.power))
        return {"PoissonRegressor": links.log(1.0), "GammaRegressor": links.log(2.0)}.get(kind, links.VALUE)
    if not hasattr(model, "predict_proba"):
        return links.MARGIN
    if getattr(model, "loss", None) == "modified_huber":
        return links.Link("margin", lambda margins: links.normalised((np.clip(margins, -1, 1) + 1) / 2))
    scheme = getattr(model, "multi_class", None)
    if len(model.classes_) == 2:
        # A multinomial fit of two classes scores them as minus and plus the decision function.
        return links.logit(2.0 if scheme == "multinomial" else 1.0)
    separate = kind == "SGDClassifier" or scheme == "ovr" or getattr(model, "solver", None) == "liblinear"
    return links.ONE_AGAINST_REST if separate else links.SOFTMAX
