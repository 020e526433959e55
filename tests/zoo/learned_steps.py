"""Pipelines whose steps can only be learned from their behaviour, and the loans that they are fitted on."""

import warnings
from functools import cache
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, KBinsDiscretizer, OneHotEncoder, StandardScaler

NUMBERS = ["loan", "value", "years"]
WORDS = [f"word{at}" for at in range(30)]


def loans(rows=300, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "loan": random.integers(10, 90, rows) * 100.0,
            "value": random.lognormal(9.5, 0.4, rows).round(),
            "years": random.integers(1, 30, rows),
            "job": pd.Series(random.choice(["clerk", "nurse", "pilot"], rows), dtype=object),
        }
    )
    y = 5 * X["loan"] / X["value"] + X["years"] / 10 + (X["job"] == "pilot") + random.normal(0, 0.1, rows)
    return X, y.to_numpy()


X, Y = loans()
_random = np.random.default_rng(1)
NOTED = X.assign(note=pd.Series([" ".join(_random.choice(WORDS, 3)) for _ in Y], dtype=object))
DATED = X.assign(opened=pd.Timestamp("2020-01-01") + pd.to_timedelta((Y * 200).astype(int), "D"))


def trees():
    return GradientBoostingRegressor(n_estimators=12, random_state=0)


def add_ratio(X):
    X["ltv"] = X["loan"] / X["value"]  # it writes to its input, as people's functions do
    return X


def encoding(*more, sparse=False):
    parts = [("scaled", StandardScaler(), [*NUMBERS, *more]), ("job", OneHotEncoder(), ["job"])]
    return ColumnTransformer(parts, sparse_threshold=float(sparse))


def with_ratio(final=trees):
    return make_pipeline(FunctionTransformer(add_ratio), encoding("ltv"), final())


class ScaledByJob(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.usual_ = X.groupby("job")["years"].mean()
        return self

    def transform(self, X):
        return X.assign(years=X["years"] / X["job"].map(self.usual_))


def _binned():
    def two_ratios(X):
        return add_ratio(X).assign(equity=X["value"] - X["loan"])

    parts = [("bins", KBinsDiscretizer(3, strategy="uniform"), ["ltv"]), *encoding("equity").transformers]
    return make_pipeline(
        FunctionTransformer(two_ratios), ColumnTransformer(parts, sparse_threshold=1), Ridge()
    )


def _unnamed():
    product = FunctionTransformer(lambda values: np.c_[values, values[:, 0] / values[:, 1]])
    return make_pipeline(encoding(), product, trees())


def _dummies():
    def cut(X):
        bands = pd.cut(X["loan"] / X["value"], [0, 0.2, 0.5, np.inf], labels=["low", "middle", "high"])
        return X[NUMBERS].join(pd.get_dummies(bands, prefix="ltv", dtype=float))

    return make_pipeline(FunctionTransformer(cut), trees())


def _branch():
    ratio = make_pipeline(
        FunctionTransformer(lambda X: X.to_numpy()[:, [0]] / X.to_numpy()[:, [1]]), StandardScaler()
    )
    return make_pipeline(
        ColumnTransformer([("ltv", ratio, ["loan", "value"]), *encoding().transformers]), trees()
    )


def _text():
    return make_pipeline(
        ColumnTransformer([("words", TfidfVectorizer(), "note"), *encoding().transformers]), trees()
    )


def _library(name):
    pytest.importorskip(name.partition(".")[0])
    return import_module(name)


def _feature_engine():
    ratio = _library("feature_engine.creation").RelativeFeatures(["loan"], ["value"], ["div"])
    return make_pipeline(_library("feature_engine.encoding").OneHotEncoder(), ratio, trees())


def _polars():
    column = _library("polars").col

    def numbers(X):
        return X.with_columns(
            ltv=column("loan") / column("value"), job=(column("job") == "pilot").cast(float)
        )

    return make_pipeline(FunctionTransformer(numbers), trees())


def _binning():
    process = _library("optbinning").BinningProcess(list(X), categorical_variables=["job"], max_n_prebins=4)
    return make_pipeline(process, Ridge())


LTV = {"ltv": ["loan", "value"]}
# Each one's pipeline, rows, route and derived features.
CASES = {
    "function": (with_ratio, X, "trees", LTV),
    "function_linear": (lambda: with_ratio(Ridge), X, "linear", LTV),
    "own_class": (
        lambda: make_pipeline(ScaledByJob(), encoding(), trees()),
        X,
        "trees",
        {"years (with job)": ["years", "job"]},
    ),
    "binned": (_binned, X, "linear", LTV | {"equity": ["loan", "value"]}),
    "unnamed": (_unnamed, X, "trees", {"loan × value": ["loan", "value"]}),
    "dummies": (_dummies, X, "trees", LTV),
    "branch": (_branch, X, "trees", LTV),
    "text": (_text, NOTED, "trees", {}),
    "category_encoders": (
        lambda: make_pipeline(_library("category_encoders").BinaryEncoder(), trees()),
        X,
        "trees",
        {},
    ),
    "feature_engine": (_feature_engine, X, "trees", {"loan_div_value": ["loan", "value"]}),
    "skrub": (lambda: make_pipeline(_library("skrub").TableVectorizer(), trees()), DATED, "trees", {}),
    "polars": (_polars, X, "trees", LTV),
    "binning_process": (_binning, X, "linear", {}),
}


def as_fitted_on(name):
    rows = CASES[name][1].copy()
    return _library("polars").from_pandas(rows) if name == "polars" else rows


@cache
def fitted(name):
    with warnings.catch_warnings(action="ignore"):
        return CASES[name][0]().fit(as_fitted_on(name), Y)
