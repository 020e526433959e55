"""scikit-learn's scorers, bound to the model's classes, on many sets of predictions at once."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.errors import InputError, suggest
from audit.stats.areas import areas_under_curves
from audit.stats.intervals import ratio_of_sums
from audit.stats.losses import given_probability, log_loss, pinball, r2_terms, unit_deviance
from audit.stats.policy import Policy, decisions
from audit.stats.sampling import shares

DEVIANCES = {1.0: "neg_mean_poisson_deviance", 2.0: "neg_mean_gamma_deviance"}
TWEEDIE = "neg_mean_tweedie_deviance"  # at the model's own power
PINBALL = "neg_pinball_loss"  # at the model's own quantile

# Takes (sets, rows[, classes]) scores. Gives each set's metric and, where known, each row's influence on it.
Metric = Callable[[Floats], tuple[Floats, Floats | None]]


@dataclass(frozen=True)
class Scorer:
    measure: Metric
    on_decisions: bool = False  # it judges the classes decided, not the scores


class UndefinedMetric(InputError):
    """The metric exists, but has no value on these rows."""


def default_metric(policy: Policy) -> str:
    if policy.task == "binary":
        return "roc_auc"
    if policy.task == "multiclass":
        return "neg_log_loss" if policy.probabilistic else "accuracy"
    if policy.quantile is not None:
        return PINBALL
    return "r2" if policy.tweedie_power is None else DEVIANCES.get(policy.tweedie_power, TWEEDIE)


def make_scorer(
    name: str, policy: Policy, y: Floats, weight: Floats | None, exposure: Floats | None, scores: Floats
) -> Scorer:
    """The scorer called `name`, for these rows. It is tried once on `scores`, the model's own for them."""
    if policy.why_unjudged:
        raise UndefinedMetric(policy.why_unjudged)
    truth = (y == policy.positive).astype(np.float64) if policy.task == "binary" else y
    share = shares(weight, len(y))
    fast = _fast_measure(name, policy, truth, share)
    scorer = Scorer(fast) if fast else _from_scikit_learn(name, policy, truth, weight, scores)
    measure = scorer.measure
    if exposure is not None:
        scorer = Scorer(lambda rates: measure(rates * exposure))
    with np.errstate(all="ignore"):
        if not np.isfinite(scorer.measure(scores[None])[0]).all():
            cause = "do their labels vary enough?"
            if "deviance" in name:
                cause = "an outcome or a prediction is outside the range that it allows."
            raise UndefinedMetric(f"The metric {name} has no value on these rows; {cause}")
    return scorer


def _fast_measure(name: str, policy: Policy, y: Floats, share: Floats) -> Metric | None:
    """The metrics that are computed here, with their influences; None for those left to scikit-learn."""
    powers = {name: power for power, name in DEVIANCES.items()} | {TWEEDIE: policy.tweedie_power}
    if policy.task == "regression":
        if name == "r2":
            return partial(_r2, y, share)
        if name == "neg_mean_squared_error":
            return _mean_loss(lambda scores: (scores - y) ** 2, share)
        if name == "neg_mean_absolute_error":
            return _mean_loss(lambda scores: np.abs(scores - y), share)
        if name == PINBALL and policy.quantile is not None:
            return _mean_loss(partial(pinball, y, policy.quantile), share)
        if (power := powers.get(name)) is not None:
            return _mean_loss(partial(unit_deviance, y, power), share)
    elif name == "roc_auc" and policy.task == "binary":
        return partial(areas_under_curves, y * share, (1 - y) * share)
    elif name == "neg_log_loss" and policy.probabilistic:
        given = partial(given_probability, y.astype(np.int64), binary=policy.task == "binary")
        return _mean_loss(lambda scores: log_loss(given(scores)), share)
    return None


def _mean_loss(loss: Callable[[Floats], Floats], share: Floats) -> Metric:
    return lambda scores: _negated_total(loss(scores), share, bottoms=share)


def _negated_total(losses: Floats, factors: Floats, bottoms: Floats) -> tuple[Floats, Floats]:
    """Negated, since a higher score is better. `bottoms` add up to 1."""
    # The array's layout decides the order of a sum, and so its last digits.
    return ratio_of_sums(np.multiply(losses, -factors, order="C"), bottoms, total=1.0)


def _r2(y: Floats, share: Floats, scores: Floats) -> tuple[Floats, Floats]:
    squares, spread = r2_terms(y, scores, mean=np.sum(share * y))
    variance = np.sum(share * spread)
    negated, influence = _negated_total(squares, share / variance, bottoms=share * spread / variance)
    return 1 + negated, influence


def _from_scikit_learn(name: str, policy: Policy, y: Floats, weight: Floats | None, scores: Floats) -> Scorer:
    from sklearn.metrics import get_scorer, get_scorer_names

    if name not in get_scorer_names():
        raise InputError(f"'{name}' is not a scikit-learn scorer.{suggest(name, get_scorer_names())}")
    scorer, asked = get_scorer(name), set[str]()
    stand_in = _stand_in(policy, asked)
    y = y if policy.task == "regression" else y.astype(np.int64)

    def measure(absent: Ints, sets: Floats) -> tuple[Floats, None]:
        # A row of no weight for each absent class tells the scorer which classes there are.
        truth, weights = np.concatenate([y, absent]), weight
        if len(absent):
            weights = np.concatenate([np.ones(len(y)) if weight is None else weight, np.zeros(len(absent))])
        options = {} if weights is None else {"sample_weight": weights}
        with warnings.catch_warnings(action="ignore"):
            padded = (np.concatenate([one, one[np.zeros_like(absent)]]) for one in sets)
            return np.array([scorer(stand_in, one, truth, **options) for one in padded]), None

    for absent in (np.empty(0, np.int64), np.setdiff1d(np.arange(len(policy.classes)), y).astype(np.int64)):
        try:
            measure(absent, scores[None])
        except (ValueError, TypeError, AttributeError) as error:
            cause = str(error).splitlines()[0]
        else:
            return Scorer(partial(measure, absent), "predict" in asked and policy.task != "regression")
    raise InputError(f"The metric {name} doesn't suit this {policy.task} model and these rows ({cause}).")


def _stand_in(policy: Policy, asked: set[str]) -> Any:
    """An estimator that is handed scores in place of rows. A binary model's positive class is 1."""
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

    class Regressor(RegressorMixin, BaseEstimator):
        def predict(self, scores: Floats) -> Floats:
            return scores

    class Classifier(ClassifierMixin, BaseEstimator):
        classes_ = np.arange(len(policy.classes))

        def predict(self, scores: Floats) -> Ints:
            asked.add("predict")
            decided = decisions(scores, policy)
            return (decided == policy.positive).astype(np.int64) if policy.task == "binary" else decided

    class WithMargins(Classifier):
        def decision_function(self, scores: Floats) -> Floats:
            return scores

    class WithProbabilities(Classifier):
        def predict_proba(self, scores: Floats) -> Floats:
            return np.column_stack([1 - scores, scores]) if scores.ndim == 1 else scores

    if policy.task == "regression":
        return Regressor()
    return WithProbabilities() if policy.probabilistic else WithMargins()
