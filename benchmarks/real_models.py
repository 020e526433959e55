"""SHAP for a calibrated and a feature-engineered booster, beside their bare members and shap's permutation explainer.

Our times include reading the model, learning its steps and checking the answers.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import shap
import xgboost

import audit
from benchmarks.peers import FLOAT32, Explainer, our_time, scaled
from benchmarks.timing import Timed, line, timed
from benchmarks.workloads import Workload, workload

_MODELS = ("credit XGBoost, calibrated in five folds", "credit XGBoost, five derived features")
_ROWS, _CHECKED, _BACKGROUND = 15_000, 100, 100


def _bare(w: Workload, X: pd.DataFrame) -> tuple[list[Any], pd.DataFrame]:
    """The boosters inside, and the columns that they take."""
    if hasattr(w.model, "calibrated_classifiers_"):
        return [fold.estimator for fold in w.model.calibrated_classifiers_], X
    return [w.model[-1]], w.model[:-1].transform(X)


def _members(w: Workload, X: pd.DataFrame) -> Timed:
    """The time is our own for the bare boosters. The answer is XGBoost's, so that it checks ours."""

    def explain() -> None:
        boosters, columns = _bare(w, X)
        for booster in boosters:
            audit.explain(booster, columns)

    boosters, columns = _bare(w, X[:_CHECKED])
    theirs = [one.get_booster().predict(xgboost.DMatrix(columns), pred_contribs=True) for one in boosters]
    return Timed(timed(explain).seconds, np.mean(theirs, axis=0)[:, :-1])


def _permutation(w: Workload, X: pd.DataFrame) -> Timed:
    """It estimates values of the probability, which are other numbers than ours, so only its time counts."""
    background = w.test[:_BACKGROUND]

    def probability(rows: Any) -> Any:
        return w.model.predict_proba(pd.DataFrame(rows, columns=X.columns))[:, 1]

    def make() -> Explainer:
        explainer = shap.PermutationExplainer(probability, background, seed=0)
        return lambda rows: explainer(rows, silent=True)

    make()(X[:1])  # compiles its masker
    return Timed(scaled(make, X).seconds)


def real_model(name: str) -> Iterator[str]:
    w = workload(name)
    X = w.train[:_ROWS]
    subject = f"{name}, {len(X):,} rows"
    ours = our_time(name, lambda model: audit.explain(model, X).values)
    yield line(
        "SHAP",
        subject,
        replace(ours, with_avx2=None),
        "our own, on the bare members",
        _members(w, X),
        FLOAT32,
    )
    yield line("SHAP", subject, ours, "shap's estimates, of the probability", _permutation(w, X))


CASES = {"real-models": [(real_model, name) for name in _MODELS]}
