"""The models and rows that are timed. Each is trained once and kept in benchmarks/.cache."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn import datasets
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from xgboost import XGBClassifier, XGBRegressor

from audit.runs.demos import DEMOS

CACHE = Path(__file__).parent / ".cache"
_FILES = {"housing": "california.csv", "credit": "taiwan_default.csv"}
Table = tuple[pd.DataFrame, pd.Series]


@dataclass(frozen=True)
class Workload:
    model: Any
    train: pd.DataFrame
    test: pd.DataFrame
    y_train: pd.Series
    y: pd.Series

    @property
    def classifies(self) -> bool:
        return hasattr(self.model, "predict_proba")


def data_file(demo: str) -> Path | None:
    """From the folder that MODEL_AUDIT_DATA names; without one, scikit-learn downloads the data."""
    folder = os.environ.get("MODEL_AUDIT_DATA")
    return Path(folder, _FILES[demo]).resolve() if folder and demo in _FILES else None


def demo_table(name: str) -> Table:
    rows = DEMOS[name].rows(data_file(name)).drop(columns=["ID"], errors="ignore")
    return rows.iloc[:, :-1].astype(float), rows.iloc[:, -1]


def synthetic(rows: int, features: int) -> Table:
    """Two classes, with interactions, features of fading importance and 2% missing values."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, features)).round(4)
    signal = X @ (1 / np.arange(1, features + 1) ** 0.7) + X[:, 1] * X[:, 2] + random.logistic(size=rows)
    X[random.random(X.shape) < 0.02] = np.nan
    return pd.DataFrame(X, columns=[f"f{at}" for at in range(features)]), pd.Series(signal > 0).astype(int)


def many_classes(rows: int, features: int, classes: int) -> Table:
    """Each class's log-odds are linear in the features."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, features)).round(4)
    utility = X @ random.normal(0, 0.5, (features, classes)) + random.gumbel(size=(rows, classes))
    return pd.DataFrame(X, columns=[f"f{at}" for at in range(features)]), pd.Series(utility.argmax(axis=1))


def _with_text() -> Table:
    X, y = demo_table("credit")
    return X.astype(dict.fromkeys(["SEX", "EDUCATION", "MARRIAGE", "PAY_0", "PAY_2", "PAY_3"], str)), y


def _one_hot(final: Any) -> Any:
    text = ["SEX", "EDUCATION", "MARRIAGE", "PAY_0", "PAY_2", "PAY_3"]
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_pipeline(make_column_transformer((encoder, text), remainder="passthrough"), final)


def with_ratios(X: pd.DataFrame) -> pd.DataFrame:
    return X.assign(
        use_of_limit=X.BILL_AMT1 / X.LIMIT_BAL,
        share_paid=X.PAY_AMT1 / (X.BILL_AMT2.abs() + 1),
        bill_change=X.BILL_AMT1 - X.BILL_AMT2,
        limit_for_age=X.LIMIT_BAL / X.AGE,
        worst_delay=X[["PAY_0", "PAY_2", "PAY_3"]].max(axis=1),
    )


def _forest(kind: Any, trees: int) -> Any:
    return kind(trees, random_state=42, n_jobs=-1)


RECIPES = {
    "housing forest": (lambda: demo_table("housing"), lambda: _forest(RandomForestRegressor, 300)),
    "credit forest": (lambda: demo_table("credit"), lambda: _forest(RandomForestClassifier, 100)),
    "housing XGBoost, depth 6": (
        lambda: demo_table("housing"),
        lambda: XGBRegressor(n_estimators=300, max_depth=6),
    ),
    "housing XGBoost, depth 10": (
        lambda: demo_table("housing"),
        lambda: XGBRegressor(n_estimators=300, max_depth=10),
    ),
    "credit XGBoost, depth 6": (
        lambda: demo_table("credit"),
        lambda: XGBClassifier(n_estimators=300, max_depth=6),
    ),
    "housing XGBoost, 100 trees of depth 6": (
        lambda: demo_table("housing"),
        lambda: XGBRegressor(max_depth=6),
    ),
    "housing XGBoost, 30 trees of depth 10": (
        lambda: demo_table("housing"),
        lambda: XGBRegressor(n_estimators=30, max_depth=10),
    ),
    "credit XGBoost, 100 trees of depth 6": (
        lambda: demo_table("credit"),
        lambda: XGBClassifier(max_depth=6),
    ),
    "credit one-hot pipeline": (_with_text, lambda: _one_hot(_forest(RandomForestClassifier, 100))),
    "credit XGBoost, calibrated in five folds": (
        lambda: demo_table("credit"),
        lambda: CalibratedClassifierCV(XGBClassifier(n_estimators=200, max_depth=6), cv=5),
    ),
    "credit XGBoost, five derived features": (
        lambda: demo_table("credit"),
        lambda: make_pipeline(FunctionTransformer(with_ratios), XGBClassifier(n_estimators=200, max_depth=6)),
    ),
    # No kernel was tuned on the rest.
    "wide LightGBM": (lambda: synthetic(20_000, 200), lambda: LGBMClassifier(n_estimators=200, verbose=-1)),
    "small extra trees": (
        lambda: datasets.load_diabetes(return_X_y=True, as_frame=True),
        lambda: _forest(ExtraTreesRegressor, 100),
    ),
}


@lru_cache(maxsize=1)
def workload(name: str) -> Workload:
    path = CACHE / f"{name}.joblib"
    if not path.exists():
        table, estimator = RECIPES[name]
        train, test, y_train, y = train_test_split(*table(), test_size=0.25, random_state=42)
        CACHE.mkdir(exist_ok=True)
        joblib.dump(Workload(estimator().fit(train, y_train), train, test, y_train, y), path)
    return joblib.load(path)
