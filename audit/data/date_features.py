"""Which of a model's features hold dates."""

import re

import numpy as np
import pandas as pd

from audit.models.model import Model
from audit.stats.dates import to_days

_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:?\d\d)?)?")


def date_features(model: Model, *frames: pd.DataFrame) -> set[str]:
    """The features that hold only dates. One that the model takes as a category stays a category."""
    return {
        feature.name
        for feature in model.features
        if (model.route.calls_only or model.learn)  # only a step of its own can make sense of a date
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
