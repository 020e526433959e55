"""What is particular to the boosting libraries, beyond the zoo."""

import numpy as np
import pandas as pd
import pytest
from model_zoo import case, cat, histogram, lgbm, table, target, xgb
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

from audit.errors import InputError
from audit.models.adapting import adapt
from audit.trees import paths

X, SCORE = table()
NUMBERS = X.drop(columns="region")


def assert_faithful(model, rows, expected):
    np.testing.assert_allclose(model.output(rows)[:, 0], expected, rtol=0, atol=1e-6)
    summed = paths.predict(model.route.ensemble, model.route.encode(rows))
    np.testing.assert_allclose(summed[:, 0], expected, rtol=0, atol=5e-6)


def native_xgboost(task):
    pytest.importorskip("xgboost", minversion="3.1")
    return xgb(enable_categorical=True)(task)


def with_levels(levels, rows=3000):
    """The levels are in no sorted order."""
    random = np.random.default_rng(0)
    codes = random.integers(len(levels), size=rows)
    frame = pd.DataFrame({"x": random.random(rows), "shop": pd.Categorical.from_codes(codes, levels)})
    return frame, random.normal(size=len(levels))[codes] + frame["x"]


@pytest.mark.parametrize("make", [native_xgboost, lgbm(), histogram(categorical_features="from_dtype")])
def test_codes_come_from_hundreds_of_training_levels_whatever_the_rows_hold(make):
    frame, y = with_levels([f"shop {n}" for n in range(250, 0, -1)])
    estimator = make("regression").fit(frame, y)
    some = frame[frame["shop"].cat.codes % 3 == 0].copy()
    rows = some.astype({"shop": object})
    rows.iloc[:5, 1], some.iloc[:5, 1] = "a new shop", np.nan
    model = adapt(estimator)
    assert len(model.route.ensemble.sets) > 200
    assert_faithful(model, rows, estimator.predict(some))


@pytest.mark.parametrize(
    "levels",
    [["Zürich", "Genève", "Bern"], ["Bern", "Basel", "é"], ["Москва", "Oslo", "Rom"], ["Oslo", "한강"]],
)
def test_xgboost_levels_that_are_not_ascii(levels):
    frame, y = with_levels(levels)
    estimator = native_xgboost("regression").fit(frame, y)
    assert_faithful(adapt(estimator), frame.astype({"shop": object}), estimator.predict(frame))


def test_xgboost_categories_without_stored_levels_are_refused_and_the_remedy_works():
    xgboost = pytest.importorskip("xgboost")
    levels = [30, 10, 20]
    frame, y = with_levels(levels)
    codes = frame.assign(shop=frame["shop"].cat.codes).to_numpy()
    data = xgboost.DMatrix(
        codes, y, feature_names=list(frame), feature_types=["q", "c"], enable_categorical=True
    )
    booster = xgboost.train({"nthread": 1}, data, 3)
    with pytest.raises(InputError, match="levels that 'shop' had in training"):
        adapt(booster)
    wrapper = xgboost.XGBRegressor()
    wrapper.load_model(booster.save_raw())
    with pytest.raises(InputError, match="OrdinalEncoder"):
        adapt(wrapper)
    rows = frame.astype({"shop": object})
    parts = [
        ("x", "passthrough", ["x"]),
        ("shop", OrdinalEncoder(categories=[np.array(levels, object)]), ["shop"]),
    ]
    encoder = ColumnTransformer(parts).fit(rows)
    assert_faithful(adapt(make_pipeline(encoder, wrapper)), rows, booster.predict(data))


@pytest.mark.parametrize("make", [xgb(), lgbm(), cat()])
@pytest.mark.parametrize("unnamed", [NUMBERS.to_numpy(), NUMBERS.set_axis(range(4), axis=1)])
def test_placeholder_names_mean_unnamed(make, unnamed):
    estimator = make("regression").fit(unnamed, SCORE)
    model = adapt(estimator, list(NUMBERS))
    assert (model.named, model.names) == (False, list(NUMBERS))
    assert_faithful(model, NUMBERS, estimator.predict(unnamed))


def test_a_bare_xgboost_booster_stops_at_its_best_iteration():
    zoo = case("xgboost_stopped-regression")
    booster = zoo.estimator.get_booster()
    model = adapt(booster)
    assert len(model.route.ensemble.depths) == booster.best_iteration + 1 < booster.num_boosted_rounds()
    assert "best iteration" in model.notes[0]
    assert_faithful(model, zoo.rows, zoo.estimator.predict(zoo.X))


def test_a_bare_lightgbm_booster_stops_at_its_best_iteration():
    booster = lgbm()("regression").fit(NUMBERS, SCORE).booster_
    booster.best_iteration = 2
    model = adapt(booster)
    assert "best iteration, 2 of 6" in model.notes[0]
    assert_faithful(model, NUMBERS, booster.predict(NUMBERS, num_iteration=2))


def test_lightgbm_with_ordered_categories_and_declared_integers():
    frame = X.astype({"region": pd.CategoricalDtype(["west", "north", "south", "east"], ordered=True)})
    estimator = lgbm()("regression").fit(frame, SCORE, categorical_feature=["grade"])
    model = adapt(estimator)
    assert [feature.levels for feature in model.features] == [
        (),
        tuple(frame["region"].cat.categories),
        (),
        (10, 20, 30),
        (),
    ]
    assert_faithful(model, X.astype({"grade": object}), estimator.predict(frame))


def test_lightgbm_leaves_it_to_the_data_where_two_columns_could_be_the_category():
    frame = pd.DataFrame({"flag": X["age"] % 2, "region": pd.Categorical(X["region"], ordered=True)})
    estimator = lgbm()("regression").fit(frame, SCORE)
    model = adapt(estimator)
    assert [feature.kind for feature in model.features] == ["unknown", "unknown"]
    rows = frame.astype({"region": object})
    assert_faithful(model, rows[rows["region"] != "east"], estimator.predict(frame[rows["region"] != "east"]))


def test_a_lightgbm_classifier_with_its_own_loss_has_margins():
    def loss(y, margin):
        return margin - (2 * y - 1), np.ones(len(y))

    estimator = lgbm(objective=loss)("binary").fit(NUMBERS, target(SCORE, "binary"))
    model, margins = adapt(estimator), estimator.predict(NUMBERS, raw_score=True)
    assert (model.units, model.probabilistic) == ("margin", False)
    assert_faithful(model, NUMBERS, margins)
    np.testing.assert_array_equal(model.decide(NUMBERS), margins > 0)


def test_catboost_takes_a_level_as_text_integer_or_whole_float():
    zoo = case("catboost-regression")
    model = adapt(zoo.estimator)
    for grades in (zoo.X["grade"].astype(float), zoo.X["grade"].astype(str).astype(object)):
        assert_faithful(model, zoo.rows.assign(grade=grades), zoo.estimator.predict(zoo.X))
    unseen = zoo.X.assign(region="Zürich")
    assert_faithful(model, unseen, zoo.estimator.predict(unseen))


@pytest.mark.parametrize("fitted_as", [bool, str])
@pytest.mark.parametrize("settings", [{}, {"one_hot_max_size": 1}, {"grow_policy": "Depthwise"}])
def test_catboost_with_a_boolean_category_that_a_file_spells_out(fitted_as, settings):
    frame = NUMBERS.assign(older=(X["age"] > 40).astype(fitted_as)).drop(columns="age")
    estimator = cat(cat_features=["older"], **settings)("regression").fit(frame, SCORE)
    model = adapt(estimator)
    assert model.impurity[-1] > 0
    for older in (frame["older"], frame["older"].astype(str).astype(object)):
        np.testing.assert_array_equal(
            model.predict(frame.assign(older=older))[:, 0], estimator.predict(frame)
        )


def test_catboost_with_free_text_has_its_own_shap_values():
    frame = X.fillna({"region": "none"}).assign(region=lambda rows: rows["region"] + " branch office")
    estimator = cat(text_features=["region"], cat_features=["grade"])("binary").fit(
        frame, target(SCORE, "binary")
    )
    values, base = adapt(estimator).route.own_shap(frame, 0)
    np.testing.assert_allclose(
        base + values.sum(axis=1), estimator.predict(frame, "RawFormulaVal"), atol=1e-10
    )


def test_catboost_statistics_on_non_symmetric_trees_are_opaque():
    zoo = case("catboost_statistics-regression")
    make = cat(cat_features=["region", "grade"], grow_policy="Depthwise", iterations=15)
    assert adapt(make("regression").fit(zoo.X, zoo.y)).route.name == "agnostic"


@pytest.mark.parametrize("policy", ["SymmetricTree", "Depthwise"])
def test_a_sum_of_catboost_models_keeps_its_loss_and_shape(policy, tmp_path):
    one = cat(loss_function="Poisson", grow_policy=policy)("regression").fit(NUMBERS, SCORE)
    catboost = pytest.importorskip("catboost")
    catboost.sum_models([one, one]).save_model(str(tmp_path / "sum"), format="json")
    model = adapt(catboost.CatBoost().load_model(str(tmp_path / "sum"), "json"))
    assert model.units == "log"
    assert_faithful(model, NUMBERS, 2 * one.predict(NUMBERS, "RawFormulaVal"))
    assert isinstance(model.route.reference(NUMBERS[:3], 0, None), str) == (policy == "Depthwise")
