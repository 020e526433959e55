"""One walk for dependence, local effects and permutation: the outputs when a group of columns is replaced.

Each replacement is a lane. A row walks its own path once. Where a split sends some of a group's lanes the other
way, they leave as one party, which divides again only at that group's splits. Lanes are sets of bits rather than
ranges, so category splits, missing values and several encoded columns for one feature need no special case.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.threads import slices, spread
from audit.trees.compiling import helper, inlined, kernel, unsigned
from audit.trees.ensemble import CATEGORY, MISSING_LEFT, Ensemble, Nodes, in_set
from audit.trees.lanes import LANES, at_most, either, load, store, where
from audit.trees.paths import aligned_zeros, row_blocks

_SHARED_LANES = 64
_ABREAST = 32
_HELD_CELLS = 16_000_000  # outputs held at once
_MOST_GROUPS = 320  # in one walk
# Lanes at a node. `where` packs the row (16 bits), the group (16) and the node (32), to be written at once.
_PARTY = np.dtype([("lanes", "i8"), ("where", "i8")], align=True)
# A node with all that a step needs in one place. A leaf leads to itself, and belongs to no group.
_SPLIT = np.dtype(
    [
        ("threshold", "f8"),
        ("replaced", "i8"),  # the lanes that go left if rows share them, or else their place in a row's table
        ("left", "i4"),
        ("column", "i4"),  # in a resolved row; negative for a category split
        ("group", "i4"),
        ("is_leaf", "i4"),
    ],
    align=True,
)


def what_if(
    ensemble: Ensemble, X: Floats, group: Ints, groups: int, donors: Floats, picks: Ints | None
) -> Iterator[Floats]:
    """For each group, (replacements, rows, outputs) when its columns come from a row of `donors`.

    `group` numbers each column's group, or is -1. Replacement r of row i comes from `donors[picks[r, i]]`, or,
    without `picks`, from `donors[r]`.
    """
    resolved, own_place = _resolved(X, np.ones(len(group), bool))
    cells = len(X) * len(donors if picks is None else picks) * ensemble.outputs
    for batch in slices(groups, int(np.clip(_HELD_CELLS // cells, 1, _MOST_GROUPS))):
        count, inside = batch.stop - batch.start, (batch.start <= group) & (group < batch.stop)
        numbered = np.where(inside, group - batch.start, count).astype(np.int64)
        yield from _batch(ensemble, resolved, own_place, numbered, count, donors, picks)


def _batch(
    e: Ensemble, X: Floats, own_place: Ints, group: Ints, groups: int, donors: Floats, picks: Ints | None
) -> Floats:
    """(groups, replacements, rows, outputs). `X` is resolved, and a column in no group has the number `groups`."""
    replacements = len(donors if picks is None else picks)
    outputs = np.empty((groups, replacements, len(X), e.outputs))
    donors, donor_place = _resolved(donors, group < groups)
    most = _SHARED_LANES if picks is None else LANES
    passes = slices(replacements, -(-replacements // -(-replacements // most)))
    largest = int(np.diff(e.roots).max(initial=0))

    def walk(task: tuple[slice, slice]) -> None:
        lanes, rows = task
        count, size = lanes.stop - lanes.start, rows.stop - rows.start
        width = LANES * -(-count // LANES)
        chosen = donors[None, lanes] if picks is None else donors[picks[lanes, rows].T]
        table = aligned_zeros(len(chosen), donors.shape[1], width)
        table[:, :, :count] = chosen.transpose(0, 2, 1)
        own = np.tile(e.offset, (size, 1))
        change = aligned_zeros(size, groups, e.outputs, width)
        room = _ABREAST * min(e.depth, groups) * count + 2
        stride = None if picks is None else table[0].size
        replacing = (group, own_place, donor_place * width, table.reshape(-1), stride, count)
        scratch = (np.empty(largest, _SPLIT), np.empty((3, room), _PARTY))
        _walk(e.nodes, e.value, e.sets, e.roots, e.tree_output, X[rows], *replacing, *scratch, own, change)
        np.add(change[..., :count].transpose(1, 3, 0, 2), own, out=outputs[:, lanes, rows])

    # Large trees are read from memory once a block, so they want long blocks; small ones want the rows in cache.
    block = int(np.clip(len(e.nodes) / max(len(e.depths), 1) / 4, 256, 2048))
    spread(walk, [(lanes, rows) for rows in row_blocks(len(X), block, _ABREAST) for lanes in passes])
    return outputs


def _resolved(X: Floats, wanted: Bools) -> tuple[Floats, Ints]:
    """The wanted columns in a form that needs no test for NaN, and where each is: [column, missing goes left].

    NaN fails every comparison and so goes right. A column that has any gets a twin with minus infinity instead.
    """
    kept = np.flatnonzero(wanted) if wanted.any() else np.zeros(1, np.int64)
    X = X if len(kept) == X.shape[1] else X.take(kept, axis=1)
    gaps = np.flatnonzero(np.isnan(X).any(axis=0))
    place = np.zeros((len(wanted), 2), np.int64)
    place[kept] = np.arange(len(kept))[:, None]
    place[kept[gaps], 1] = len(kept) + np.arange(len(gaps))
    return np.ascontiguousarray(np.hstack([X, np.fmax(X.take(gaps, axis=1), -np.inf)])), place


@kernel
def _walk(
    nodes: Nodes,
    value: Floats,
    sets: Any,
    roots: Ints,
    tree_output: Ints,
    X: Floats,
    group: Ints,
    own_place: Ints,
    donor_place: Ints,
    table: Floats,
    row_stride: int | None,
    count: int,
    splits: Any,
    parties: Any,
    own: Floats,
    change: Floats,
) -> None:
    """A row's replacements start at `table[row * row_stride]`; with no stride, all rows share them."""
    groups, width = change.shape[1], change.shape[3]
    every = -1 if count == 64 else (1 << count) - 1
    staying = np.zeros((_ABREAST, groups + 1), np.int64)  # the last group is all that isn't replaced
    at = np.empty(_ABREAST, np.int64)
    for tree in range(len(tree_output)):
        root = roots[tree]
        for index in range(roots[tree + 1] - root):
            node, split = nodes[root + index], splits[index]
            column, missing_left = unsigned(node.rule >> 2), unsigned(node.rule & MISSING_LEFT)
            if not node.left:
                split.threshold, split.left, split.column = np.inf, index, own_place[0, 1]
                split.group, split.is_leaf, split.replaced = groups, 1, 0
                continue
            split.threshold, split.left = node.threshold, node.left - root
            split.column = own_place[column, missing_left]
            split.group, split.is_leaf, split.replaced = group[column], 0, donor_place[column, missing_left]
            if node.rule & CATEGORY:
                split.column = ~split.column
            if row_stride is None:
                lanes = 0
                for lane in range(0, width, LANES):
                    lanes |= _replaced_left(split, table, lane, sets) << lane
                split.replaced = lanes
        for start in range(0, len(X), _ABREAST):
            rows = min(_ABREAST, len(X) - start)
            for i in range(rows):
                at[i] = 0
                for g in range(groups):
                    staying[i, g] = every
            rows_table = table if row_stride is None else table[start * row_stride :]
            view = (splits, sets, X[start:], rows_table, row_stride)
            walking = _follow_own_paths(*view, at[:rows], staying, parties[0])
            arrivals, turn = 0, 0
            while walking:
                walking, arrivals = _step(
                    *view, parties[turn, :walking], parties[1 - turn], parties[2], arrivals
                )
                turn = 1 - turn
            for k in range(value.shape[1]):
                output = tree_output[tree] + k
                for i in range(rows):
                    own[start + i, output] += value[root + at[i], k]
                _credit(parties[2, :arrivals], at, value[root:], k, output, change[start:])


@inlined
def _own_left(split: Any, X: Floats, row: int, sets: Any) -> int:
    if split.column < 0:
        return _in_set(split.threshold, X[unsigned(row), unsigned(~split.column)], sets)
    return int(X[unsigned(row), unsigned(split.column)] <= split.threshold)


@inlined
def _replaced_left(split: Any, table: Floats, at: int, sets: Any) -> int:
    if split.column < 0:
        return _lanes_in_set(split.threshold, table, at + split.replaced, sets)
    return at_most(load(table, at + split.replaced), split.threshold)


@helper
def _in_set(place: float, x: float, sets: Any) -> int:
    return int(x == -np.inf or in_set(place, x, sets))


@helper
def _lanes_in_set(place: float, table: Floats, at: int, sets: Any) -> int:
    lanes = 0
    for lane in range(LANES):
        lanes |= _in_set(place, table[at + lane], sets) << lane
    return lanes


@helper
def _follow_own_paths(
    splits: Any,
    sets: Any,
    X: Floats,
    table: Floats,
    row_stride: int | None,
    at: Ints,
    staying: Ints,
    parties: Any,
) -> int:
    """Moves `at` to the rows' leaves, and lists the parties that leave on the way."""
    tail, arrived = 0, 0
    while not arrived:
        arrived = 1
        for row in range(len(at)):
            split = splits[unsigned(at[row])]
            first, g = split.left, unsigned(split.group)
            left = _own_left(split, X, row, sets)
            lanes = (
                split.replaced if row_stride is None else _replaced_left(split, table, row * row_stride, sets)
            )
            leaving = staying[row, g] & (lanes ^ -left)
            staying[row, g] ^= leaving
            party = parties[unsigned(tail)]
            party.lanes, party.where = leaving, (row << 16 | np.int64(g)) << 32 | first + left
            tail += leaving != 0
            at[row] = first + 1 - left
            arrived &= splits[unsigned(first + 1 - left)].is_leaf
    return tail


@helper
def _step(
    splits: Any,
    sets: Any,
    X: Floats,
    table: Floats,
    row_stride: int | None,
    parties: Any,
    onward: Any,
    arrived: Any,
    arrivals: int,
) -> tuple[int, int]:
    """A step for every party, without branches: each outcome is written, and kept by counting it."""
    tail = 0
    for index in range(len(parties)):
        lanes, where = parties[index].lanes, parties[index].where
        row, split = where >> 48, splits[unsigned(where & 0xFFFFFFFF)]
        replaced = (
            split.replaced if row_stride is None else _replaced_left(split, table, row * row_stride, sets)
        )
        goes = either(split.group == where >> 32 & 0xFFFF, replaced, -_own_left(split, X, row, sets))
        is_leaf, below = split.is_leaf, where & ~0xFFFFFFFF | split.left
        party = arrived[unsigned(arrivals)]
        party.lanes, party.where = lanes, where
        arrivals += is_leaf
        lanes &= is_leaf - 1
        party = onward[unsigned(tail)]
        party.lanes, party.where = lanes & goes, below
        tail += lanes & goes != 0
        party = onward[unsigned(tail)]
        party.lanes, party.where = lanes & ~goes, below + 1
        tail += lanes & ~goes != 0
    return tail, arrivals


@helper
def _credit(arrived: Any, at: Ints, value: Floats, k: int, output: int, change: Floats) -> None:
    """Adds, to each party's lanes, its leaf's value less that of the row's own leaf."""
    groups, outputs, width = change.shape[1:]
    for index in range(len(arrived)):
        lanes, place = arrived[index].lanes, arrived[index].where
        row, g = place >> 48, place >> 32 & 0xFFFF
        gain = (
            value[unsigned(place & 0xFFFFFFFF), unsigned(k)] - value[unsigned(at[unsigned(row)]), unsigned(k)]
        )
        first = ((row * groups + g) * outputs + output) * width
        for lane in range(0, width, LANES):
            before = load(change, first + lane)
            store(change, first + lane, where(lanes >> lane, before + gain, before))
