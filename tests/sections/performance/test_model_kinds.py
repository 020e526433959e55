"""A model is judged by what it predicts."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scored_rows import REGRESSION, gathered, scored
from sklearn import inspection, metrics
from sklearn.ensemble import GradientBoostingRegressor, IsolationForest
from small_audits import FEATURES, audited, check, fitted, population

import audit
from audit.data.scored import errors
from audit.report.document import report

UPPER = replace(REGRESSION, predicts="quantile", quantile=0.9)
RANDOM = np.random.default_rng(0)


def quantile_model(quantile):
    model = GradientBoostingRegressor(loss="quantile", alpha=quantile, max_depth=1, learning_rate=0.5)
    return fitted(model.set_params(n_estimators=60), population(0, 3000), target="amount")


def test_a_quantile_model_gets_pinball_loss_and_coverage():
    model, rows, train = quantile_model(0.8), population(1), population(0, 500)
    gates = [{"measure": "coverage", "min": 0.7}]
    results = audited(model, rows, train, target="amount", gates=gates, segments=["sex"], seed=3)
    own, constant = model.predict(rows[FEATURES]), np.quantile(train.amount, 0.8, method="inverted_cdf")
    assert list(results.performance) == ["pinball_loss", "coverage", "calibration_error"]
    assert results.evidence.headline == "pinball_loss"
    for measures, predicted in [
        (results.performance, own),
        (results.evidence.trivial_performance, own * 0 + constant),
    ]:
        loss = metrics.mean_pinball_loss(rows.amount, predicted, alpha=0.8)
        assert measures["pinball_loss"].value == pytest.approx(loss)
        assert measures["coverage"].value == pytest.approx(np.mean(rows.amount <= predicted))
    scorer = metrics.make_scorer(metrics.mean_pinball_loss, greater_is_better=False, alpha=0.8)
    theirs = inspection.permutation_importance(
        model, rows[FEATURES], rows.amount, scoring=scorer, random_state=3
    )
    ours = {each.feature: each.mean for each in results.importance.test}
    assert [ours[name] for name in FEATURES] == pytest.approx(theirs.importances_mean)
    assert not {"bias", "r2", "rmse", "mae"} & set(results.evidence.segments[0].measures)
    assert {check(results, code).status for code in ("gate.coverage", "performance.calibration")} == {"pass"}
    assert "at or above 80% of outcomes" in report(results).html()

    risen = audited(model, rows.assign(amount=rows.amount + 1), target="amount")
    assert check(risen, "performance.calibration").status == "warn"
    assert "from 80%" in check(risen, "performance.calibration").message


def test_a_median_keeps_its_distances_and_isnt_asked_to_match_the_mean():
    random = np.random.default_rng(0)
    median = random.uniform(1, 5, 2000)
    y = median * random.lognormal(size=2000)
    found, evidence, _ = gathered(scored(replace(UPPER, quantile=0.5), median, y))
    assert found["mae"].value == pytest.approx(metrics.mean_absolute_error(y, median))
    assert "bias" not in found and evidence.calibration.p_value > 0.01


def test_the_true_quantile_of_counts_is_calibrated_though_it_covers_more():
    random = np.random.default_rng(0)
    means = random.uniform(0.2, 3, 4000)
    y, right = random.poisson(means), stats.poisson.ppf(0.9, means)
    found, evidence, _ = gathered(scored(UPPER, right, y))
    assert found["coverage"].low > 0.92 and evidence.calibration.p_value > 0.5
    assert gathered(scored(UPPER, right + 2, y))[1].calibration.p_value < 1e-6


def test_an_upper_quantile_errs_most_where_it_falls_short():
    assert errors(scored(UPPER, [5.0, 0.0], [0.0, 1.0])).argmax() == 1


@pytest.mark.parametrize("kind", ["survival", "ranking", "anomaly", "quantile"])
def test_a_score_that_isnt_a_mean_gets_no_measure(kind):
    rows = scored(replace(REGRESSION, predicts=kind), range(60), range(60), segments={"g": ["a", "b"] * 30})
    found, evidence, gaps = gathered(rows, rows, segments=["g"])
    assert not (found or evidence.train_performance or evidence.calibration or evidence.residuals)
    assert evidence.segments[0].measures == ["mean_prediction"]
    assert f"{kind} model" in gaps["performance"]
    assert np.isnan(errors(rows)).all()


def test_an_anomaly_model_is_named_and_explained_but_not_measured():
    rows = population(1, 60)
    model = IsolationForest(n_estimators=5, random_state=0).fit(rows[FEATURES])
    small = {"shap": {"max_rows": 2, "background_rows": 5}, "examples": {"highest": 1, "errors": 2}}
    results = audited(model, rows, **small)
    assert results.status == "pass" and not (results.performance or results.importance.test)
    assert [(each.why, bool(each.shap)) for each in results.examples] == [(["highest"], True)]
    assert "This is an anomaly model" in report(results).html()
    with pytest.raises(audit.InputError, match="anomaly model"):
        audit.permutation_importance(model, rows[FEATURES], rows.y)


class Wrapped:
    feature_names_in_ = np.array(FEATURES, dtype=object)

    def __init__(self, extra):
        self.extra = extra

    def predict(self, rows):
        return (rows.a - rows.b + self.extra(rows)).to_numpy()


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (lambda rows: RANDOM.normal(size=len(rows)), "are random"),
        (lambda rows: rows.c.rank(pct=True), "depend on the batch"),
    ],
)
def test_a_model_that_doesnt_repeat_itself_is_what_the_checks_blame(extra, cause):
    rows, small = population(1, 60), {"max_rows": 2, "background_rows": 5}
    results = audited(Wrapped(extra), rows, target="amount", data={"score": "noise"}, shap=small)
    assert check(results, "model.repeatable").status == "warn"
    for code in ("model.repeatable", "additivity.shap", "model.score_match"):
        assert cause in check(results, code).message
    assert "may not be the model" not in check(results, "model.score_match").message
