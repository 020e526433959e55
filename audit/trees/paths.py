"""Kernels that follow each row down its own path: prediction and Lorax contributions.

A block of rows goes down a tree together, as a list that each split divides in two. A node is then read once for
all of them, and no branch depends on a row.
"""

from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.threads import spread
from audit.trees.blocks import list_blocks
from audit.trees.compiling import helper, inlined, kernel, unsigned
from audit.trees.ensemble import CATEGORY, MISSING_LEFT, Ensemble, Nodes, in_set

_BLOCK_ROWS = (1024, 4096)


def predict(ensemble: Ensemble, X: Floats) -> Floats:
    """(rows, outputs)."""
    return predict_with_peak(ensemble, X)[0]


def predict_with_peak(ensemble: Ensemble, X: Floats) -> tuple[Floats, float]:
    """Also the largest size that any running sum had, which bounds the error of adding up in float32."""
    e = ensemble
    outputs = np.empty((len(X), e.outputs))

    def add_up(rows: slice) -> float:
        columns = np.ascontiguousarray(X[rows].T)
        sums = np.repeat(e.offset[:, None], columns.shape[1], axis=1)
        peak: float = _predict(e.nodes, e.value, e.sets, e.roots, e.tree_output, e.depth, columns, sums)
        outputs[rows] = sums.T
        return peak

    return outputs, max(spread(add_up, list_blocks(e, len(X), *_BLOCK_ROWS)), default=0.0)


def lorax(ensemble: Ensemble, X: Floats, output: int, owner: Ints, features: int) -> Floats:
    """(rows, features): each split's change in the score goes to the owner of its column."""
    e, owner = ensemble, np.asarray(owner, np.int64)
    roots, places = e.roots_for(output)
    values = np.empty((len(X), features))

    def explain(rows: slice) -> None:
        columns = np.ascontiguousarray(X[rows].T)
        credit = np.zeros((features, columns.shape[1]))
        _lorax(e.nodes, e.value, e.sets, roots, places, e.depth, owner, columns, credit)
        values[rows] = credit.T

    spread(explain, list_blocks(e, len(X), *_BLOCK_ROWS))
    return values


@kernel
def _predict(
    nodes: Nodes,
    value: Floats,
    sets: Any,
    roots: Ints,
    tree_output: Ints,
    deepest: int,
    columns: Floats,
    sums: Floats,
) -> float:
    size = columns.shape[1]
    listed, waiting = np.empty(2 * size + 2, np.int64), np.empty((deepest, 2), np.int64)
    leaves, peaks = np.empty(size, np.int64), np.zeros(size)
    for tree in range(len(tree_output)):
        follow(nodes, sets, roots[tree], columns, listed, waiting, leaves, None)
        for k in range(value.shape[1]):
            running = sums[tree_output[tree] + k]
            for row in range(size):
                running[row] += value[unsigned(leaves[row]), k]
                peaks[row] = max(peaks[row], abs(running[row]))
    return float(peaks.max())


@kernel
def _lorax(
    nodes: Nodes,
    value: Floats,
    sets: Any,
    roots: Ints,
    places: Ints,
    deepest: int,
    owner: Ints,
    columns: Floats,
    credit: Floats,
) -> None:
    listed, waiting = np.empty(2 * columns.shape[1] + 2, np.int64), np.empty((deepest, 2), np.int64)
    for tree in range(len(roots)):
        crediting = (value, places[tree], owner, credit)
        follow(nodes, sets, roots[tree], columns, listed, waiting, None, crediting)


@helper
def follow(
    nodes: Nodes,
    sets: Any,
    root: int,
    columns: Floats,
    listed: Ints,
    waiting: Ints,
    leaves: Ints | None,
    crediting: tuple[Floats, int, Ints, Floats] | None,
) -> None:
    """Takes all rows down one tree, depth first. Notes their `leaves`, or credits their splits as Lorax does.

    The first half of `listed` is for a left child's rows. The second is a stack of the rows of the right children
    that are `waiting`, each with its node and its place in that stack.
    """
    size = columns.shape[1]
    for row in range(size):
        listed[row] = row
    at, start, stop, top, count = root, 0, size, size + 1, 0
    while True:
        node = nodes[unsigned(at)]
        if node.left:
            column, rows = unsigned(node.rule >> 2), (start, stop, top)
            # Each kind of split gets a copy of the loop, which then holds no test of the kind.
            if node.rule & CATEGORY:
                stop, end = _divide(True, node, sets, columns[column], listed, rows)
            else:
                stop, end = _divide(False, node, sets, columns[column], listed, rows)
            if crediting is not None:
                value, place, owner, credit = crediting
                before, owed = value[unsigned(at), unsigned(place)], credit[unsigned(owner[column])]
                _add(value[unsigned(node.left), unsigned(place)] - before, listed, 0, stop, owed)
                _add(value[unsigned(node.left + 1), unsigned(place)] - before, listed, top, end, owed)
            waiting[unsigned(count), 0], waiting[unsigned(count), 1] = node.left + 1, top
            count += end > top
            at, start, top = node.left, 0, end
            if stop:
                continue
        elif leaves is not None:
            for index in range(start, stop):
                leaves[unsigned(listed[unsigned(index)])] = at
        if not count:
            return
        count -= 1
        at, start, stop = waiting[unsigned(count), 0], waiting[unsigned(count), 1], top
        top = start


@inlined
def _divide(
    is_set: bool, node: Any, sets: Any, column: Floats, listed: Ints, rows: tuple[int, int, int]
) -> tuple[int, int]:
    """Where the left child's rows end, and the right child's. A row is written to both, and counted in one."""
    start, stop, right = rows
    left, threshold, missing_left = 0, node.threshold, node.rule & MISSING_LEFT != 0
    for index in range(start, stop):
        row = listed[unsigned(index)]
        x = column[unsigned(row)]
        goes = (x != x) & missing_left | (in_set(threshold, x, sets) if is_set else x <= threshold)
        listed[unsigned(left)] = listed[unsigned(right)] = row
        left, right = left + goes, right + 1 - goes
    return left, right


@inlined
def _add(change: float, listed: Ints, start: int, stop: int, totals: Floats) -> None:
    for index in range(start, stop):
        totals[unsigned(listed[unsigned(index)])] += change
