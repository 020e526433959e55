"""One walk for dependence, local effects and permutation: the outputs when a group of columns is replaced.

Each replacement is a lane. A row walks its own path once. Where a split sends some of a group's lanes the other
way, they leave as one party, which divides again only at that group's splits. Lanes are sets of bits rather than
ranges, so category splits, missing values and several encoded columns for one feature need no special case.
"""

from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.threads import slices, spread
from audit.trees.compiling import inlined, kernel, unsigned
from audit.trees.ensemble import Ensemble, Nodes, goes_left, lanes_going_left
from audit.trees.lanes import LANES, either, load, store, where
from audit.trees.paths import aligned_zeros, row_blocks

_SHARED_LANES = 64
_ABREAST = 16
_PARTY = np.dtype([("lanes", "i8"), ("node", "i4"), ("row", "i2"), ("group", "i2")], align=True)


def what_if(
    ensemble: Ensemble, X: Floats, group: Ints, groups: int, donors: Floats, picks: Ints | None
) -> Floats:
    """(groups, replacements, rows, outputs), when one group's columns at a time come from a row of `donors`.

    `group` numbers each column's group, or is -1. Replacement r of row i comes from `donors[picks[r, i]]`, or,
    without `picks`, from `donors[r]`.
    """
    e = ensemble
    replacements = len(donors if picks is None else picks)
    outputs = np.empty((groups, replacements, len(X), e.outputs))
    group = np.where(group < 0, groups, group).astype(np.int64)
    replaced = np.flatnonzero(group < groups)
    place = np.zeros(len(group), np.int64)
    place[replaced] = np.arange(len(replaced))
    donors = np.ascontiguousarray(donors[:, replaced] if len(replaced) else np.zeros((len(donors), 1)))
    most = _SHARED_LANES if picks is None else LANES
    passes = slices(replacements, -(-replacements // -(-replacements // most)))

    def walk(task: tuple[slice, slice]) -> None:
        lanes, rows = task
        count, size = lanes.stop - lanes.start, rows.stop - rows.start
        width = LANES * -(-count // LANES)
        chosen = donors[None, lanes] if picks is None else donors[picks[lanes, rows].T]
        table = aligned_zeros(len(chosen), donors.shape[1], width)
        table[:, :, :count] = chosen.transpose(0, 2, 1)
        own = np.tile(e.offset, (size, 1))
        change = aligned_zeros(size, groups, e.outputs, width)
        _walk(
            *(e.nodes, e.value, e.sets, e.roots, e.tree_output, e.depth, X[rows], group, place * width),
            *(table.reshape(-1), 0 if picks is None else table[0].size, count, own, change),
        )
        np.add(change[..., :count].transpose(1, 3, 0, 2), own, out=outputs[:, lanes, rows])

    # Large trees are read from memory once a block, so they want long blocks; small ones want the rows in cache.
    block = int(np.clip(len(e.nodes) / max(len(e.depths), 1) / 16, 128, 1024))
    spread(walk, [(lanes, rows) for rows in row_blocks(len(X), block, _ABREAST) for lanes in passes])
    return outputs


@kernel
def _walk(
    nodes: Nodes,
    value: Floats,
    sets: Any,
    roots: Ints,
    tree_output: Ints,
    deepest: int,
    X: Floats,
    group: Ints,
    place: Ints,
    table: Floats,
    row_stride: int,
    count: int,
    own: Floats,
    change: Floats,
) -> None:
    """A row's replacements for a column are at `table[row * row_stride + place[column]]`; stride 0 shares them."""
    groups, outputs, width = change.shape[1:]
    every = -1 if count == 64 else (1 << count) - 1
    room = _ABREAST * min(deepest, groups) * count + 2
    parties, arrived = np.empty(2 * room, _PARTY), np.empty(room, _PARTY)
    staying = np.zeros((_ABREAST, groups + 1), np.int64)  # the last group is the columns that aren't replaced
    at = np.empty(_ABREAST, np.int64)
    largest = 0
    for tree in range(len(tree_output)):
        largest = max(largest, roots[tree + 1] - roots[tree])
    shared = np.zeros(0 if row_stride else largest, np.int64)
    for tree in range(len(tree_output)):
        root = roots[tree]
        for index in range(0 if row_stride or not nodes[root].left else roots[tree + 1] - root):
            node = nodes[root + index]
            shared[index] = 0
            for lane in range(0, width, LANES):
                shared[index] |= lanes_going_left(node, table, place[node.rule >> 2] + lane, sets) << lane
        for start in range(0, len(X), _ABREAST):
            rows = min(_ABREAST, len(X) - start)
            for i in range(rows):
                at[i] = root
                for g in range(groups):
                    staying[i, g] = every
            view = (
                nodes,
                sets,
                X[start:],
                group,
                place,
                table[start * row_stride :],
                row_stride,
                shared,
                root,
            )
            leaving = _follow_own_paths(*view, at[:rows], staying, parties)
            arrivals = _follow_parties(*view, parties, leaving, arrived)
            for k in range(value.shape[1]):
                output = tree_output[tree] + k
                for i in range(rows):
                    own[start + i, output] += value[at[i], k]
                for index in range(arrivals):
                    party = arrived[index]
                    gain = value[unsigned(party.node), k] - value[unsigned(at[unsigned(party.row)]), k]
                    first = (((start + party.row) * groups + party.group) * outputs + output) * width
                    for lane in range(0, width, LANES):
                        before = load(change, first + lane)
                        store(change, first + lane, where(party.lanes >> lane, before + gain, before))


@inlined
def _follow_own_paths(
    nodes: Nodes,
    sets: Any,
    X: Floats,
    group: Ints,
    place: Ints,
    table: Floats,
    row_stride: int,
    shared: Ints,
    root: int,
    at: Ints,
    staying: Ints,
    parties: Any,
) -> int:
    """Moves `at` to the rows' leaves, and lists the parties that leave on the way."""
    tail = 0
    moving = nodes[root].left
    while moving:
        moving = 0
        for row in range(len(at)):
            here = at[row]
            node = nodes[unsigned(here)]
            column, is_split = unsigned(node.rule >> 2), node.left != 0
            g = group[column]
            left = np.int64(goes_left(node, X[row, column], sets))
            if row_stride:
                lanes = lanes_going_left(node, table, row * row_stride + place[column], sets)
            else:
                lanes = shared[unsigned(here - root)]
            leaving = staying[row, unsigned(g)] & (lanes ^ -left) & -np.int64(is_split)
            staying[row, unsigned(g)] ^= leaving
            party = parties[unsigned(tail)]
            party.lanes, party.node, party.row, party.group = leaving, node.left + left, row, g
            tail += leaving != 0
            at[row] = either(is_split, node.left + 1 - left, here)
            moving |= nodes[unsigned(at[row])].left
    return tail


@inlined
def _follow_parties(
    nodes: Nodes,
    sets: Any,
    X: Floats,
    group: Ints,
    place: Ints,
    table: Floats,
    row_stride: int,
    shared: Ints,
    root: int,
    parties: Any,
    count: int,
    arrived: Any,
) -> int:
    """A step for every party in turn, without branches: each outcome is written, and kept by counting it."""
    head, spare, arrivals = 0, len(parties) // 2, 0
    while count:
        tail = spare
        for index in range(head, head + count):
            party = parties[unsigned(index)]
            lanes, here, row, g = party.lanes, party.node, party.row, party.group
            node = nodes[unsigned(here)]
            first, column = node.left, unsigned(node.rule >> 2)
            if row_stride:
                replaced = lanes_going_left(node, table, row * row_stride + place[column], sets)
            else:
                replaced = shared[unsigned(here - root)]
            kept = -np.int64(goes_left(node, X[unsigned(row), column], sets))
            left = lanes & either(group[column] == g, replaced, kept)
            party = arrived[unsigned(arrivals)]
            party.lanes, party.node, party.row, party.group = lanes, here, row, g
            arrivals += first == 0
            party = parties[unsigned(tail)]
            party.lanes, party.node, party.row, party.group = left, first, row, g
            tail += (first != 0) & (left != 0)
            party = parties[unsigned(tail)]
            party.lanes, party.node, party.row, party.group = lanes ^ left, first + 1, row, g
            tail += (first != 0) & (left != lanes)
        head, spare, count = spare, head, tail - spare
    return arrivals
