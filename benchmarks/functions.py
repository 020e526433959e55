"""The Python functions beside their peers. Our times include reading the model and checking the answers."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import shap
import shapiq
import xgboost
from sklearn import inspection, metrics
from woodelf import WoodelfExplainer

import audit
from benchmarks.timing import Timed, line, timed
from benchmarks.workloads import Workload, workload

FORESTS = ("housing forest", "credit forest", "small extra trees")
BOOSTERS = (
    "housing XGBoost, depth 6",
    "housing XGBoost, depth 10",
    "credit XGBoost, depth 6",
    "wide LightGBM",
)
FLOAT32 = 2e-4  # XGBoost, Woodelf and the interventional peers compute in single precision
Explainer = Callable[[pd.DataFrame], Any]


def scaled(make: Callable[[], Explainer], X: pd.DataFrame, enough: float = 5) -> Timed:
    """Set-up is counted once. Rows are added until they take `enough` seconds, and that time is scaled to all."""
    made = timed(make, patience=1)
    first = timed(lambda: made.answer(X[:1]), patience=1e-9)  # which may finish the set-up
    rows = 2
    while True:
        part = timed(lambda rows=rows: made.answer(X[:rows]), patience=1)
        if rows >= len(X) or part.seconds > enough:
            setup = made.seconds + max(first.seconds - part.seconds / rows, 0)
            return Timed(setup + part.seconds * len(X) / rows, part.answer)
        rows = min(len(X), int(rows * np.clip(1.4 * enough / part.seconds, 2, 30)))


def _shap(w: Workload, background: pd.DataFrame | None = None) -> Explainer:
    explainer = shap.TreeExplainer(w.model, background)

    def explain(X: pd.DataFrame) -> Any:
        values = explainer.shap_values(X, check_additivity=False)
        return values[..., 1] if values.ndim == 3 else values

    return explain


def as_the_model_sees(w: Workload, X: pd.DataFrame) -> Any:
    """shapiq compares in float64, so it is given the values as the model rounds them."""
    return X.to_numpy(float if "LGBM" in type(w.model).__name__ else np.float32).astype(float)


def _shapiq(w: Workload, background: pd.DataFrame | None = None) -> Explainer:
    rounded = partial(as_the_model_sees, w)
    mode = {} if background is None else {"mode": "interventional", "reference_dataset": rounded(background)}
    explainer = shapiq.TreeExplainer(w.model, max_order=1, index="SV", backend="shapiq", **mode)
    return lambda X: [[row[(at,)] for at in range(X.shape[1])] for row in explainer.explain_X(rounded(X))]


def _own(w: Workload, X: pd.DataFrame) -> Any:
    if isinstance(w.model, xgboost.XGBModel):
        return w.model.get_booster().predict(xgboost.DMatrix(X), pred_contribs=True)[:, :-1]
    return w.model.predict(X, pred_contrib=True)[:, :-1]


def fastest(work: str, subject: str, ours: Timed, peers: dict[str, Timed], tolerance: float) -> str:
    name = min(peers, key=lambda peer: peers[peer].seconds)
    return line(
        work,
        subject,
        ours,
        f"{name} (faster than {' and '.join(p for p in peers if p != name)})",
        peers[name],
        tolerance,
    )


def compile_kernels() -> None:
    w = workload("small extra trees")
    for options in ({}, {"method": "lorax"}, {"background": w.test}):
        audit.explain(w.model, w.test, **options)
    audit.permutation_importance(w.model, w.test, w.y)
    audit.partial_dependence(w.model, w.test, [0])


def forest_shap(name: str) -> Iterator[str]:
    w = workload(name)
    X = w.train[:2000]
    ours, subject = timed(lambda: audit.explain(w.model, X).values), f"{name}, {len(X):,} rows"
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
        "SHAP", f"{name}, {len(X):,} rows", timed(lambda: audit.explain(w.model, X).values), peers, FLOAT32
    )


def interventional_shap(name: str) -> Iterator[str]:
    w = workload(name)
    X, background = w.test[:1000], w.train[:100]
    ours = timed(lambda: audit.explain(w.model, X, background=background).values)
    peers = {
        "shap": scaled(lambda: _shap(w, background), X),
        "shapiq": scaled(lambda: _shapiq(w, background), X),
    }
    yield fastest("Interventional SHAP", f"{name}, {len(X):,} rows", ours, peers, FLOAT32)


def _auc(model: Any, X: pd.DataFrame, y: pd.Series) -> float:
    return float(metrics.roc_auc_score(y, model.predict_proba(X)[:, 1].round(12)))


def permutation(name: str) -> Iterator[str]:
    w = workload(name)
    ours = timed(lambda: audit.permutation_importance(w.model, w.test, w.y).mean)
    settings = {}
    for label, inner, outer in [("threads in the model", -1, None), ("processes over columns", 1, -1)]:
        w.model.set_params(n_jobs=inner)
        options = {
            "scoring": _auc if w.classifies else "r2",
            "n_repeats": 10,
            "random_state": 42,
            "n_jobs": outer,
        }
        settings[label] = timed(
            lambda o=options: inspection.permutation_importance(w.model, w.test, w.y, **o).importances_mean
        )
    w.model.set_params(n_jobs=-1)
    best = min(settings, key=lambda label: settings[label].seconds)
    tolerance = FLOAT32 if "XGBoost" in name else 1e-9
    yield line(
        "Permutation importance",
        f"{name}, {len(w.test):,} rows",
        ours,
        f"scikit-learn, {best}",
        settings[best],
        tolerance,
    )


def dependence(name: str) -> Iterator[str]:
    """At our default grid and at scikit-learn's. It is timed on two features, and scaled by the grid points."""
    w = workload(name)
    X = w.train[:15_480]
    features = [column for column in X if X[column].nunique() > 50][:8]

    def brute(feature: str, grid: Any) -> Any:
        options = {"custom_values": {feature: grid}, "method": "brute", "kind": "both"}
        return inspection.partial_dependence(w.model, X, [feature], **options).individual[0]

    for size in (50, 100):
        ours = timed(lambda size=size: audit.partial_dependence(w.model, X, features, size), patience=6)
        curves = list(ours.answer.items())
        some = timed(lambda curves=curves: np.hstack([brute(name, curve.grid) for name, curve in curves[:2]]))
        ice = np.hstack([curve.ice for _, curve in curves])
        theirs = Timed(some.seconds * ice.shape[1] / some.answer.shape[1], some.answer.T)
        work, subject = f"Dependence with ICE, 8 features, {size} points", f"{name}, {len(X):,} rows"
        yield line(work, subject, Timed(ours.seconds, ice.T), "scikit-learn, brute", theirs)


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
