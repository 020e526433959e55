"""The Python functions beside their peers. Our times include reading the model and checking the answers."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import shap
import shapiq
import xgboost
from joblib import Parallel, delayed
from sklearn import inspection, metrics
from woodelf import WoodelfExplainer

import audit
from audit.sections.dependence.grids import make_grid
from benchmarks.peers import FLOAT32, Explainer, as_the_model_sees, fastest, our_time, scaled
from benchmarks.timing import Timed, extended, line, timed
from benchmarks.workloads import Workload, workload

FORESTS = ("housing forest", "credit forest", "small extra trees")
BOOSTERS = (
    "housing XGBoost, depth 6",
    "housing XGBoost, depth 10",
    "credit XGBoost, depth 6",
    "wide LightGBM",
)
_REPEATS, _FEW_REPEATS = 10, 3
_SLOW_SECONDS = 30
_PEER_POINTS = 3  # of each feature's grid


def _shap(w: Workload, background: pd.DataFrame | None = None) -> Explainer:
    explainer = shap.TreeExplainer(w.model, background)

    def explain(X: pd.DataFrame) -> Any:
        values = explainer.shap_values(X, check_additivity=False)
        return values[..., 1] if values.ndim == 3 else values

    return explain


def _shapiq(w: Workload, background: pd.DataFrame | None = None) -> Explainer:
    rounded = partial(as_the_model_sees, w)
    mode = {} if background is None else {"mode": "interventional", "reference_dataset": rounded(background)}
    explainer = shapiq.TreeExplainer(w.model, max_order=1, index="SV", backend="shapiq", **mode)
    return lambda X: [[row[(at,)] for at in range(X.shape[1])] for row in explainer.explain_X(rounded(X))]


def _own(w: Workload, X: pd.DataFrame) -> Any:
    if isinstance(w.model, xgboost.XGBModel):
        return w.model.get_booster().predict(xgboost.DMatrix(X), pred_contribs=True)[:, :-1]
    return w.model.predict(X, pred_contrib=True)[:, :-1]


def forest_shap(name: str) -> Iterator[str]:
    w = workload(name)
    X = w.train[:2000]
    ours, subject = our_time(name, lambda model: audit.explain(model, X).values), f"{name}, {len(X):,} rows"
    yield line("SHAP", subject, ours, "shap", scaled(lambda: _shap(w), X))
    yield line("SHAP", subject, ours, "shapiq", scaled(lambda: _shapiq(w), X))


def boosted_shap(name: str) -> Iterator[str]:
    w = workload(name)
    X = w.train[:15_000]
    peers = {
        "its own": scaled(lambda: lambda rows: _own(w, rows), X),
        "Woodelf": timed(lambda: WoodelfExplainer(w.model).shap_values(X, verbose=False)),
    }
    yield fastest(
        "SHAP",
        f"{name}, {len(X):,} rows",
        our_time(name, lambda model: audit.explain(model, X).values),
        peers,
        FLOAT32,
    )


def interventional_shap(name: str) -> Iterator[str]:
    w = workload(name)
    X, background = w.test[:1000], w.train[:100]
    ours = our_time(name, lambda model: audit.explain(model, X, background=background).values)
    peers = {
        "shap": scaled(lambda: _shap(w, background), X),
        "shapiq": scaled(lambda: _shapiq(w, background), X),
    }
    yield fastest("Interventional SHAP", f"{name}, {len(X):,} rows", ours, peers, FLOAT32)


def _auc(model: Any, X: pd.DataFrame, y: pd.Series) -> float:
    return float(metrics.roc_auc_score(y, model.predict_proba(X)[:, 1].round(12)))


def _sklearn_permutation(w: Workload, model_jobs: int, column_jobs: int | None) -> Timed:
    """Where it is slow it makes a few repeats, and is scaled. Its answer has the drops, (repeats, features)."""

    def shuffled(repeats: int) -> Any:
        options = {"scoring": _auc if w.classifies else "r2", "random_state": 42, "n_jobs": column_jobs}
        return inspection.permutation_importance(
            w.model, w.test, w.y, n_repeats=repeats, **options
        ).importances.T

    w.model.set_params(n_jobs=model_jobs)
    if column_jobs:  # its processes start, and import what they will need, outside the timing
        needed = (type(w.model), _auc, inspection.permutation_importance)
        Parallel(column_jobs, batch_size=1)(delayed(repr)(needed) for _ in range(8))
    once = timed(lambda: shuffled(1), patience=0)
    repeats = _REPEATS if once.seconds * _REPEATS < _SLOW_SECONDS else _FEW_REPEATS
    found = timed(lambda: shuffled(repeats))
    w.model.set_params(n_jobs=-1)
    return Timed(extended((1, once.seconds), (repeats, found.seconds), _REPEATS), found.answer)


def permutation(name: str) -> Iterator[str]:
    w = workload(name)
    X, y = w.test, w.y
    ours = our_time(name, lambda model: audit.permutation_importance(model, X, y, repeats=_REPEATS).repeats.T)
    peers = {
        "scikit-learn's threads": _sklearn_permutation(w, model_jobs=-1, column_jobs=None),
        "scikit-learn's processes": _sklearn_permutation(w, model_jobs=1, column_jobs=-1),
    }
    tolerance = FLOAT32 if "XGBoost" in name else 1e-9
    yield fastest("Permutation importance", f"{name}, {len(X):,} rows", ours, peers, tolerance)


def dependence(name: str) -> Iterator[str]:
    """At our default grid and at scikit-learn's. It predicts once a point, so it is timed on a few and scaled."""
    w = workload(name)
    X = w.train[:15_480]
    features = [column for column in X if X[column].nunique() > 50][:8]

    def brute(feature: str, points: Any) -> Any:
        options = {"custom_values": {feature: points}, "method": "brute", "kind": "both"}
        return inspection.partial_dependence(w.model, X, [feature], **options).individual[0]

    def brute_at(grids: dict[str, Any], few: int) -> Any:
        return np.hstack([brute(feature, grid[_spread_over(grid, few)]) for feature, grid in grids.items()])

    for size in (50, 100):
        grids = {feature: make_grid(X[feature], size).points for feature in features}
        ours = our_time(name, partial(_ice_at_a_few_points, X, features, size))
        once, some = (timed(partial(brute_at, grids, few)) for few in (1, _PEER_POINTS))
        points = sum(map(len, grids.values()))
        seconds = extended((len(grids), once.seconds), (some.answer.shape[1], some.seconds), points)
        work, subject = f"Dependence with ICE, 8 features, {size} points", f"{name}, {len(X):,} rows"
        yield line(work, subject, ours, "scikit-learn, brute", Timed(seconds, some.answer))


def _spread_over(grid: Any, few: int) -> Any:
    """The positions of a few points, away from the ends."""
    return (2 * np.arange(few) + 1) * len(grid) // (2 * few)


def _ice_at_a_few_points(X: pd.DataFrame, features: list[str], size: int, model: Any) -> Any:
    """It computes the whole grid, and returns what the peer's answer covers."""
    curves = audit.partial_dependence(model, X, features, size).values()
    return np.hstack([curve.ice[:, _spread_over(curve.grid, _PEER_POINTS)] for curve in curves])


def one_row(name: str) -> Iterator[str]:
    w = workload(name)
    w.model.set_params(n_jobs=1)  # its fastest for one row
    lorax, keys = audit.TheLorax(w.model, w.test), w.test.index[:100]
    predict = w.model.predict_proba if w.classifies else w.model.predict
    rows = [w.test.loc[[key]] for key in keys]
    ours = timed(lambda: [lorax.explain_example(key, graph=False) for key in keys]).seconds / len(keys)
    theirs = timed(lambda: [predict(row) for row in rows]).seconds / len(keys)
    w.model.set_params(n_jobs=-1)
    yield line("One row through TheLorax", name, Timed(ours), f"its own {predict.__name__}", Timed(theirs))


def pipeline(name: str) -> Iterator[str]:
    w = workload(name)
    bare, encoded = w.model[-1], w.model[:-1].transform(w.test)
    numbers = [at - 8 for at in (encoded.shape[1], w.test.shape[1])]
    methods = {
        "Lorax": lambda model, X, _: audit.explain(model, X, "lorax"),
        "SHAP": lambda model, X, _: audit.explain(model, X[:2000]),
        "Permutation importance": lambda model, X, _: audit.permutation_importance(model, X, w.y),
        "Dependence with ICE, 8 features": lambda model, X, first: audit.partial_dependence(
            model, X, range(first, first + 8)
        ),
    }
    for work, method in methods.items():
        ours = timed(lambda method=method: method(w.model, w.test, numbers[1]))
        theirs = timed(lambda method=method: method(bare, encoded, numbers[0]))
        yield line(work, name, ours, "model-audit on the bare model", Timed(theirs.seconds))


CASES = {
    "shap": [*((forest_shap, name) for name in FORESTS), *((boosted_shap, name) for name in BOOSTERS)],
    "interventional": [(interventional_shap, name) for name in (*FORESTS, *BOOSTERS)],
    "permutation": [(permutation, name) for name in (*FORESTS, *BOOSTERS)],
    "dependence": [(dependence, name) for name in FORESTS],
    "row": [(one_row, name) for name in FORESTS],
    "pipeline": [(pipeline, "credit one-hot pipeline")],
}
