"""Important features that give a protected column away."""

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.data.dataset import Dataset
from audit.data.scored import weights
from audit.results.base import Estimate
from audit.sections.segments.grouping import Grouping, group_column
from audit.sections.segments.result import Proxy, is_clear
from audit.stats.sampling import sample
from audit.stats.separation import Separation

MAX_ROWS = 50_000
FEATURE_BINS = 16
FOLDS = 5
GROUP_ROWS = 30
GROUPS_TRIED = 8
KEPT = 3


def proxies(
    data: Dataset, protected: dict[str, Grouping], features: list[str], min_group: int, seed: int
) -> list[Proxy]:
    """How well each of `features` alone tells each protected column's groups, from the most certain down.

    For each column it gives every clear proxy, and at least the best three features.
    """
    weight = weights(data)
    at = sample(len(data), MAX_ROWS, seed)
    at = at[weight[at] > 0]
    weight, fold = weight[at], np.random.default_rng(seed).permutation(len(at)) % FOLDS
    others = [name for name in features if name not in protected]
    bins = {
        name: group_column(data.X[name].iloc[at], edges=None, min_group=1, bands=FEATURE_BINS).codes
        for name in others
    }
    found = []
    for column, grouping in protected.items():
        codes = grouping.codes[at]
        sizes = np.bincount(codes, minlength=len(grouping.names))
        large = np.minimum(sizes, len(at) - sizes) >= max(min_group, GROUP_ROWS)
        groups = [int(g) for g in np.argsort(-sizes, kind="stable") if large[g]]
        if len(sizes) == 2:
            groups = groups[:1]  # telling one from the other is the same thing both ways
        best = []
        for name in bins:
            tried = [
                Proxy(
                    protected=column,
                    feature=name,
                    group=grouping.labels[group].name,
                    auc=_guessed(bins[name], codes == group, weight, fold),
                )
                for group in _promising(bins[name], codes, groups)
            ]
            best += sorted(tried, key=_certainty)[:1]
        found += sorted(best, key=_certainty)[: max(KEPT, sum(map(is_clear, best)))]
    return sorted(found, key=_certainty)


def _certainty(proxy: Proxy) -> tuple[bool, float]:
    return not is_clear(proxy), -(proxy.auc.low or 0)


def _promising(bins: Ints, codes: Ints, groups: list[int]) -> list[int]:
    """The groups most worth testing: those whose spread over the bins differs most from everyone's, beyond chance."""
    if len(groups) <= GROUPS_TRIED:
        return groups
    everyone = np.bincount(bins) / len(bins)

    def excess(group: int) -> float:
        own = bins[codes == group]
        distance = np.abs(np.bincount(own, minlength=len(everyone)) / len(own) - everyone).sum()
        return float(distance - np.sqrt(2 / np.pi * everyone / len(own)).sum())

    return sorted(groups, key=excess, reverse=True)[:GROUPS_TRIED]


def _guessed(bins: Ints, member: Bools, weight: Floats, fold: Ints) -> Estimate:
    """How well a row's bin predicts that it is in the group, as a cross-validated AUC.

    The prediction is the group's share of that bin in the other folds.
    """
    size, cell = bins.max() + 1, bins * FOLDS + fold
    inside, everyone = (
        np.bincount(cell, w, size * FOLDS).reshape(size, FOLDS) for w in (weight * member, weight)
    )
    inside, everyone = (table.sum(axis=1, keepdims=True) - table for table in (inside, everyone))
    prior = weight.mean()  # one average row, for bins that the other folds lack
    guess = (inside + prior * np.average(member, weights=weight)) / (everyone + prior)
    return Separation(guess.ravel()[cell], member, weight).auc().estimate
