"""Small fitted models of every family, on data with missing values and categories.

`case(name)` fits one, once, or skips the test if its library is absent. `NAMES` lists them all, as
"family-task". A case's `X` is as the estimator was fitted; its `rows` are as a Dataset holds them.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, linear_model, preprocessing, svm, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline, make_union

from audit.config.reader import read_config
from audit.data.inputs import load_inputs

TASKS = REGRESSION, BINARY, MULTICLASS = "regression", "binary", "multiclass"
NUMBERS = ["income", "age", "debt ratio"]
CATEGORIES = ["region", "grade"]


def table(rows=400, seed=0):
    """Features, and a positive score that depends on all of them."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "income": random.normal(size=rows).round(2),
            "region": pd.Series(random.choice(["north", "south", "east", "west"], rows), dtype=object),
            "age": random.integers(18, 70, rows),
            "grade": random.choice([30, 10, 20], rows),
            "debt ratio": random.random(rows) * (random.random(rows) > 0.3),
        }
    )
    score = X["income"] * (1 + (X["grade"] == 20)) + X["region"].isin(["east", "south"]) * 1.5
    score += X["age"] / 25 - 2 * X["debt ratio"] + random.normal(scale=0.4, size=rows)
    X.loc[random.random(rows) < 0.1, "income"] = np.nan
    X.loc[random.random(rows) < 0.1, "region"] = np.nan
    return X, np.exp(score.to_numpy() / 4)


def target(score, task):
    if task == REGRESSION:
        return score
    return np.searchsorted(np.quantile(score, [0.6] if task == BINARY else [0.3, 0.7]), score)


# The forms in which estimators take the table.
FORMS = {
    "mixed": lambda X: X,
    "numbers": lambda X: X.drop(columns="region"),
    "complete": lambda X: X.drop(columns="region").fillna(0.0),
    "categorical": lambda X: X.astype(dict.fromkeys(CATEGORIES, "category")),
    "filled": lambda X: X.assign(region=X["region"].fillna("unknown")),
}


@dataclass(frozen=True)
class Case:
    estimator: Any
    X: pd.DataFrame
    y: np.ndarray
    task: str
    route: str
    units: str

    @property
    def rows(self):
        texts = [name for name in self.X if not pd.api.types.is_numeric_dtype(self.X[name])]
        return self.X.astype(dict.fromkeys(texts, object))


@dataclass(frozen=True)
class Recipe:
    make: Callable[[str], Any]  # from the task to an unfitted estimator
    form: str
    route: str = "trees"
    tasks: tuple[str, ...] = TASKS
    units: str | None = None  # by default: value, or log-odds where the route is exact, or else probability
    fit: Callable[[Any, pd.DataFrame, np.ndarray], Any] = lambda model, X, y: model.fit(X, y)
    labels: tuple[Any, ...] | None = None


def either(module, stem, **settings):
    def make(task):
        found = pytest.importorskip(module) if isinstance(module, str) else module
        return getattr(found, stem + ("Regressor" if task == REGRESSION else "Classifier"))(**settings)

    return make


def forest(stem="RandomForest", **settings):
    return either(ensemble, stem, n_estimators=6, max_depth=5, random_state=0, **settings)


def boosting(**settings):
    return either(ensemble, "GradientBoosting", n_estimators=6, random_state=0, **settings)


def histogram(**settings):
    return either(ensemble, "HistGradientBoosting", max_iter=6, max_depth=4, random_state=0, **settings)


def xgb(**settings):
    return either("xgboost", "XGB", **{"n_estimators": 6, "max_depth": 4, "n_jobs": 1} | settings)


def lgbm(**settings):
    usual = {"n_estimators": 6, "num_leaves": 10, "min_data_per_group": 5, "verbose": -1, "n_jobs": 1}
    return either("lightgbm", "LGBM", **usual | settings)


def cat(**settings):
    usual = {"iterations": 6, "depth": 4, "verbose": 0, "allow_writing_files": False, "thread_count": 1}
    return either("catboost", "CatBoost", **usual | settings)


def linear(task):
    return linear_model.Ridge() if task == REGRESSION else linear_model.LogisticRegression(max_iter=500)


def encoding(encoder=None, sparse=False):
    numbers = make_pipeline(SimpleImputer(add_indicator=True), preprocessing.StandardScaler())
    encoder = encoder or preprocessing.OneHotEncoder(handle_unknown="ignore")
    parts = [("categories", encoder, CATEGORIES), ("numbers", numbers, NUMBERS)]
    return ColumnTransformer(parts, sparse_threshold=float(sparse))


def encoded(make, encoder=lambda: None, sparse=False):
    return lambda task: make_pipeline(encoding(encoder(), sparse), make(task))


def assorted(task):
    """Many kinds of column-by-column step at once; `grade` is dropped."""
    curves = make_union(
        preprocessing.SplineTransformer(n_knots=3), preprocessing.FunctionTransformer(np.log1p)
    )
    region = make_pipeline(
        SimpleImputer(strategy="most_frequent"), preprocessing.OneHotEncoder(drop="first", max_categories=3)
    )
    income = make_pipeline(SimpleImputer(), preprocessing.KBinsDiscretizer(3, strategy="uniform"))
    parts = [("a", curves, ["age"]), ("b", region, ["region"]), ("c", income, ["income"])]
    parts.append(("d", "passthrough", ["debt ratio"]))
    return make_pipeline(
        ColumnTransformer(parts, sparse_threshold=0), VarianceThreshold(0.01), forest()(task)
    )


def passed_through(task):
    steps = ColumnTransformer(
        [("scaled", preprocessing.RobustScaler(), ["age"])],
        remainder="passthrough",
        verbose_feature_names_out=False,
    )
    return make_pipeline(steps.set_output(transform="pandas"), lgbm()(task))


def stopped_xgb(model, X, y):
    return model.fit(X, y, eval_set=[(X[:40], y[40:80])], verbose=False)


def stopped_lgbm(model, X, y):
    stop = import_module("lightgbm").early_stopping(3, verbose=False)
    return model.fit(X, y, eval_set=[(X[:40], y[40:80])], callbacks=[stop])


def needing(module, version):
    return lambda model, X, y: pytest.importorskip(module, minversion=version) and model.fit(X, y)


def rescaled_catboost(model, X, y):
    model.fit(X, y).set_scale_and_bias(0.5, [bias + 0.25 for bias in np.ravel(model.get_scale_and_bias()[1])])
    return model


class Scorecard:
    """A team's own class, with nothing of scikit-learn's but the names of its methods."""

    def fit(self, X, y):
        self.feature_names_in_, self.classes_ = list(X), np.unique(y)
        return self

    def predict_proba(self, X):
        points = X["income"].fillna(0) * X["age"] / 40 + (X["region"] == "east")
        risk = 1 / (1 + np.exp(-points.to_numpy()))
        return np.column_stack([1 - risk, risk])

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def stacked(task):
    members = [("forest", encoded(forest())(task)), ("linear", encoded(linear)(task))]
    return either(ensemble, "Stacking", estimators=members, cv=2)(task)


def network(task):
    return (MLPRegressor if task == REGRESSION else MLPClassifier)(
        hidden_layer_sizes=(4,), max_iter=30, random_state=0
    )


WORDS = ("no", "yes", "maybe")
ONE_HOT = {"cat_features": CATEGORIES, "one_hot_max_size": 10}
R, B, M = (REGRESSION,), (BINARY,), (MULTICLASS,)

RECIPES = {
    "tree": Recipe(either(tree, "DecisionTree", max_depth=6, random_state=0), "numbers", units="probability"),
    "forest": Recipe(forest(n_jobs=-1), "numbers", units="probability", labels=WORDS),
    "forest_monotone": Recipe(
        forest(monotonic_cst=[1, 1, 0, -1]), "complete", tasks=R + B, units="probability"
    ),
    "extra_trees": Recipe(forest("ExtraTrees"), "complete", units="probability", labels=(1.0, 2.0, 3.0)),
    "boosting": Recipe(boosting(subsample=0.8), "complete"),
    "boosting_exponential": Recipe(boosting(loss="exponential"), "complete", tasks=B),
    "boosting_absolute": Recipe(boosting(loss="absolute_error", init="zero"), "complete", tasks=R),
    "boosting_from_model": Recipe(boosting(init=linear_model.Ridge()), "complete", "agnostic", R),
    "histogram": Recipe(histogram(), "numbers", labels=WORDS),
    "histogram_categories": Recipe(histogram(categorical_features="from_dtype"), "categorical"),
    "histogram_poisson": Recipe(histogram(loss="poisson"), "numbers", tasks=R, units="log"),
    "xgboost": Recipe(xgb(), "numbers"),
    "xgboost_categories": Recipe(
        xgb(enable_categorical=True, max_cat_to_onehot=4), "categorical", fit=needing("xgboost", "3.1")
    ),
    "xgboost_dart": Recipe(xgb(booster="dart", rate_drop=0.5), "numbers"),
    "xgboost_stopped": Recipe(xgb(n_estimators=30, early_stopping_rounds=3), "numbers", fit=stopped_xgb),
    "xgboost_missing": Recipe(xgb(missing=0.0), "numbers", tasks=B),
    "xgboost_pruned": Recipe(
        xgb(tree_method="exact", gamma=2.0, num_parallel_tree=2, subsample=0.8), "numbers"
    ),
    "xgboost_tweedie": Recipe(xgb(objective="reg:tweedie"), "numbers", tasks=R, units="log"),
    "xgboost_poisson": Recipe(xgb(objective="count:poisson"), "numbers", tasks=R, units="log"),
    "xgboost_logitraw": Recipe(xgb(objective="binary:logitraw"), "numbers", tasks=B, units="margin"),
    "xgboost_linear": Recipe(xgb(booster="gblinear", max_depth=None), "numbers", "linear"),
    "xgboost_vector_leaves": Recipe(
        xgb(multi_strategy="multi_output_tree"), "numbers", "agnostic", M, "log_odds"
    ),
    "lightgbm": Recipe(lgbm(), "categorical", labels=WORDS),
    "lightgbm_complete": Recipe(lgbm(), "complete", tasks=R),
    "lightgbm_zero_missing": Recipe(lgbm(zero_as_missing=True), "numbers", tasks=R),
    "lightgbm_dart": Recipe(lgbm(boosting_type="dart", drop_rate=0.5), "numbers", tasks=B),
    "lightgbm_rf": Recipe(lgbm(boosting_type="rf", subsample=0.7, subsample_freq=1), "numbers"),
    "lightgbm_stopped": Recipe(lgbm(n_estimators=30), "numbers", tasks=B, fit=stopped_lgbm),
    "lightgbm_sigmoid": Recipe(lgbm(sigmoid=0.7), "numbers", tasks=B),
    "lightgbm_two_scores": Recipe(
        lgbm(objective="multiclass", num_class=2), "numbers", tasks=B, fit=needing("lightgbm", "4.7")
    ),
    "lightgbm_ova": Recipe(lgbm(objective="multiclassova", sigmoid=1.5), "numbers", tasks=M),
    "lightgbm_sqrt": Recipe(lgbm(reg_sqrt=True), "numbers", tasks=R, units="margin"),
    "lightgbm_gamma": Recipe(lgbm(objective="gamma"), "numbers", tasks=R, units="log"),
    "lightgbm_single_leaf": Recipe(lgbm(min_split_gain=1e9), "numbers", tasks=R),
    "lightgbm_linear": Recipe(lgbm(linear_tree=True), "numbers", "agnostic", R),
    "catboost": Recipe(cat(**ONE_HOT), "filled", labels=WORDS),
    "catboost_depthwise": Recipe(cat(grow_policy="Depthwise", **ONE_HOT), "filled"),
    "catboost_lossguide": Recipe(cat(grow_policy="Lossguide", nan_mode="Max"), "numbers", tasks=B),
    "catboost_rescaled": Recipe(cat(), "numbers", tasks=R + M, fit=rescaled_catboost),
    "catboost_poisson": Recipe(cat(loss_function="Poisson"), "numbers", tasks=R, units="log"),
    "catboost_two_scores": Recipe(cat(loss_function="MultiClass"), "numbers", tasks=B),
    "catboost_ova": Recipe(cat(loss_function="MultiClassOneVsAll"), "numbers", tasks=M),
    "catboost_statistics": Recipe(cat(cat_features=CATEGORIES, iterations=15), "filled", "library"),
    "linear": Recipe(linear, "complete", "linear", labels=WORDS),
    "poisson": Recipe(
        encoded(lambda _: linear_model.PoissonRegressor(alpha=0.01)), "mixed", "linear", R, "log"
    ),
    "sgd": Recipe(
        encoded(either(linear_model, "SGD", loss="log_loss", random_state=0)), "mixed", "linear", B + M
    ),
    "linear_svm": Recipe(
        encoded(lambda _: svm.LinearSVC(random_state=0)), "mixed", "linear", B + M, "margin"
    ),
    "discriminant": Recipe(lambda _: LinearDiscriminantAnalysis(), "complete", "linear", B + M),
    "pipeline_linear": Recipe(encoded(linear, sparse=True), "mixed", "linear"),
    "pipeline_forest": Recipe(encoded(forest()), "mixed", units="probability"),
    "pipeline_sparse_xgboost": Recipe(encoded(xgb(), sparse=True), "mixed"),
    "pipeline_sparse_lightgbm": Recipe(encoded(lgbm(), sparse=True), "mixed", tasks=R + M),
    "pipeline_catboost": Recipe(encoded(cat(), preprocessing.OneHotEncoder), "mixed", tasks=B),
    "pipeline_target": Recipe(encoded(histogram(), lambda: preprocessing.TargetEncoder(cv=2)), "mixed"),
    "pipeline_assorted": Recipe(assorted, "mixed", tasks=R),
    "pipeline_passthrough": Recipe(passed_through, "categorical", tasks=B),
    "search": Recipe(
        lambda task: GridSearchCV(encoded(boosting())(task), {"columntransformer__n_jobs": [None]}, cv=2),
        "mixed",
    ),
    "calibrated": Recipe(
        lambda task: CalibratedClassifierCV(encoded(forest())(task), cv=2),
        "mixed",
        tasks=B + M,
        units="uncalibrated_probability",
    ),
    "calibrated_lightgbm": Recipe(
        lambda task: CalibratedClassifierCV(lgbm()(task), cv=2),
        "categorical",
        tasks=B,
        units="uncalibrated_log_odds",
    ),
    "transformed_target": Recipe(
        lambda task: TransformedTargetRegressor(forest()(task), func=np.log, inverse_func=np.exp),
        "numbers",
        tasks=R,
        units="transformed_target",
    ),
    # Its classifiers stack a forest's probability with a linear model's log-odds, which have no mean.
    "stacked": Recipe(stacked, "mixed", "agnostic", B + M),
    "stacked_values": Recipe(stacked, "mixed", "mixed", R),
    "svm": Recipe(encoded(lambda _: svm.SVC()), "mixed", "agnostic", B + M, "margin"),
    "hard_vote": Recipe(
        lambda task: ensemble.VotingClassifier([("a", forest()(task)), ("b", histogram()(task))]),
        "numbers",
        "agnostic",
        B,
        "margin",
    ),
    "network": Recipe(encoded(network), "mixed", "agnostic"),
    "pca": Recipe(lambda task: make_pipeline(encoding(), PCA(3), linear(task)), "mixed", "agnostic"),
    "own_class": Recipe(lambda _: Scorecard(), "mixed", "agnostic", B),
}

ROUTES = {f"{family}-{task}": recipe.route for family, recipe in RECIPES.items() for task in recipe.tasks}
NAMES = list(ROUTES)
# These are on an exact route through the models that they hold. `zoo/combined_models.py` has many more.
WITH_MEMBERS = [name for name in NAMES if name.startswith(("calibrated", "transformed", "stacked_values"))]


@cache
def case(name):
    family, task = name.split("-")
    recipe = RECIPES[family]
    X, score = table()
    X, y = FORMS[recipe.form](X), target(score, task)
    if recipe.labels and task != REGRESSION:
        y = np.array(recipe.labels)[y]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        estimator = recipe.fit(recipe.make(task), X, y)
    units = recipe.units or ("probability" if recipe.route == "agnostic" else "log_odds")
    if task == REGRESSION and units in ("probability", "log_odds"):
        units = "value"
    return Case(estimator, X, y, task, recipe.route, units)


def audited(estimator, X, y=None, data=None, **settings):
    """The Model that an audit of these rows would use. `settings` are the config's `model` section."""
    config = {"model": settings, "data": {"target": None if y is None else "outcome"} | (data or {})}
    rows = X if y is None else X.assign(outcome=y)
    return load_inputs(read_config(config), model=estimator, data=rows).model
