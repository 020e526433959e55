"""One new row through a prepared Explainer, beside the model's own prediction for it."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

import audit
from benchmarks.timing import Timed, line, timed
from benchmarks.workloads import demo_table

_TRAINING, _ROWS = 10_000, 50
_TEXT = ["SEX", "EDUCATION", "MARRIAGE"]


def _lightgbm() -> Any:
    return LGBMClassifier(verbose=-1, n_jobs=1)


def _with_ratio(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(utilisation=rows["BILL_AMT1"] / rows["LIMIT_BAL"])


def _encoding() -> Any:
    return make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), _TEXT), remainder=StandardScaler()
    )


# Each has one thread, which is its fastest for one row.
_MODELS: dict[str, Callable[[], Any]] = {
    "forest, leaves of 20 rows": lambda: RandomForestClassifier(min_samples_leaf=20, random_state=0),
    "forest, grown in full": lambda: RandomForestClassifier(random_state=0),
    "XGBoost": lambda: XGBClassifier(n_estimators=200, max_depth=5, n_jobs=1),
    "LightGBM": _lightgbm,
    "logistic regression": LogisticRegression,
    "calibrated LightGBM, 5 folds": lambda: CalibratedClassifierCV(_lightgbm()),
    "one-hot pipeline": lambda: make_pipeline(_encoding(), _lightgbm()),
    "pipeline with its own function": lambda: make_pipeline(FunctionTransformer(_with_ratio), _lightgbm()),
}


def one_row(name: str) -> Iterator[str]:
    """The values are checked against those of the same rows explained together."""
    X, y = demo_table("credit")
    X = X.astype(dict.fromkeys(_TEXT, str)) if "one-hot" in name else X
    model, new = _MODELS[name]().fit(X[:_TRAINING], y[:_TRAINING]), X[_TRAINING : _TRAINING + _ROWS]
    background = X[:_TRAINING] if "logistic" in name else None
    explainer, frames = audit.Explainer(model, background), [new.iloc[[at]] for at in range(_ROWS)]
    together = audit.explain(model, new, background=background).values
    own = timed(lambda: [model.predict_proba(row) for row in frames], patience=1.5).seconds / _ROWS
    for form, rows in [("frame", frames), ("dict", new.to_dict("records"))]:
        ours = timed(lambda rows=rows: [explainer.explain(row) for row in rows], patience=3)
        values = Timed(ours.seconds / _ROWS, np.vstack([each.values for each in ours.answer]))
        yield line(
            f"One {form} through Explainer",
            f"credit {name}",
            values,
            "its own predict_proba",
            Timed(own, together),
        )


CASES = {"explainer": [(one_row, name) for name in _MODELS]}
