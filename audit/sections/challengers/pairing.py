"""Measures of two scores on the same rows, and their differences."""

import numpy as np

from audit.arrays import Bools, Ints
from audit.results.base import Curve, Estimate
from audit.stats import intervals
from audit.stats.bands import bands_of, members
from audit.stats.intervals import Measured
from audit.stats.lorenz import is_rate_model, lorenz_curve, lorenz_gini, normalised_gini
from audit.stats.measures import measure
from audit.stats.outcomes import Outcomes
from audit.stats.separation import FEW_OF_A_CLASS, Separation

# KS is left out, since the widest of many gaps has no honest paired interval. Decisions are compared as swaps.
_OF_NAMED = ("average_precision", "log_loss", "brier", "pinball_loss", "deviance", "r2", "rmse", "mae")


def judged_classes(rows: Outcomes, among: list[int] | None = None) -> list[int]:
    """The classes that a multiclass AUC averages over, of those in `among`. Empty for other models.

    One with only a few rows would swing the average, by more than its interval could show.
    """
    if rows.policy.task != "multiclass":
        return []
    counts = np.bincount(rows.y.astype(int), minlength=len(rows.policy.classes))
    classes = among or list(range(len(counts)))
    return [k for k in classes if counts[k] >= FEW_OF_A_CLASS] or classes


def discrimination(rows: Outcomes, classes: list[int]) -> dict[str, Measured]:
    """The one measure of how well the scores order the outcomes. `classes` are from `judged_classes`."""
    if rows.policy.task == "regression":
        if is_rate_model(rows):
            return {"lorenz_gini": lorenz_gini(rows)}
        return {"normalised_gini": normalised_gini(rows)}
    rankings = [Separation(rows.scores[:, k], rows.y == k, rows.weight) for k in classes] or rows.separations
    parts = [ranking.auc() for ranking in rankings]
    auc = parts[0] if len(parts) == 1 else intervals.macro(parts, intervals.effective_rows(rows.weight))
    if not any(ranking.defined and min(ranking.sizes) >= FEW_OF_A_CLASS for ranking in rankings):
        auc = Measured(auc.estimate)  # so few rows of a class can't show how two scores vary together
    return {"roc_auc": auc}


def all_measures(rows: Outcomes, classes: list[int]) -> dict[str, Measured]:
    """The measures on which a named challenger is compared. The first decides which of the two is better."""
    found = {} if rows.policy.quantile is not None else discrimination(rows, classes)
    sure = all(each.influence is not None for each in found.values())
    if "roc_auc" in found:
        found["gini"] = intervals.rescaled(found["roc_auc"], 2, -1)
    others = {key: each for key, each in measure(rows).items() if key in _OF_NAMED}
    return found | {key: each if sure else Measured(each.estimate) for key, each in others.items()}


def paired_difference(challenger: Measured, model: Measured) -> Estimate:
    """Each row's influence on the difference is the difference of its influences. For AUC this is DeLong's test."""
    first, second = challenger.estimate.value, model.estimate.value
    if first is None or second is None:
        return intervals.UNKNOWN
    if challenger.influence is None or model.influence is None or len(model.influence) < intervals.FEW_ROWS:
        return Estimate(value=first - second)
    return intervals.around(first - second, challenger.influence - model.influence).estimate


def curve(rows: Outcomes, least: int) -> Curve | None:
    """The curve that goes with the deciding measure, as `Contest.curve` describes it."""
    if rows.policy.task == "binary":
        return rows.separations[0].roc()
    if rows.policy.task == "multiclass" or rows.policy.quantile is not None:
        return None
    if is_rate_model(rows):
        return lorenz_curve(rows, least)
    mass = rows.weight * rows.exposure
    bands = bands_of(rows.order, mass, 10, least)
    shares = np.array([mass[at].sum() for at in bands]) / mass.sum()
    means = [(rows.weight[at] * rows.y[at]).sum() / mass[at].sum() for at in bands]
    return Curve(x=(np.cumsum(shares) - shares / 2).tolist(), y=means) if len(bands) > 1 else None


def shared_rows(rows: Ints, usable: list[Bools], least: int, seed: int) -> list[Ints]:
    """For each of `usable`, those of `rows` that it marks, less a few if privacy needs that.

    A measure on all rows less the same on nearly all would give the remaining rows' outcomes away. So any two
    of the sets returned, and `rows` itself, are equal or differ by at least `least` rows.
    """
    marks = np.array([each[rows] for each in usable])
    if marks.all():
        return [rows] * len(usable)
    # Rows that the same sets mark form a part. A small part is dropped from every set.
    patterns = np.zeros(len(rows), dtype=np.int64)
    for mark in marks:
        patterns = np.unique(2 * patterns + mark, return_inverse=True)[1]
    parts = sorted(members(patterns, patterns.max() + 1), key=len)
    for part in parts:
        marks[:, part] &= len(part) >= least
    # If the rows that are now in no set are too few, some of the largest part join them.
    lacking = least - int((~marks.any(axis=0)).sum())
    if 0 < lacking < least:
        largest = np.random.RandomState(seed).permutation(parts[-1])
        marks[:, largest[: lacking if len(largest) >= least + lacking else None]] = False
    return [rows[mark] for mark in marks]
