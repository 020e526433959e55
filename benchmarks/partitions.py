"""One month of a partitioned folder, beside the same month in a folder of its own. The times are CPU times."""

import json
import resource
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
import yaml
from lightgbm import LGBMClassifier

from benchmarks.commands import AUDIT
from benchmarks.timing import Timed, line, process
from benchmarks.workloads import CACHE, synthetic

_ROWS, _FEATURES = 10_000_000, 20
_MONTHS = pd.period_range("2023-01", periods=50, freq="M")
_FILTERS = {
    "by its partition": {"month": "2026-06"},
    "by a date column": {"opened": {"from": "2026-06-01", "to": "2026-06-30"}},
}


def _project() -> Path:
    folder = CACHE / f"partitions-{_ROWS}"
    if not (folder / "model.joblib").exists():
        random, rows = np.random.default_rng(0), _ROWS // len(_MONTHS)
        X, y = synthetic(rows, _FEATURES)
        for month in _MONTHS:
            seconds = np.sort(random.integers(0, month.days_in_month * 86_400, rows))
            frame = (X + random.normal(0, 0.1, X.shape)).astype(np.float32)
            frame = frame.assign(y=y, opened=month.start_time + pd.to_timedelta(seconds, unit="s"))
            (part := folder / "all" / f"month={month}").mkdir(parents=True, exist_ok=True)
            frame.to_parquet(part / "part-0.parquet")
        shutil.copytree(folder / "all" / "month=2026-06", folder / "alone", dirs_exist_ok=True)
        joblib.dump(LGBMClassifier(n_estimators=100, verbose=-1).fit(X, y), folder / "model.joblib")
    return folder


def _cpu_time(folder: Path, command: str, **source: Any) -> Timed:
    """A run's answer is its count of rows and its measures."""
    config = {
        "model": {"path": "model.joblib", "allow_pickle": True},
        "data": source | {"target": "y", "date": "opened"},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    times = []
    for _ in range(1 if command == "run" else 3):
        shutil.rmtree(folder / "out", ignore_errors=True)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        process([*AUDIT, command, "config.yaml", *(["--out", "out"] if command == "run" else [])], folder)
        times.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
    if command != "run":
        return Timed(min(times))
    results = json.loads((folder / "out" / "results.json").read_bytes())
    measures = [each["value"] or 0 for each in results["performance"].values()]
    return Timed(min(times), [results["data"]["test"]["rows_used"], *measures])


def _one_month(command: str) -> Iterator[str]:
    folder = _project()
    alone = _cpu_time(folder, command, path="alone")
    for how, where in _FILTERS.items():
        filtered = _cpu_time(folder, command, path="all", where=where)
        subject = f"a month of {_ROWS:,} rows, {how}"
        yield line(f"`{command}`, CPU time", subject, filtered, "that month alone", alone)


CASES = {"partitions": [(_one_month, "validate"), (_one_month, "run")]}
