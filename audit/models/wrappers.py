"""Pipelines, searches and other wrappers, and the estimators inside them."""

from typing import Any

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


def is_pipeline(thing: Any) -> bool:
    return known_class(thing)[1] == "Pipeline" or type(thing).__module__ == "imblearn.pipeline"


def unwrap(estimator: Any) -> tuple[list[Any], Any]:
    """The preprocessing steps in order, and the estimator that they feed."""
    if is_pipeline(estimator):
        *steps, last = (step for _, step in estimator.steps)
        inner, final = unwrap(last)
        # This leaves out "passthrough", and samplers, which act only in training.
        return [step for step in steps if hasattr(step, "transform")] + inner, final
    kind = known_class(estimator)[1]
    if kind in _TRANSPARENT and hasattr(estimator, _TRANSPARENT[kind]):
        return unwrap(getattr(estimator, _TRANSPARENT[kind]))
    return [], estimator


def members(estimator: Any) -> list[Any]:
    """The fitted models to which an opaque wrapper hands its input unchanged."""
    kind = known_class(estimator)[1]
    if kind == "CalibratedClassifierCV":
        return [calibrated.estimator for calibrated in estimator.calibrated_classifiers_]
    if kind == "TransformedTargetRegressor":
        return [estimator.regressor_]
    if kind.startswith(("Voting", "Stacking", "OneVsRest")):
        return list(estimator.estimators_)
    return []
