"""Permutation importance, with scikit-learn's shuffles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.explainers.what_if import replaced
from audit.models.model import Model
from audit.models.routes.route import Route
from audit.stats.losses import given_probability
from audit.stats.policy import Policy, class_scores, decisions
from audit.stats.scorers import Scorer, UndefinedMetric, make_scorer
from audit.stats.ties import TIE_DECIMALS
from audit.threads import slices, spread

_ROUNDING = 1e-14  # of the score: a smaller drop comes from the order of a sum
_HELD_CELLS = 4_000_000  # predictions measured at once
_ROWS_FOR_THREADS = 2_000  # with fewer, threads only wait for each other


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
    members = list(groups.values())
    used = [at for at, group in enumerate(members) if _may_matter(model, group)]
    shuffled, counts = [(), *(members[at] for at in used)], [1] + [repeats] * len(used)
    predictions = replaced(model, X, shuffled, X, shuffles(len(X), repeats, seed), counts)
    if policy.task == "multiclass" and metric == "neg_log_loss":
        # Only each row's own class counts, so this is the loss of a binary model whose rows are all positive.
        predictions = map(partial(_of_own_class, y.astype(np.int64)), predictions)
        policy = replace(policy, task="binary", positive=1)
        scorer = make_scorer(metric, policy, np.ones(len(y)), weight, exposure, np.ones(len(y)))
    decimals = None
    if model.classes and model.route.rebuilds and not model.inverse_link:
        # These routes subtract, which leaves a score of 0 off by a rounding error of the largest score.
        decimals = TIE_DECIMALS - int(np.log10(np.abs(prediction).max() or 1.0))

    measure = partial(_measured, scorer, policy, decimals)
    (score,), own_influence = measure(next(predictions))

    def judged(of_group: Floats) -> tuple[Floats, float]:
        return _drops_and_error(score, own_influence, *measure(of_group))

    drops, errors = np.zeros((len(groups), repeats)), np.zeros(len(groups))
    at_once = max(1, _HELD_CELLS // (repeats * prediction.size))
    for batch in slices(len(used), at_once):
        held = list(islice(predictions, at_once))
        # scikit-learn's scorers are quietened by a setting that all threads share.
        threaded = own_influence is not None and len(X) >= _ROWS_FOR_THREADS
        found = spread(judged, held) if threaded else list(map(judged, held))
        drops[used[batch]], errors[used[batch]] = zip(*found, strict=True)
        held.clear()
    if not np.isfinite(np.square(drops).sum() + errors.sum()):
        raise UndefinedMetric(
            f"The metric {metric} has no usable value once a feature is shuffled: some predictions are too extreme."
        )
    return Permuted(list(groups), float(score), drops, errors)


def _may_matter(model: Model, group: Sequence[int]) -> bool:
    return any(model.route.uses(player) is not False for player in model.players_of(group))


def _of_own_class(y: Ints, predictions: Floats) -> Floats:
    return given_probability(y, predictions, binary=False)[..., None]


@np.errstate(over="ignore", invalid="ignore")
def _measured(
    scorer: Scorer, policy: Policy, decimals: int | None, predictions: Floats
) -> tuple[Floats, Floats | None]:
    """The metric of each set of predictions, and the rows' influences. Large sets are taken one at a time."""
    values, influences = [], []
    for some in slices(len(predictions), max(1, _HELD_CELLS // predictions[0].size)):
        rounded = predictions[some] if decimals is None else np.round(predictions[some], decimals)
        value, influence = scorer.measure(class_scores(rounded, policy))
        values.append(value)
        influences += [] if influence is None else [influence]
    return np.concatenate(values), np.concatenate(influences) if influences else None


@np.errstate(over="ignore", invalid="ignore")
def _drops_and_error(
    score: float, own_influence: Floats | None, values: Floats, influence: Floats | None
) -> tuple[Floats, float]:
    drops = score - np.where(np.abs(score - values) <= _ROUNDING * abs(score), score, values)
    # For a useless feature, the unshuffled order is as good as one more shuffle, so its noise counts too.
    error = drops.std(ddof=len(drops) > 1) * np.sqrt(1 + 1 / len(drops))
    if influence is not None and own_influence is not None:
        error = max(error, np.sqrt(np.sum((own_influence - influence).mean(axis=0) ** 2)))
    return drops, error


def _deciding(model: Model, policy: Policy, X: pd.DataFrame, scores: Floats) -> Model:
    """The model, changed if need be so that the class with the highest score is the one that it decides on.

    The two can differ for a model with a tuned cut-off or one in points, and for an SVM.
    """
    decide = model.decide
    assert decide
    by_score = model.route.rebuilds and policy.points_cut_off is None
    if by_score and np.array_equal(decide(X), decisions(scores, policy)):
        return model
    scores_of_class = np.eye(model.outputs) if model.task == "multiclass" else np.array([[0.0], [1.0]])
    return replace(model, route=Route(), predict=lambda rows: scores_of_class[decide(rows)])
