"""A route's outputs when inputs are replaced, with the derived features that they go into made afresh."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from audit.arrays import Floats, Ints
from audit.models.mixed_rows import Mixer
from audit.models.model import Model
from audit.models.scores import require_finite
from audit.threads import slices

_CELLS = 8_000_000  # feature values, or outputs, held at once


def replaced_outputs(
    model: Model,
    X: pd.DataFrame,
    groups: Sequence[Sequence[int]],
    donors: pd.DataFrame,
    picks: Ints | None,
    counts: Sequence[int],
) -> Iterator[Floats]:
    """As `explainers.what_if.replaced`, but what the route gives in place of predictions.

    An input that goes into no derived feature takes its donor's columns as they are. For the others the changed
    rows go through the steps, and those rows are then the donors.
    """
    players = [model.players_of(group) for group in groups]
    plain = [at for at, group in enumerate(groups) if len(players[at]) == len(group)]
    direct = model.route.replaced(X, [groups[at] for at in plain], donors, picks)
    waiting, ready = sorted(set(range(len(groups))) - set(plain)), dict[int, Floats]()
    for at, count in enumerate(counts):
        if waiting and waiting[0] == at:
            together = _apart(waiting, players, most=_CELLS // (len(X) * max(counts) * model.outputs))
            waiting = [other for other in waiting if other not in together]
            chosen = explicit(picks, max(counts[other] for other in together), len(X))
            found = _through_steps(model, X, [groups[other] for other in together], donors, chosen)
            ready |= dict(zip(together, found, strict=True))
        yield (ready.pop(at) if at in ready else next(direct))[:count]


def _apart(waiting: list[int], players: list[list[int]], most: int) -> list[int]:
    """The first of the groups, and others with no player in common. One pass through the steps serves them all."""
    together, taken = waiting[:1], set(players[waiting[0]])
    for at in waiting[1:]:
        if len(together) < most and taken.isdisjoint(players[at]):
            together.append(at)
            taken.update(players[at])
    return together


def _through_steps(
    model: Model, X: pd.DataFrame, groups: list[Sequence[int]], donors: pd.DataFrame, picks: Ints
) -> list[Floats]:
    inputs, players = {at for group in groups for at in group}, [model.players_of(group) for group in groups]
    parts = []
    for batch in slices(len(picks), max(1, _CELLS // X.size)):
        rows = changed_rows(X, inputs, donors, picks[batch])
        parts.append(list(model.route.replaced(X, players, rows, np.arange(len(rows)).reshape(-1, len(X)))))
        for outputs in parts[-1]:
            require_finite(outputs.reshape(len(rows), -1), rows)
    return [np.concatenate(of_group) for of_group in zip(*parts, strict=True)]


def explicit(picks: Ints | None, count: int, rows: int) -> Ints:
    """(replacements, rows): each row's donor in the first `count` replacements."""
    return np.broadcast_to(np.arange(count)[:, None], (count, rows)) if picks is None else picks[:count]


def changed_rows(X: pd.DataFrame, inputs: Collection[int], donors: pd.DataFrame, picks: Ints) -> pd.DataFrame:
    """`X` once for each replacement, with these inputs taken from the donors."""

    def mix(values: NDArray[Any], columns: Ints) -> NDArray[Any]:
        changed = np.tile(values, len(picks))
        for place in np.flatnonzero(np.isin(columns, list(inputs))):
            changed[place] = donors[X.columns[columns[place]]].to_numpy(values.dtype)[picks.ravel()]
        return changed

    return Mixer(X).mixed(mix)
