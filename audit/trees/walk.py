"""The walk through a tree that path-dependent SHAP values and interaction values share.

Both are exact by Gauss-Legendre quadrature (Wettenstein, Mitchell and Yu, arXiv:2605.04497).

On a path, z is the product of a feature's cover shares, and a row is *alive* for the feature while it satisfies
all that feature's splits. With the shares moved into the leaves' weights, the feature's factor at point t is
(1 - t) + t / z for a live row and 1 - t for a dead one. Going down, a row's product of factors is updated.
Coming up, it is replaced by the weighted sum over the leaves below, and the split's feature is credited with
that sum times the change in g, where g = 1 / ((1 - t) z factor) for a live row and 0 for a dead one.

A step's fields are read before a loop that stores anything, or LLVM would read them again on every turn.
"""

from functools import cache
from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.trees.compiling import inlined, kernel, unsigned
from audit.trees.ensemble import Ensemble, Nodes, lanes_going_left
from audit.trees.lanes import LANES, load, store, where

BLOCK = 128  # rows that walk a tree together
CHUNKS = BLOCK // LANES
# Stands in for the share of a branch that no training row took. The effect is below float64's resolution.
EMPTY_SHARE = 1e-17

# A tree's walk, written down once and replayed for each block. A twig is a split with two leaves.
DOWN, UP, TWIG = 0, 1, 2
STEP = np.dtype(
    [
        *((name, "i4") for name in ("kind", "node", "feature", "depth")),
        ("alive", "i4"),  # where the feature's last split left its live rows
        ("slot", "i4"),  # holds the split's products, then its left child's; the right child's is depth + 1
        *((name, "f8") for name in ("z", "z_left", "z_right")),
        *((name, "f8") for name in ("weight_left", "weight_right")),  # a leaf's value times its cover, or 1
    ],
    align=True,
)


def quadrature(ensemble: Ensemble, owner: Ints) -> tuple[Floats, Floats]:
    """Row n has the n points on [0, 1] and their weights, padded to whole lanes. The last row suits any tree."""
    return _quadrature(max(1, -(-min(ensemble.depth, len(np.unique(owner))) // 2)))


@cache
def _quadrature(most: int) -> tuple[Floats, Floats]:
    width = LANES * -(-most // LANES)
    points, weights = np.full((most + 1, width), 0.5), np.zeros((most + 1, width))
    for count in range(1, most + 1):
        x, w = np.polynomial.legendre.leggauss(count)
        points[count, :count], weights[count, :count] = (x + 1) / 2, w / 2
    return points, weights


@kernel
def plan(
    nodes: Nodes, value: Floats, share: Floats, root: int, place: int, deepest: int, owner: Ints, steps: Any
) -> tuple[int, int]:
    """Fills `steps`. Returns how many there are, and the most distinct features on any path."""
    opened = np.empty(deepest + 1, np.int64)  # by depth: the step that entered the split
    side = np.empty(deepest + 1, np.int64)  # and the child being visited
    cover = np.ones(deepest + 2)
    distinct = np.zeros(deepest + 2, np.int64)
    count, most, depth, at, slot = 0, 0, 0, root, 0
    while True:
        first = int(nodes[at].left)
        if first:
            step = steps[count]
            step.node, step.feature, step.depth, step.slot = at, owner[nodes[at].rule >> 2], depth, slot
            step.alive, step.z = 0, 1.0
            for above in range(depth - 1, -1, -1):
                earlier = steps[opened[above]]
                if earlier.feature == step.feature:
                    step.alive = 2 * above + 1 + side[above]
                    step.z = earlier.z_right if side[above] else earlier.z_left
                    break
            distinct[depth + 1] = distinct[depth] + (step.alive == 0)
            most = max(most, distinct[depth + 1])
            left, right = max(share[first], EMPTY_SHARE), max(share[first + 1], EMPTY_SHARE)
            step.z_left, step.z_right = step.z * left, step.z * right
            step.weight_left = 1.0 if nodes[first].left else value[first, place] * cover[depth] * left
            step.weight_right = (
                1.0 if nodes[first + 1].left else value[first + 1, place] * cover[depth] * right
            )
            step.kind = DOWN if nodes[first].left or nodes[first + 1].left else TWIG
            count += 1
            if step.kind == DOWN:
                opened[depth], side[depth], cover[depth + 1] = count - 1, 0, cover[depth] * left
                depth, at = depth + 1, first
                continue
        depth -= 1
        while depth >= 0 and side[depth]:
            steps[count] = steps[opened[depth]]
            steps[count].kind = UP
            count, depth = count + 1, depth - 1
        if depth < 0:
            return count, most
        at = int(nodes[steps[opened[depth]].node].left) + 1
        side[depth], cover[depth + 1] = 1, cover[depth] * max(share[at], EMPTY_SHARE)
        depth, slot = depth + 1, depth + 1


@inlined
def sort_rows(step: Any, nodes: Nodes, sets: Any, X: Floats, chunks: int, alive: Any) -> None:
    """Notes which rows are alive for the split's feature in each of its children."""
    rule, threshold = nodes[step.node].rule, nodes[step.node].threshold
    before, left_lanes = step.alive * CHUNKS, (2 * step.depth + 1) * CHUNKS
    for chunk in range(chunks):
        left = lanes_going_left(rule, threshold, X, (rule >> 2) * BLOCK + chunk * LANES, sets)
        live = alive[unsigned(before + chunk)]
        alive[unsigned(left_lanes + chunk)] = live & left
        alive[unsigned(left_lanes + CHUNKS + chunk)] = live & ~left


@inlined
def sorted_rows(depth: int, chunk: int, alive: Any) -> tuple[int, int]:
    """The lanes that `sort_rows` left alive in the left child, and in the right."""
    left_lanes = (2 * depth + 1) * CHUNKS + chunk
    return alive[unsigned(left_lanes)], alive[unsigned(left_lanes + CHUNKS)]


@inlined
def places_of(slot: int, depth: int, chunk: int, n: int) -> tuple[int, int]:
    """Where the products of the split and its left child start, and where its right child's do."""
    return (slot * CHUNKS + chunk) * n * LANES, ((depth + 1) * CHUNKS + chunk) * n * LANES


@inlined
def descend(
    step: Any, n: int, chunks: int, alive: Any, factors: Floats, stride: int, products: Floats
) -> None:
    """Turns the split's products into its children's."""
    slot, depth, c_left, c_right = step.slot, step.depth, step.weight_left, step.weight_right
    for chunk in range(chunks):
        left, right = sorted_rows(depth, chunk, alive)
        a, b = places_of(slot, depth, chunk, n)
        for q in range(n):
            p = load(products, a + q * LANES)
            f0, f1, f2, f3 = four(factors, q, stride)
            store(products, a + q * LANES, p * where(left, f0, where(right, f1, c_left)))
            store(products, b + q * LANES, p * where(right, f2, where(left, f3, c_right)))


@inlined
def four(factors: Floats, q: int, stride: int) -> tuple[float, float, float, float]:
    return (
        factors[unsigned(q)],
        factors[unsigned(q + stride)],
        factors[unsigned(q + 2 * stride)],
        factors[unsigned(q + 3 * stride)],
    )


@inlined
def write_factors(step: Any, points: Floats, weights: Floats, n: int, factors: Floats) -> None:
    """All of a step's divisions, which every row shares: up to four numbers for each point."""
    stride, c_left, c_right = len(points), step.weight_left, step.weight_right
    for q in range(0, n, LANES):
        t, w = load(points, q), load(weights, q)
        s = 1.0 - t
        u, u_left, u_right = t + s * step.z, t + s * step.z_left, t + s * step.z_right
        if step.kind == UP:
            f0, f1, f2, f3 = w / (s * u_left), w / (s * u_right), w / (s * u), w
        else:
            inverse = 1.0 / u
            dies = s * step.z * inverse
            f0, f1 = u_left * inverse * (c_left * step.z / step.z_left), dies * c_left
            f2, f3 = u_right * inverse * (c_right * step.z / step.z_right), dies * c_right
            if step.kind == TWIG:
                g = w * inverse / s
                f0, f1 = f0 + f3, f2 + f1
                f2 = g * (c_left * step.z / step.z_left - f0)
                f3 = g * (c_right * step.z / step.z_right - f1)
        store(factors, q, f0)
        store(factors, q + stride, f1)
        store(factors, q + 2 * stride, f2)
        store(factors, q + 3 * stride, f3)
