"""A model is judged as what it is, whether or not it says so."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from model_zoo import NUMBERS, audited, cat, lgbm, table, target, xgb
from scipy.special import expit, softmax
from sklearn import ensemble, linear_model, svm
from sklearn.compose import TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from audit.errors import InputError
from audit.models.adapting import adapt

X, SCORE = table()
X = X[NUMBERS].fillna(0.0)
TWO, THREE = target(SCORE, "binary"), target(SCORE, "multiclass")
WORDS = np.array(["low", "mid", "high"])


def own(**methods):
    return SimpleNamespace(feature_names_in_=NUMBERS, **methods)


def risk(rows):
    return expit(rows["income"].to_numpy())


def chances(rows):
    return softmax(np.outer(rows["income"], [-1, 0.3, 1]) + np.array([0, 0.5, 0]), axis=1)


def both(rows):
    return np.column_stack([1 - risk(rows), risk(rows)])


@pytest.mark.parametrize(
    ("predict", "y"),
    [
        (risk, TWO),
        (risk, TWO + 1),
        (both, TWO),
        (chances, THREE),
        (lambda rows: risk(rows) > 0.5, TWO),
        (lambda rows: chances(rows).argmax(axis=1), THREE),
    ],
)
def test_a_classifier_that_does_not_say_so_is_not_a_regression(predict, y):
    with pytest.raises(InputError, match=r"model\.task"):
        audited(own(predict=predict), X, y)


@pytest.mark.parametrize("y", [SCORE, np.round(SCORE), None])
def test_a_regression_that_does_not_say_so_needs_no_key(y):
    assert audited(own(predict=risk), X, y).task == "regression"


def test_a_declared_regressor_of_two_values_needs_no_key():
    assert audited(linear_model.Ridge().fit(X, TWO), X, TWO).task == "regression"
    assert audited(own(predict=risk), X, TWO, task="regression").task == "regression"


@pytest.mark.parametrize("predict", [risk, both])
def test_probabilities_from_predict(predict):
    model = audited(own(predict=predict), X, WORDS[TWO], classes=["low", "mid"], positive_class="mid")
    assert (model.task, model.units, model.probabilistic) == ("binary", "probability", True)
    np.testing.assert_array_equal(model.output(X)[:, 0], risk(X))
    np.testing.assert_array_equal(model.decide(X), X["income"] > 0)


@pytest.mark.parametrize(("method", "settings"), [("predict_proba", {}), ("predict", {"task": "multiclass"})])
def test_three_probabilities_without_classes(method, settings):
    model = audited(own(**{method: chances}), X, THREE, **settings)
    assert (model.classes, model.units) == (("0", "1", "2"), "probability")
    np.testing.assert_array_equal(model.predict(X), chances(X))
    np.testing.assert_array_equal(model.decide(X), chances(X).argmax(axis=1))


@pytest.mark.parametrize(
    "labels", [WORDS, np.array([7, 8, 9]), WORDS[:2], np.array([0, 1]), np.array([1, 2])]
)
def test_labels_from_predict(labels):
    def chosen(rows):
        return np.minimum(chances(rows).argmax(axis=1), len(labels) - 1)

    names = list(map(str, labels))
    positive = {"positive_class": names[1]} if len(labels) == 2 else {}
    model = audited(own(predict=lambda rows: labels[chosen(rows)]), X, labels[TWO], classes=names, **positive)
    assert (model.units, model.probabilistic) == ("margin", False)
    np.testing.assert_array_equal(model.decide(X), chosen(X))
    np.testing.assert_array_equal(model.predict(X)[:, -1] == 1, chosen(X) == len(labels) - 1)


def test_points_from_predict_need_a_cut_off():
    scorecard = own(predict=lambda rows: 600 + 50 * rows["income"])
    with pytest.raises(InputError, match=r"model\.threshold"):
        audited(scorecard, X, TWO, task="binary")
    model = audited(scorecard, X, TWO, task="binary", threshold=620)
    assert (model.units, model.probabilistic) == ("margin", False)


@pytest.mark.parametrize(
    "make", [xgb(objective="reg:logistic"), xgb(objective="binary:logistic"), lgbm(objective="cross_entropy")]
)
def test_a_regressor_with_a_logistic_loss(make):
    estimator = make("regression").fit(X, TWO)
    with pytest.raises(InputError, match=r"model\.task"):
        audited(estimator, X, TWO)
    model = audited(estimator, X, TWO, task="binary")
    assert (model.task, model.route.name, model.units, model.probabilistic) == (
        "binary",
        "trees",
        "log_odds",
        True,
    )
    np.testing.assert_array_equal(model.predict(X)[:, 0], estimator.predict(X))
    np.testing.assert_array_equal(model.decide(X), estimator.predict(X) > 0.5)
    assert audited(estimator, X, risk(X)).task == "regression"


def test_a_bare_booster_of_shares_and_one_with_named_classes():
    booster = lgbm(objective="cross_entropy")("regression").fit(X, risk(X)).booster_
    model = audited(booster, X, risk(X), task="regression")
    np.testing.assert_array_equal(model.predict(X)[:, 0], booster.predict(X))
    booster = lgbm()("multiclass").fit(X, THREE).booster_
    assert audited(booster, X, WORDS[THREE], classes=list(WORDS)).classes == tuple(WORDS)


@pytest.mark.parametrize(
    ("estimator", "y", "settings"),
    [
        (linear_model.LogisticRegression(), TWO, {"task": "regression"}),
        (linear_model.LogisticRegression(), THREE, {"task": "binary"}),
        (linear_model.LogisticRegression(), TWO, {"classes": ["1", "0"]}),
        (linear_model.Ridge(), TWO, {"task": "binary"}),
        (ensemble.IsolationForest(n_estimators=3), TWO, {"task": "binary"}),
    ],
)
def test_a_key_that_contradicts_the_model(estimator, y, settings):
    with pytest.raises(InputError, match=rf"model\.{next(iter(settings))} .*Remove the key"):
        audited(estimator.fit(X, y), X, y, **settings)


@pytest.mark.parametrize(
    ("scores", "fault"),
    [
        (lambda rows: 100 * both(rows), "from 0 to 1"),
        (lambda rows: np.log(both(rows)), "from 0 to 1"),
        (lambda rows: both(rows) / 2, "add up to 0.5"),
    ],
)
def test_what_are_not_probabilities_are_refused(scores, fault):
    with pytest.raises(InputError, match=fault):
        adapt(own(classes_=[0, 1], predict_proba=scores)).predict(X)


def test_rounded_probabilities_are_taken():
    model = adapt(own(classes_=[0, 1, 2], predict_proba=lambda rows: chances(rows).round(2)))
    np.testing.assert_array_equal(model.predict(X), chances(X).round(2))


@pytest.mark.parametrize("income", [1e3, 1e6])
def test_an_overflow_names_its_cause(income):
    model = adapt(linear_model.PoissonRegressor(alpha=0).fit(X, SCORE))
    with pytest.raises(InputError, match="for a row in which 'income' is"):
        model.predict(X.assign(income=X["income"].mask(X.index == 7, income)))


def quantile_boosting(_=None):
    return ensemble.GradientBoostingRegressor(loss="quantile", alpha=0.8, n_estimators=3)


@pytest.mark.parametrize(
    "make",
    [
        quantile_boosting,
        lambda _: ensemble.HistGradientBoostingRegressor(loss="quantile", quantile=0.8, max_iter=3),
        lambda _: make_pipeline(StandardScaler(), linear_model.QuantileRegressor(quantile=0.8, alpha=0.1)),
        lambda _: TransformedTargetRegressor(quantile_boosting(), func=np.log, inverse_func=np.exp),
        lambda _: ensemble.BaggingRegressor(quantile_boosting(), n_estimators=2),
        lambda _: ensemble.VotingRegressor([("a", quantile_boosting()), ("b", quantile_boosting())]),
        xgb(objective="reg:quantileerror", quantile_alpha=0.8),
        lgbm(objective="quantile", alpha=0.8),
        cat(loss_function="Quantile:alpha=0.8"),
    ],
)
def test_quantile_models(make):
    model = adapt(make("regression").fit(X, SCORE))
    assert (model.predicts, model.quantile) == ("quantile", 0.8)


@pytest.mark.parametrize(
    "make",
    [
        lambda _: ensemble.GradientBoostingRegressor(loss="huber", alpha=0.8, n_estimators=3),
        lambda _: ensemble.HistGradientBoostingRegressor(quantile=0.8, max_iter=3),
        lambda _: ensemble.StackingRegressor([("a", quantile_boosting())], cv=2),
        lgbm(alpha=0.8),
    ],
)
def test_a_setting_that_the_loss_ignores_makes_no_quantile_model(make):
    assert adapt(make("regression").fit(X, SCORE)).predicts == "mean"


@pytest.mark.parametrize(
    "estimator",
    [
        ensemble.IsolationForest(n_estimators=5),
        make_pipeline(StandardScaler(), svm.OneClassSVM()),
        LocalOutlierFactor(novelty=True),
        linear_model.SGDOneClassSVM(),
    ],
)
def test_anomaly_models_are_explained_on_their_score(estimator):
    model = audited(estimator.fit(X), X, TWO)
    assert (model.predicts, model.classes) == ("anomaly", ())
    np.testing.assert_allclose(model.output(X)[:, 0], estimator.decision_function(X), rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("library", "kind", "settings", "groups"),
    [
        ("xgboost", "XGBRanker", {"n_jobs": 1}, {"group": [200, 200]}),
        ("lightgbm", "LGBMRanker", {"verbose": -1, "n_jobs": 1}, {"group": [200, 200]}),
        (
            "catboost",
            "CatBoostRanker",
            {"verbose": 0, "allow_writing_files": False, "thread_count": 1},
            {"group_id": np.arange(400) // 20},
        ),
    ],
)
def test_rankers(library, kind, settings, groups):
    estimator = getattr(pytest.importorskip(library), kind)(n_estimators=3, **settings).fit(X, TWO, **groups)
    model = audited(estimator, X, TWO)
    assert (model.predicts, model.route.name) == ("ranking", "trees")
    np.testing.assert_array_equal(model.predict(X)[:, 0], estimator.predict(X))


@pytest.mark.parametrize(
    "make",
    [
        xgb(objective="survival:cox"),
        cat(loss_function="Cox"),
        lambda _: own(fit=lambda *_: own(predict=risk, predict_survival_function=risk)),
    ],
)
def test_survival_models(make):
    assert adapt(make("regression").fit(X, SCORE)).predicts == "survival"


NOISE = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("predict", "unsteady"),
    [
        (lambda rows: risk(rows) + NOISE.normal(0, 0.01, len(rows)), "random"),
        (lambda rows: pd.Series(risk(rows)).rank(pct=True), "batch"),
        (lambda rows: rows["income"] - rows["income"].mean(), "batch"),
        (lambda rows: risk(rows) + np.random.default_rng(0).random(len(rows)), "batch"),
        (lambda rows: risk(rows) * (1 + 1e-7 * (len(rows) % 3)), None),
    ],
)
def test_unsteady_models(predict, unsteady):
    assert audited(own(predict=predict), X, SCORE).unsteady == unsteady


def test_unsteadiness_in_scikit_learn():
    assert audited(DummyClassifier(strategy="stratified").fit(X, TWO), X, TWO).unsteady == "random"
    single = X.astype("float32")
    assert (
        audited(make_pipeline(PCA(2), linear_model.Ridge()).fit(single, SCORE), single, SCORE).unsteady
        is None
    )
