"""Predictions with some features replaced, by the fastest route that the model allows."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from audit import progress
from audit.arrays import Floats, Ints
from audit.models.model import Model
from audit.threads import slices

_PREDICT_CELLS = 4_000_000  # feature values handed to the model at once


def replaced(
    model: Model,
    X: pd.DataFrame,
    groups: Sequence[Sequence[int]],
    donors: pd.DataFrame,
    picks: Ints | None = None,
    counts: Sequence[int] | None = None,
) -> Iterator[Floats]:
    """For each group of features in turn, (replacements, rows, outputs) with the group's values from `donors`.

    Replacement r of row i is `donors[picks[r, i]]`, or `donors[r]` without `picks`. A group takes its first
    `counts` replacements, or all. Groups don't overlap; an empty one gives the unchanged rows' predictions.
    """
    counts = counts or [len(donors if picks is None else picks)] * len(groups)
    if not model.route.rebuilds:
        for done, (group, count) in enumerate(zip(groups, counts, strict=True)):
            yield _by_predicting(model, X, group, donors, _explicit(picks, count, len(X)))
            progress.advance(done + 1, len(groups))
        return
    for outputs, count in zip(model.route.replaced(X, groups, donors, picks), counts, strict=True):
        yield model.to_prediction(outputs[:count]) if model.to_prediction else outputs[:count]


def _explicit(picks: Ints | None, count: int, rows: int) -> Ints:
    return np.broadcast_to(np.arange(count)[:, None], (count, rows)) if picks is None else picks[:count]


def _by_predicting(
    model: Model, X: pd.DataFrame, group: Sequence[int], donors: pd.DataFrame, picks: Ints
) -> Floats:
    parts = []
    for batch in slices(len(picks), max(1, _PREDICT_CELLS // X.size)):
        own, given = np.tile(np.arange(len(X)), batch.stop - batch.start), picks[batch].ravel()
        columns = {
            name: donors[name].take(given) if at in group else X[name].take(own) for at, name in enumerate(X)
        }
        rows = pd.DataFrame({name: column.reset_index(drop=True) for name, column in columns.items()})
        parts.append(model.predict(rows))
    return np.concatenate(parts).reshape(*picks.shape, -1)
