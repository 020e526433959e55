"""Timing our kernels both ways, and a slow peer on part of the work."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

import audit
from benchmarks import avx2
from benchmarks.timing import Timed, extended, line, timed
from benchmarks.workloads import Workload, synthetic, workload

FLOAT32 = 2e-4  # XGBoost, Woodelf and the interventional peers compute in single precision
Explainer = Callable[[pd.DataFrame], Any]
_ENOUGH = 1.0  # seconds of a peer's work to scale from


def compile_kernels() -> None:
    """Runs each kernel once, so that no timing includes compiling it or loading it from the cache."""
    X, y = synthetic(10_000, 10)
    forest = ExtraTreesRegressor(8, random_state=0).fit(X, y)  # large enough for the kernels of large trees
    X, y = X[:20], y[:20]
    for options in ({}, {"method": "lorax"}, {"background": X}):
        audit.explain(forest, X, **options)
    audit.explain(forest, X[:1])
    audit.interactions(forest, X)
    audit.permutation_importance(forest, X, y)
    audit.partial_dependence(forest, X, [0])


def our_time(name: str, work: Callable[[Any], Any]) -> Timed:
    """Of `work` on the named workload's model: here, and then in the AVX2 process if there is one."""

    def measure() -> Timed:
        model = workload(name).model
        return timed(lambda: work(model), patience=3)

    return replace(measure(), with_avx2=avx2.result_of(measure))


def scaled(make: Callable[[], Explainer], X: pd.DataFrame) -> Timed:
    """A peer's time for all of `X`, from enough of its first rows. Set-up and the cost of a call count once."""
    made = timed(make, patience=0.5)
    first = timed(lambda: made.answer(X[:1]), patience=0)  # which may finish the set-up
    one = timed(lambda: made.answer(X[:1]), patience=0.2).seconds
    rows = 2
    while True:
        part = timed(lambda rows=rows: made.answer(X[:rows]), patience=0.2)
        if rows >= len(X) or part.seconds - one > _ENOUGH:
            setup = made.seconds + max(first.seconds - one, 0)
            return Timed(setup + extended((1, one), (rows, part.seconds), len(X)), part.answer)
        rows = min(len(X), int(rows * np.clip(1.4 * _ENOUGH / part.seconds, 2, 30)))


def as_the_model_sees(w: Workload, X: pd.DataFrame) -> Any:
    """shapiq compares in float64, so it is given the values as the model rounds them."""
    return X.to_numpy(float if "LGBM" in type(w.model).__name__ else np.float32).astype(float)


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
