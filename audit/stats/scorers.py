"""scikit-learn's scorers, bound to the model's classes, on many sets of predictions at once."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.errors import InputError, suggest
from audit.stats.losses import log_loss, pinball, unit_deviance
from audit.stats.policy import Policy, decisions
from audit.stats.sampling import shares

DEVIANCES = {1.0: "neg_mean_poisson_deviance", 2.0: "neg_mean_gamma_deviance"}
TWEEDIE = "neg_mean_tweedie_deviance"  # at the model's own power
PINBALL = "neg_pinball_loss"  # at the model's own quantile

# Takes (sets, rows[, classes]) scores. Gives each set's metric and, where known, each row's influence on it.
Measure = Callable[[Floats], tuple[Floats, Floats | None]]


@dataclass(frozen=True)
class Scorer:
    measure: Measure
    on_decisions: bool = False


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
    """`scores` are the rows' own, on which the metric is tried."""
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


def _fast_measure(name: str, policy: Policy, y: Floats, share: Floats) -> Measure | None:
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
        return partial(_auc, y * share, (1 - y) * share)
    elif name == "neg_log_loss" and policy.probabilistic:
        return _mean_loss(partial(_log_loss, y.astype(np.int64)), share)
    return None


def _mean_loss(loss: Callable[[Floats], Floats], share: Floats) -> Measure:
    def measure(scores: Floats) -> tuple[Floats, Floats]:
        parts = np.multiply(loss(scores), -share, order="C")  # the layout decides the order of a sum
        means = parts.sum(axis=-1)
        return means, parts - means[:, None] * share

    return measure


def _r2(y: Floats, share: Floats, scores: Floats) -> tuple[Floats, Floats]:
    spread = share * (y - np.sum(share * y)) ** 2
    variance = spread.sum() if np.ptp(y) else 0.0
    parts = (scores - y) ** 2 * (share / variance)
    unexplained = parts.sum(axis=-1)
    return 1 - unexplained, unexplained[:, None] * (spread / variance) - parts


def _log_loss(y: Ints, scores: Floats) -> Floats:
    given = np.where(y == 1, scores, 1 - scores) if scores.ndim == 2 else scores[:, np.arange(len(y)), y]
    return log_loss(given)


def _auc(positive: Floats, negative: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """Ties count a half. A row's influence comes from its placement among the other class (DeLong)."""
    positive, negative = positive / positive.sum(), negative / negative.sum()
    areas, influence = np.empty(len(scores)), np.empty(scores.shape)
    for at, row in enumerate(scores):
        rank = np.unique(row, return_inverse=True)[1]
        tied_negative, tied_positive = np.bincount(rank, negative), np.bincount(rank, positive)
        beats = np.cumsum(tied_negative) - tied_negative / 2
        beaten = 1 - np.cumsum(tied_positive) + tied_positive / 2
        areas[at] = np.sum(tied_positive * beats)
        influence[at] = positive * (beats - areas[at])[rank] + negative * (beaten - areas[at])[rank]
    return areas, influence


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
