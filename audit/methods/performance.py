"""Measures of performance, and the trivial baseline to set them against."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from audit.arrays import Floats, Ints
from audit.methods import intervals, losses
from audit.methods.intervals import Measured
from audit.methods.outcomes import Outcomes
from audit.methods.ranking import Ranking
from audit.results.base import Estimate
from audit.results.performance import ClassPerformance, Confusion

FOLDS = 40


def measure(rows: Outcomes) -> dict[str, Measured]:
    """The measures that suit what the model predicts, in the order to show."""
    if rows.policy.why_unjudged:
        return {}
    if rows.policy.quantile is not None:
        return _of_quantile(rows, rows.policy.quantile)
    return _of_mean(rows) if rows.policy.task == "regression" else _of_classifier(rows)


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
        squares = np.square(1 - rows.given)
        if not binary:
            squares += np.square(rows.scores).sum(axis=1) - np.square(rows.given)
        found["log_loss"] = intervals.positive_mean(losses.log_loss(rows.given), weight)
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


def _of_mean(rows: Outcomes) -> dict[str, Measured]:
    found = {}
    if rows.power is not None:
        deviances = losses.unit_deviance(rows.actual, rows.power, rows.expected)
        found["deviance"] = intervals.positive_mean(deviances, rows.weight)
        found["actual_expected"] = actual_expected(rows)
    return found | _distances(rows) | {"bias": intervals.mean(rows.actual - rows.expected, rows.weight)}


def _of_quantile(rows: Outcomes, quantile: float) -> dict[str, Measured]:
    loss = losses.pinball(rows.actual, quantile, rows.expected)
    found = {"pinball_loss": intervals.positive_mean(loss, rows.weight), "coverage": coverage(rows)}
    # A median is also a best guess at the outcome, so its distance from the outcome matters.
    return found | _distances(rows) if quantile == 0.5 else found


def coverage(rows: Outcomes, at: Ints | slice = slice(None)) -> Measured:
    return intervals.share(rows.actual[at] <= rows.expected[at], rows.weight[at])


def _distances(rows: Outcomes) -> dict[str, Measured]:
    weight, residual = rows.weight, rows.actual - rows.expected
    squares = np.square(residual)
    spread = np.square(rows.actual - np.average(rows.actual, weights=weight))
    unexplained = intervals.positive_mean(squares, weight, spread) if np.ptp(rows.actual) else Measured()
    return {
        "r2": intervals.rescaled(unexplained, -1, 1),
        "rmse": intervals.root(intervals.positive_mean(squares, weight)),
        "mae": intervals.positive_mean(np.abs(residual), weight),
    }


def class_shares(rows: Outcomes) -> Floats:
    return np.bincount(rows.y.astype(int), rows.weight, len(rows.policy.classes)) / rows.weight.sum()


def mean_target(rows: Outcomes) -> float:
    return float((rows.weight * rows.y).sum() / (rows.weight * rows.exposure).sum())


def quantiles(values: Floats, weight: Floats, levels: list[float]) -> list[float]:
    order = np.argsort(values)
    reached = np.cumsum(weight[order])
    return values[order[np.searchsorted(reached, np.multiply(levels, reached[-1]))]].tolist()


def trivial(rows: Outcomes, train: Outcomes | None) -> tuple[Outcomes, str]:
    """The same rows under a model that ignores every feature, and what that model does."""
    source, whose = (train, "training") if train else (rows, "audited")
    count, policy = len(rows.y), rows.policy
    level = "rate" if rows.exposed else "outcome"
    if policy.quantile is not None:
        (constant,) = quantiles(
            source.y / source.exposure, source.weight * source.exposure, [policy.quantile]
        )
        sentence = (
            f"The trivial baseline predicts the same quantile of the {whose} rows' {level}s for every row."
        )
        return replace(rows, scores=np.full(count, constant)), sentence
    if policy.task == "regression":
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
    return replace(rows, scores=scores, second=None, decided=np.full(count, commonest)), sentence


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
    keys = ("roc_auc", "pinball_loss", "deviance", "r2", "accuracy", "rmse")
    return next((key for key in keys if key in performance and performance[key].value is not None), None)
