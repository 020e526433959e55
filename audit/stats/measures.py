"""Measures of performance, each with its interval."""

from collections.abc import Callable

import numpy as np

from audit.arrays import Floats, Ints
from audit.stats import intervals, losses
from audit.stats.intervals import Measured
from audit.stats.outcomes import Outcomes
from audit.stats.separation import Separation


def measure(rows: Outcomes) -> dict[str, Measured]:
    """The measures that suit what the model predicts, in the order in which they are shown."""
    if rows.policy.why_unjudged:
        return {}
    if rows.policy.quantile is not None:
        return _of_quantile(rows, rows.policy.quantile)
    return _of_mean(rows) if rows.policy.task == "regression" else _of_classifier(rows)


def over_classes(rows: Outcomes, of: Callable[[Separation], Measured]) -> Measured:
    """The measure `of` a binary model, or its plain average over the classes, each against the rest."""
    parts = [of(each) for each in rows.separations]
    return parts[0] if len(parts) == 1 else intervals.macro(parts, intervals.effective_rows(rows.weight))


def actual_expected(rows: Outcomes) -> Measured:
    return intervals.event_rate(rows.actual, rows.weight, rows.expected)


def _of_classifier(rows: Outcomes) -> dict[str, Measured]:
    policy, weight = rows.policy, rows.weight
    binary = policy.task == "binary"
    auc = over_classes(rows, Separation.auc)
    found = {"roc_auc": auc, "gini": intervals.rescaled(auc, 2, -1)}
    if binary:
        found["ks"] = rows.separations[0].ks()
    found["average_precision"] = over_classes(rows, Separation.average_precision)
    if policy.probabilistic:
        squares = np.square(1 - rows.given)
        if not binary:
            squares += np.square(rows.scores).sum(axis=1) - np.square(rows.given)
        found["log_loss"] = intervals.positive_mean(losses.log_loss(rows.given), weight)
        found["brier"] = intervals.positive_mean(squares, weight)
    if policy.decides:
        found |= _of_decisions(rows)
    if binary and policy.probabilistic:
        found["actual_expected"] = actual_expected(rows)
    return found


def _of_decisions(rows: Outcomes) -> dict[str, Measured]:
    policy, weight, right = rows.policy, rows.weight, rows.decided == rows.y
    recalls = [intervals.share(right, weight, rows.y == k) for k in range(len(policy.classes))]
    found = {
        "accuracy": intervals.share(right, weight),
        "balanced_accuracy": intervals.macro(recalls, intervals.effective_rows(weight)),
    }
    if policy.positive is not None:
        found["precision"] = intervals.share(right, weight, rows.decided == policy.positive)
        found["recall"] = recalls[policy.positive]
        found["false_positive_rate"] = intervals.rescaled(recalls[1 - policy.positive], -1, 1)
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
    """The share of the rows `at` whose outcome is at or below the prediction."""
    return intervals.share(rows.actual[at] <= rows.expected[at], rows.weight[at])


def _distances(rows: Outcomes) -> dict[str, Measured]:
    weight, residual = rows.weight, rows.actual - rows.expected
    squares, spread = losses.r2_terms(rows.actual, rows.expected, np.average(rows.actual, weights=weight))
    unexplained = intervals.positive_mean(squares, weight, spread)
    return {
        "r2": intervals.rescaled(unexplained, -1, 1),
        "rmse": intervals.root(intervals.positive_mean(squares, weight)),
        "mae": intervals.positive_mean(np.abs(residual), weight),
    }


def class_shares(rows: Outcomes) -> Floats:
    return np.bincount(rows.y.astype(int), rows.weight, len(rows.policy.classes)) / rows.weight.sum()


def mean_target(rows: Outcomes) -> float:
    return float((rows.weight * rows.y).sum() / (rows.weight * rows.exposure).sum())


def deviation(values: Floats, weight: Floats) -> float:
    """The weighted standard deviation."""
    return float(np.sqrt(np.average(np.square(values - np.average(values, weights=weight)), weights=weight)))


def quantiles(values: Floats, weight: Floats, levels: list[float]) -> list[float]:
    """Weighted quantiles. Each is a value that occurs: the first at which the running weight reaches the level."""
    order = np.argsort(values)
    reached = np.cumsum(weight[order])
    return values[order[np.searchsorted(reached, np.multiply(levels, reached[-1]))]].tolist()


def mean_outcome(rows: Outcomes, at: Ints | slice = slice(None)) -> Measured:
    """The share of positive rows, or the mean outcome per unit of exposure, among the rows `at`."""
    actual, weight = rows.actual[at], rows.weight[at]
    if rows.policy.task != "regression":
        return intervals.share(actual, weight)
    if not rows.counts:
        return intervals.mean(actual, weight, rows.exposure[at])
    return intervals.event_rate(actual, weight, rows.exposure[at])
