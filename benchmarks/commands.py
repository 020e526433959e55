"""Whole commands, each in a process of its own."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
import yaml
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression

from benchmarks import many_rows
from benchmarks.timing import Timed, duration, line, process
from benchmarks.workloads import CACHE, data_file, many_classes, synthetic

AUDIT = (sys.executable, "-m", "audit")
IMPORTS = (
    "import jinja2, weasyprint, numpy, pandas, sklearn, shap, matplotlib.pyplot, yaml, "
    "numba, pydantic, pyarrow, typer, rich"
)
SCALE_HEADER = (
    "| Command | Job | Time | Peak memory | A tenth of it | Its time | Its peak memory |\n|" + "---|" * 7
)


def timed_audit(folder: Path, *arguments: Any, out: str = "out", tries: int = 1) -> Timed:
    runs = []
    for _ in range(tries):
        shutil.rmtree(folder / out, ignore_errors=True)
        if (folder / out).is_file():
            (folder / out).unlink()
        runs.append(process([*AUDIT, *arguments, "--out", out], folder))
    return min(runs, key=lambda run: run.seconds)


def demo_folder(name: str) -> Path:
    if not (CACHE / name).exists():
        CACHE.mkdir(exist_ok=True)
        timed_audit(CACHE, "demo", name, *(["--data", data_file(name)] if data_file(name) else []), out=name)
    return CACHE / name


def _best(command: list[Any], folder: Path) -> Timed:
    return min((process(command, folder) for _ in range(5)), key=lambda run: run.seconds)


def start_up(name: str) -> Iterator[str]:
    folder = demo_folder(name)
    imports = _best([sys.executable, "-c", IMPORTS], folder)
    peer = "importing the libraries"
    yield line(
        "`run`, PDF included",
        "the default demo",
        timed_audit(folder, "run", "cancer.yaml", tries=5),
        peer,
        imports,
    )
    yield line(
        "`demo`, with training", "the default demo", timed_audit(folder, "demo", tries=5), peer, imports
    )
    yield line("`--help`", "", _best([*AUDIT, "--help"], folder), peer, imports)


def other_commands(name: str) -> Iterator[str]:
    folder = demo_folder(name)
    imports = _best([sys.executable, "-c", IMPORTS], folder)
    copies = [shutil.copy(folder / "cancer.yaml", folder / f"copy-{at}.yaml") for at in range(3)]
    in_python = "import audit, shutil; shutil.rmtree(audit.run('cancer.yaml', 'from-python').folder)"
    starting = ("init", "model.joblib", "test.csv", "--allow-pickle")
    timings = {
        "`init`": timed_audit(folder, *starting, out="first.yaml", tries=3),
        "`render`": timed_audit(folder, "render", "run", tries=3),
        "`diff`, PDF included": timed_audit(folder, "diff", "run", "run", tries=3),
        "`verify`": _best([*AUDIT, "verify", "run"], folder),
        "`run` on three configs": timed_audit(folder, "run", *copies, tries=2),
        "`audit.run`, imports included": _best([sys.executable, "-c", in_python], folder),
    }
    for work, took in timings.items():
        yield line(work, "the default demo", took, "importing the libraries", imports)


def _project(rows: int, features: int, examples: int) -> Path:
    folder = CACHE / f"scale-{rows}-{features}-{examples}"
    if not (folder / "config.yaml").exists():
        X, y = synthetic(rows + 20_000, features)
        _write_project(folder, LGBMClassifier(n_estimators=200, verbose=-1), X, y, rows, examples)
    return folder


def _wide_project(features: int) -> Path:
    folder = CACHE / f"features-{features}"
    if not (folder / "config.yaml").exists():
        # Coarse bins and a share of the columns only shorten the training.
        model = LGBMClassifier(n_estimators=200, max_bin=31, colsample_bytree=0.3, verbose=-1)
        _write_project(folder, model, *synthetic(10_000, features), rows=5_000)
    return folder


def _multiclass_project(classes: int) -> Path:
    folder = CACHE / f"classes-{classes}"
    if not (folder / "config.yaml").exists():
        _write_project(folder, LogisticRegression(), *many_classes(50_000, 20, classes), rows=25_000)
    return folder


def _write_project(
    folder: Path, model: Any, X: pd.DataFrame, y: pd.Series, rows: int, examples: int = 6
) -> None:
    """The first `rows` are audited, and the model is trained on the rest."""
    folder.mkdir(parents=True, exist_ok=True)
    joblib.dump(model.fit(X[rows:], y[rows:]), folder / "model.joblib")
    X.assign(y=y)[:rows].to_csv(folder / "rows.csv", index=False)
    config = {
        "model": {"path": "model.joblib", "allow_pickle": True},
        "data": {"path": "rows.csv", "target": "y"},
        "examples": {"highest": examples},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


def scale(job: str) -> Iterator[str]:
    size, unit = job.split()
    for command, out in [("run", "out"), ("explain", "rows.parquet")][: 2 if unit == "rows" else 1]:
        cells = [f"`{command}`"]
        for count in (int(size), int(size) // 10):
            shape = {"rows": 20_000, "features": 50, "examples": 6} | {unit: count}
            took = timed_audit(_project(**shape), command, "config.yaml", out=out)
            cells += [f"{count:,} {unit}", duration(took.seconds), f"{took.megabytes / 1024:.2f} GB"]
        yield f"| {' | '.join(cells)} |"


def some_rows(job: str) -> Iterator[str]:
    for what, out in [("a page", "page.html"), ("a table", "row.csv")]:
        cells = [f"`explain --id`, {what}"]
        for count in (int(job.split()[0]), int(job.split()[0]) // 10):
            took = timed_audit(_project(count, 50, 6), "explain", "config.yaml", "--id", 77_777, out=out)
            cells += [f"{count:,} rows", duration(took.seconds), f"{took.megabytes / 1024:.2f} GB"]
        yield f"| {' | '.join(cells)} |"


def other_rows(kind: str) -> Iterator[str]:
    for command, out in [("run", "out"), ("explain", "explained.parquet")][
        : 1 if kind == "scores alone" else 2
    ]:
        cells = [f"`{command}`, {kind}"]
        for count in (1_000_000, 100_000):
            took = timed_audit(many_rows.project(kind, count), command, "config.yaml", out=out)
            cells += [f"{count:,} rows", duration(took.seconds), f"{took.megabytes / 1024:.2f} GB"]
        yield f"| {' | '.join(cells)} |"


def shape(job: str) -> Iterator[str]:
    """5,000 rows of many features for LightGBM, or 25,000 rows of many classes for a logistic regression."""
    size, unit = job.split()
    project = _wide_project if unit == "features" else _multiclass_project
    for command, out in [("run", "out"), ("explain", "rows.parquet")]:
        cells = [f"`{command}`"]
        for count in (int(size), int(size) // 10):
            took = timed_audit(project(count), command, "config.yaml", out=out)
            cells += [f"{count:,} {unit}", duration(took.seconds), f"{took.megabytes / 1024:.2f} GB"]
        yield f"| {' | '.join(cells)} |"


CASES = {
    "start": [(start_up, "cancer"), (other_commands, "cancer")],
    "scale": [(scale, job) for job in ("1000000 rows", "500 features", "200 examples")],
    "rows": [(some_rows, "1000000 rows, by ID"), *((other_rows, kind) for kind in many_rows.RECIPES)],
    "shapes": [(shape, job) for job in ("5000 features", "100 classes")],
}
