"""The findings on performance fire on evidence, and don't pass without it."""

from dataclasses import replace

import numpy as np
import pytest
from scored_rows import BINARY, MULTICLASS, REGRESSION, binary_draw, gathered, multiclass_draw, scored
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from small_audits import FEATURES, audited, check, fitted, population

from audit.sections.performance import checks as of_performance

FINDINGS = (of_performance.ranks_backwards, of_performance.overfit, of_performance.calibration)
RATES = replace(REGRESSION, tweedie_power=1.0)


@pytest.fixture(scope="module")
def judged():
    """Results for scored rows, without the cost of an audit."""
    results = audited(test=population(1, 100))

    def with_rows(test, train=None):
        performance, evidence, gaps = gathered(test, train)
        model = results.model.model_copy(update={"task": test.policy.task, "quantile": test.policy.quantile})
        return results.model_copy(
            update={"model": model, "performance": performance, "evidence": evidence, "gaps": gaps}
        )

    return with_rows


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_a_backwards_score_fails_the_run_unless_it_is_waived():
    rows = population(1, 300)
    rows["y"] = 1 - rows.y
    results = audited(test=rows)
    assert (results.status, check(results, "performance.skill").status) == ("fail", "fail")
    assert f"is {results.performance['roc_auc'].value:.2f}," in check(results, "performance.skill").message
    waiver = {"check": "performance.skill", "reason": "Known", "owner": "Risk", "expires": "2099-01-01"}
    assert audited(test=rows, waivers=[waiver]).status == "pass"


def test_two_swapped_classes_are_named(judged, random):
    y = random.integers(0, 3, 600)
    odds = np.exp(3 * np.eye(3)[y] + random.normal(size=(600, 3)))
    scores = (odds / odds.sum(axis=1, keepdims=True))[:, [1, 0, 2]]
    found = of_performance.ranks_backwards(judged(scored(MULTICLASS, scores, y)))
    assert (found.status, {case.name for case in found.cases}) == ("fail", {"a", "b"})


def test_a_regression_with_the_wrong_sign_fails(judged, random):
    signal = random.normal(size=200)
    for y in (signal, signal + random.normal(size=200), np.exp(signal)):
        assert of_performance.ranks_backwards(judged(scored(REGRESSION, -signal, y))).status == "fail"
        assert of_performance.ranks_backwards(judged(scored(REGRESSION, signal, y))).status == "pass"


def test_the_normalised_gini_of_two_outcomes_is_the_usual_one(random):
    (scores, y), weight = binary_draw(random, 300), random.uniform(0.1, 3, 300)
    gini = 2 * metrics.roc_auc_score(y, scores.round(1), sample_weight=weight) - 1
    for policy in (BINARY, REGRESSION):
        (found,) = gathered(scored(policy, scores.round(1), y, weight=weight))[1].calibration.directions
        assert found.gini == pytest.approx(gini)


def test_a_useless_model_doesnt_fail(judged, random):
    for rows in (4, 12, 60, 400) * 8:
        noise = random.random(rows)
        for test in (
            scored(BINARY, noise, random.random(rows) < 0.05),
            scored(BINARY, noise, random.random(rows) < 0.5, weight=random.lognormal(0, 3, rows)),
            scored(MULTICLASS, multiclass_draw(random, rows)[0], random.integers(0, 3, rows)),
            scored(REGRESSION, noise, random.lognormal(0, 3, rows)),
        ):
            assert of_performance.ranks_backwards(judged(test)).status != "fail"


def test_a_right_model_doesnt_fail_where_most_outcomes_run_the_other_way(judged, random):
    size = random.uniform(1, 5, 3000)
    rarer_but_larger = scored(REGRESSION, size, size**2 * (random.random(3000) < 1 / size))
    riskier_but_shorter = scored(RATES, size, random.poisson(1 / size), exposure=size**-2)
    lower = replace(REGRESSION, predicts="quantile", quantile=0.05)
    higher_but_wider = scored(lower, size * (1 - 2 * 1.645), size * random.normal(1, 2, 3000))
    for test in (rarer_but_larger, riskier_but_shorter, higher_but_wider):
        assert of_performance.ranks_backwards(judged(test)).status == "pass"


def test_a_handful_of_labels_or_one_class_passes_nothing(judged, random):
    train, scores = scored(BINARY, *binary_draw(random, 500)), np.linspace(0.001, 0.005, 300)
    for test in (
        scored(BINARY, [0.2, 0.3, 0.7, 0.8], [0, 0, 1, 1]),
        scored(BINARY, scores, np.zeros(300)),
        scored(BINARY, scores, np.arange(300) == 299),
    ):
        assert {finding(judged(test, train)).status for finding in FINDINGS} == {"not_applicable"}


def test_one_band_is_no_proof_of_calibration_but_can_disprove_it(judged):
    y = np.arange(400) % 4 == 0
    for level, status in [(0.25, "not_applicable"), (0.6, "warn")]:
        assert of_performance.calibration(judged(scored(BINARY, np.full(400, level), y))).status == status


def test_large_gaps_within_noise_are_no_pass(judged, random):
    found = of_performance.calibration(judged(scored(BINARY, *binary_draw(random, 100))))
    assert found.status == "not_applicable" and "too few rows" in found.message


def test_training_rows_cant_show_overfitting():
    rows = population(0, 300)
    results = audited(test=rows, train=rows, data={"sample": "in_sample"})
    assert check(results, "performance.overfit").status == "not_applicable"


@pytest.mark.parametrize(("score", "outcome"), [(0, 1), (1, 0)])
def test_one_outcome_that_was_ruled_out_is_a_finding(judged, random, score, outcome):
    scores, y = binary_draw(random, 3000)
    scores[0], y[0] = score, 1 - outcome
    assert of_performance.calibration(judged(scored(BINARY, scores, y))).status == "pass"
    y[0] = outcome
    found = of_performance.calibration(judged(scored(BINARY, scores, y)))
    assert (found.status, [case.name for case in found.cases]) == ("warn", ["certainty"])


def test_a_forests_wrong_unanimous_votes_are_counted_and_explained():
    forest, rows = fitted(RandomForestClassifier(10, random_state=0), population(0)), population(1, 400)
    wrong = np.sum(forest.predict_proba(rows[FEATURES])[:, 1] == 1 - rows.y)
    message = check(audited(forest, rows), "performance.calibration").message
    assert f"For {wrong} rows" in message and "leaves" in message


def test_degenerate_samples_claim_no_precision():
    alike = scored(REGRESSION, [1.0, 2.0, 3.0], [1.01, 2.01, 3.01])
    lopsided = scored(REGRESSION, [1.0, 2.0, 3.0], [1.1, 2.3, 2.6], weight=np.array([1e6, 1, 1]))
    for rows in (alike, lopsided):
        assert [gathered(rows)[0][key].low for key in ("rmse", "mae", "bias")] == [None] * 3
    auc = gathered(scored(BINARY, np.linspace(0.1, 0.9, 1000), np.arange(1000) == 950))[0]["roc_auc"]
    assert auc.low < 0.5 < auc.value


def test_a_calibration_error_that_happens_to_be_nothing_keeps_its_doubt():
    error = gathered(scored(BINARY, np.full(100, 0.3 + 1e-9), np.arange(100) < 30))[0]["calibration_error"]
    assert error.high == pytest.approx(1.96 * np.sqrt(0.3 * 0.7 / 100), rel=1e-3)
