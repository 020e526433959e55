"""Pipelines, searches and other wrappers, and the estimators inside them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from audit.models.libraries.registry import known_class

# Wrappers whose scores are those of the estimator in this attribute.
_TRANSPARENT = {
    "GridSearchCV": "best_estimator_",
    "RandomizedSearchCV": "best_estimator_",
    "HalvingGridSearchCV": "best_estimator_",
    "HalvingRandomSearchCV": "best_estimator_",
    "TunedThresholdClassifierCV": "estimator_",
    "FixedThresholdClassifier": "estimator_",
    "FrozenEstimator": "estimator",
}
# How the names of the wrappers that change or combine their estimators' scores begin.
_COMBINING = ("Calibrated", "TransformedTarget", "Voting", "Stacking", "OneVsRest", "Bagging")


class Selection:
    """The step by which bagging hands some of its columns, as an array, to one of its members."""

    def __init__(self, places: tuple[int, ...] | None = None) -> None:
        """Without `places` it hands on all the columns."""
        self.places = slice(None) if places is None else list(places)

    def transform(self, X: Any) -> Any:
        return (X.tocsr() if sparse.issparse(X) else np.asarray(X))[:, self.places]


def is_pipeline(thing: Any) -> bool:
    return known_class(thing)[1] == "Pipeline" or type(thing).__module__ == "imblearn.pipeline"


def unwrap(estimator: Any) -> tuple[list[Any], Any]:
    """The preprocessing steps in order, and the estimator that they feed."""
    if is_pipeline(estimator):
        *steps, last = (step for _, step in estimator.steps)
        inner, final = unwrap(last)
        # This leaves out "passthrough", and samplers, which act only in training.
        return [step for step in steps if hasattr(step, "transform")] + inner, final
    only = wrapped(estimator)
    return ([], estimator) if only is None else unwrap(only)


def through(steps: Iterable[Any], X: Any) -> Any:
    """What the steps make of `X`, one after another."""
    for step in steps:
        X = step.transform(X)
    return X


def wrapped(estimator: Any) -> Any:
    """The estimator whose scores a search or the like passes on; None for anything else."""
    return getattr(estimator, _TRANSPARENT.get(known_class(estimator)[1], ""), None)


def wrapper_kind(estimator: Any) -> str | None:
    library, kind = known_class(estimator)
    return next((start for start in _COMBINING if library == "sklearn" and kind.startswith(start)), None)


def members(estimator: Any) -> list[Any]:
    """The fitted models to which a wrapper hands its input unchanged, which bagging doesn't."""
    kind = wrapper_kind(estimator)
    if kind == "Calibrated":
        return [calibrated.estimator for calibrated in estimator.calibrated_classifiers_]
    if kind == "TransformedTarget":
        return [estimator.regressor_]
    return list(estimator.estimators_) if kind in ("Voting", "Stacking", "OneVsRest") else []
