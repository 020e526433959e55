"""What a model's scores must be, and what follows from a classifier's scores or labels alone."""

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.errors import InputError

LABELS_ONLY = "The model has no score for each class, so a class scores 1 where it is predicted, else −1."
# Standard errors take a score's fourth power, which must stay finite.
_LARGEST = 1e70
_ROUNDING = 1e-6
# Probabilities that were rounded to two decimals add up this closely.
_SUM_ERROR = 0.025


def require_finite(scores: Floats, rows: pd.DataFrame) -> Floats:
    if not (usable := np.abs(scores) < _LARGEST).all():
        at = int(usable.all(axis=1).argmin())
        gives = (
            "a score too large to measure" if np.isfinite(scores[at]).all() else "a missing or infinite score"
        )
        raise InputError(
            f"The model gives {gives} for a row{_oddest_value(rows, at)}. Look for blanks or extreme values "
            "that it wasn't fitted to handle, and correct or remove such rows."
        )
    return scores


def _oddest_value(rows: pd.DataFrame, at: int) -> str:
    """A blank of that row, or else its number that is furthest from those of the other rows."""
    blank = rows.iloc[at].isna()
    if blank.any():
        return f" in which '{blank.idxmax()}' is missing"
    numbers = rows.select_dtypes("number")
    gaps = (numbers - numbers.median()).abs()
    distance = (gaps.iloc[at] / gaps.mean()).dropna()
    if distance.empty:
        return ""
    return f" in which '{distance.idxmax()}' is {numbers[distance.idxmax()].iloc[at]:g}"


def are_probabilities(scores: Floats) -> bool:
    return bool(scores.min(initial=0) >= -_ROUNDING and scores.max(initial=0) <= 1 + _ROUNDING)


def require_probabilities(scores: Floats, add_up: bool = False) -> Floats:
    """With `add_up`, a row that has one for each class must come to 1."""
    if not are_probabilities(scores):
        raise InputError(
            f"The model's probabilities run from {scores.min():.4g} to {scores.max():.4g}, and they must lie "
            "from 0 to 1. Scale them, or give scores that aren't probabilities through decision_function."
        )
    if add_up and scores.shape[1] > 1 and (wrong := np.abs(scores.sum(axis=1) - 1) > _SUM_ERROR).any():
        raise InputError(
            f"The model's probabilities for one row add up to {scores[wrong][0].sum():.4g}, not to 1. "
            "Scale them or, if they are for several targets, audit each target's model on its own."
        )
    return scores


def indicators(chosen: Ints, classes: int) -> Floats:
    """1 for the predicted class and −1 for the others; a binary model's one column is for its second class."""
    scored = np.arange(classes) if classes > 2 else np.array([1])
    return np.where(chosen[:, None] == scored, 1.0, -1.0)


def best_scoring(scores: Floats, probabilistic: bool) -> Ints:
    return scores.argmax(axis=1) if scores.shape[1] > 1 else (scores[:, 0] > 0.5 * probabilistic).astype(int)
