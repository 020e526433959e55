"""Audits of many rows that differ in kind from those of group `scale`, to show that no section has a cliff."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
import yaml
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from benchmarks.workloads import CACHE, synthetic

_FEATURES, _TRAINING_ROWS = 50, 20_000
_TEXT = [f"f{at}" for at in range(4, _FEATURES, 5)]
_MODEL = {"path": "model.joblib", "allow_pickle": True}
_GROUPS = {"segments": ["region", ["region", "sex"]], "protected": ["sex"]}
_GRADES = {"A": 0.1, "B": 0.3, "C": 0.5, "D": 0.8, "E": 1}

# Takes the folder, and the features and labels with the training rows last. Writes the files, and gives the config.
Recipe = Callable[[Path, pd.DataFrame, pd.Series], dict[str, Any]]


def _fit(folder: Path, model: Any, X: pd.DataFrame, y: pd.Series) -> Any:
    joblib.dump(model.fit(X[-_TRAINING_ROWS:], y[-_TRAINING_ROWS:]), folder / "model.joblib")
    return model


def _booster() -> Any:
    return LGBMClassifier(n_estimators=200, verbose=-1)


def _with_particulars(rows: pd.DataFrame) -> pd.DataFrame:
    """Adds an ID, a date in two years, and two columns of groups."""
    random, count = np.random.default_rng(1), len(rows)
    return rows.assign(
        account=[f"A{at:08}" for at in range(count)],
        opened=pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 730, count), unit="D"),
        region=random.choice([f"region {at}" for at in range(12)], count),
        sex=random.choice(["female", "male"], count),
    )


def _with_text(X: pd.DataFrame) -> pd.DataFrame:
    levels = [f"level {at}" for at in range(12)]
    return X.assign(**{name: pd.cut(X[name], len(levels), labels=levels) for name in _TEXT})


def _parquet(folder: Path, X: pd.DataFrame, y: pd.Series) -> dict[str, Any]:
    _fit(folder, _booster(), X, y)
    X.assign(y=y)[:-_TRAINING_ROWS].to_parquet(folder / "rows.parquet")
    return {"model": _MODEL, "data": {"path": "rows.parquet", "target": "y"}}


def _every_option(folder: Path, X: pd.DataFrame, y: pd.Series) -> dict[str, Any]:
    """A fifth of the rows are given as training rows."""
    _fit(folder, _booster(), X, y)
    rows = _with_particulars(X.assign(y=y)[_TRAINING_ROWS:])
    audited = len(rows) * 4 // 5
    rows[:audited].to_csv(folder / "rows.csv", index=False)
    rows[audited:].to_csv(folder / "train.csv", index=False)
    return {
        "model": _MODEL | {"threshold": 0.5, "adverse": "high"},
        "data": {"path": "rows.csv", "train": "train.csv", "target": "y", "id": "account", "date": "opened"},
        "grades": _GRADES,
        "reasons": {},
        "scenarios": {"downturn": {"f0": {"plus": 0.5}}},
        **_GROUPS,
    }


def _text_columns(folder: Path, X: pd.DataFrame, y: pd.Series) -> dict[str, Any]:
    _fit(folder, _booster(), X := _with_text(X), y)
    X.assign(y=y)[:-_TRAINING_ROWS].to_csv(folder / "rows.csv", index=False)
    return {"model": _MODEL, "data": {"path": "rows.csv", "target": "y"}}


def _linear_pipeline(folder: Path, X: pd.DataFrame, y: pd.Series) -> dict[str, Any]:
    X = _with_text(X).astype(dict.fromkeys(_TEXT, object))
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), _TEXT), remainder=SimpleImputer()
    )
    _fit(folder, make_pipeline(encoder, LogisticRegression()), X, y)
    X.assign(y=y)[:-_TRAINING_ROWS].to_csv(folder / "rows.csv", index=False)
    return {
        "model": _MODEL | {"threshold": 0.5, "adverse": "high"},
        "data": {"path": "rows.csv", "target": "y"},
        "reasons": {},
    }


def _scores_alone(folder: Path, X: pd.DataFrame, y: pd.Series) -> dict[str, Any]:
    rows = X.assign(y=y, score=_fit(folder, _booster(), X, y).predict_proba(X)[:, 1])
    _with_particulars(rows[:-_TRAINING_ROWS]).to_csv(folder / "rows.csv", index=False)
    columns = {"target": "y", "score": "score", "id": "account", "date": "opened", "features": list(X)}
    return {
        "model": {"scores": "probabilities", "threshold": 0.5, "adverse": "high"},
        "data": {"path": "rows.csv", **columns},
        "grades": _GRADES,
        **_GROUPS,
    }


def _rates(folder: Path, X: pd.DataFrame, y: pd.Series) -> dict[str, Any]:
    random = np.random.default_rng(2)
    years = random.uniform(0.1, 1, len(X)).round(2)
    claims = pd.Series(random.poisson(years * np.where(y, 0.3, 0.1)))
    _fit(folder, LGBMRegressor(objective="poisson", n_estimators=200, verbose=-1), X, claims / years)
    X.assign(claims=claims, years=years)[:-_TRAINING_ROWS].to_csv(folder / "rows.csv", index=False)
    return {"model": _MODEL, "data": {"path": "rows.csv", "target": "claims", "exposure": "years"}}


RECIPES: dict[str, Recipe] = {
    "Parquet": _parquet,
    "every option": _every_option,
    "text columns": _text_columns,
    "a linear pipeline": _linear_pipeline,
    "scores alone": _scores_alone,
    "a rate model": _rates,
}


def project(kind: str, rows: int) -> Path:
    folder = CACHE / f"rows-{rows}-{kind.replace(' ', '-')}"
    if not (folder / "config.yaml").exists():
        folder.mkdir(parents=True, exist_ok=True)
        config = RECIPES[kind](folder, *synthetic(rows + _TRAINING_ROWS, _FEATURES))
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return folder
