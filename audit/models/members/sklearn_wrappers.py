"""Reads scikit-learn's wrappers, however they are nested, down to the estimators whose scores add up."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from audit.arrays import Floats
from audit.models import links
from audit.models.libraries.family import LinearFamily, Unsupported, reading
from audit.models.libraries.registry import Families, known_class
from audit.models.members.calibrators import calibrated, calibrated_method
from audit.models.members.responses import Response, added, averaged
from audit.models.wrappers import Selection, unwrap, wrapper_kind

INVERSE_LINK = "the inverse link"
_STRAIGHT = ("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler")
# Where a target's inverse transform is tried. All the usual ones take such numbers.
_TRIALS = np.array([[0.25], [0.5], [0.75]])
_VOTES = "It counts the decisions of the models inside it, and no contributions add up to a count of votes."


def response_of(estimator: Any, method: str, families: Families) -> Response:
    """What that method of the estimator returns, with one column for a binary model. Raises Unsupported."""
    steps, final = unwrap(estimator)
    if not (kind := wrapper_kind(final)):
        return _of_member(final, steps, method, families)
    with reading("scikit-learn"):
        return _WRAPPERS[kind](final, method, families).after(steps)


def _of_member(final: Any, steps: Sequence[Any], method: str, families: Families) -> Response:
    family = families.of(final)
    link, classes = family.link, len(getattr(family.interface(), "classes_", ()))
    if link is None:
        raise Unsupported(family.why_no_link)
    if method == "predict" and hasattr(final, "classes_") and not family.labels_unusable:
        raise Unsupported(_VOTES)
    scores = Response.of_member(final, steps, classes if classes > 2 else 1, link.units)
    if method != "decision_function":
        return scores.then(link.inverse, INVERSE_LINK) if link.inverse else scores
    if link.mix:
        raise Unsupported(f"{family.title} gives a score for each of its two classes.")
    return scores if link.scale == 1 else scores.then(lambda outputs: outputs / link.scale, None)


def mean_stage(count: int, noun: str, weights: Any = None) -> str:
    uneven = weights is not None and not np.allclose(weights, weights[0], rtol=1e-12, atol=0)
    return f"the {'weighted ' * uneven}mean of {count:,} {noun}"


def _mean(parts: list[Response], noun: str, weights: Any = None) -> Response:
    if weights is not None:
        parts = [part for part, weight in zip(parts, weights, strict=True) if weight]
        weights = [weight for weight in weights if weight]
    return parts[0] if len(parts) == 1 else averaged(parts, weights, mean_stage(len(parts), noun, weights))


def _calibrator(model: Any, method: str, families: Families) -> Response:
    if method != "predict_proba":
        raise Unsupported(_VOTES)
    folds = []
    for fold in model.calibrated_classifiers_:
        if len(fold.estimator.classes_) != len(model.classes_):
            raise Unsupported("One of its folds was fitted without some of the classes.")
        inner = response_of(fold.estimator, calibrated_method(fold.estimator), families)
        single = all(families.of(one.estimator).single_precision for one in inner.members)
        folds.append(calibrated(inner, fold, single))
    return _mean(folds, "folds")


def _voting(model: Any, method: str, families: Families) -> Response:
    if method == "predict" and hasattr(model, "classes_"):
        raise Unsupported(_VOTES)
    given = [1.0] * len(model.estimators) if model.weights is None else model.weights
    weights = [weight for (_, one), weight in zip(model.estimators, given, strict=True) if one != "drop"]
    # A member without weight counts for nothing, so it needn't be one that can be read.
    counted = [(one, weight) for one, weight in zip(model.estimators_, weights, strict=True) if weight]
    parts = [response_of(one, method, families) for one, _ in counted]
    return _mean(parts, "members", [weight for _, weight in counted])


def _bagging(model: Any, method: str, families: Families) -> Response:
    parts, selection = [], cache(Selection)  # members with the same columns share the step
    for one, columns in zip(model.estimators_, model.estimators_features_, strict=True):
        if not hasattr(one, method):
            raise Unsupported(_VOTES)
        if len(getattr(one, "classes_", ())) != len(getattr(model, "classes_", ())):
            raise Unsupported("One of the models inside it was fitted without some of the classes.")
        part = response_of(one, method, families)
        step = selection(tuple(columns.tolist()))
        own = [member._replace(steps=(step, *member.steps), shared=0) for member in part.members]
        parts.append(replace(part, members=tuple(own)))
    return _mean(parts, "bagged members").after([Selection()])


def _one_against_rest(model: Any, method: str, families: Families) -> Response:
    if method == "predict":
        raise Unsupported(_VOTES)
    parts = [response_of(one, method, families) for one in model.estimators_]
    if len(parts) == 1:
        return parts[0]
    joined = added(parts, list(np.eye(len(parts))[:, None]), 0.0, "one member for each class")
    joined = replace(joined, stages=joined.stages[:-1])
    if method == "decision_function":
        return joined
    # A member's probability for its class isn't the model's until it has been scaled.
    units = "score" if joined.units == "probability" else joined.units
    return joined.then(links.normalised, "scaling the classes' probabilities to add up to 1", units)


def _transformed_target(model: Any, method: str, families: Families) -> Response:
    inner, transformer = response_of(model.regressor_, method, families), model.transformer_

    def inverse(values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            flat = transformer.inverse_transform(np.array(values).reshape(-1, 1))
        return np.asarray(flat, np.float64).reshape(values.shape)

    function = getattr(transformer, "inverse_func", transformer)
    name = getattr(function, "__name__", type(function).__name__)
    stage = "the target's inverse transform" + (f" ({name})" if name.isidentifier() else "")
    if function is None:
        return inner
    if _is_straight(transformer) and not inner.value:
        start, one = inverse(np.array([0.0, 1.0]))
        return added([inner], [np.array([[one - start]])], start, stage)
    tried = inverse(_TRIALS).ravel()
    mapped = inner.then(inverse, stage, "score" if inner.value else "transformed_target")
    return replace(mapped, scale=(inner.scale, tried.tobytes())).turned(tried[-1] < tried[0])


def _is_straight(transformer: Any) -> bool:
    return known_class(transformer)[1] in _STRAIGHT and not getattr(transformer, "clip", False)


def _stacking(model: Any, method: str, families: Families) -> Response:
    scalers, final = unwrap(model.final_estimator_)
    family = families.of(final)
    if known_class(final)[0] != "sklearn" or not isinstance(family, LinearFamily):
        raise Unsupported(f"It combines the models inside it with a {family.title}, which isn't linear.")
    if not all(map(_is_straight, scalers)):
        raise Unsupported("It puts the scores of the models inside it through steps that aren't linear.")
    own = _of_member(final, (), method, families)
    weights, intercept = _unscaled(*family.weights(), scalers)
    methods = [how for how in model.stack_method_ if how != "drop"]
    parts = [response_of(one, how, families) for one, how in zip(model.estimators_, methods, strict=True)]
    stage = f"stacking {len(parts):,} members with {family.title}"
    *matrices, passed = np.split(weights.T, np.cumsum([part.outputs for part in parts]))
    matrices = [family.link.of_raw(matrix) for matrix in matrices]
    if len(passed):
        direct = _with_weights(final, passed.T)
        parts.append(Response.of_member(direct, (), own.outputs, own.units))
        matrices.append(np.eye(own.outputs))
    total = added(parts, matrices, family.link.of_raw(intercept[None])[0], stage)
    if not total.value:
        total = replace(total, units=own.units, scale=own.scale)
    return total.then(own, INVERSE_LINK if own.stages else None) if own.value else total


def _unscaled(weights: Floats, intercept: Floats, scalers: Sequence[Any]) -> tuple[Floats, Floats]:
    """The weights and intercepts that give the same scores from the columns before they are scaled."""
    for scaler in reversed(scalers):
        zero, one = np.asarray(scaler.transform(np.repeat([[0.0], [1.0]], weights.shape[1], axis=1)))
        weights, intercept = weights * (one - zero), intercept + weights @ zero
    return weights, intercept


def _with_weights(linear: Any, weights: Floats) -> Any:
    """A copy of a linear estimator that has these coefficients, and no intercept."""
    twin = copy.copy(linear)
    twin.coef_, twin.intercept_, twin.n_features_in_ = weights, np.zeros(len(weights)), weights.shape[1]
    vars(twin).pop("feature_names_in_", None)
    return twin


_WRAPPERS: dict[str, Callable[[Any, str, Families], Response]] = {
    "Calibrated": _calibrator,
    "Voting": _voting,
    "Bagging": _bagging,
    "OneVsRest": _one_against_rest,
    "TransformedTarget": _transformed_target,
    "Stacking": _stacking,
}
