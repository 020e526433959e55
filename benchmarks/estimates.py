"""Estimated SHAP values beside the shap library's, and a whole audit of a wide model that can only be called."""

import json
import shutil
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import joblib
import numpy as np
import pandas as pd
import shap
import yaml
from lightgbm import LGBMClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import audit
from benchmarks.commands import timed_audit
from benchmarks.timing import Timed, line, timed
from benchmarks.workloads import CACHE, Table, demo_table, synthetic

_ROWS, _BACKGROUND, _TRAINING = 10, 100, 3_000
_REFERENCE_CALLS = 400_000  # for each row
_TARGET_SECONDS = 30


def _table(name: str) -> Table:
    X, y = demo_table("credit") if "credit" in name else synthetic(8_000, int(name.split()[-2]))
    return X.fillna(0), y


@cache
def _fitted(name: str) -> tuple[Any, pd.DataFrame, pd.Series]:
    X, y = _table(name)
    network = make_pipeline(StandardScaler(), MLPClassifier(32, max_iter=20, alpha=1, random_state=0))
    model = network if "network" in name else LGBMClassifier(n_estimators=50, num_leaves=15, verbose=-1)
    return model.fit(X[:_TRAINING], y[:_TRAINING]), X[_TRAINING:], y[_TRAINING:]


def _reference(score: Callable[[Any], Any], row: Any, background: Any) -> Any:
    """Plain permutation sampling, with many times the calls that either side is given."""
    random, width = np.random.default_rng(0), len(row)
    rounds, total = max(2, _REFERENCE_CALLS // (2 * width * len(background))), np.zeros(width)
    for start in background:
        places = random.permuted(np.tile(np.arange(width), (rounds, 1)), axis=1)
        places = np.concatenate([places, width - 1 - places])
        mixed = np.where(places[:, None] < np.arange(width + 1)[:, None], row, start)
        steps = np.diff(score(mixed.reshape(-1, width)).reshape(len(places), -1))
        total += np.take_along_axis(steps, places, axis=1).mean(axis=0)
    return total / len(background)


def _twice_as_slow(ours: Timed, effort: int, peer: Callable[[int], Any]) -> tuple[int, Timed]:
    """The peer gets more samples until it takes twice our time."""
    while (theirs := timed(partial(peer, effort), patience=0.5)).seconds < 2 * ours.seconds:
        effort = int(np.ceil(effort * 2.1 * ours.seconds / theirs.seconds))
    return effort, theirs


def estimated_shap(name: str) -> Iterator[str]:
    """Both sides get the model as a function. Errors are root mean squares, as shares of the values' own."""
    model, X, _ = _fitted(name)
    background, rows = X[:_BACKGROUND], X[_BACKGROUND : _BACKGROUND + _ROWS]

    def score(cells: Any) -> Any:
        return model.predict_proba(np.asarray(cells))[:, 1]

    exact = np.array([_reference(score, row, background.to_numpy()) for row in rows.to_numpy()])
    ours = timed(lambda: audit.explain(score, rows, background=background, task="regression"))
    found = ours.answer.values.to_numpy()

    def error(values: Any) -> str:
        return f"error {np.sqrt(np.mean((values - exact) ** 2) / np.mean(exact**2)):.1%}"

    def compared(peer: str, theirs: Timed) -> str:
        subject, checked = f"{name}, {_ROWS} rows, {error(found)}", Timed(theirs.seconds, exact)
        tolerance = 6 * ours.answer.error.to_numpy().max()
        return line(
            "Estimated SHAP",
            subject,
            Timed(ours.seconds, found),
            f"{peer}, {error(theirs.answer)}",
            checked,
            tolerance,
        )

    permuting, cells = shap.PermutationExplainer(score, background.to_numpy(), seed=0), rows.to_numpy()
    one_order = 2 * X.shape[1] + 1
    permuting(cells[:1], max_evals=one_order, silent=True)  # it compiles on first use
    orders, theirs = _twice_as_slow(
        ours, 1, lambda n: permuting(cells, max_evals=n * one_order, silent=True).values
    )
    yield compared(f"shap's permutations, orders: {orders}", theirs)
    if X.shape[1] < 50:  # beyond this, it needs gigabytes for each row
        kernel, subsets = shap.KernelExplainer(score, background.to_numpy()), 4 * X.shape[1]
        options = {"l1_reg": False, "silent": True}
        subsets, theirs = _twice_as_slow(
            ours, subsets, lambda n: kernel.shap_values(cells, nsamples=n, **options)
        )
        yield compared(f"shap's kernel, subsets: {subsets}", theirs)


def wide_audit(name: str) -> Iterator[str]:
    model, X, y = _fitted(name)
    folder = CACHE / "wide-audit"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    joblib.dump(model, folder / "model.joblib")
    X.assign(y=y).to_parquet(folder / "test.parquet")
    every_row, labels = _table(name)
    every_row.assign(y=labels)[:_TRAINING].to_parquet(folder / "train.parquet")
    plain = {
        "model": {"path": "model.joblib", "allow_pickle": True},
        "data": {"path": "test.parquet", "target": "y"},
    }
    full = {
        "model": plain["model"] | {"adverse": "high"},
        "data": plain["data"] | {"train": "train.parquet"},
        "reasons": {},
    }
    for out, config, more in [("plain", plain, ""), ("full", full, ", with training rows and reasons")]:
        (folder / "audit.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
        ours = timed_audit(folder, "run", "audit.yaml", out=out)
        examples = json.loads((folder / out / "results.json").read_bytes())["examples"]
        totals = [each["shap"]["base"] + sum(each["shap"]["contributions"].values()) for each in examples]
        own = model.predict_proba(X.iloc[[int(each["id"]) for each in examples]])[:, 1]
        subject = f"{name}, {len(X):,} rows{more}"
        yield line(
            "`run`, PDF included",
            subject,
            Timed(ours.seconds, totals),
            "the target",
            Timed(_TARGET_SECONDS, own),
        )


_OPAQUE = (
    "credit network",
    "credit LightGBM",
    "network, 100 features",
    "LightGBM, 100 features",
    "network, 400 features",
)
CASES = {
    "estimates": [(estimated_shap, name) for name in _OPAQUE],
    "wide": [(wide_audit, "network, 400 features")],
}
