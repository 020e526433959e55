"""Interaction values against enumeration and the libraries' own, and dependence on a pair."""

from io import BytesIO
from itertools import product

import numpy as np
import pandas as pd
import pytest
import shap
from matplotlib.figure import Figure
from shapley_reference import enumerate_interactions
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    BaggingRegressor,
    GradientBoostingClassifier,
    RandomForestClassifier,
    VotingRegressor,
)
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

import audit

EXACT = {"rtol": 0, "atol": 1e-9}
RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(200, 4)), columns=["a", "b", "$c^$", "d"], index=np.arange(200) + 1000)
AMOUNT = X["a"] + 3 * X["b"] * X["d"] + RANDOM.normal(size=200) / 4
EVENT, KIND = (AMOUNT > 0).astype(int), np.digitize(AMOUNT, [-1, 1])
TREE = DecisionTreeRegressor(max_depth=5, random_state=0).fit(X, AMOUNT)
FOREST = RandomForestClassifier(4, max_depth=5, random_state=0).fit(X, KIND)


def by_shap(model, rows):
    return shap.TreeExplainer(model).shap_interaction_values(rows)


@pytest.mark.parametrize("y", [EVENT, KIND], ids=["binary", "multiclass"])
def test_values_equal_xgboosts_own(y):
    xgboost = pytest.importorskip("xgboost")
    rows = X.mask(np.random.default_rng(0).random(X.shape) < 0.1)
    model = xgboost.XGBClassifier(n_estimators=5, max_depth=4, n_jobs=1).fit(rows, y)
    own = model.get_booster().predict(xgboost.DMatrix(rows), pred_interactions=True)[..., :-1, :-1]
    found = audit.interactions(model, rows)
    expected = own if own.ndim == 3 else own[np.arange(len(rows)), model.predict(rows)]
    np.testing.assert_allclose(found.values, expected, rtol=0, atol=1e-5)
    assert found.classes.index.equals(X.index)


def test_values_equal_catboosts_own():
    catboost = pytest.importorskip("catboost")
    model = catboost.CatBoostRegressor(5, depth=3, verbose=0, thread_count=1, allow_writing_files=False)
    model.fit(X, AMOUNT)
    own = model.get_feature_importance(catboost.Pool(X), type="ShapInteractionValues", thread_count=1)
    np.testing.assert_allclose(audit.interactions(model, X).values, own[:, :-1, :-1], rtol=0, atol=1e-7)


def test_values_and_ranks_equal_shaps_in_batches_too(monkeypatch):
    monkeypatch.setattr("audit.explainers.interactions._CELLS", 1)
    found, expected = audit.interactions(FOREST, X, pred_class=2), by_shap(FOREST, X)[..., 2]
    np.testing.assert_allclose(found.values, expected, **EXACT)
    sizes = pd.DataFrame(np.abs(expected).mean(axis=0), X.columns, X.columns)
    np.testing.assert_allclose(found.pairs, [2 * sizes.at[pair] for pair in found.pairs.index], **EXACT)
    np.testing.assert_allclose(found.main_effects, np.diag(sizes), **EXACT)
    assert len(found.pairs) == 6 and found.pairs.is_monotonic_decreasing


def test_a_binary_models_first_class_has_the_opposite_values():
    model = RandomForestClassifier(2, max_depth=3, random_state=0).fit(X, EVENT)
    found = audit.interactions(model, X, pred_class=0)
    np.testing.assert_allclose(found.values, by_shap(model, X)[..., 0], **EXACT)


def test_a_category_is_one_player_whatever_its_columns():
    rows = X[["a", "b"]].assign(band=np.array(list("wxyz"))[np.digitize(X["d"], [-1, 0, 1])])
    encoder = make_column_transformer((OneHotEncoder(sparse_output=False), ["band"]), remainder="passthrough")
    model = make_pipeline(encoder, DecisionTreeRegressor(max_depth=6, random_state=0)).fit(rows, AMOUNT)
    tree, owner = model[-1].tree_, [2, 2, 2, 2, 0, 1]

    def expected(row, known, at=0):
        left, right, cover = tree.children_left[at], tree.children_right[at], tree.weighted_n_node_samples
        if left < 0:
            return tree.value[at, 0, 0]
        if known[owner[tree.feature[at]]]:
            return expected(row, known, left if row[tree.feature[at]] <= tree.threshold[at] else right)
        return sum(cover[child] * expected(row, known, child) for child in (left, right)) / cover[at]

    found = audit.interactions(model, rows[:5])
    for values, row in zip(found.values, model[0].transform(rows[:5]).astype(np.float32), strict=True):
        reference = enumerate_interactions(lambda known, row=row: expected(row, known), 3)
        np.testing.assert_allclose(values, reference, **EXACT)


def test_a_derived_feature_is_a_player_of_its_own():
    step = FunctionTransformer(lambda rows: rows.assign(gap=rows["a"] - rows["b"]))
    model = make_pipeline(step, DecisionTreeRegressor(max_depth=5, random_state=0)).fit(X, AMOUNT - X["b"])
    found = audit.interactions(model, X)
    assert found.features == [*X.columns, "gap"] and found.values[:, 4, :4].any()
    np.testing.assert_allclose(found.values, by_shap(model[-1], step.transform(X)), **EXACT)


def test_calibrated_folds_have_the_mean_of_their_members_values():
    model = CalibratedClassifierCV(GradientBoostingClassifier(n_estimators=4, random_state=0), cv=2).fit(
        X, EVENT
    )
    folds = [by_shap(fold.estimator, X) for fold in model.calibrated_classifiers_]
    np.testing.assert_allclose(audit.interactions(model, X).values, np.mean(folds, axis=0), **EXACT)


def test_bagged_members_values_go_to_the_columns_that_each_drew():
    model = BaggingRegressor(TREE, 3, max_features=3, random_state=0).fit(X, AMOUNT)
    expected = np.zeros((len(X), 4, 4))
    for member, drawn in zip(model.estimators_, model.estimators_features_, strict=True):
        expected[:, drawn[:, None], drawn] += by_shap(member, X.to_numpy()[:, drawn]) / 3
    np.testing.assert_allclose(audit.interactions(model, X).values, expected, **EXACT)


def test_a_linear_member_adds_only_main_effects():
    model = VotingRegressor([("tree", TREE), ("line", LinearRegression())], weights=[3, 1]).fit(X, AMOUNT)
    tree, line = model.estimators_
    terms = ((X - X[:50].mean()) * line.coef_).to_numpy()
    expected = 0.75 * by_shap(tree, X) + 0.25 * terms[:, :, None] * np.eye(4)
    np.testing.assert_allclose(audit.interactions(model, X, background=X[:50]).values, expected, **EXACT)


def test_a_link_makes_no_interaction():
    model = LogisticRegression().fit(X, EVENT)
    found, terms = audit.interactions(model, X), ((X - X.mean()) * model.coef_[0]).to_numpy()
    np.testing.assert_allclose(found.values, terms[:, :, None] * np.eye(4), **EXACT)
    assert found.units == "log_odds" and not found.pairs.any()
    assert found.plot().axes[0].get_title("left") == "No two features interact"


def test_what_cannot_be_done_gets_a_message(monkeypatch):
    with pytest.raises(audit.InputError, match=r"trees or additive terms.*partial_dependence"):
        audit.interactions(KNeighborsRegressor().fit(X, AMOUNT), X)
    with pytest.raises(audit.InputError, match="Leave background out"):
        audit.interactions(TREE, X, background=X)
    monkeypatch.setattr("audit.api.interactions._memory", lambda: 2 * 150 * 4 * 4 * 8)
    with pytest.raises(audit.InputError, match="at most 150 rows"):
        audit.interactions(TREE, X)


@pytest.mark.parametrize("model", [FOREST, KNeighborsRegressor().fit(X, AMOUNT)], ids=["trees", "opaque"])
def test_dependence_on_a_pair_equals_predicting_the_changed_rows(model, monkeypatch):
    monkeypatch.setattr("audit.sections.dependence.sweep._HELD_CELLS", 1_000)
    rows, weight = X[:40].assign(d=np.sign(X["d"])), np.arange(40.0)
    found = audit.partial_dependence(model, rows, [("d", "b"), "b", [0, 1]], 6, sample_weight=weight)
    assert list(found) == [("d", "b"), "b", (0, 1)] and found[0, 1].features == ("a", "b")
    pair, predict = found["d", "b"], getattr(model, "predict_proba", model.predict)
    assert list(pair.grids[0]) == [-1, 1] and len(pair.grids[1]) == 6
    for (down, d), (across, b) in product(*map(enumerate, pair.grids)):
        expected = np.average(predict(rows.assign(d=d, b=b)), axis=0, weights=weight)
        np.testing.assert_allclose(pair.average[..., down, across], expected, **EXACT)


def test_both_plots_draw_on_the_axes_given():
    figure = Figure()
    bars, cells = figure.subplots(1, 2)
    found = audit.interactions(TREE, X)
    assert found.plot(ax=bars) is figure
    assert audit.partial_dependence(FOREST, X, [("$c^$", "d")], 5)["$c^$", "d"].plot(ax=cells) is figure
    figure.savefig(BytesIO(), format="svg")
    assert bars.get_yticklabels()[1].get_text() == " × ".join(found.pairs.index[0])
    widths = [bar.get_width() for bar in bars.patches]
    assert widths == pytest.approx([found.main_effects.max(), *found.pairs[found.pairs > 0]])
    assert (cells.get_ylabel(), cells.get_xlabel()) == ("$c^$", "d")


def test_a_pairs_plot_names_every_level_and_the_missing_values():
    levels = [f"a long name, number {at}" for at in range(10)]
    rows = pd.DataFrame({"a": X["a"].mask(X["b"] > 1), "kind": levels * 20})
    encoder = make_column_transformer((OneHotEncoder(sparse_output=False), ["kind"]), remainder="passthrough")
    model = make_pipeline(encoder, DecisionTreeRegressor(max_depth=4, random_state=0)).fit(rows, AMOUNT)
    (ax,) = audit.partial_dependence(model, rows, [("a", "kind")])["a", "kind"].plot().axes
    assert [label.get_text()[-1] for label in ax.get_yticklabels()] == list("0123456789")
    assert ax.get_xticklabels()[-1].get_text() == "missing"


def test_a_pairs_plot_tells_close_values_apart():
    (ax,) = audit.partial_dependence(TREE, X - 120, [("a", "b")], 14)["a", "b"].plot().axes
    labels = [label.get_text() for label in ax.get_yticklabels()]
    assert len(set(labels)) == len(labels) > 5
