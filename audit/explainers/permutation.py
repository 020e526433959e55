"""Permutation importance, with scikit-learn's shuffles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.explainers.what_if import replaced
from audit.models.model import Model
from audit.models.routes.route import Route
from audit.stats.policy import Policy, class_scores, decisions
from audit.stats.scorers import UndefinedMetric, make_scorer
from audit.stats.ties import TIE_DECIMALS

_ROUNDING = 1e-14  # of the score: a smaller drop comes from the order of a sum


@dataclass(frozen=True)
class Permuted:
    names: list[str]
    score: float  # with nothing shuffled
    drops: Floats  # (names, repeats)
    errors: Floats  # standard errors of the mean drops


def shuffles(rows: int, repeats: int, seed: int) -> Ints:
    """(repeats, rows): whose value each row gets. As in scikit-learn, each repeat shuffles the last one's result."""
    random = np.random.RandomState(np.random.RandomState(seed).randint(2**31, dtype=np.int64))
    order, picks = np.arange(rows), [np.arange(rows)]
    for _ in range(repeats):
        random.shuffle(order)
        picks.append(picks[-1][order])
    return np.array(picks[1:])


@np.errstate(over="ignore", invalid="ignore")
def permute(
    model: Model,
    policy: Policy,
    X: pd.DataFrame,
    y: Floats,
    groups: Mapping[str, Sequence[int]],
    metric: str,
    repeats: int,
    seed: int,
    prediction: Floats,
    weight: Floats | None = None,
    exposure: Floats | None = None,
) -> Permuted:
    """The drop in the metric when each group's columns are shuffled together.

    `groups` gives each name its features' positions, and `prediction` is the model's own for `X`.
    """
    if policy.task == "binary" and metric in ("roc_auc", "neg_log_loss"):
        # These are the same for either class. The second is used, since 1 - p would round a tiny p away.
        policy = replace(policy, positive=1)
    scores = class_scores(prediction, policy)
    scorer = make_scorer(metric, policy, y, weight, exposure, scores)
    if scorer.on_decisions and policy.threshold is None:
        model = _deciding(model, policy, X, scores)
    # The empty group goes through the same arithmetic as the rest, so that an unused feature gets exactly zero.
    members = [(), *groups.values()]
    predictions = replaced(
        model, X, members, X, shuffles(len(X), repeats, seed), [1] + [repeats] * len(groups)
    )
    if model.classes and model.route.rebuilds and not model.inverse_link:
        # These routes subtract, which leaves a score of 0 off by a rounding error of the largest score.
        decimals = TIE_DECIMALS - int(np.log10(np.abs(prediction).max() or 1.0))
        predictions = (np.round(each, decimals) for each in predictions)
    measured = (scorer.measure(class_scores(each, policy)) for each in predictions)
    (score,), own_influence = next(measured)
    drops, errors = np.empty((len(groups), repeats)), np.empty(len(groups))
    for at, (values, influence) in enumerate(measured):
        values = np.where(np.abs(score - values) <= _ROUNDING * abs(score), score, values)
        drops[at] = score - values
        # For a useless feature, the unshuffled order is as good as one more shuffle, so its noise counts too.
        errors[at] = drops[at].std(ddof=repeats > 1) * np.sqrt(1 + 1 / repeats)
        if influence is not None and own_influence is not None:
            errors[at] = max(errors[at], np.sqrt(np.sum((own_influence - influence).mean(axis=0) ** 2)))
    if not np.isfinite(np.square(drops).sum() + errors.sum()):
        raise UndefinedMetric(
            f"The metric {metric} has no usable value once a feature is shuffled: some predictions are too extreme."
        )
    return Permuted(list(groups), float(score), drops, errors)


def _deciding(model: Model, policy: Policy, X: pd.DataFrame, scores: Floats) -> Model:
    """The model, changed if need be so that the class with the highest score is the one that it decides on.

    The two can differ for a model with a tuned cut-off, and for an SVM.
    """
    decide = model.decide
    assert decide
    if model.route.rebuilds and np.array_equal(decide(X), decisions(scores, policy)):
        return model
    scores_of_class = np.eye(model.outputs) if model.task == "multiclass" else np.array([[0.0], [1.0]])
    return replace(model, route=Route(), predict=lambda rows: scores_of_class[decide(rows)])
