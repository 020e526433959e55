"""Predictions with some features replaced, by the fastest route that the model allows."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from audit import progress
from audit.arrays import Floats, Ints
from audit.explainers.fidelity import linear_outputs
from audit.models.model import Model
from audit.threads import slices
from audit.trees.what_if import what_if

_WALK_CELLS = 16_000_000  # predictions held at once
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
    if not (model.trees or model.linear):
        for done, (group, count) in enumerate(zip(groups, counts, strict=True)):
            yield _by_predicting(model, X, group, donors, _explicit(picks, count, len(X)))
            progress.advance(done + 1, len(groups))
        return
    route = _by_walking if model.trees else _by_terms
    for outputs, count in zip(route(model, X, groups, donors, picks), counts, strict=True):
        yield model.inverse_link(outputs[:count]) if model.inverse_link else outputs[:count]


def _explicit(picks: Ints | None, count: int, rows: int) -> Ints:
    return np.broadcast_to(np.arange(count)[:, None], (count, rows)) if picks is None else picks[:count]


def _by_walking(
    model: Model, X: pd.DataFrame, groups: Sequence[Sequence[int]], donors: pd.DataFrame, picks: Ints | None
) -> Iterator[Floats]:
    trees = model.trees
    assert trees
    encoded = trees.encode(X)
    given = encoded if donors is X else trees.encode(donors)
    cells = len(X) * len(donors if picks is None else picks) * model.outputs
    for batch in slices(len(groups), max(1, _WALK_CELLS // cells)):
        group_of = np.full(X.shape[1], -1)
        for number, group in enumerate(groups[batch]):
            group_of[list(group)] = number
        yield from what_if(trees.ensemble, encoded, group_of[trees.owner], len(groups[batch]), given, picks)


def _by_terms(
    model: Model, X: pd.DataFrame, groups: Sequence[Sequence[int]], donors: pd.DataFrame, picks: Ints | None
) -> Iterator[Floats]:
    linear = model.linear
    assert linear

    def group_terms(rows: pd.DataFrame) -> Floats:
        each = (linear.terms(rows, output) for output in range(model.outputs))
        return np.stack([[terms[:, list(group)].sum(axis=1) for group in groups] for terms in each], axis=-1)

    outputs, own = linear_outputs(model, X)[0], group_terms(X)
    chosen = np.arange(len(donors))[:, None] if picks is None else picks
    for before, after in zip(own, own if donors is X else group_terms(donors), strict=True):
        yield outputs + (after[chosen] - before)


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
