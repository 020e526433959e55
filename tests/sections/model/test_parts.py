"""The model's parts, their hyperparameters and monotone constraints."""

import pickle

import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    RandomForestRegressor,
    StackingRegressor,
    VotingClassifier,
)
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from small_audits import audited
from specified import AMOUNTS, COLUMNS, RARE, TEST, TRAIN, run_of, section_text, specified

from audit.report.tables import csv_tables
from audit.sections.comparison.compare import compare
from audit.sections.examples.sentences import map_line

X, Y = TRAIN[AMOUNTS], TRAIN.y


def bound(found):
    return {each.name: (each.direction, each.of_feature) for each in found.constraints}


def with_ratio(rows):
    return rows.assign(burden=rows.debt / rows.income)


def test_a_calibrated_pipeline_lists_its_parts_with_the_columns_that_each_takes():
    branches = [
        ("numbers", StandardScaler(with_mean=False), ["income", "debt"]),
        ("levels", OneHotEncoder(handle_unknown="ignore"), ["region"]),
    ]
    inner = Pipeline([("prepare", ColumnTransformer(branches)), ("fit", LogisticRegression(C=0.5, tol=1e-4))])
    model = CalibratedClassifierCV(inner, cv=2).fit(TRAIN[COLUMNS], Y)
    results = run_of(model)
    parts = results.specification.parts
    assert [(part.kind, part.depth, part.takes, part.copies) for part in parts] == [
        ("CalibratedClassifierCV", 0, COLUMNS, 1),
        ("ColumnTransformer", 1, COLUMNS, 2),
        ("StandardScaler", 2, ["income", "debt"], 2),
        ("OneHotEncoder", 2, ["region"], 2),
        ("drop", 2, ["age"], 2),
        ("LogisticRegression", 1, [], 2),
    ]
    assert (parts[2].hyperparameters, parts[5].hyperparameters) == ({"with_mean": "False"}, {"C": "0.5"})
    fold = model.calibrated_classifiers_[0]
    slope, intercept = (
        float(parts[0].hyperparameters[f"fitted {name}"][1:].split(",")[0]) for name in ("slope", "intercept")
    )
    rebuilt = 1 / (1 + np.exp(-intercept - slope * fold.estimator.decision_function(TEST[COLUMNS])))
    np.testing.assert_allclose(rebuilt, fold.predict_proba(TEST[COLUMNS])[:, 1], atol=1e-3)
    assert [each.repeat for each in results.specification.equations] == [False, True]
    assert '"fold 1/fit","LogisticRegression","C","0.5"' in csv_tables(results)["hyperparameters.csv"]
    assert "The first of 2 members that were fitted alike is shown." in section_text(results)


def test_members_are_listed_by_name_and_a_search_gives_what_it_chose():
    search = GridSearchCV(LogisticRegression(), {"C": [1e-6, 2.0]}, cv=2)
    tree = DecisionTreeClassifier(max_depth=2, monotonic_cst=[0, 1, 0])
    found = specified(VotingClassifier([("a", search), ("b", tree)], voting="soft", weights=[2, 1]).fit(X, Y))
    assert [(part.name, part.hyperparameters) for part in found.parts] == [
        ("", {"voting": "soft", "weights": "[2, 1]"}),
        ("a", {"cv": "2", "param_grid": "{C: [1e-06, 2]}", "chosen params": "{C: 2}"}),
        ("a", {"C": "2"}),
        ("b", {"max_depth": "2"}),
    ]
    assert [(each.member, each.name) for each in found.constraints] == [("b", "debt")]


def test_a_stack_gives_the_weights_of_its_members():
    model = StackingRegressor(
        [("line", Ridge()), ("tree", DecisionTreeRegressor(max_depth=2))], Ridge(), cv=2
    )
    last = specified(model.fit(X, TRAIN.loss), target="loss").parts[-1]
    assert last.role == "combiner"
    assert last.hyperparameters["fitted coefficients"] == str(model.final_estimator_.coef_.round(4).tolist())


def test_one_column_is_not_taken_for_the_default_of_all_columns():
    forest = RandomForestRegressor(2, max_features=1, max_depth=2, n_jobs=2).fit(X, TRAIN.loss)
    (part,) = specified(forest, target="loss").parts
    assert part.hyperparameters == {"max_depth": "2", "max_features": "1", "n_estimators": "2"}


class Lookup(TransformerMixin, BaseEstimator):
    def __init__(
        self, api_key=None, source=None, login=None, table=None, people=None, rule=None, how=None, cap=None
    ):
        self.api_key, self.source, self.login, self.table = api_key, source, login, table
        self.people, self.rule, self.how, self.cap = people, rule, how, cap

    def fit(self, X, y=None):
        self.feature_names_in_ = np.array(X.columns, object)
        return self

    def transform(self, X):
        return X[AMOUNTS]


def test_settings_hold_no_address_path_secret_or_data():
    step = Lookup(
        "swordfish", "/srv/rates.csv", "smith", TRAIN, {RARE: 1}, [lambda: 0, object()], "nearest", 77.5
    )
    model = make_pipeline(step, LogisticRegression(random_state=np.random.RandomState(0))).fit(
        TRAIN[COLUMNS], Y
    )
    first, last = specified(model).parts
    assert first.hyperparameters == {
        **dict.fromkeys(["api_key", "source", "login"], "not shown"),
        "table": "a table",
        "people": "1 value",
        "rule": "[a function, object]",
        "how": "nearest",
        "cap": "77.5",
    }
    assert last.hyperparameters == {"random_state": "RandomState"}
    assert specified(model, report={"redact": ["age"]}).parts[0].hyperparameters["cap"] == "not shown"


def test_constraints_are_carried_through_steps_to_the_features():
    branches = [
        ("turned", FunctionTransformer(np.negative), ["age"]),
        ("kept", "passthrough", ["income", "debt", "burden"]),
    ]
    booster = HistGradientBoostingClassifier(max_iter=5, monotonic_cst=[1, 0, 1, 1])
    model = make_pipeline(FunctionTransformer(with_ratio), ColumnTransformer(branches), booster).fit(X, Y)
    results = run_of(model)
    assert "Made from burden income and debt" in section_text(results)
    assert bound(results.specification) == {
        "age": ("falls", True),
        "debt": ("rises", False),
        "burden": ("rises", False),
    }
    change = model.decision_function(X.assign(age=X.age + 10)) - model.decision_function(X)
    assert change.max() <= 0 and change.min() < 0


def test_a_constraint_on_a_column_that_rises_and_falls_does_not_bind_its_feature():
    model = make_pipeline(
        FunctionTransformer(np.cos), HistGradientBoostingClassifier(max_iter=2, monotonic_cst=[0, 0, 1])
    )
    assert bound(specified(model.fit(X, Y))) == {"age, as encoded": ("rises", False)}


BOUND = {"income": ("falls", True), "debt": ("rises", True)}


def test_xgboost_gives_what_each_form_of_it_keeps():
    xgboost = pytest.importorskip("xgboost")
    settings = {"n_estimators": 3, "max_depth": 2, "learning_rate": 0.3, "n_jobs": 1}  # 0.3 is the default
    model = xgboost.XGBClassifier(**settings, monotone_constraints={"income": -1, "debt": 1}).fit(X, Y)
    wrapper, pickled = specified(model), specified(pickle.loads(pickle.dumps(model.get_booster())))
    assert wrapper.parts[0].hyperparameters == {"max_depth": "2", "n_estimators": "3"}
    assert pickled.parts[0].hyperparameters == {"max_depth": "2", "objective": "binary:logistic"}
    assert bound(wrapper) == bound(pickled) == BOUND and not pickled.parts[0].note
    loaded = xgboost.XGBClassifier()
    loaded.load_model(saved := model.get_booster().save_raw())
    for from_file in (specified(xgboost.Booster(model_file=saved)), specified(loaded)):
        assert from_file.parts[0].hyperparameters == {"objective": "binary:logistic"}
        assert "nor whether it had monotone constraints" in from_file.parts[0].note


def test_lightgbm_keeps_its_settings_in_its_file():
    lightgbm = pytest.importorskip("lightgbm")
    model = lightgbm.LGBMClassifier(
        n_estimators=3, num_leaves=4, max_bin=255, mc=[-1, 1, 0], verbose=-1, n_jobs=1
    ).fit(X, Y)
    wrapper, native = (
        specified(model),
        specified(lightgbm.Booster(model_str=model.booster_.model_to_string())),
    )
    assert wrapper.parts[0].hyperparameters == {"n_estimators": "3", "num_leaves": "4"}
    assert native.parts[0].hyperparameters == {
        "num_iterations": "3",
        "num_leaves": "4",
        "objective": "binary",
    }
    assert bound(wrapper) == bound(native) == BOUND


def test_catboost_lists_what_was_set_and_no_folder(tmp_path):
    catboost = pytest.importorskip("catboost")
    settings = {"depth": 2, "silent": True, "thread_count": 1, "train_dir": str(tmp_path)}
    model = catboost.CatBoostClassifier(3, **settings, monotone_constraints={"income": -1, "debt": 1}).fit(
        X, Y
    )
    model.save_model(str(tmp_path / "model.cbm"))
    found = specified(catboost.CatBoost().load_model(str(tmp_path / "model.cbm")))
    chosen = found.parts[0].hyperparameters.pop("chosen learning_rate")
    assert float(chosen) == pytest.approx(model.learning_rate_)
    assert found.parts[0].hyperparameters == {"depth": "2", "iterations": "3", "loss_function": "Logloss"}
    assert bound(found) == BOUND


def test_an_ebms_constraint_does_not_bind_a_feature_that_is_also_in_a_pair():
    glassbox = pytest.importorskip("interpret.glassbox")
    settings = {"outer_bags": 1, "max_rounds": 3, "interactions": [(1, 2)], "n_jobs": 1}
    model = glassbox.ExplainableBoostingClassifier(**settings, monotone_constraints=[-1, 1, 0]).fit(X, Y)
    found = specified(model)
    assert bound(found) == {"income": ("falls", True), "debt": ("rises", False)}
    assert found.parts[0].hyperparameters["fitted interactions"] == "[[debt, age]]"


def test_a_comparison_shows_changed_hyperparameters():
    old = run_of(DecisionTreeClassifier(max_depth=2, min_samples_leaf=5).fit(X, Y))
    tree = DecisionTreeClassifier(max_depth=3, monotonic_cst=[0, 1, 0]).fit(X, Y)
    assert [tuple(dict(each).values()) for each in compare(old, run_of(tree)).hyperparameters] == [
        ("DecisionTreeClassifier: max_depth", "2", "3"),
        ("DecisionTreeClassifier: min_samples_leaf", "5", None),
        ("Monotone constraints", None, "debt rises"),
    ]
    assert not compare(old.model_copy(update={"specification": None}), old).hyperparameters
    assert not compare(old, run_of(tree, report={"redact": ["age"]})).hyperparameters


def test_an_example_s_step_to_the_prediction_has_the_change_of_sign():
    model = TransformedTargetRegressor(Ridge(), func=np.negative, inverse_func=np.negative)
    results = audited(model.fit(X, TRAIN.loss), TEST[:40], target="loss", examples={"highest": 1})
    assert map_line(results, results.examples[0]).startswith("through a change of sign, then the target's")
