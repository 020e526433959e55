"""Measures of performance, and the trivial baseline to set them against."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from audit.arrays import Floats
from audit.methods import intervals
from audit.methods.intervals import Measured
from audit.methods.outcomes import Outcomes
from audit.methods.ranking import Ranking
from audit.results.base import Estimate
from audit.results.performance import ClassPerformance, Confusion

FOLDS = 40


def measure(rows: Outcomes) -> dict[str, Measured]:
    return _of_regression(rows) if rows.policy.task == "regression" else _of_classifier(rows)


def over_classes(rows: Outcomes, of: Callable[[Ranking], Measured]) -> Measured:
    parts = [of(ranking) for ranking in rows.rankings]
    return parts[0] if len(parts) == 1 else intervals.macro(parts, intervals.effective_rows(rows.weight))


def actual_expected(rows: Outcomes) -> Measured:
    return intervals.event_rate(rows.actual, rows.weight, rows.expected)


def _of_classifier(rows: Outcomes) -> dict[str, Measured]:
    policy, weight, right = rows.policy, rows.weight, rows.decided == rows.y
    binary = policy.task == "binary"
    auc = over_classes(rows, Ranking.auc)
    found = {"roc_auc": auc, "gini": intervals.rescaled(auc, 2, -1)}
    if binary:
        found["ks"] = rows.rankings[0].ks()
    found["average_precision"] = over_classes(rows, Ranking.average_precision)
    if policy.probabilistic:
        if binary:
            given = np.where(rows.actual == 1, rows.scores, 1 - rows.scores)
            squares = np.square(1 - given)
        else:
            given = rows.scores[np.arange(len(weight)), rows.y.astype(int)]
            squares = np.square(rows.scores).sum(axis=1) - np.square(given) + np.square(1 - given)
        tiny = np.finfo(float).eps
        found["log_loss"] = intervals.positive_mean(-np.log(np.clip(given, tiny, 1 - tiny)), weight)
        found["brier"] = intervals.positive_mean(squares, weight)
    recalls = [intervals.share(right, weight, rows.y == k) for k in range(len(policy.classes))]
    found["accuracy"] = intervals.share(right, weight)
    found["balanced_accuracy"] = intervals.macro(recalls, intervals.effective_rows(weight))
    if binary:
        assert policy.positive is not None
        found["precision"] = intervals.share(right, weight, rows.decided == policy.positive)
        found["recall"] = recalls[policy.positive]
        found["false_positive_rate"] = intervals.rescaled(recalls[1 - policy.positive], -1, 1)
        if policy.probabilistic:
            found["actual_expected"] = actual_expected(rows)
    return found


def _of_regression(rows: Outcomes) -> dict[str, Measured]:
    weight, residual = rows.weight, rows.actual - rows.expected
    squares = np.square(residual)
    found = {}
    if rows.power is not None:
        found["deviance"] = _deviance(rows, rows.power)
        found["actual_expected"] = actual_expected(rows)
    spread = np.square(rows.actual - np.average(rows.actual, weights=weight))
    unexplained = intervals.positive_mean(squares, weight, spread) if np.ptp(rows.actual) else Measured()
    return found | {
        "r2": intervals.rescaled(unexplained, -1, 1),
        "rmse": intervals.root(intervals.positive_mean(squares, weight)),
        "mae": intervals.positive_mean(np.abs(residual), weight),
        "bias": intervals.mean(residual, weight),
    }


def _deviance(rows: Outcomes, power: float) -> Measured:
    y, mu = rows.actual, rows.expected
    if mu.min() <= 0 or y.min() < 0 or (power >= 2 and y.min() == 0):
        return Measured()
    return intervals.positive_mean(unit_deviance(y, power, mu), rows.weight)


def unit_deviance(y: Floats, power: float, mu: Floats) -> Floats:
    if power == 1:
        return np.asarray(2 * (special.xlogy(y, y / mu) - y + mu))
    if power == 2:
        return 2 * (np.log(mu / y) + y / mu - 1)
    a, b = 1 - power, 2 - power
    return 2 * (np.maximum(y, 0) ** b / (a * b) - y * mu**a / a + mu**b / b)


def class_shares(rows: Outcomes) -> Floats:
    return np.bincount(rows.y.astype(int), rows.weight, len(rows.policy.classes)) / rows.weight.sum()


def mean_target(rows: Outcomes) -> float:
    return float((rows.weight * rows.y).sum() / (rows.weight * rows.exposure).sum())


def trivial(rows: Outcomes, train: Outcomes | None) -> tuple[Outcomes, str]:
    """The same rows under a model that ignores every feature, and what that model does."""
    source, whose = (train, "training") if train else (rows, "audited")
    count, policy = len(rows.y), rows.policy
    if policy.task == "regression":
        level = "rate" if rows.exposed else "outcome"
        sentence = f"The trivial baseline predicts the {whose} rows' mean {level} for every row."
        return replace(rows, scores=np.full(count, mean_target(source))), sentence
    shares = class_shares(source)
    commonest = int(shares.argmax())
    scores = (
        np.tile(shares, (count, 1)) if policy.positive is None else np.full(count, shares[policy.positive])
    )
    sentence = (
        f"The trivial baseline gives every row the {whose} rows' class shares as its probabilities, "
        f"and always decides on the commonest class, {policy.classes[commonest]}."
    )
    return replace(rows, scores=scores, decided=np.full(count, commonest)), sentence


def confusion(rows: Outcomes) -> Confusion:
    count = len(rows.policy.classes)
    cell = rows.y.astype(int) * count + rows.decided
    shares = np.bincount(cell, rows.weight, count * count) / rows.weight.sum()
    return Confusion(
        classes=list(rows.policy.classes),
        rows=np.bincount(cell, minlength=count * count).reshape(count, count).tolist(),
        shares=shares.reshape(count, count).tolist(),
    )


def by_class(rows: Outcomes) -> list[ClassPerformance]:
    right, found = rows.decided == rows.y, []
    for k, (name, ranking) in enumerate(zip(rows.policy.classes, rows.rankings, strict=True)):
        measured = {
            "roc_auc": ranking.auc(),
            "ks": ranking.ks(),
            "average_precision": ranking.average_precision(),
            "precision": intervals.share(right, rows.weight, rows.decided == k),
            "recall": intervals.share(right, rows.weight, ranking.positive),
        }
        if rows.policy.probabilistic:
            measured["actual_expected"] = intervals.event_rate(
                ranking.positive.astype(float), rows.weight, rows.scores[:, k]
            )
        size = int(ranking.positive.sum())
        found.append(ClassPerformance(name=name, rows=size, measures=intervals.estimates(measured)))
    return found


def fold_influences(measured: dict[str, Measured], rows: int, min_rows: int) -> dict[str, list[float]]:
    """Influences summed over random folds, so that a later run on the same rows can be paired with this."""
    count = min(FOLDS, rows // min_rows)
    if count < 5:
        return {}
    # Every run must deal the rows alike, whatever its seed and NumPy version: RandomState's stream is frozen.
    fold = np.random.RandomState(0).permutation(rows) % count
    return {
        key: [float(f"{total:.6g}") for total in np.bincount(fold, each.influence)]
        for key, each in measured.items()
        if each.influence is not None
    }


def headline(performance: dict[str, Estimate]) -> str | None:
    keys = ("roc_auc", "deviance", "r2", "accuracy", "rmse")
    return next((key for key in keys if key in performance and performance[key].value is not None), None)
