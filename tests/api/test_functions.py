"""The plain functions on scikit-learn's forests, against shap and scikit-learn."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import shap
from dependence_reference import brute_dependence
from shapley_reference import interventional_shapley
from sklearn import inspection, metrics
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, PoissonRegressor, TweedieRegressor
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

import audit

EXACT = {"rtol": 0, "atol": 1e-9}


@cache
def fitted(task, missing=True):
    X, y = make_classification(500, 7, n_informative=5, n_classes=3, random_state=0)
    X = pd.DataFrame(X, columns=list("abcdefg"), index=np.arange(500) + 1000).assign(unused=1.0)
    y = {"regression": np.exp(y + X["a"].to_numpy() / 3), "binary": y > 0, "multiclass": y}[task]
    if missing:
        X = X.mask(np.random.default_rng(0).random(X.shape) < [0.1] * 7 + [0])
    kind = RandomForestRegressor if task == "regression" else RandomForestClassifier
    return kind(12, random_state=0).fit(X[:300], y[:300]), X[300:], y[300:]


def rounding(name, labels=None):
    """scikit-learn's scorer, on probabilities rounded so that the order of a sum can't break ties."""
    if name == "roc_auc":
        return lambda m, X, y, **weights: metrics.roc_auc_score(
            y, m.predict_proba(X)[:, 1].round(12), **weights
        )
    return lambda m, X, y, **weights: (
        -metrics.log_loss(y, m.predict_proba(X).round(12), labels=labels, **weights)
    )


@pytest.mark.parametrize(
    ("task", "label"), [("regression", None), ("binary", True), ("binary", False), ("multiclass", 2)]
)
def test_shap_equals_tree_explainer(task, label):
    model, X, _ = fitted(task, missing=not shap.__version__.startswith("0.46"))  # which misroutes blanks
    ours, theirs = audit.explain(model, X, pred_class=label), shap.TreeExplainer(model)(X)
    theirs = theirs if label is None else theirs[..., int(label)]
    np.testing.assert_allclose(ours.values, theirs.values, **EXACT)
    np.testing.assert_allclose(ours.base, theirs.base_values, **EXACT)
    own = model.predict(X) if label is None else model.predict_proba(X)[:, int(label)]
    np.testing.assert_allclose(ours.output, own, **EXACT)
    assert ours.values.index.equals(X.index)
    assert not ours.values["unused"].any()


@pytest.mark.parametrize("method", ["shap", "lorax"])
def test_a_multiclass_row_is_explained_for_its_predicted_class(method):
    model, X, _ = fitted("multiclass")
    found = audit.explain(model, X, method)
    assert list(found.classes) == list(map(str, model.predict(X)))
    np.testing.assert_allclose(
        found.base + found.values.sum(axis=1), model.predict_proba(X).max(axis=1), **EXACT
    )


def test_shap_adds_up_on_a_tree_too_deep_for_the_shap_library():
    X = np.eye(120)
    model = DecisionTreeRegressor(random_state=0).fit(X, 1.2 ** np.arange(120) / 1.2**119)
    assert model.get_depth() > 70
    found = audit.explain(model, X)
    np.testing.assert_allclose(found.base + found.values.sum(axis=1), model.predict(X), rtol=0, atol=1e-12)


def test_to_shap_keeps_values_base_and_names():
    model, X, _ = fitted("regression")
    converted = audit.explain(model, X[:5]).to_shap()
    assert converted.feature_names == list(X)
    np.testing.assert_allclose(
        converted.values.sum(axis=1) + converted.base_values, model.predict(X[:5]), **EXACT
    )
    np.testing.assert_array_equal(converted.data, X[:5])


class Additive:
    n_features_in_ = 11

    def predict(self, X):
        return np.asarray(X) @ np.arange(11) * 1e9


class Interacting(Additive):
    def predict(self, X):
        return np.prod(np.asarray(X)[:, :4], axis=1)


def test_estimated_shap_is_exact_for_an_additive_model_even_on_tiny_values():
    X = np.random.default_rng(0).normal(size=(20, 11)) * 1e-9  # shap's own masker takes these as equal
    found = audit.explain(Additive(), X[:2], background=X[5:])
    assert found.kind == "estimated"
    np.testing.assert_allclose(found.values, np.arange(11) * 1e9 * (X[:2] - X[5:].mean(axis=0)), **EXACT)


def test_estimated_shap_is_unbiased_and_asks_little_of_the_model():
    class Counting(Interacting):
        asked = 0

        def predict(self, X):
            Counting.asked += len(X)
            return super().predict(X)

    X = pd.DataFrame(np.random.default_rng(0).normal(1, size=(101, 11)))
    found = np.vstack([audit.explain(Counting(), X[:1], background=X[1:], seed=n).values for n in range(25)])
    assert Counting.asked < 25 * 5_500
    exact = interventional_shapley(Interacting().predict, X.iloc[:1, :4], X.iloc[1:, :4])
    assert (np.abs(found[:, :4].mean(axis=0) - exact) < 3 * found[:, :4].std(axis=0) / 5).all()
    assert not found[:, 4:].any()


def test_one_row_can_be_a_series_a_dict_or_an_array():
    model, X, _ = fitted("binary")
    expected, row = audit.explain(model, X[3:4]), X.iloc[3]
    pd.testing.assert_frame_equal(audit.explain(model, row).values, expected.values)
    for given in (row.to_dict(), [row.to_dict()], row.to_numpy()):
        assert np.array_equal(audit.explain(model, given).values, expected.values)


def test_results_show_as_tables_in_a_notebook():
    model, X, y = fitted("binary")
    assert "SHAP values; units: probability" in audit.explain(model, X[:2])._repr_html_()
    found = audit.permutation_importance(model, X, y, repeats=2)
    assert f"<tbody>\n    <tr>\n      <th>{found.mean.idxmax()}</th>" in found._repr_html_()


def test_a_perfect_score_that_stays_perfect_drops_by_exactly_zero():
    X, y = make_classification(427, 12, class_sep=3, flip_y=0, random_state=0)
    model = RandomForestClassifier(30, random_state=0).fit(X, y)
    drops = audit.permutation_importance(model, X, y).repeats.to_numpy()
    assert (drops == 0).any() and not ((drops != 0) & (np.abs(drops) < 1e-9)).any()


def test_estimated_shap_depends_on_the_seed_alone():
    X = np.random.default_rng(0).normal(size=(20, 11))
    state = np.random.get_state()[1].copy()
    with_others, alone, reseeded = (
        audit.explain(Interacting(), rows, background=X[5:], seed=seed).values.iloc[-1].tolist()
        for rows, seed in [(X[:2], 1), (X[1:2], 1), (X[1:2], 2)]
    )
    assert with_others == alone != reseeded
    assert (np.random.get_state()[1] == state).all()


@pytest.mark.parametrize(
    ("task", "metric"),
    [
        *(("regression", name) for name in ("r2", "neg_mean_squared_error", "neg_mean_absolute_error")),
        *(("regression", name) for name in ("neg_mean_poisson_deviance", "neg_mean_gamma_deviance")),
        ("regression", "explained_variance"),
        *(("binary", name) for name in ("roc_auc", "neg_log_loss", "accuracy", "f1", "neg_brier_score")),
        *(("multiclass", name) for name in ("neg_log_loss", "balanced_accuracy")),
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_permutation_importance_equals_scikit_learns(task, metric, weighted):
    model, X, y = fitted(task)
    weight = np.random.default_rng(1).random(len(X)) if weighted else None
    scoring = rounding(metric) if metric in ("roc_auc", "neg_log_loss") else metric
    theirs = inspection.permutation_importance(
        model, X, y, scoring=scoring, n_repeats=3, random_state=5, sample_weight=weight
    )
    ours = audit.permutation_importance(model, X, y, metric, repeats=3, seed=5, sample_weight=weight)
    np.testing.assert_allclose(ours.mean, theirs.importances_mean, **EXACT)
    np.testing.assert_allclose(ours.std, theirs.importances_std, **EXACT)
    assert ours.mean["unused"] == 0 == ours.std["unused"]


def test_more_repeats_than_one_walk_holds():
    model, X, y = fitted("regression")
    theirs = inspection.permutation_importance(model, X, y, n_repeats=19, random_state=42)
    np.testing.assert_allclose(
        audit.permutation_importance(model, X, y, repeats=19).repeats, theirs.importances, **EXACT
    )


def test_scorers_know_the_models_classes_when_the_rows_lack_one():
    model, X, y = fitted("multiclass")
    X, y = X[y != 1], y[y != 1]
    references = {
        "neg_log_loss": rounding("neg_log_loss", [0, 1, 2]),
        "top_k_accuracy": metrics.make_scorer(
            metrics.top_k_accuracy_score, response_method="predict_proba", labels=[0, 1, 2]
        ),
    }
    for metric, scoring in references.items():
        theirs = inspection.permutation_importance(model, X, y, scoring=scoring, n_repeats=2, random_state=42)
        np.testing.assert_allclose(
            audit.permutation_importance(model, X, y, metric, 2).repeats, theirs.importances, **EXACT
        )


def test_scorers_follow_the_positive_class():
    model, X, y = fitted("binary")
    scoring = metrics.make_scorer(metrics.recall_score, pos_label=False)
    theirs = inspection.permutation_importance(model, X, y, scoring=scoring, n_repeats=2, random_state=42)
    ours = audit.permutation_importance(model, X, y, "recall", 2, positive_class=False)
    np.testing.assert_allclose(ours.repeats, theirs.importances, **EXACT)


def test_decision_metrics_use_the_models_own_cut_off():
    forest, X, y = fitted("binary", missing=False)
    model = FixedThresholdClassifier(forest, threshold=0.8).fit(X, y)
    theirs = inspection.permutation_importance(model, X, y, scoring="accuracy", n_repeats=2, random_state=42)
    np.testing.assert_allclose(
        audit.permutation_importance(model, X, y, "accuracy", 2).repeats, theirs.importances, **EXACT
    )


@pytest.mark.parametrize(("model", "power"), [(PoissonRegressor(), 1), (TweedieRegressor(power=1.5), 1.5)])
def test_a_log_link_model_is_scored_by_its_own_deviance(model, power):
    _, X, y = fitted("regression", missing=False)
    scoring = metrics.make_scorer(metrics.mean_tweedie_deviance, greater_is_better=False, power=power)
    theirs = inspection.permutation_importance(
        model.fit(X, y), X, y, scoring=scoring, n_repeats=2, random_state=42
    )
    np.testing.assert_allclose(
        audit.permutation_importance(model, X, y, repeats=2).repeats, theirs.importances, **EXACT
    )


@pytest.mark.parametrize("task", ["regression", "binary", "multiclass"])
def test_dependence_equals_scikit_learns_brute_method(task):
    model, X, _ = fitted(task, missing=False)
    theirs = brute_dependence(model, X, ["b"], 70, kind="both")
    ours = audit.partial_dependence(model, X, ["a", "b"], grid=70)["b"]
    np.testing.assert_allclose(ours.grid, theirs.grid_values[0], **EXACT)
    np.testing.assert_allclose(ours.average, theirs.average.squeeze(), **EXACT)
    np.testing.assert_allclose(ours.ice, theirs.individual.squeeze(), **EXACT)


def test_grids_suit_their_columns():
    X = pd.DataFrame(
        {"whole": np.r_[0:100, 101:201], "few": np.arange(200) % 3 / 2, "rare": np.r_[np.zeros(193), 1.5:8.5]}
    )
    X["gaps"] = np.r_[np.nan, np.arange(199) / 7]
    curves = audit.partial_dependence(DecisionTreeRegressor().fit(X, X["whole"]), X, list(X), grid=5)
    assert list(curves["whole"].grid) == [9, 55, 100, 145, 191]
    assert list(curves["few"].grid) == [0, 0.5, 1]
    assert len(set(curves["rare"].grid)) == 5
    assert list(np.isnan(curves["gaps"].grid)) == [False] * 5 + [True]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m, X, y: audit.explain(m, X, "lime"), "'shap' or 'lorax'"),
        (lambda m, X, y: audit.explain(m, X, "lorax", background=X), "no background"),
        (lambda m, X, y: audit.explain(m, X, pred_class=7), "not one of the model's classes"),
        (lambda m, X, y: audit.explain(m, X.drop(columns="c")), "no column 'c'"),
        (lambda m, X, y: audit.explain(m, X[:0]), "no rows"),
        (lambda m, X, y: audit.explain(SVR().fit(X, y), X, "lorax"), "Lorax needs"),
        (lambda m, X, y: audit.explain(LinearRegression().fit(X, y), X[:1]), "background="),
        (lambda m, X, y: audit.permutation_importance(m, X, y, "roc_acu"), "nearest is 'roc_auc'"),
        (lambda m, X, y: audit.permutation_importance(m, X, y[:5]), "one label for each row"),
        (lambda m, X, y: audit.permutation_importance(m, X[y], y[y]), "no value on these rows"),
        (lambda m, X, y: audit.permutation_importance(m, X, y, repeats=0), "at least 1"),
        (lambda m, X, y: audit.permutation_importance(m, X, y, metrics.f1_score), "name of a scikit-learn"),
        (lambda m, X, y: audit.permutation_importance(m, X, y, seed=2**32), "under 2"),
        (lambda m, X, y: audit.explain(m, X, background=100), "background is 100. Give the rows"),
        (lambda m, X, y: audit.partial_dependence(m, X, [("a", "a")]), "two different features"),
        (lambda m, X, y: audit.partial_dependence(m, X, ["unsued"]), "nearest is 'unused'"),
    ],
)
def test_bad_arguments_get_a_message(call, message):
    with pytest.raises(audit.InputError, match=message):
        call(*fitted("binary", missing=False))
