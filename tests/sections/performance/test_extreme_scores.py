"""Tiny scores stay apart, true ties stay tied, and huge or out-of-range figures crash nothing."""

from dataclasses import replace

import numpy as np
import pytest
from scored_rows import BINARY, REGRESSION, gathered, scored
from sklearn import inspection, metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import GammaRegressor, LogisticRegression, PoissonRegressor, TweedieRegressor
from small_audits import FEATURES, audited, fitted, population

import audit
from audit.data.scored import errors
from audit.stats.policy import class_scores, decisions

ROWS = population(1, 400)
X = ROWS[FEATURES]


def shifted(by):
    model = fitted(LogisticRegression(), population(0))
    model.intercept_ += by
    return model


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize("by", [-600, -28, 26])
def test_probabilities_next_to_0_and_1_keep_their_order(by, positive):
    model = shifted(by)
    own = model.predict_proba(X)[:, 1]
    results = audited(model, ROWS, model={"positive_class": positive})
    auc = metrics.roc_auc_score(ROWS.y, own)
    assert auc > 0.75
    assert results.performance["roc_auc"].value == pytest.approx(auc, abs=1e-12)
    assert results.performance["log_loss"].value == pytest.approx(metrics.log_loss(ROWS.y, own), rel=1e-9)
    assert results.importance.test_score == pytest.approx(auc, abs=1e-12)
    bands = results.evidence.calibration.bands
    assert len(bands) == 10 and bands[0].actual.value > bands[-1].actual.value + 0.5


def test_importance_on_tiny_probabilities_equals_scikit_learns():
    model = shifted(-40)
    theirs = inspection.permutation_importance(
        model, X, ROWS.y, scoring="roc_auc", n_repeats=2, random_state=3
    )
    ours = audit.permutation_importance(model, X, ROWS.y, repeats=2, seed=3)
    assert ours.repeats.to_numpy() == pytest.approx(theirs.importances, abs=1e-12)


def test_a_forests_equal_votes_stay_tied_when_shuffled():
    forest = fitted(RandomForestClassifier(7, random_state=0), population(0))

    def by_votes(model, rows, y):
        return metrics.roc_auc_score(y, np.rint(7 * model.predict_proba(rows)[:, 1]))

    theirs = inspection.permutation_importance(
        forest, X, ROWS.y, scoring=by_votes, n_repeats=2, random_state=3
    )
    ours = audit.permutation_importance(forest, X, ROWS.y, repeats=2, seed=3)
    assert ours.repeats.to_numpy() == pytest.approx(theirs.importances, abs=1e-12)


@pytest.mark.parametrize("size", [1.0, 1e-4, 1e-15])
def test_a_threshold_that_is_some_rows_score_takes_that_row(size):
    scores = np.sort(np.random.default_rng(0).random(50)) * size
    for at, threshold in enumerate(scores):
        policy = replace(BINARY, threshold=threshold)
        assert decisions(class_scores(scores[:, None], policy), policy).sum() == 50 - at
        amounts = scored(replace(REGRESSION, threshold=threshold, adverse="high"), scores)
        assert amounts.adverse.sum() == 50 - at


def test_one_huge_prediction_leaves_the_other_bands_apart():
    scores = np.append(np.arange(199.0), 1e20)
    _, evidence, _ = gathered(scored(REGRESSION, scores, np.arange(200.0)))
    assert [band.rows for band in evidence.calibration.bands] == [20] * 10


def test_the_largest_error_among_tiny_probabilities_is_the_tiniest():
    assert errors(scored(BINARY, [1e-20, 1e-30, 1e-25], [1, 1, 1])).argmax() == 1


@pytest.mark.parametrize("power", [-1, 0, 1.5, 3])
def test_every_tweedie_power_has_its_own_deviance(power):
    rows = ROWS.assign(amount=np.exp(ROWS.amount / 4) - 0.7 * (power <= 0))
    model = fitted(TweedieRegressor(power=power, link="log"), rows, target="amount")
    results = audited(model, rows, rows, target="amount")
    deviance = metrics.mean_tweedie_deviance(rows.amount, model.predict(X), power=power)
    assert results.performance["deviance"].value == pytest.approx(deviance)
    assert results.importance.test_score == pytest.approx(-deviance)
    assert all((band.lift is None) == (power <= 0) for band in results.evidence.calibration.bands)


@pytest.mark.parametrize(("model", "odd"), [(GammaRegressor(), 0.0), (TweedieRegressor(power=1.5), -1.0)])
def test_an_outcome_that_the_family_cant_have_leaves_the_deviance_unknown(model, odd):
    rows = ROWS.assign(amount=np.exp(ROWS.amount / 4))
    fitted(model, rows, target="amount")
    results = audited(model, rows.assign(amount=rows.amount.mask(rows.index == 0, odd)), target="amount")
    assert (results.performance["deviance"].value, results.evidence.headline) == (None, "r2")
    assert "outside the range" in results.gaps["importance.test"]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_an_extreme_prediction_is_measured_or_refused():
    model = fitted(PoissonRegressor(alpha=0), ROWS)

    def with_log_prediction(size):
        return ROWS.assign(a=ROWS.a.mask(ROWS.index == 7, size / model.coef_[0]))

    for rows in map(with_log_prediction, (110, -700)):
        mae = metrics.mean_absolute_error(rows.y, model.predict(rows[FEATURES]))
        assert audited(model, rows, segments=["sex"]).performance["mae"].value == pytest.approx(mae)
    with pytest.raises(audit.InputError, match="too large"):
        audited(model, with_log_prediction(500))
