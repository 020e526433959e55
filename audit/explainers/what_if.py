"""Predictions with some features replaced, by the fastest route that the model allows."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from audit import progress
from audit.arrays import Floats, Ints
from audit.models.model import Model
from audit.models.routes.replacing import changed_rows, explicit, replaced_outputs
from audit.threads import slices, spread

_PREDICT_CELLS = 4_000_000  # feature values handed to the model at once
_LINK_CELLS = 200_000  # outputs that a thread turns into predictions at once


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
            yield _by_predicting(model, X, group, donors, explicit(picks, count, len(X)))
            progress.advance(done + 1, len(groups))
        return
    for outputs in replaced_outputs(model, X, groups, donors, picks, counts):
        yield _as_predictions(model, outputs)


def _as_predictions(model: Model, outputs: Floats) -> Floats:
    """May overwrite the outputs. With many classes, a link's working copies of them all would fill the memory."""
    link = model.inverse_link
    if not link or outputs.size <= _LINK_CELLS:
        return model.to_prediction(outputs) if model.to_prediction else outputs
    by_row = outputs.reshape(-1, outputs.shape[-1])

    @np.errstate(over="ignore", invalid="ignore")
    def convert(rows: slice) -> None:
        by_row[rows] = link(by_row[rows])

    spread(convert, slices(len(by_row), max(1, _LINK_CELLS // outputs.shape[-1])))
    return by_row.reshape(outputs.shape)


def _by_predicting(
    model: Model, X: pd.DataFrame, group: Sequence[int], donors: pd.DataFrame, picks: Ints
) -> Floats:
    batches = slices(len(picks), max(1, _PREDICT_CELLS // X.size))
    parts = [model.predict(changed_rows(X, group, donors, picks[batch])) for batch in batches]
    return np.concatenate(parts).reshape(*picks.shape, -1)
