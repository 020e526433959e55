"""Every library's trees in one flat form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from audit.arrays import Bools, Floats, Ints
from audit.threads import slices, spread
from audit.trees.compiling import helper, inlined, kernel, unsigned
from audit.trees.lanes import LANES, at_most, load, missing

# Sixteen bytes. The right child follows the left one, and a leaf has left == 0. `rule` is the column times
# four, plus the two flags below. A category split keeps the place of its set in `threshold`.
NODE = np.dtype([("threshold", "f8"), ("left", "i4"), ("rule", "i4")], align=True)
MISSING_LEFT = 1
CATEGORY = 2

Nodes = NDArray[Any]


@dataclass(frozen=True)
class Tree:
    """One tree, with node 0 as its root. A row goes left when its value is <= the threshold, in float64."""

    left: Ints  # negative at a leaf
    right: Ints
    column: Ints
    threshold: Floats
    missing_left: Bools  # where NaN goes
    cover: Floats  # read at every node; a child's share is its cover over its own and its sibling's
    value: Floats  # (nodes, width), read at leaves only; added to the outputs as it is, so scale it first
    output: int = 0  # the first of the `width` outputs that it adds to
    # Category splits, by node: the codes that go left. Any other number goes right.
    categories: Mapping[int, Sequence[int]] = field(default_factory=dict)


@dataclass(frozen=True)
class Ensemble:
    """A row's outputs are `offset` plus the values of the leaves that it reaches."""

    nodes: Nodes
    value: Floats  # (nodes, width); at a split, the cover-weighted mean of its leaves
    share: Floats  # of the parent's cover
    roots: Ints  # each tree's first node, then the total
    tree_output: Ints
    depths: Ints
    sets: Ints  # for each category split, a length and then a flag for each code
    offset: Floats
    columns: Ints  # the trees' columns that any split uses; kernels take a matrix of just these

    @property
    def outputs(self) -> int:
        return len(self.offset)

    @property
    def depth(self) -> int:
        return int(self.depths.max(initial=0))

    @property
    def tree_size(self) -> int:
        """The mean number of nodes."""
        return len(self.nodes) // max(len(self.depths), 1)

    def trees_for(self, output: int) -> Ints:
        return np.flatnonzero(
            (self.tree_output <= output) & (output < self.tree_output + self.value.shape[1])
        )

    def roots_for(self, output: int) -> tuple[Ints, Ints]:
        """The roots of the trees that add to an output, and the place in each one's values that does."""
        trees = self.trees_for(output)
        return self.roots[trees], output - self.tree_output[trees]

    def base(self, output: int) -> float:
        """The output when nothing is known about the row."""
        return float(self.offset[output] + self.value[self.roots_for(output)].sum())


def flatten(trees: Sequence[Tree], offset: Floats) -> Ensemble:
    """`offset` has an entry for each output. All trees have values of the same width."""
    roots = np.cumsum([0, *(len(tree.left) for tree in trees)])
    nodes = np.zeros(roots[-1], NODE)
    value = np.zeros((roots[-1], trees[0].value.shape[1] if trees else 1))
    share = np.zeros(roots[-1])
    sets, places = _pack_sets(trees)

    def pack(batch: slice) -> list[int]:
        return [
            _pack(
                left=np.ascontiguousarray(tree.left, np.int64),
                right=np.ascontiguousarray(tree.right, np.int64),
                column=np.ascontiguousarray(tree.column, np.int64),
                threshold=np.array(tree.threshold, np.float64, order="C"),
                cover=np.array(tree.cover, np.float64, order="C"),
                leaf_value=np.array(tree.value, np.float64, order="C"),
                missing_left=np.ascontiguousarray(tree.missing_left, np.bool_),
                set_place=place,
                root=root,
                nodes=nodes,
                value=value,
                share=share,
            )
            for tree, place, root in zip(trees[batch], places[batch], roots[batch], strict=True)
        ]

    # Threads pay only for large trees.
    batches = slices(len(trees), max(1, len(trees) * 200_000 // max(1, len(nodes))))
    depths = np.array([depth for batch in spread(pack, batches) for depth in batch], np.int64)
    outputs = np.array([tree.output for tree in trees], np.int64)
    columns = _renumber_columns(nodes)
    return Ensemble(
        nodes=nodes,
        value=value,
        share=share,
        roots=roots,
        tree_output=outputs,
        depths=depths,
        sets=sets,
        offset=np.array(offset, np.float64),
        columns=columns,
    )


def _pack_sets(trees: Sequence[Tree]) -> tuple[Ints, list[Ints]]:
    packed, size = [np.empty(0, np.int32)], 0
    places: list[Ints] = []
    for tree in trees:
        place = np.full(len(tree.left) if tree.categories else 0, -1, np.int64)
        for node, codes in tree.categories.items():
            members = np.bincount(np.asarray(codes, np.int64) + 1, minlength=1).astype(np.int32)
            members[0], place[node] = len(members) - 1, size
            packed.append(members)
            size += len(members)
        places.append(place)
    return np.concatenate(packed), places


@kernel
def _pack(
    left: Ints,
    right: Ints,
    column: Ints,
    threshold: Floats,
    cover: Floats,
    leaf_value: Floats,
    missing_left: Bools,
    set_place: Ints,
    root: int,
    nodes: Nodes,
    value: Floats,
    share: Floats,
) -> int:
    """Writes one tree breadth first, which keeps its most visited nodes together. Returns its depth."""
    source = np.zeros(len(left), np.int64)
    depth = np.zeros(len(left), np.int64)
    share[root] = 1.0
    placed, at = 1, 0
    while at < placed:
        old, node = source[at], nodes[root + at]
        if left[old] < 0:
            for output in range(value.shape[1]):
                value[root + at, output] = leaf_value[old, output]
        else:
            is_set = len(set_place) > 0 and set_place[old] >= 0
            node.left = root + placed
            node.rule = 4 * column[old] + MISSING_LEFT * missing_left[old] + CATEGORY * is_set
            node.threshold = set_place[old] if is_set else threshold[old]
            total = cover[left[old]] + cover[right[old]]
            for child in (left[old], right[old]):
                source[placed], depth[placed] = child, depth[at] + 1
                share[root + placed] = cover[child] / total if total > 0 else 0.0
                placed += 1
        at += 1
    for at in range(root + placed - 1, root - 1, -1):
        first = nodes[at].left
        if first:
            for output in range(value.shape[1]):
                value[at, output] = (
                    share[first] * value[first, output] + share[first + 1] * value[first + 1, output]
                )
    return int(depth[placed - 1])


@kernel
def _renumber_columns(nodes: Nodes) -> Ints:
    highest = 0
    for at in range(len(nodes)):
        highest = max(highest, nodes[at].rule >> 2)
    place = np.zeros(highest + 1, np.int64)
    for at in range(len(nodes)):
        place[nodes[at].rule >> 2] |= nodes[at].left != 0
    used = np.zeros(highest + 1, np.int64)
    count = 0
    for column in range(highest + 1):
        if place[column]:
            place[column], used[count] = count, column
            count += 1
    for at in range(len(nodes)):
        nodes[at].rule = 4 * place[nodes[at].rule >> 2] + (nodes[at].rule & 3)
    return used[: max(count, 1)]  # kernels read a column even where every tree is a single leaf


@inlined
def in_set(place: float, x: float, sets: Ints) -> bool:
    return 0 <= x < sets[unsigned(place)] and sets[unsigned(place + 1 + x)] != 0


@inlined
def goes_left(rule: int, threshold: float, x: float, sets: Ints) -> bool:
    absent = (x != x) & (rule & MISSING_LEFT != 0)
    return absent | (in_set(threshold, x, sets) if rule & CATEGORY else x <= threshold)


@inlined
def lanes_going_left(rule: int, threshold: float, values: Floats, at: int, sets: Ints) -> int:
    """`goes_left` for the lanes that start at `values[at]`."""
    if rule & CATEGORY:
        return _each_going_left(rule, threshold, values, at, sets)
    x = load(values, at)
    return at_most(x, threshold) | (missing(x) & -np.int64(rule & MISSING_LEFT))


@helper
def _each_going_left(rule: int, threshold: float, values: Floats, at: int, sets: Ints) -> int:
    bits = np.int64(0)
    for lane in range(LANES):
        bits |= np.int64(goes_left(rule, threshold, values[at + lane], sets)) << lane
    return int(bits)
