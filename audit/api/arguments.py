"""Turns what a caller hands over into what the methods take."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from audit.arrays import Floats
from audit.data.align import align_frame, class_position
from audit.errors import InputError
from audit.explainers.fidelity import Called, verify
from audit.models.adapting import adapt
from audit.models.model import Model
from audit.models.steadiness import unsteadiness
from audit.results.integrity import UNSTEADY


def aligned(estimator: Any, X: Any, id_columns: Sequence[str] = ()) -> tuple[Model, pd.DataFrame]:
    model = adapt(estimator, sparse_rows=sparse.issparse(X))
    if id_columns and not model.named:
        X = X.drop(columns=id_columns, errors="ignore")
    model, rows = align_frame(model, X)
    # The kernels' own check on every row proves a model steady, so only the others are tried.
    if model.route.calls_only and (unsteady := unsteadiness(model, rows)):
        warnings.warn(UNSTEADY[unsteady], stacklevel=3)
        model = replace(model, unsteady=unsteady)
    return model, rows


def proven(model: Model, rows: pd.DataFrame) -> tuple[Model, Called]:
    """The model, proven on these rows, and what it says of them."""
    model, (call,), fidelity = verify(model, [rows])
    if fidelity and fidelity.disagreeing_rows:
        warnings.warn(f"{model.why_opaque} Its predictions alone are used, which is slower.", stacklevel=3)
    return model, call


def index_of(X: Any, rows: int) -> pd.Index:
    if isinstance(X, pd.Series):  # one row
        return pd.Index([0 if X.name is None else X.name])
    return X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(rows)


def require_count(name: str, given: Any, least: int) -> int:
    if not isinstance(given, Integral) or int(given) < least:
        raise InputError(f"{name} is {given!r}. Give a whole number of at least {least}.")
    return int(given)


def require_seed(given: Any) -> int:
    if require_count("seed", given, 0) >= 2**32:
        raise InputError(f"seed is {given}. Give a whole number under 2**32.")
    return int(given)


def weights(given: Any, rows: int) -> Floats | None:
    if given is None:
        return None
    weight = np.asarray(given, np.float64)
    if weight.shape != (rows,) or not np.isfinite(weight).all() or weight.min() < 0 or not weight.any():
        raise InputError(f"sample_weight needs {rows:,} finite numbers, none negative and not all zero.")
    return weight


def chosen_class(model: Model, label: Any) -> int | None:
    if label is not None:
        return class_position(model, label)
    return 1 if model.task == "binary" else None
