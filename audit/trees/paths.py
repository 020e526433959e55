"""Kernels that follow each row down its own path: prediction and Lorax contributions."""

import math
from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.threads import jobs, slices, spread
from audit.trees.compiling import helper, inlined, kernel, unsigned
from audit.trees.ensemble import Ensemble, Nodes, goes_left
from audit.trees.lanes import either

# Rows that step down a tree together, so that their memory reads overlap.
_ABREAST = 16


def row_blocks(rows: int, most: int, multiple: int = 1) -> list[slice]:
    """Equal blocks for all threads. Kernels treat each row alone, so the cut doesn't change results."""
    count = jobs() * -(-rows // (most * jobs()))
    return slices(rows, multiple * -(-rows // (max(count, 1) * multiple)) or 1)


def aligned_zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line: lanes that straddle two are half as fast."""
    size = math.prod(shape)
    room = np.zeros(size + 8)
    start = -room.ctypes.data % 64 // 8
    return room[start : start + size].reshape(shape)


def by_column(X: Floats, block: int) -> Floats:
    """(blocks, columns * block): each block of rows transposed, the last one padded."""
    blocks = aligned_zeros(-(-len(X) // block), X.shape[1], block)
    for turned, rows in zip(blocks, slices(len(X), block), strict=True):
        turned[:, : rows.stop - rows.start] = X[rows].T
    return blocks.reshape(len(blocks), X.shape[1] * block)


def predict(ensemble: Ensemble, X: Floats) -> Floats:
    """(rows, outputs)."""
    return predict_with_peak(ensemble, X)[0]


def predict_with_peak(ensemble: Ensemble, X: Floats) -> tuple[Floats, float]:
    """Also the largest size that any running sum had, which bounds the error of adding up in float32."""
    e = ensemble
    outputs = np.tile(e.offset, (len(X), 1))
    peaks = spread(
        lambda rows: _predict(
            nodes=e.nodes,
            value=e.value,
            sets=e.sets,
            roots=e.roots,
            tree_output=e.tree_output,
            X=X[rows],
            outputs=outputs[rows],
        ),
        row_blocks(len(X), 4096, _ABREAST),
    )
    return outputs, max(peaks, default=0.0)


def lorax(ensemble: Ensemble, X: Floats, output: int, owner: Ints, features: int) -> Floats:
    """(rows, features): each split's change in the score goes to the owner of its column."""
    e = ensemble
    trees = e.trees_for(output)
    roots, places = e.roots[trees], output - e.tree_output[trees]
    credit = np.zeros((len(X), features))
    owner = np.asarray(owner, np.int64)
    spread(
        lambda rows: _lorax(
            nodes=e.nodes,
            value=e.value,
            sets=e.sets,
            roots=roots,
            places=places,
            owner=owner,
            X=X[rows],
            credit=credit[rows],
        ),
        row_blocks(len(X), 4096, _ABREAST),
    )
    return credit


@inlined
def _step(nodes: Nodes, at: int, X: Floats, row: int, sets: Any) -> int:
    """The child that the row goes to; a leaf leads to itself."""
    node = nodes[unsigned(at)]
    child = node.left + 1 - goes_left(node, X[unsigned(row), unsigned(node.rule >> 2)], sets)
    return either(node.left != 0, child, at)


@helper
def _descend(nodes: Nodes, sets: Any, X: Floats, root: int, at: Ints) -> None:
    """Moves `at` to the leaves of the first rows of X."""
    for i in range(len(at)):
        at[i] = root
    moving = nodes[root].left
    while moving:
        moving = 0
        for i in range(len(at)):
            child = _step(nodes, at[i], X, i, sets)
            at[i] = child
            moving |= nodes[unsigned(child)].left


@kernel
def _predict(
    nodes: Nodes, value: Floats, sets: Any, roots: Ints, tree_output: Ints, X: Floats, outputs: Floats
) -> float:
    at = np.empty(len(X), np.int64)
    peak = 0.0
    for tree in range(len(tree_output)):
        for start in range(0, len(X), _ABREAST):
            _descend(nodes, sets, X[start:], roots[tree], at[start : start + _ABREAST])
        for k in range(value.shape[1]):
            output = unsigned(tree_output[tree] + k)
            for row in range(len(X)):
                outputs[row, output] += value[unsigned(at[row]), k]
                peak = max(peak, abs(outputs[row, output]))
    return peak


@helper
def _credit_paths(
    nodes: Nodes,
    value: Floats,
    sets: Any,
    owner: Ints,
    X: Floats,
    root: int,
    place: int,
    at: Ints,
    credit: Floats,
) -> None:
    for i in range(len(at)):
        at[i] = root
    moving, k = nodes[root].left, unsigned(place)
    while moving:
        moving = 0
        for i in range(len(at)):
            here, child = unsigned(at[i]), unsigned(_step(nodes, at[i], X, i, sets))
            credit[i, unsigned(owner[unsigned(nodes[here].rule >> 2)])] += value[child, k] - value[here, k]
            at[i] = child
            moving |= nodes[child].left


@kernel
def _lorax(
    nodes: Nodes, value: Floats, sets: Any, roots: Ints, places: Ints, owner: Ints, X: Floats, credit: Floats
) -> None:
    at = np.empty(_ABREAST, np.int64)
    for tree in range(len(roots)):
        for start in range(0, len(X), _ABREAST):
            rows = at[: len(X) - start]
            _credit_paths(
                nodes=nodes,
                value=value,
                sets=sets,
                owner=owner,
                X=X[start:],
                root=roots[tree],
                place=places[tree],
                at=rows,
                credit=credit[start:],
            )
