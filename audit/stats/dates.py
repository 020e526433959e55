"""Date features, which the model is given as ISO text, as points in time."""

import re

import numpy as np
import pandas as pd

from audit.arrays import Floats

_TO_THE_SECOND = re.compile(r"^\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?")
_SECONDS_A_DAY = 86_400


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
