"""SHAP interaction values beside their peers. Our times include reading the model and checking its predictions."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import shapiq
import xgboost
from woodelf import WoodelfExplainer

import audit
from benchmarks.peers import FLOAT32, Explainer, as_the_model_sees, fastest, our_time, scaled
from benchmarks.timing import Timed, line, timed
from benchmarks.workloads import Workload, workload

# Woodelf's cost for each tree is too large to scale from a few rows, so it runs in full, on fewer trees.
_BOOSTERS = {
    "housing XGBoost, 100 trees of depth 6": 10_000,
    "housing XGBoost, 30 trees of depth 10": 10_000,
    "credit XGBoost, 100 trees of depth 6": 10_000,
    "wide LightGBM": 1_000,
}
_FORESTS = {"housing forest": 256, "credit forest": 512, "small extra trees": 331}
_CHECKED = 50  # rows of shapiq's answer


def _ours(name: str, X: pd.DataFrame) -> Timed:
    return our_time(name, lambda model: audit.interactions(model, X).values)


def _shapiq(w: Workload, X: pd.DataFrame) -> Timed:
    """Laying its answer out as `shap` does isn't timed."""

    def make() -> Explainer:
        explainer = shapiq.TreeExplainer(w.model, max_order=2, index="SII", backend="shapiq")
        return lambda rows: explainer.explain_X(as_the_model_sees(w, rows))

    def laid_out(row: Any) -> Any:
        halves = row.get_n_order_values(2) / 2
        return halves + np.diag(row.get_n_order_values(1) - halves.sum(axis=1))

    found = scaled(make, X)
    return Timed(
        found.seconds, [laid_out(found.answer[at]) for at in range(min(_CHECKED, len(found.answer)))]
    )


def _own(w: Workload, X: pd.DataFrame) -> Any:
    return w.model.get_booster().predict(xgboost.DMatrix(X), pred_interactions=True)[:, :-1, :-1]


def boosted(name: str) -> Iterator[str]:
    w = workload(name)
    X = w.train[: _BOOSTERS[name]]
    peers = {
        "shapiq": _shapiq(w, X),
        "Woodelf": timed(lambda: WoodelfExplainer(w.model).shap_interaction_values(X, verbose=False)),
    }
    if isinstance(w.model, xgboost.XGBModel):  # LightGBM has none of its own
        peers["its own"] = scaled(lambda: lambda rows: _own(w, rows), X)
    yield fastest("Interaction values", f"{name}, {len(X):,} rows", _ours(name, X), peers, FLOAT32)


def forest(name: str) -> Iterator[str]:
    """scikit-learn has none of its own, and Woodelf takes seconds for each full-depth tree."""
    w = workload(name)
    X = w.train[: _FORESTS[name]]
    yield line("Interaction values", f"{name}, {len(X):,} rows", _ours(name, X), "shapiq", _shapiq(w, X))


CASES = {"interactions": [*((boosted, name) for name in _BOOSTERS), *((forest, name) for name in _FORESTS)]}
