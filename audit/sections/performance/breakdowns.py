"""The trivial baseline, and performance class by class and fold by fold."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from audit.results.base import Estimate
from audit.sections.performance.result import ClassPerformance, Confusion
from audit.stats import intervals, losses
from audit.stats.intervals import Measured
from audit.stats.measures import class_shares, mean_target, quantiles
from audit.stats.outcomes import Outcomes

FOLDS = 40


def trivial(rows: Outcomes, train: Outcomes | None, name: Callable[[str], str] = str) -> tuple[Outcomes, str]:
    """The same rows under a model that ignores every feature, and what that model does. `name` names a class."""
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
    deciding = f", and always decides on the commonest class, “{name(policy.classes[commonest])}”"
    sentence = (
        f"The trivial baseline gives every row the {whose} rows' class shares as its probabilities"
        f"{deciding if policy.decides else ''}."
    )
    return replace(rows, scores=scores, second=None, decided=np.full(count, commonest)), sentence


def saved_loss(rows: Outcomes, train: Outcomes | None) -> Estimate | None:
    """The share of the trivial baseline's deviance or pinball loss that the model saves, paired row by row."""
    quantile, power = rows.policy.quantile, rows.power
    if quantile is not None:
        loss = partial(losses.pinball, rows.actual, quantile)
    elif power is not None:
        loss = partial(losses.unit_deviance, rows.actual, power)
    else:
        return None
    own, other = loss(rows.expected), loss(trivial(rows, train)[0].expected)
    return intervals.rescaled(intervals.positive_mean(own, rows.weight, other), -1, 1).estimate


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
    for k, (name, separation) in enumerate(zip(rows.policy.classes, rows.separations, strict=True)):
        measured = {
            "roc_auc": separation.auc(),
            "ks": separation.ks(),
            "average_precision": separation.average_precision(),
            "precision": intervals.share(right, rows.weight, rows.decided == k),
            "recall": intervals.share(right, rows.weight, separation.positive),
        }
        if rows.policy.probabilistic:
            measured["actual_expected"] = intervals.event_rate(
                separation.positive.astype(float), rows.weight, rows.scores[:, k]
            )
        size = int(separation.positive.sum())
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
