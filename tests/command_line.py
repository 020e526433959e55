"""Runs the command line, in this process or its own, on a tiny model."""

import io
import json
import os
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import joblib
import numpy as np
import pandas as pd
import yaml
from sklearn.ensemble import RandomForestClassifier

from audit.cli.commands import app

EPOCH = "1700000000"
STAMP = "20231114T221320Z"
HTML_ONLY = {"formats": ["html"]}
_SLOW_SECTIONS = (
    "quality importance dependence interactions examples reasons weak_spots challengers cut_offs drivers "
    "stress"
)
QUICK = {"skip": _SLOW_SECTIONS.split(), "report": HTML_ONLY}  # for tests that need many runs


class Ended(NamedTuple):
    status: int
    out: str
    err: str


class HangsOnLoading:
    def __reduce__(self):
        return time.sleep, (600,)


def call(*arguments, cwd=".", **environment):
    out, err = io.StringIO(), io.StringIO()
    variables = {"SOURCE_DATE_EPOCH": EPOCH, **environment}
    with chdir(cwd), mock.patch.dict(os.environ, variables), redirect_stdout(out), redirect_stderr(err):
        try:
            app([str(argument) for argument in arguments], prog_name="model-audit")
        except SystemExit as ended:
            return Ended(ended.code, out.getvalue(), err.getvalue())
    raise AssertionError("the command set no exit status")


def start(*arguments, cwd, first="", under=(), **environment):
    """`first` is Python to run before the command, and `under` a program to run it with."""
    entry = ["-c", f"{first}\nfrom audit.cli import main\nmain()"] if first else ["-m", "audit"]
    return subprocess.Popen(
        [*under, sys.executable, *entry, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, "SOURCE_DATE_EPOCH": EPOCH, **environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def finish(process):
    try:
        out, err = process.communicate(timeout=600)
    finally:
        process.kill()
    return Ended(process.returncode, out, err)


def make_project(folder, name="tiny", *, features=("income", "debt", "age"), seed=0, **settings):
    """Saves a forest, its data and a config, and returns the config's path. `seed` changes only the model."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(400, len(features))).round(2), columns=list(features))
    y = (X.iloc[:, 0] - X.iloc[:, 1] + random.normal(size=len(X)) > 0).astype(int)
    forest = RandomForestClassifier(4, max_depth=3, random_state=seed).fit(X[:250], y[:250])
    joblib.dump(forest, folder / "model.joblib")
    rows = X.assign(late=y, account=[f"A{number}" for number in range(len(X))])
    rows[:250].to_csv(folder / "train.csv", index=False)
    rows[250:].to_csv(folder / "test.csv", index=False)
    config = {
        "title": "Tiny model",
        "model": {"path": "model.joblib", "allow_pickle": True},
        "data": {"path": "test.csv", "train": "train.csv", "target": "late", "id": "account"},
        "examples": {"highest": 1},
        "importance": {"repeats": 2},
        "dependence": {"grid": 5},
        **settings,
    }
    path = folder / f"{name}.yaml"
    path.write_text(yaml.safe_dump(config, allow_unicode=True), encoding="utf-8")
    return path


def contents(folder):
    files = (path for path in sorted(Path(folder).rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def stored(run, name="results.json"):
    return json.loads((run / name).read_bytes())
