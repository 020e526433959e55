"""Turns what a caller hands over into what the methods take."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from audit.arrays import Floats
from audit.config.reader import read_config
from audit.data.align import align_frame, align_target, class_position
from audit.data.examining import with_task_settled
from audit.data.loading.config_checks import check_model_settings
from audit.data.loading.problems import ProblemList
from audit.data.sources.frames import in_memory
from audit.errors import InputError
from audit.explainers.fidelity import Called, verify
from audit.models.adapting import adapt
from audit.models.model import Model
from audit.models.steadiness import unsteadiness
from audit.results.integrity import UNSTEADY
from audit.stats.sampling import draw_background

_KEY = re.compile(r"model\.(task|classes|threshold)(: regression)?")
# Explanations and curves make no decisions, so any cut-off that suits a probability will do for them.
_ANY_CUT_OFF = 0.5
_DEFAULT_BACKGROUND = 100


def adapted(estimator: Any, *, task: Any, classes: Any, sparse_rows: bool) -> Model:
    """`task` and `classes` mean what they do in a config."""
    with _keys_as_arguments():
        settings = read_config({"model": {"task": task, "classes": classes}}).config.model
        return adapt(estimator, settings=settings, sparse_rows=sparse_rows)


def aligned(
    estimator: Any, X: Any, *, task: Any, classes: Any, id_columns: Sequence[str] = ()
) -> tuple[Model, pd.DataFrame]:
    """The model, and its features' columns."""
    X = in_memory(X)
    model = adapted(estimator, task=task, classes=classes, sparse_rows=sparse.issparse(X))
    if id_columns and not model.named:
        X = X.drop(columns=id_columns, errors="ignore")
    return align_frame(model, X)


def target(model: Model, y: Any, rows: int) -> Floats:
    with _keys_as_arguments():
        outcomes = align_target(model, in_memory(y))
    if len(outcomes) != rows:
        raise InputError(f"X has {rows:,} rows and y has {len(outcomes):,}. Give one label for each row.")
    return outcomes


def cut_off(model: Model, threshold: Any) -> float | None:
    """`threshold`, checked as a config's would be."""
    with _keys_as_arguments():
        config_file = read_config({"model": {"threshold": threshold}})
        problems = ProblemList(config_file)
        check_model_settings(config_file.config, model, problems)
        problems.raise_if_any()
    return config_file.config.model.threshold


def examined(
    model: Model, rows: pd.DataFrame, y: Floats | None = None, threshold: float | None = _ANY_CUT_OFF
) -> Model:
    """The model with what the rows show of it: the kind of its scores, what its steps do, and any unsteadiness."""
    with _keys_as_arguments():
        model = with_task_settled(model, rows, y, threshold).learned(rows)
    # Other routes compare every row with the model's own score, which shows any unsteadiness.
    if model.route.calls_only and (unsteady := unsteadiness(model, rows)):
        warnings.warn(UNSTEADY[unsteady], stacklevel=3)
        model = replace(model, unsteady=unsteady)
    return model


@contextmanager
def _keys_as_arguments() -> Iterator[None]:
    """Messages name config keys such as model.task, and a caller of a function has `task` instead."""
    try:
        yield
    except InputError as error:
        problems = (
            text.removeprefix("the config: ").replace("Remove the key", "Leave it out")
            for text in error.problems
        )
        raise InputError(*(_KEY.sub(_as_argument, text) for text in problems)) from error.__cause__


def _as_argument(key: re.Match[str]) -> str:
    return f"`{key[1]}='regression'`" if key[2] else f"`{key[1]}`"


def proven(model: Model, rows: pd.DataFrame) -> tuple[Model, Called]:
    """The model and its scores for the rows. If its trees or terms don't give those scores, they are dropped."""
    model, (call,), fidelity = verify(model, [rows])
    if fidelity and fidelity.disagreeing_rows:
        warnings.warn(f"{model.why_opaque} Its predictions alone are used, which is slower.", stacklevel=3)
    return model, call


def default_background(model: Model, X: pd.DataFrame, seed: int) -> pd.DataFrame | None:
    if not model.route.needs_background:
        return None
    if len(X) < 2:
        raise InputError("This model's SHAP values compare a row with others. Give those as background=.")
    return X if model.route.whole_background else draw_background(X, None, _DEFAULT_BACKGROUND, seed)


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
    weight = np.asarray(in_memory(given), np.float64)
    if weight.shape != (rows,) or not np.isfinite(weight).all() or weight.min() < 0 or not weight.any():
        raise InputError(f"sample_weight needs {rows:,} finite numbers, none negative and not all zero.")
    return weight


def chosen_class(model: Model, label: Any) -> int | None:
    """The label's position in the classes. Without one, a binary model's second class."""
    if label is not None:
        return class_position(model, label)
    return 1 if model.task == "binary" else None
