"""Date features, which the model is given as ISO text, as points in time."""

import re

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.models.base import Model

_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:?\d\d)?)?")
_TO_THE_SECOND = re.compile(r"^\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?")
_SECONDS_A_DAY = 86_400


def date_features(model: Model, *frames: pd.DataFrame) -> set[str]:
    """The features that hold only dates. One that the model takes as a category stays a category."""
    return {
        feature.name
        for feature in model.features
        if model.route == "agnostic"  # only a step of its own can make sense of a date
        and feature.kind != "number"
        and not feature.levels
        and _holds_dates([frame[feature.name] for frame in frames])
    }


def _holds_dates(columns: list[pd.Series]) -> bool:
    filled = [column.dropna() for column in columns]
    texts = (text for column in filled for text in column.unique())
    return (
        any(map(len, filled))
        and all(isinstance(text, str) and _ISO.fullmatch(text) for text in texts)
        and not any(np.isnan(to_days(column)).any() for column in filled)
    )


def to_days(column: pd.Series) -> Floats:
    """Days since 1970, as written, whatever the time zone. NaN for a blank; all NaN if a date is impossible."""
    codes, texts = pd.factorize(column)
    written = [found[0] if (found := _TO_THE_SECOND.match(text)) else "NaT" for text in texts]
    try:
        moments = np.array([*written, "NaT"], "datetime64[s]")
    except ValueError:
        return np.full(len(column), np.nan)
    return np.where(np.isnat(moments), np.nan, moments.astype(np.int64) / _SECONDS_A_DAY)[codes]


def to_text(days: float, like: str = "1970-01-01") -> str:
    """ISO text of the same shape as `like`, which is what the model knows how to read."""
    shape = _TO_THE_SECOND.match(like)
    assert shape
    text = str(np.datetime64(round(days * _SECONDS_A_DAY), "s")).replace("T", like[10:11] or "T")
    rest = re.sub(r"^\.\d+", lambda fraction: ".".ljust(len(fraction[0]), "0"), like[shape.end() :])
    return text[: shape.end()] + rest
