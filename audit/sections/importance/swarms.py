"""SHAP values binned for the swarm chart, so that no single row is stored."""

import numpy as np
import pandas as pd

from audit.arrays import Floats
from audit.sections.importance.result import Swarm
from audit.sections.privacy.curves import top_coded
from audit.stats.columns import is_number

_SWARM_BINS = 72
_SHADES = 5


def swarms(X: pd.DataFrame, shap: Floats, min_rows: int = 1) -> list[Swarm]:
    if (coded := top_coded(shap, min_rows)) is None:
        return []
    shap = coded
    width = np.ptp(shap) / _SWARM_BINS or 1.0
    found = []
    for (name, column), values in zip(X.items(), shap.T, strict=True):
        shade = np.full(len(column), _SHADES)
        if is_number(column):
            # The ranks are stretched to the whole scale, so that a two-valued feature shows as low and high.
            rank = column.rank().to_numpy()
            present = ~np.isnan(rank)
            if present.any():
                span = np.ptp(rank[present])
                place = (rank[present] - rank[present].min()) / span if span else np.array(0.5)
                shade[present] = np.minimum(place * _SHADES, _SHADES - 1).astype(np.int64)
        bins, at = np.unique(np.round(values / width), return_inverse=True)
        counts = np.bincount(at * (_SHADES + 1) + shade, minlength=len(bins) * (_SHADES + 1))
        found.append(
            Swarm(
                feature=name,
                shap=(bins * width + 0.0).tolist(),
                counts=counts.reshape(len(bins), -1).tolist(),
                end_rows=min_rows,
            )
        )
    return found
