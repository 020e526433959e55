"""Exact path-dependent SHAP by Gauss-Legendre quadrature (Wettenstein, Mitchell and Yu, arXiv:2605.04497).

On a path, z is the product of a feature's cover shares, and a row is *alive* for the feature while it satisfies
all that feature's splits. With the shares moved into the leaves' weights, the feature's factor at point t is
(1 - t) + t / z for a live row and 1 - t for a dead one. Going down, a row's product of factors is updated.
Coming up, it is replaced by the weighted sum over the leaves below, and the split's feature is credited with
that sum times the change in g, where g = 1 / ((1 - t) z factor) for a live row and 0 for a dead one.
"""

from functools import cache
from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.threads import spread
from audit.trees.compiling import helper, inlined, kernel, unsigned
from audit.trees.ensemble import Ensemble, Nodes, lanes_going_left
from audit.trees.lanes import ALL_LANES, LANES, fill, load, store, where
from audit.trees.paths import aligned_zeros, by_column, row_blocks

_BLOCK = 128  # rows that walk a tree together
_CHUNKS = _BLOCK // LANES
# Stands in for the share of a branch that no training row took. The effect is below float64's resolution.
_EMPTY_SHARE = 1e-17

# A tree's walk, written down once and replayed for each block. A twig is a split with two leaves.
_DOWN, _UP, _TWIG = 0, 1, 2
_STEP = np.dtype(
    [
        *((name, "i4") for name in ("kind", "node", "feature", "depth")),
        ("alive", "i4"),  # where the feature's last split left its live rows
        ("slot", "i4"),  # holds the split's products, then its left child's; the right child's is depth + 1
        *((name, "f8") for name in ("z", "z_left", "z_right")),
        *((name, "f8") for name in ("weight_left", "weight_right")),  # a leaf's value times its cover, or 1
    ],
    align=True,
)


def path_dependent(ensemble: Ensemble, X: Floats, output: int, owner: Ints, features: int) -> Floats:
    """(rows, features). `owner` gives each column's feature; the base is `ensemble.base(output)`."""
    e = ensemble
    trees = e.trees_for(output)
    roots, places = e.roots[trees], output - e.tree_output[trees]
    owner = np.asarray(owner, np.int64)
    points, weights = _quadrature(max(1, -(-min(e.depth, len(np.unique(owner))) // 2)))
    values = np.zeros((len(X), features))

    def explain(rows: slice) -> None:
        count = rows.stop - rows.start
        blocks = by_column(X[rows], _BLOCK)
        credit = aligned_zeros(len(blocks), features, _BLOCK)
        steps = np.empty(np.diff(e.roots).max(initial=0), _STEP)
        products = aligned_zeros((e.depth + 1) * (len(points) - 1) * _BLOCK)
        _explain(
            nodes=e.nodes,
            value=e.value,
            share=e.share,
            sets=e.sets,
            roots=roots,
            places=places,
            deepest=e.depth,
            owner=owner,
            points=points,
            weights=weights,
            X=blocks,
            rows=count,
            steps=steps,
            products=products,
            credit=credit.reshape(len(blocks), -1),
        )
        values[rows] = credit.transpose(0, 2, 1).reshape(-1, features)[:count]

    spread(explain, row_blocks(len(X), 1024, LANES))
    return values


@cache
def _quadrature(most: int) -> tuple[Floats, Floats]:
    """Row n has the n points on [0, 1] and their weights, padded to whole lanes."""
    width = LANES * -(-most // LANES)
    points, weights = np.full((most + 1, width), 0.5), np.zeros((most + 1, width))
    for count in range(1, most + 1):
        x, w = np.polynomial.legendre.leggauss(count)
        points[count, :count], weights[count, :count] = (x + 1) / 2, w / 2
    return points, weights


@kernel
def _plan(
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
            left, right = max(share[first], _EMPTY_SHARE), max(share[first + 1], _EMPTY_SHARE)
            step.z_left, step.z_right = step.z * left, step.z * right
            step.weight_left = 1.0 if nodes[first].left else value[first, place] * cover[depth] * left
            step.weight_right = (
                1.0 if nodes[first + 1].left else value[first + 1, place] * cover[depth] * right
            )
            step.kind = _DOWN if nodes[first].left or nodes[first + 1].left else _TWIG
            count += 1
            if step.kind == _DOWN:
                opened[depth], side[depth], cover[depth + 1] = count - 1, 0, cover[depth] * left
                depth, at = depth + 1, first
                continue
        depth -= 1
        while depth >= 0 and side[depth]:
            steps[count] = steps[opened[depth]]
            steps[count].kind = _UP
            count, depth = count + 1, depth - 1
        if depth < 0:
            return count, most
        at = int(nodes[steps[opened[depth]].node].left) + 1
        side[depth], cover[depth + 1] = 1, cover[depth] * max(share[at], _EMPTY_SHARE)
        depth, slot = depth + 1, depth + 1


@kernel
def _explain(
    nodes: Nodes,
    value: Floats,
    share: Floats,
    sets: Any,
    roots: Ints,
    places: Ints,
    deepest: int,
    owner: Ints,
    points: Floats,
    weights: Floats,
    X: Floats,
    rows: int,
    steps: Any,
    products: Floats,
    credit: Floats,
) -> None:
    alive = np.full((2 * deepest + 1) * _CHUNKS, ALL_LANES, np.uint16)
    factors = np.empty(6 * points.shape[1])
    for tree in range(len(roots)):
        count, distinct = _plan(
            nodes=nodes,
            value=value,
            share=share,
            root=roots[tree],
            place=places[tree],
            deepest=deepest,
            owner=owner,
            steps=steps,
        )
        n = (distinct + 1) // 2
        for block in range(len(X) if count else 0):
            chunks = min(_CHUNKS, (rows - block * _BLOCK + LANES - 1) // LANES)
            products[: n * _BLOCK] = 1.0
            _replay(
                steps=steps[:count],
                nodes=nodes,
                sets=sets,
                points=points[n],
                weights=weights[n],
                n=n,
                X=X[block],
                chunks=chunks,
                alive=alive,
                factors=factors,
                products=products,
                credit=credit[block],
            )


@helper
def _replay(
    steps: Any,
    nodes: Nodes,
    sets: Any,
    points: Floats,
    weights: Floats,
    n: int,
    X: Floats,
    chunks: int,
    alive: Any,
    factors: Floats,
    products: Floats,
    credit: Floats,
) -> None:
    for index in range(len(steps)):
        step = steps[index]
        left_lanes = (2 * step.depth + 1) * _CHUNKS
        if step.kind != _UP:
            node = nodes[step.node]
            for chunk in range(chunks):
                left = lanes_going_left(node, X, (node.rule >> 2) * _BLOCK + chunk * LANES, sets)
                live = alive[unsigned(step.alive * _CHUNKS + chunk)]
                alive[unsigned(left_lanes + chunk)] = live & left
                alive[unsigned(left_lanes + _CHUNKS + chunk)] = live & ~left
        _write_factors(step, points, weights, n, factors)
        kind, c_left, c_right, feature = step.kind, step.weight_left, step.weight_right, step.feature
        own, other, stride = step.slot * n * _BLOCK, (step.depth + 1) * n * _BLOCK, len(points)
        for chunk in range(chunks):
            left, right = alive[unsigned(left_lanes + chunk)], alive[unsigned(left_lanes + _CHUNKS + chunk)]
            a, b = own + chunk * n * LANES, other + chunk * n * LANES
            if kind == _DOWN:
                for q in range(n):
                    p = load(products, a + q * LANES)
                    f0, f1, f2, f3 = _four(factors, q, stride)
                    store(products, a + q * LANES, where(left, p * f0, where(right, p * f1, p * c_left)))
                    store(products, b + q * LANES, where(right, p * f2, where(left, p * f3, p * c_right)))
                continue
            if_left, if_right = fill(0.0), fill(0.0)
            if kind == _TWIG:
                for q in range(n):
                    p = load(products, a + q * LANES)
                    f0, f1, f2, f3 = _four(factors, q, stride)
                    total = where(left, p * f0, where(right, p * f1, p * (c_left + c_right)))
                    store(products, a + q * LANES, total)
                    if_left, if_right = if_left + p * f2, if_right + p * f3
            else:
                before = fill(0.0)
                for q in range(n):
                    s_left, s_right = load(products, a + q * LANES), load(products, b + q * LANES)
                    g_left, g_right, g, _ = _four(factors, q, stride)
                    store(products, a + q * LANES, s_left + s_right)
                    if_left, if_right = if_left + s_left * g_left, if_right + s_right * g_right
                    before = before + (s_left + s_right) * g
                if_left, if_right = if_left - before, if_right - before
            at = feature * _BLOCK + chunk * LANES
            store(credit, at, load(credit, at) + where(left, if_left, where(right, if_right, 0.0)))


@inlined
def _four(factors: Floats, q: int, stride: int) -> tuple[float, float, float, float]:
    return (
        factors[unsigned(q)],
        factors[unsigned(q + stride)],
        factors[unsigned(q + 2 * stride)],
        factors[unsigned(q + 3 * stride)],
    )


@inlined
def _write_factors(step: Any, points: Floats, weights: Floats, n: int, factors: Floats) -> None:
    """All of a step's divisions, which every row shares: up to four numbers for each point."""
    stride, c_left, c_right = len(points), step.weight_left, step.weight_right
    for q in range(0, n, LANES):
        t, w = load(points, q), load(weights, q)
        s = 1.0 - t
        u, u_left, u_right = t + s * step.z, t + s * step.z_left, t + s * step.z_right
        if step.kind == _UP:
            f0, f1, f2, f3 = w / (s * u_left), w / (s * u_right), w / (s * u), w
        else:
            inverse = 1.0 / u
            dies = s * step.z * inverse
            f0, f1 = u_left * inverse * (c_left * step.z / step.z_left), dies * c_left
            f2, f3 = u_right * inverse * (c_right * step.z / step.z_right), dies * c_right
            if step.kind == _TWIG:
                g = w * inverse / s
                f0, f1 = f0 + f3, f2 + f1
                f2 = g * (c_left * step.z / step.z_left - f0)
                f3 = g * (c_right * step.z / step.z_right - f1)
        store(factors, q, f0)
        store(factors, q + stride, f1)
        store(factors, q + 2 * stride, f2)
        store(factors, q + 3 * stride, f3)
