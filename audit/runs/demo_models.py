"""The demos' models. Each function fits them, and gives them by the names of their files."""

from collections.abc import Collection
from typing import Any

import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

from audit import threads

SEED = 42
_UTILISATION = "utilisation = BILL_AMT1 / LIMIT_BAL"
_DIRECTIONS = {"PAY_0": 1, "PAY_2": 1, "LIMIT_BAL": -1, "PAY_AMT1": -1, "utilisation": 1}
_PROTECTED = ("SEX", "MARRIAGE", "AGE")


def cancer_forest(X: pd.DataFrame, y: pd.Series) -> dict[str, Any]:
    return _forest(RandomForestClassifier(100), X, y)


def housing_forest(X: pd.DataFrame, y: pd.Series) -> dict[str, Any]:
    return _forest(RandomForestRegressor(300), X, y)


def _forest(forest: Any, X: pd.DataFrame, y: pd.Series) -> dict[str, Any]:
    forest.set_params(random_state=SEED, n_jobs=threads.jobs()).fit(X, y)
    return {"model.joblib": forest.set_params(n_jobs=None)}


def credit_boosters(X: pd.DataFrame, y: pd.Series) -> dict[str, Any]:
    """The model, and as its challenger the same recipe without the protected columns."""
    return {"model.joblib": _booster(X, y), "challenger.joblib": _booster(X, y, without=_PROTECTED)}


def _booster(X: pd.DataFrame, y: pd.Series, without: Collection[str] = ()) -> Any:
    # A function of pandas' own, unlike one of ours, lets the file load wherever scikit-learn and pandas are.
    derive = FunctionTransformer(pd.DataFrame.eval, kw_args={"expr": _UTILISATION})
    booster = HistGradientBoostingClassifier(
        learning_rate=0.05,
        max_iter=150,
        max_depth=4,
        min_samples_leaf=50,
        monotonic_cst=_DIRECTIONS,
        class_weight="balanced",  # as is common, and it leaves the calibrator something to mend
        early_stopping=False,
        random_state=SEED,
    )
    calibrated = CalibratedClassifierCV(
        Pipeline([("derive", derive), ("boost", booster)]), cv=3, ensemble=False
    )
    # Trees this small gain nothing from threads, and on a busy machine the threads wait for each other.
    with threadpool_limits(1):
        return calibrated.fit(X.drop(columns=list(without)), y)
