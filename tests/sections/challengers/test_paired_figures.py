"""Paired differences, swaps and the Lorenz Gini, against references that don't use the product."""

import numpy as np
import pytest
from scipy.special import expit, kl_div
from sklearn import metrics

from audit.sections.challengers.pairing import all_measures, judged_classes, paired_difference, shared_rows
from audit.sections.challengers.swaps import first_by_weight
from audit.stats.outcomes import Outcomes
from audit.stats.policy import Policy

ROWS = 1500


def lorenz_area(y, score, weight, exposure):
    """One less twice the area under the curve, by trapezia between distinct scores."""
    place = np.unique(score, return_inverse=True)[1]
    x, up = (np.r_[0, np.cumsum(np.bincount(place, weight * each))] for each in (exposure, y))
    return 1 - (np.diff(x) * (up[1:] + up[:-1])).sum() / (x[-1] * up[-1])


def pair_counting_auc(y, score, weight, exposure):
    return (1 + lorenz_area(y, score, weight, exposure) / lorenz_area(y, y, weight, exposure)) / 2


def macro_auc(y, scores, weight, exposure):
    return np.mean([pair_counting_auc(1.0 * (y == k), scores[:, k], weight, exposure) for k in range(3)])


REFERENCES = {
    ("binary", "roc_auc"): pair_counting_auc,
    ("binary", "brier"): lambda y, s, w, e: np.average((y - s) ** 2, weights=w),
    ("multiclass", "roc_auc"): macro_auc,
    ("rate", "lorenz_gini"): lorenz_area,
    ("rate", "deviance"): lambda y, s, w, e: 2 * np.average(kl_div(y, s * e), weights=w),
    ("amount", "normalised_gini"): lambda y, s, w, e: lorenz_area(y, s, w, e) / lorenz_area(y, y, w, e),
    ("amount", "rmse"): lambda y, s, w, e: np.sqrt(np.average((y - s) ** 2, weights=w)),
}


def two_scores(kind):
    """Weighted rows under a close score and under a rough one that has ties."""
    random = np.random.default_rng(1)
    risk, weight = random.normal(size=ROWS), random.uniform(0.5, 2, ROWS)
    guesses = [risk + random.normal(0, 0.3, ROWS), (risk + random.normal(0, 0.7, ROWS)).round(1)]
    exposure = random.uniform(0.2, 1, ROWS) if kind == "rate" else np.ones(ROWS)
    if kind == "binary":
        policy, y = Policy("binary", ("0", "1"), 1), random.random(ROWS) < expit(risk - 1)
        scores = list(map(expit, guesses))
    elif kind == "multiclass":
        policy, y = Policy(kind, ("a", "b", "c")), np.searchsorted([-1, 1], risk + random.normal(size=ROWS))
        odds = [np.exp(np.outer(each, [-1, 0, 1])) for each in guesses]
        scores = [(each / each.sum(axis=1, keepdims=True)).round(9) for each in odds]
    elif kind == "rate":
        policy, y = Policy("regression"), random.poisson(exposure * np.exp(risk / 2))
        scores = [np.exp(each / 2) for each in guesses]
    else:
        policy, y, scores = (
            Policy("regression"),
            5 + risk + random.normal(size=ROWS),
            [5 + g for g in guesses],
        )
    undecided = np.zeros(ROWS, int)
    return [Outcomes(policy, 1.0 * y, each, undecided, weight, exposure, kind == "rate") for each in scores]


@pytest.mark.parametrize(("kind", "key"), REFERENCES)
def test_a_paired_interval_agrees_with_a_bootstrap(kind, key):
    pair, reference, random = two_scores(kind), REFERENCES[kind, key], np.random.default_rng(2)

    def gap(at):
        first, second = (reference(r.y[at], r.scores[at], r.weight[at], r.exposure[at]) for r in pair)
        return first - second

    found = paired_difference(*(all_measures(rows, judged_classes(rows))[key] for rows in pair))
    low, high = np.quantile([gap(random.integers(0, ROWS, ROWS)) for _ in range(500)], [0.025, 0.975])
    assert found.value == pytest.approx(gap(np.arange(ROWS)), abs=1e-9)
    assert (found.low, found.high) == pytest.approx((low, high), abs=0.08 * (high - low))


def test_the_interval_of_an_auc_difference_is_delongs():
    pair = [Outcomes(**vars(rows) | {"weight": np.ones(ROWS)}) for rows in two_scores("binary")]
    y = pair[0].y == 1
    first, second = (np.sign(np.subtract.outer(r.scores[y], r.scores[~y])) / 2 for r in pair)
    gaps = first - second
    variance = gaps.mean(axis=1).var(ddof=1) / y.sum() + gaps.mean(axis=0).var(ddof=1) / (~y).sum()
    found = paired_difference(*(all_measures(rows, [])["roc_auc"] for rows in pair))
    assert found.value == pytest.approx(np.subtract(*(metrics.roc_auc_score(y, r.scores) for r in pair)))
    assert found.high - found.value == pytest.approx(1.96 * np.sqrt(variance), rel=0.015)


def test_rows_that_tie_at_the_cut_off_are_taken_in_equal_part():
    keys, weight = np.array([3.0, 1, 2, 2]), np.array([2.0, 1, 1, 3])
    assert first_by_weight(keys, weight, np.array([True, False, False, False])).tolist() == [0, 1, 0.25, 0.25]


@pytest.mark.parametrize(
    "blanks", [([3], []), (range(20), range(21)), (range(5, 30), range(28)), (range(95), [])]
)
def test_no_two_sets_of_measured_rows_differ_by_only_a_few(blanks):
    rows = np.arange(100)
    usable = [~np.isin(rows, list(each)) for each in blanks]
    sets = [set(rows), *map(set, shared_rows(rows, usable, 10, 0))]
    assert all(own <= set(rows[marked]) for own, marked in zip(sets[1:], usable, strict=True))
    assert not any(0 < len(first - second) < 10 for first in sets for second in sets)
    assert len(sets[2]) >= usable[1].sum() - 10
