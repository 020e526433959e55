from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ks_2samp
from scored_rows import (
    BINARY,
    MULTICLASS,
    REGRESSION,
    binary_draw,
    gathered,
    multiclass_draw,
    scored,
    scores_alone,
)
from sklearn import metrics

ROWS = 700


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture(params=[False, True], ids=["plain", "weighted"])
def weight(request):
    return np.random.default_rng(2).integers(0, 4, ROWS).astype(float) if request.param else None


def assert_equal(measures, expected):
    assert {key: measures[key].value for key in expected} == pytest.approx(expected, abs=1e-12)
    assert all(found.low <= found.value <= found.high for found in measures.values())


@pytest.mark.parametrize("positive", [0, 1])
def test_binary_measures_equal_scikit_learns(random, weight, positive):
    scores, hit = binary_draw(random, ROWS)
    scores = scores.round(1)  # ties, and probabilities of exactly 0
    y, decided = hit if positive else 1 - hit, scores >= 0.5
    found, evidence, _ = gathered(scored(replace(BINARY, positive=positive), scores, y, weight=weight))
    w = {"sample_weight": weight}
    fallout, recall, _ = metrics.roc_curve(hit, scores, **w)
    assert_equal(
        found,
        {
            "roc_auc": metrics.roc_auc_score(hit, scores, **w),
            "gini": 2 * metrics.roc_auc_score(hit, scores, **w) - 1,
            "ks": (recall - fallout).max(),
            "average_precision": metrics.average_precision_score(hit, scores, **w),
            "log_loss": metrics.log_loss(hit, scores, **w),
            "brier": metrics.brier_score_loss(hit, scores, **w),
            "accuracy": metrics.accuracy_score(hit, decided, **w),
            "balanced_accuracy": metrics.balanced_accuracy_score(hit, decided, **w),
            "precision": metrics.precision_score(hit, decided, **w),
            "recall": metrics.recall_score(hit, decided, **w),
            "false_positive_rate": 1 - metrics.recall_score(hit, decided, pos_label=0, **w),
            "actual_expected": np.average(hit, weights=weight) / np.average(scores, weights=weight),
        },
    )
    cells = metrics.confusion_matrix(y, decided if positive else ~decided, normalize="all", **w)
    assert np.allclose(evidence.confusion.shares, cells)
    assert metrics.auc(evidence.roc.x, evidence.roc.y) == pytest.approx(found["roc_auc"].value, abs=1e-3)


def test_ks_equals_scipys(random):
    scores, y = binary_draw(random, ROWS)
    found, _, _ = gathered(scored(BINARY, scores, y))
    assert found["ks"].value == pytest.approx(ks_2samp(scores[y == 1], scores[y == 0]).statistic)


def test_multiclass_measures_equal_scikit_learns(random, weight):
    scores, y = multiclass_draw(random, ROWS)
    found, evidence, _ = gathered(scored(MULTICLASS, scores, y, weight=weight))
    w, onehot, decided = {"sample_weight": weight}, np.eye(3)[y.astype(int)], scores.argmax(axis=1)
    assert_equal(
        found,
        {
            "roc_auc": metrics.roc_auc_score(y, scores, multi_class="ovr", **w),
            "average_precision": metrics.average_precision_score(onehot, scores, **w),
            "log_loss": metrics.log_loss(y, scores, **w),
            "brier": 3 * metrics.mean_squared_error(onehot, scores, **w),
            "accuracy": metrics.accuracy_score(y, decided, **w),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, decided, **w),
        },
    )
    precisions = [each.measures["precision"].value for each in evidence.classes]
    assert precisions == pytest.approx(metrics.precision_score(y, decided, average=None, **w))


def test_regression_measures_equal_scikit_learns(random, weight):
    scores = random.normal(size=ROWS)
    y, w = scores + random.normal(size=ROWS), {"sample_weight": weight}
    found, evidence, _ = gathered(scored(REGRESSION, scores, y, weight=weight))
    assert_equal(
        found,
        {
            "r2": metrics.r2_score(y, scores, **w),
            "rmse": metrics.root_mean_squared_error(y, scores, **w),
            "mae": metrics.mean_absolute_error(y, scores, **w),
            "bias": np.average(y - scores, weights=weight),
        },
    )
    assert sum(evidence.residuals.shares) == pytest.approx(1)
    assert len(evidence.residuals.quantiles) <= 20


@pytest.mark.parametrize("power", [1.0, 1.5, 2.0])
def test_rate_models_are_set_against_their_counts(random, weight, power):
    rates, exposure = np.exp(random.normal(size=ROWS)), random.uniform(0.1, 2, ROWS)
    counts = random.poisson(rates * exposure) + (power == 2)
    policy = replace(REGRESSION, tweedie_power=power)
    found, evidence, _ = gathered(scored(policy, rates, counts, weight=weight, exposure=exposure))
    actual, expected = (np.average(each, weights=weight) for each in (counts, rates * exposure))
    deviance = metrics.mean_tweedie_deviance(counts, rates * exposure, power=power, sample_weight=weight)
    assert_equal(found, {"deviance": deviance, "actual_expected": actual / expected})
    bands, per_row = evidence.calibration.bands, np.average(exposure, weights=weight)
    assert sum(band.share * band.actual.value for band in bands) == pytest.approx(actual / per_row)
    assert sum(band.share * band.predicted for band in bands) == pytest.approx(expected / per_row)
    assert [band.share for band in bands] == pytest.approx([0.1] * 10, abs=0.01)


def test_deciles_are_tenths_from_the_top(random):
    scores, y = binary_draw(random, 1000)
    bands = gathered(scored(BINARY, scores, y))[1].calibration.bands
    tenths = y[np.argsort(-scores)].reshape(10, 100)
    assert [band.actual.value for band in bands] == pytest.approx(tenths.mean(axis=1))
    assert [band.captured for band in bands] == pytest.approx(tenths.sum(axis=1).cumsum() / y.sum())
    assert bands[0].lift == pytest.approx(tenths[0].mean() / y.mean())


def test_row_order_never_splits_ties(random):
    y = np.repeat([1.0, 0.0], 150)  # sorted by outcome, which flatters anything that follows row order
    scores = random.choice([0.2, 0.4, 0.6], 300)
    forward, backward = (gathered(scored(BINARY, scores[::step], y[::step])) for step in (1, -1))
    assert forward[0]["ks"].value == pytest.approx(backward[0]["ks"].value)
    for _, evidence, _ in (forward, backward):
        assert [band.actual.value for band in evidence.calibration.bands] == pytest.approx(
            [y[scores == level].mean() for level in (0.6, 0.4, 0.2)]
        )


def test_no_decile_is_smaller_than_min_group():
    scores = np.array([0.9, 0.8, *[0.5] * 100, *[0.3] * 100, 0.1])
    bands = gathered(scored(BINARY, scores, np.arange(203) % 2))[1].calibration.bands
    assert [band.rows for band in bands] == [102, 101]


def test_trivial_baseline_learns_from_the_training_rows(random):
    scores, y = binary_draw(random, ROWS)
    train = scored(BINARY, np.full(10, 0.5), [1] * 8 + [0] * 2)
    trivial = gathered(scored(BINARY, scores, y), train)[1].trivial_performance
    assert trivial["roc_auc"].value == 0.5
    assert trivial["accuracy"].value == pytest.approx(y.mean())
    assert trivial["log_loss"].value == pytest.approx(metrics.log_loss(y, np.full(ROWS, 0.8)))


def test_unlabelled_rows_are_left_out_of_performance_only(random):
    scores, y = binary_draw(random, ROWS)
    partly = np.where(np.arange(ROWS) < 400, y, np.nan)
    found, evidence, _ = gathered(scored(BINARY, scores, partly))
    assert found == gathered(scored(BINARY, scores[:400], y[:400]))[0]
    assert (evidence.test.rows, evidence.test.labelled) == (ROWS, 400)


def test_absent_inputs_are_stated(random):
    results = scores_alone(scored(BINARY, random.random(50)))
    assert not results.performance
    causes = [results.absence(part).cause for part in ("performance", "drift", "segments")]
    assert causes == ["no_labels", "no_training_rows", "not_asked"]


def test_one_class_leaves_ranking_measures_unknown(random):
    found, evidence, _ = gathered(scored(BINARY, random.random(50), np.zeros(50)))
    assert [found[key].value for key in ("roc_auc", "ks", "average_precision", "recall")] == [None] * 4
    assert evidence.headline == "accuracy"


def test_an_absent_class_is_left_out_of_the_average(random):
    scores, y = multiclass_draw(random, ROWS)
    y[y == 2] = 0
    found, _, _ = gathered(scored(MULTICLASS, scores, y))
    assert found["roc_auc"].value == pytest.approx(
        np.mean([metrics.roc_auc_score(y == k, scores[:, k]) for k in (0, 1)])
    )


def test_margins_are_not_read_as_probabilities(random):
    margins = random.normal(size=200)
    policy = replace(BINARY, probabilistic=False, threshold=0.0)
    found, evidence, gaps = gathered(scored(policy, margins, margins + random.normal(size=200) > 0))
    assert not {"log_loss", "brier", "calibration_error", "actual_expected"} & set(found)
    assert evidence.calibration.bands[0].predicted is None
    assert "probabilities" in gaps["calibration"]


def test_a_perfect_score_on_few_rows_keeps_its_doubt():
    found, _, _ = gathered(scored(BINARY, [0.1] * 10 + [0.9] * 10, [0] * 10 + [1] * 10))
    assert (found["roc_auc"].value, found["accuracy"].value) == (1, 1)
    assert found["roc_auc"].low < 0.9 and found["accuracy"].low < 0.9
