"""Traces each encoded column that mixes inputs back to the step that first mixed them.

A ratio may be scaled, or cut into one-hot bins, before the estimator sees it. Its name and its readable value
are those that it had when it was made, and all the columns that follow from it are one player.
"""

from collections import defaultdict
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from audit.arrays import Bools, Ints
from audit.errors import InputError
from audit.models.feeder import Feeder, from_polars
from audit.models.probing import stock
from audit.models.probing.encoding import as_numbers, changes, picked, stacked
from audit.models.probing.probe import Probe
from audit.models.probing.taps import Tap, as_table, column_names, run_tapped, with_rows_from
from audit.models.sharing import FEW_ROWS
from audit.stats.sampling import evenly_spread

_MOST_PROOFS, _ANY_PAIRS = 896, 128  # together, as many pairs of rows as the model is given in one call
_TRIES = 8


class Origin(NamedTuple):
    tap: Tap
    column: int  # among that step's
    name: str
    flags: Bools | None  # if it is only ever 0 or 1, its values in some trial rows
    is_last: bool  # its step's output is what the estimator takes

    @property
    def key(self) -> tuple[int, int]:
        return self.tap.place, self.column


def origins(probe: Probe) -> dict[int, Origin]:
    """By encoded column. Those whose origin can't be seen are left out."""
    mixed = np.flatnonzero(probe.needs.sum(axis=1) > 1)
    if not len(mixed):
        return {}
    rows, changed = _pairs(probe, mixed)
    feeder, found = probe.encode.feeder, dict[int, Origin]()
    try:
        encoded, outputs = _recorded(feeder, rows)
        for tap, table in outputs:
            waiting = np.array([column for column in mixed if column not in found], np.int64)
            if not len(waiting):
                break
            numbers = as_numbers(table)
            if not len(candidates := _mixing(numbers, changed)):
                continue
            names = column_names(tap.step, table)
            is_last = tap is outputs[-1][0] and tap.step is feeder.steps[-1]
            for column, at in _following(feeder, rows, tap, candidates, encoded, waiting).items():
                flags = numbers[:, at] == 1 if np.isin(numbers[:, at], (0, 1)).all() else None
                found[column] = Origin(tap, at, names[at], flags, is_last)
    except InputError:  # a step can't be copied, or refuses columns from different rows
        pass
    return found


def values_at(feeder: Feeder, wanted: list[Origin], rows: pd.DataFrame) -> list[pd.Series]:
    """Each of these columns, as its step gives it for the rows."""
    if len(rows) <= FEW_ROWS and all(origin.is_last for origin in wanted):  # this can share the model's call
        table = feeder.encoded(as_table, rows).reset_index(drop=True)
        return [table.iloc[:, origin.column] for origin in wanted]

    def of_chunk(X: Any) -> list[pd.Series]:
        places, tables = {origin.tap.place for origin in wanted}, {}

        def keep(tap: Tap, made: Any) -> Any:
            if tap.place in places:
                tables[tap.place] = as_table(made)
            return made

        run_tapped(feeder.steps, X, keep)
        return [tables[origin.tap.place].iloc[:, origin.column] for origin in wanted]  # type: ignore[union-attr]

    return [pd.concat(parts, ignore_index=True) for parts in zip(*feeder.each(of_chunk, rows), strict=True)]


def _pairs(probe: Probe, mixed: Ints) -> tuple[pd.DataFrame, Ints]:
    """Trial rows in pairs, and for each of the first pairs the one input in which its two rows differ.

    Those pairs show each mixed column changing with each of its inputs. The later pairs are rows taken at random.
    """
    random, pairs = np.random.default_rng(0), {}
    for column in mixed:
        proofs = {at: probe.proofs.get((column, at)) for at in np.flatnonzero(probe.needs[column]).tolist()}
        known = next(filter(None, proofs.values()), picked(probe.sample, slice(2)))
        for at, proof in proofs.items():
            if proof is None:  # it was read from the pattern of trials, before the column was seen to mix
                proof = picked(known, np.repeat(np.arange(_TRIES) % 2, 2))
                proof[at][1::2] = stock.other_values(random, proof[at][1::2], probe.stock[at])
            pairs[id(proof)] = (at, proof)
    changed = np.concatenate([np.full(len(proof[0]) // 2, at) for at, proof in pairs.values()])
    kept = evenly_spread(len(changed), _MOST_PROOFS)
    proven = picked(stacked([proof for _, proof in pairs.values()]), np.add.outer(2 * kept, [0, 1]).ravel())
    others = picked(probe.sample, random.integers(len(probe.sample[0]), size=2 * _ANY_PAIRS))
    return probe.encode.frame(stacked([proven, others])), changed[kept]


def _recorded(feeder: Feeder, rows: pd.DataFrame) -> tuple[Any, list[tuple[Tap, pd.DataFrame]]]:
    """The encoded rows, and each step's output on the way."""
    outputs = []

    def record(tap: Tap, made: Any) -> Any:
        if (table := as_table(made)) is not None and len(table) == len(rows):
            outputs.append((tap, table))
        return made

    return _encoded(feeder, rows, record), outputs


def _encoded(feeder: Feeder, rows: pd.DataFrame, hook: Any) -> Any:
    return feeder.whole(lambda X: as_numbers(from_polars(run_tapped(feeder.steps, X, hook))), rows)


def _mixing(numbers: Any, changed: Ints) -> Ints:
    """The columns that change with at least two inputs."""
    pairs, columns = changes(numbers[: 2 * len(changed) : 2], numbers[1 : 2 * len(changed) : 2])
    inputs = defaultdict(set)
    for column, at in zip(columns.tolist(), changed[pairs].tolist(), strict=True):
        inputs[column].add(at)
    return np.array(sorted(column for column, found in inputs.items() if len(found) > 1), np.int64)


def _following(
    feeder: Feeder, rows: pd.DataFrame, tap: Tap, candidates: Ints, encoded: Any, waiting: Ints
) -> dict[int, int]:
    """The encoded columns that follow from one of the step's candidates alone, each with that candidate.

    The candidates are numbered from 1. In trial k, the two rows of each pair swap their values of the candidates
    whose number has bit k set. A column that follows from one candidate swaps in just the trials of that
    candidate's bits and is unchanged in the others, so the trials spell out the number in binary.
    """
    partner, numbers = np.arange(len(rows)) ^ 1, np.arange(1, len(candidates) + 1)
    usual = encoded[:, waiting]
    spelt, clear = np.zeros(len(waiting), np.int64), np.ones(len(waiting), bool)

    def swap(columns: Ints, here: Tap, made: Any) -> Any:
        return with_rows_from(made, columns, partner) if here.place == tap.place else made

    def same(first: Any, second: Any) -> Bools:
        return np.bincount(changes(first, second)[1], minlength=len(waiting)) == 0

    for bit in range(len(candidates).bit_length()):
        after = _encoded(feeder, rows, partial(swap, candidates[numbers >> bit & 1 == 1]))[:, waiting]
        swapped = same(usual[partner], after)
        clear &= swapped != same(usual, after)
        spelt |= swapped << bit
    found = clear & np.isin(spelt, numbers)
    return dict(zip(waiting[found].tolist(), candidates[spelt[found] - 1].tolist(), strict=True))
