"""One walk for dependence, local effects and permutation: the outputs when a group of columns is replaced.

Each replacement is a lane. A block of rows goes down a tree as a list, as in `paths.py`. Where a split sends some of
a group's lanes away from a row's own path, they leave as one *party*, in a second list. A party follows the row's own
values, and divides again only at its group's splits. Lanes are sets of bits rather than ranges, so category splits,
missing values and several encoded columns for one feature need no special case.

Where all rows share their replacements, as on a grid, all of a group's parties at a node have the same lanes.
These are then kept once for the group, and not in each party.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.threads import slices, spread
from audit.trees.blocks import aligned_zeros, list_blocks
from audit.trees.compiling import helper, inlined, kernel, unsigned
from audit.trees.ensemble import CATEGORY, MISSING_LEFT, Ensemble, Nodes, goes_left, in_set
from audit.trees.lanes import ALL_LANES, LANES, at_most, either, load, lowest_bit, store, where
from audit.trees.paths import follow

_SHARED_LANES = 64
_HELD_CELLS = 16_000_000  # outputs held at once
_MOST_GROUPS = 320  # in one walk, since a block keeps a row of lanes for each
_BLOCK_ROWS = (256, 2048)
_LARGE_TREE = 2_000  # nodes

# A party is one integer, which holds its row, its group and, if they aren't shared, its lanes.
_ROW, _GROUP_SHIFT, _LANES_SHIFT = 0xFFFF, 16, 48
_ROW_AND_GROUP = (1 << _LANES_SHIFT) - 1
_GROUP = _ROW_AND_GROUP ^ _ROW

# A split on the way from the root to the current node.
_ABOVE = np.dtype(
    [
        ("group", "i8"),
        ("lanes", "i8"),  # those of its group that reach it
        ("lanes_right", "i8"),
        ("right", "i8"),  # its right child, or 0 if nothing is waiting to go there
        ("parties", "i8"),  # where the waiting lists start
        ("rows", "i8"),
    ]
)


class _Block(NamedTuple):
    """Some of the rows, as `_resolved` gives them."""

    rows: slice | Ints
    own: Floats
    own_place: Ints


class _Columns(NamedTuple):
    """What a split reads of a block's rows and of their replacements."""

    group: Ints  # of each of the ensemble's columns; the last group is all that isn't replaced
    own: Floats  # (columns, rows)
    own_place: Ints
    replacements: Floats  # (columns, rows * lanes), or (columns, lanes) if the rows share them
    replacement_place: Ints


class _WalkScratch(NamedTuple):
    """One thread's working memory.

    `rows` and `parties` each start with room for a left child's list. After it comes a stack of the lists that
    are waiting for right children.
    """

    leaves: Ints  # each row's own
    rows: Ints  # those on their own path
    parties: Ints
    party_room: int
    dividing: Ints  # the parties of the current split's group
    path: Any  # an _ABOVE for each depth
    lanes: (
        Ints  # by group: those that reach the node if they are shared, or else all until the group has split
    )
    staying: Any  # (groups, rows): the lanes that are still on the row's own path, if they aren't shared


def what_if(
    ensemble: Ensemble, X: Floats, group: Ints, groups: int, donors: Floats, picks: Ints | None
) -> Iterator[Floats]:
    """For each group, (replacements, rows, outputs) when its columns come from a row of `donors`.

    `group` numbers each column's group, or is -1. Replacement r of row i comes from `donors[picks[r, i]]`, or,
    without `picks`, from `donors[r]`.
    """
    e = ensemble
    blocks = [_Block(rows, *_resolved(X[rows], np.ones(len(group), bool))) for rows in _cut(e, X)]
    cells = len(X) * len(donors if picks is None else picks) * e.outputs
    for batch in slices(groups, int(np.clip(_HELD_CELLS // cells, 1, _MOST_GROUPS))):
        count, inside = batch.stop - batch.start, (batch.start <= group) & (group < batch.stop)
        numbered = np.where(inside, group - batch.start, count).astype(np.int64)
        yield from _batch(e, blocks, numbered, count, donors, picks)


def _cut(e: Ensemble, X: Floats) -> Sequence[slice | Ints]:
    """Each block's rows. For large trees like rows go together, so that the few at a deep node are near in memory."""
    spans = list_blocks(e, len(X), *_BLOCK_ROWS)
    if e.tree_size < _LARGE_TREE:
        return spans
    order = np.argsort(_leaf_places(e.nodes, e.sets, X))
    return [order[span] for span in spans]


def _batch(
    e: Ensemble, blocks: list[_Block], group: Ints, groups: int, donors: Floats, picks: Ints | None
) -> Floats:
    """(groups, replacements, rows, outputs). A column in no group has the number `groups`."""
    replacements = len(donors if picks is None else picks)
    outputs = np.empty((groups, replacements, sum(block.own.shape[1] for block in blocks), e.outputs))
    donors, donor_place = _resolved(donors, group < groups)
    most = _SHARED_LANES if picks is None else LANES
    passes = slices(replacements, -(-replacements // -(-replacements // most)))

    def walk(task: tuple[slice, _Block]) -> None:
        lanes, (rows, own, own_place) = task
        count, size = lanes.stop - lanes.start, own.shape[1]
        width = LANES * -(-count // LANES)
        chosen = donors[:, None, lanes] if picks is None else donors[:, picks[lanes, rows].T]
        table = aligned_zeros(*chosen.shape[:2], width)
        table[..., :count] = chosen
        sums, change = np.tile(e.offset, (size, 1)), aligned_zeros(groups, size, e.outputs, width)
        _walk(
            nodes=e.nodes,
            value=e.value,
            sets=e.sets,
            roots=e.roots,
            tree_output=e.tree_output,
            columns=_Columns(group, own, own_place, table.reshape(len(table), -1), donor_place),
            row_stride=None if picks is None else width,
            scratch=_scratch(e.depth, groups, size, count),
            sums=sums,
            change=change,
        )
        changed = change[..., :count].transpose(0, 3, 1, 2)
        if isinstance(rows, slice):
            np.add(changed, sums, out=outputs[:, lanes, rows])
        else:
            outputs[:, lanes, rows] = np.add(changed, sums, out=changed)

    spread(walk, [(lanes, block) for block in blocks for lanes in passes])
    return outputs


def _resolved(X: Floats, wanted: Bools) -> tuple[Floats, Ints]:
    """(columns, rows) in a form that needs no test for NaN, and where each is: [column, missing goes left].

    NaN fails every comparison and so goes right. A column that has any gets a twin with minus infinity instead.
    """
    kept = np.flatnonzero(wanted) if wanted.any() else np.zeros(1, np.int64)
    columns = X.T[kept]
    gaps = np.flatnonzero(np.isnan(columns).any(axis=1))
    place = np.zeros((len(wanted), 2), np.int64)
    place[kept] = np.arange(len(kept))[:, None]
    place[kept[gaps], 1] = len(kept) + np.arange(len(gaps))
    return np.ascontiguousarray(np.vstack([columns, np.fmax(columns[gaps], -np.inf)])), place


def _scratch(depth: int, groups: int, rows: int, replacements: int) -> _WalkScratch:
    """At a node, a row has at most one party for each group above. No lane is in two waiting parties."""
    room = rows * min(depth, groups) + 1
    return _WalkScratch(
        leaves=np.empty(rows, np.int64),
        rows=np.empty(2 * (rows + 1), np.int64),
        parties=np.empty(room * (1 + min(depth, replacements)), np.int64),
        party_room=room,
        dividing=np.empty(rows + 1, np.int64),
        path=np.empty(depth, _ABOVE),
        lanes=np.append(np.full(groups, -1 if replacements == 64 else (1 << replacements) - 1), 0),
        staying=np.zeros((groups + 1, rows), np.uint16),
    )


@kernel
def _leaf_places(nodes: Nodes, sets: Any, X: Floats) -> Floats:
    """How far to the right each row's leaf is in the first tree, from 0 to 1."""
    places = np.zeros(len(X))
    for row in range(len(X)):
        node, stride = nodes[0], 0.5
        while node.left:
            right = 1 - goes_left(node.rule, node.threshold, X[row, node.rule >> 2], sets)
            places[row] += stride * right
            node, stride = nodes[node.left + right], stride / 2
    return places


@kernel
def _walk(
    nodes: Nodes,
    value: Floats,
    sets: Any,
    roots: Ints,
    tree_output: Ints,
    columns: _Columns,
    row_stride: int | None,
    scratch: _WalkScratch,
    sums: Floats,
    change: Floats,
) -> None:
    """Adds the rows' own outputs to `sums`, and what each replacement changes to `change`.

    `row_stride` is None if the rows share their replacements. Numba compiles the two cases apart.
    """
    waiting = np.empty((len(scratch.path), 2), np.int64)
    for tree in range(len(tree_output)):
        follow(nodes, sets, roots[tree], columns.own, scratch.rows, waiting, scratch.leaves, None)
        for k in range(value.shape[1]):
            for row in range(len(sums)):
                sums[row, unsigned(tree_output[tree] + k)] += value[unsigned(scratch.leaves[row]), k]
        _walk_tree(nodes, value, sets, roots[tree], tree_output[tree], columns, row_stride, scratch, change)


@helper
def _walk_tree(
    nodes: Nodes,
    value: Floats,
    sets: Any,
    root: int,
    output: int,
    columns: _Columns,
    row_stride: int | None,
    scratch: _WalkScratch,
    change: Floats,
) -> None:
    """Depth first. `parties` and `rows` say where the node's list starts and stops, and where the stack ends."""
    size, path, lanes = len(scratch.leaves), scratch.path, scratch.lanes
    for row in range(size):
        scratch.rows[row] = row
    at, depth, parties, rows = root, 0, (0, 0, scratch.party_room), (0, size, size + 1)
    while True:
        node = nodes[unsigned(at)]
        if node.left:
            above, column = path[unsigned(depth)], unsigned(node.rule >> 2)
            g, missing_left = columns.group[column], unsigned(node.rule & MISSING_LEFT)
            own = columns.own[unsigned(columns.own_place[column, missing_left])]
            replacements = columns.replacements[unsigned(columns.replacement_place[column, missing_left])]
            above.group, above.lanes, above.parties, above.rows = g, lanes[unsigned(g)], parties[2], rows[2]
            # Each kind of split gets a copy of the loops, which then hold no test of the kind.
            if node.rule & CATEGORY:
                split = (True, node.threshold, sets)
                parties, rows = _divide(split, own, replacements, row_stride, above, parties, rows, scratch)
            else:
                split = (False, node.threshold, sets)
                parties, rows = _divide(split, own, replacements, row_stride, above, parties, rows, scratch)
            above.right = either((parties[2] > above.parties) | (rows[2] > above.rows), node.left + 1, 0)
            at, depth = node.left, depth + 1
            if parties[1] | rows[1]:
                continue
        else:
            _credit(scratch.parties[parties[0] : parties[1]], value, at, output, row_stride, scratch, change)
        while depth and not path[unsigned(depth - 1)].right:
            depth -= 1
            lanes[unsigned(path[unsigned(depth)].group)] = path[unsigned(depth)].lanes
        if not depth:
            return
        above = path[unsigned(depth - 1)]
        at, above.right, lanes[unsigned(above.group)] = above.right, 0, above.lanes_right
        parties, rows = (above.parties, parties[2], above.parties), (above.rows, rows[2], above.rows)


@inlined
def _divide(
    split: Any,
    own: Floats,
    replacements: Floats,
    row_stride: int | None,
    above: Any,
    parties: tuple[int, int, int],
    rows: tuple[int, int, int],
    scratch: _WalkScratch,
) -> Any:
    """Turns a split's two lists into its left child's, and stacks its right child's.

    No branch depends on a row: it is written to both sides, and kept on a side by counting it there.
    """
    g, lanes, listed = above.group, above.lanes, scratch.parties
    tag, staying = g << _GROUP_SHIFT, scratch.staying[unsigned(g)]
    left, right, lanes_left, lanes_right = 0, parties[2], 0, 0
    if row_stride is None:
        for lane in range(0, len(replacements), LANES):
            lanes_left |= _lanes_left(split, replacements, lane) << lane
        lanes_left, lanes_right = lanes & lanes_left, lanes & ~lanes_left
    scratch.lanes[unsigned(g)], above.lanes_right = lanes_left, lanes_right
    any_left, any_right = int(lanes_left != 0), int(lanes_right != 0)

    dividing = 0
    for index in range(parties[0], parties[1]):
        party = listed[unsigned(index)]
        goes, divides = _left(split, own[unsigned(party & _ROW)]), party & _GROUP == tag
        listed[unsigned(left)] = listed[unsigned(right)] = party
        left += either(divides, any_left, goes)
        right += either(divides, any_right, 1 - goes)
        if row_stride is not None:
            scratch.dividing[unsigned(dividing)] = party
            dividing += divides
    if row_stride is not None:
        for index in range(dividing):
            party = scratch.dividing[index]
            goes = _lanes_left(split, replacements, (party & _ROW) * LANES) << _LANES_SHIFT
            listed[unsigned(left)], listed[unsigned(right)] = party & (goes | _ROW_AND_GROUP), party & ~goes
            left += unsigned(party & goes) > unsigned(_ROW_AND_GROUP)
            right += unsigned(party & ~goes) > unsigned(_ROW_AND_GROUP)

    rows_left, rows_right = 0, rows[2]
    for index in range(rows[0], rows[1]):
        row = scratch.rows[unsigned(index)]
        goes, party = _left(split, own[unsigned(row)]), tag | row
        scratch.rows[unsigned(rows_left)] = scratch.rows[unsigned(rows_right)] = row
        rows_left, rows_right = rows_left + goes, rows_right + 1 - goes
        if row_stride is not None:
            here = np.int64(staying[unsigned(row)]) | lanes
            leaving = here & (_lanes_left(split, replacements, row * LANES) ^ -goes)
            staying[unsigned(row)] = here ^ leaving
            party |= leaving << _LANES_SHIFT
            any_left = any_right = int(leaving != 0)
        listed[unsigned(left)] = listed[unsigned(right)] = party
        left, right = left + (any_left & ~goes), right + (any_right & goes)
    return (0, left, right), (0, rows_left, rows_right)


@inlined
def _left(split: Any, x: float) -> int:
    is_set, threshold, sets = split
    return _in_set(threshold, x, sets) if is_set else int(x <= threshold)


@inlined
def _lanes_left(split: Any, values: Floats, at: int) -> int:
    is_set, threshold, sets = split
    return _lanes_in_set(threshold, values, at, sets) if is_set else at_most(load(values, at), threshold)


@helper
def _in_set(place: float, x: float, sets: Any) -> int:
    return int(x == -np.inf or in_set(place, x, sets))


@helper
def _lanes_in_set(place: float, values: Floats, at: int, sets: Any) -> int:
    lanes = 0
    for lane in range(LANES):
        lanes |= _in_set(place, values[at + lane], sets) << lane
    return lanes


@inlined
def _credit(
    arrived: Ints,
    value: Floats,
    leaf: int,
    output: int,
    row_stride: int | None,
    scratch: _WalkScratch,
    change: Floats,
) -> None:
    """Adds, to each party's lanes, this leaf's value less that of the row's own leaf."""
    rows, outputs, width = change.shape[1:]
    for k in range(value.shape[1]):
        reached = value[unsigned(leaf), k]
        for index in range(len(arrived)):
            party = arrived[index]
            row, g = party & _ROW, (party & _GROUP) >> _GROUP_SHIFT
            lanes = scratch.lanes[unsigned(g)] if row_stride is None else party >> _LANES_SHIFT & ALL_LANES
            gain = reached - value[unsigned(scratch.leaves[unsigned(row)]), k]
            first = ((g * rows + row) * outputs + output + k) * width
            while lanes:  # most parties at a leaf have only a few, side by side
                lane = lowest_bit(lanes) & -LANES
                before = load(change, first + lane)
                store(change, first + lane, where(lanes >> lane, before + gain, before))
                lanes &= ~(ALL_LANES << lane)
