"""Names, kinds, classes, wrappers and refusals."""

import copy

import numpy as np
import pandas as pd
import pytest
from model_zoo import CATEGORIES, NUMBERS, case, encoded, encoding, forest, linear, table, target
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC

from audit.errors import InputError
from audit.models import adapting
from audit.models.adapting import adapt
from audit.trees import paths

X, SCORE = table()
COMPLETE = X[NUMBERS].fillna(0.0)
Y = target(SCORE, "binary")


@pytest.mark.parametrize(
    "family",
    [
        "pipeline_forest",
        "calibrated",
        "calibrated_lightgbm",
        "stacked",
        "pca",
        "lightgbm",
        "histogram_categories",
    ],
)
def test_levels_are_found_through_encoders_and_wrappers(family):
    features = {feature.name: feature for feature in adapt(case(f"{family}-binary").estimator).features}
    assert features["region"].levels == ("east", "north", "south", "west")
    assert features["grade"].levels == (10, 20, 30)
    assert [name for name, feature in features.items() if feature.kind != "number"] == CATEGORIES


@pytest.mark.parametrize(
    ("labels", "classes"),
    [([2.0, 1.0], ("1", "2")), ([False, True], ("False", "True")), (["yes", "no"], ("no", "yes"))],
)
def test_the_one_output_is_the_second_class(labels, classes):
    estimator = forest()("binary").fit(COMPLETE, np.array(labels)[Y])
    model = adapt(estimator)
    assert model.classes == classes
    np.testing.assert_allclose(model.predict(COMPLETE)[:, 0], estimator.predict_proba(COMPLETE)[:, 1])


def test_a_model_fitted_on_arrays_takes_any_names():
    estimator = Ridge().fit(COMPLETE.to_numpy(), SCORE)
    assert (adapt(estimator).named, len(adapt(estimator).features)) == (False, 3)
    model = adapt(estimator, NUMBERS)
    assert model.names == NUMBERS
    np.testing.assert_allclose(model.predict(COMPLETE)[:, 0], estimator.predict(COMPLETE.to_numpy()))
    np.testing.assert_array_equal(model.coefficients[0], estimator.coef_)
    with pytest.raises(InputError, match="takes 3 features, but 2"):
        model.renamed(["a", "b"])


def test_a_pipeline_fitted_on_an_array_of_text_and_numbers():
    values = X[["region", "grade", "age"]].to_numpy()
    steps = ColumnTransformer([("text", OneHotEncoder(), [0, 1])], remainder="passthrough")
    estimator = make_pipeline(steps, forest()("regression")).fit(values, SCORE)
    model, rows = adapt(estimator), X[["region", "grade", "age"]]
    summed = paths.predict(model.route.ensemble, model.route.encode(rows))
    np.testing.assert_allclose(summed[:, 0], estimator.predict(values))


class ByName:
    def predict(self, rows):
        rows["age"] *= 2
        return rows["age"]


class ByPosition:
    def predict(self, rows):
        return rows[:, 1] * 2


@pytest.mark.parametrize("estimator", [ByName(), ByPosition()])
def test_a_class_that_says_nothing_of_its_inputs(estimator):
    assert adapt(estimator).features == ()
    rows = COMPLETE.copy()
    np.testing.assert_array_equal(adapt(estimator, NUMBERS).predict(rows)[:, 0], 2 * X["age"])
    pd.testing.assert_frame_equal(rows, COMPLETE)


@pytest.mark.parametrize("make", [forest(), linear])
def test_columns_that_a_pipeline_drops_can_be_left_out(make):
    wide = pd.concat([pd.DataFrame({"id": [f"row {n}" for n in X.index]}), X.assign(outcome=SCORE)], axis=1)
    estimator = encoded(make)("regression").fit(wide, SCORE)
    whole = adapt(estimator)
    assert [feature.name for feature in whole.features if feature.dropped] == ["id", "outcome"]
    model = whole.without(["id", "outcome", "age"])
    assert model.names == list(X)
    np.testing.assert_allclose(model.predict(X)[:, 0], estimator.predict(wide))
    if model.route.name == "trees":
        np.testing.assert_array_equal(model.route.encode(X), whole.route.encode(wide))
        np.testing.assert_array_equal(model.route.owner + 1, whole.route.owner)
        assert whole.impurity[0] == whole.impurity[-1] == 0
    else:
        terms = whole.route.terms(wide, 0)
        assert not terms[:, [0, -1]].any()
        np.testing.assert_array_equal(model.route.terms(X, 0), terms[:, 1:-1])
        assert model.route.reference(X[:2], 0, X).values.shape == (2, 5)
        assert list(np.isnan(model.coefficients[0])) == [True, True, False, True, False]


def test_a_blank_reaches_an_encoder_as_it_did_in_training():
    with_none = X.assign(region=pd.Series(np.where(X["region"].isna(), None, X["region"]), dtype=object))
    estimator = encoded(linear)("regression").fit(with_none, SCORE)
    np.testing.assert_allclose(adapt(estimator).predict(X)[:, 0], estimator.predict(with_none))


def test_numbers_reach_an_encoder_as_objects_if_they_did_in_training():
    estimator = encoded(linear)("regression").fit(X.astype({"grade": object}), SCORE)
    np.testing.assert_allclose(
        adapt(estimator).predict(X)[:, 0], estimator.predict(X.astype({"grade": object}))
    )


def test_forests_are_averaged_wherever_they_are():
    families = ["tree", "pipeline_forest", "calibrated", "boosting", "lightgbm", "linear"]
    assert [adapt(case(f"{family}-binary").estimator).averaged for family in families] == [True] * 3 + [
        False
    ] * 3


class Renamed(RandomForestClassifier):
    pass


class Floored(RandomForestClassifier):
    def predict_proba(self, rows):
        return super().predict_proba(rows).clip(0.2, 0.8)


def test_a_subclass_is_opaque_only_if_it_scores_in_its_own_way():
    assert adapt(Renamed(3).fit(COMPLETE, Y)).route.name == "trees"
    assert adapt(Floored(3).fit(COMPLETE, Y)).route.name == "agnostic"


def test_a_threshold_wrapper_keeps_the_trees_and_its_own_decisions():
    model = adapt(FixedThresholdClassifier(forest()("binary"), threshold=0.2).fit(COMPLETE, Y))
    assert model.route.name == "trees"
    np.testing.assert_array_equal(model.decide(COMPLETE), model.predict(COMPLETE)[:, 0] >= 0.2)


def test_a_sampler_is_no_part_of_scoring():
    pipeline = pytest.importorskip("imblearn.pipeline")
    sampler = pytest.importorskip("imblearn.over_sampling").SMOTE(random_state=0)
    estimator = pipeline.make_pipeline(encoding(), sampler, forest()("binary")).fit(X, Y)
    trees = adapt(estimator).route
    np.testing.assert_allclose(
        paths.predict(trees.ensemble, trees.encode(X)), estimator.predict_proba(X)[:, 1:]
    )


def test_scores_for_pairs_of_classes_are_not_taken_for_class_scores():
    estimator = SVC(decision_function_shape="ovo").fit(COMPLETE, target(SCORE, "multiclass"))
    model = adapt(estimator)
    np.testing.assert_array_equal(model.predict(COMPLETE), 2 * np.eye(3)[estimator.predict(COMPLETE)] - 1)
    assert not model.probabilistic


def test_impurity_is_summed_by_input():
    estimator = case("pipeline_forest-binary").estimator
    encoded_names = estimator[0].get_feature_names_out()
    expected = [
        estimator[-1].feature_importances_[[name in made for made in encoded_names]].sum() for name in X
    ]
    np.testing.assert_allclose(adapt(estimator).impurity, expected)


@pytest.mark.parametrize(
    ("name", "power"),
    [
        ("poisson", 1),
        ("histogram_poisson", 1),
        ("lightgbm_gamma", 2),
        ("xgboost_tweedie", 1.5),
        ("forest", None),
    ],
)
def test_tweedie_power(name, power):
    assert adapt(case(f"{name}-regression").estimator).tweedie_power == power


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: {"model": Ridge()}, "is a dict"),
        (lambda: make_pipeline(encoding(), Ridge()), "hasn't been fitted"),
        (lambda: OneHotEncoder().fit(X[["grade"]]), "neither predict nor"),
        (lambda: Ridge().fit(COMPLETE, COMPLETE), "several targets"),
        (lambda: RandomForestRegressor(2).fit(COMPLETE, COMPLETE), "several targets"),
        (lambda: RandomForestClassifier(2).fit(COMPLETE, COMPLETE > 0), "several targets"),
        (lambda: RandomForestClassifier(2).fit(COMPLETE, Y * 0), "the model has 1"),
    ],
)
def test_what_cannot_be_audited_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        adapt(make())


def test_too_many_features_are_refused(monkeypatch):
    monkeypatch.setattr(adapting, "MAX_FEATURES", 3)
    with pytest.raises(InputError, match="4 features, and the limit is 3"):
        adapt(case("linear-binary").estimator)


def test_a_model_that_is_stored_in_an_unknown_way_is_opaque(monkeypatch):
    estimator = copy.deepcopy(case("histogram-binary").estimator)
    monkeypatch.setattr("audit.models.libraries.sklearn.trees.HistogramBoosting._tree", lambda *_: {}["left"])
    model = adapt(estimator)
    assert (model.route.name, "KeyError" in model.why_opaque) == ("agnostic", True)
