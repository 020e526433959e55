"""Exact path-dependent SHAP values. `walk.py` has the method."""

from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.threads import spread
from audit.trees.blocks import aligned_zeros, by_column, row_blocks
from audit.trees.compiling import helper, kernel
from audit.trees.ensemble import Ensemble, Nodes
from audit.trees.lanes import ALL_LANES, LANES, fill, load, store, where
from audit.trees.one_row import one_row
from audit.trees.walk import (
    BLOCK,
    CHUNKS,
    DOWN,
    STEP,
    TWIG,
    UP,
    descend,
    four,
    places_of,
    plan,
    quadrature,
    sort_rows,
    sorted_rows,
    write_factors,
)

_MANY_NODES = 20_000  # with fewer, one row is quick enough not to be worth compiling another kernel


def path_dependent(ensemble: Ensemble, X: Floats, output: int, owner: Ints, features: int) -> Floats:
    """(rows, features). `owner` gives each column's feature; the base is `ensemble.base(output)`."""
    e, owner = ensemble, np.asarray(owner, np.int64)
    if len(X) == 1 and len(e.nodes) >= _MANY_NODES:
        return one_row(e, X[0], output, owner, features)[None]
    roots, places = e.roots_for(output)
    points, weights = quadrature(e, owner)
    values = np.zeros((len(X), features))

    def explain(rows: slice) -> None:
        count = rows.stop - rows.start
        blocks = by_column(X[rows], BLOCK)
        credit = aligned_zeros(len(blocks), features, BLOCK)
        steps = np.empty(np.diff(e.roots).max(initial=0), STEP)
        products = aligned_zeros((e.depth + 1) * (len(points) - 1) * BLOCK)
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
    alive = np.full((2 * deepest + 1) * CHUNKS, ALL_LANES, np.uint16)
    factors = np.empty(4 * points.shape[1])
    for tree in range(len(roots)):
        count, distinct = plan(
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
            chunks = min(CHUNKS, (rows - block * BLOCK + LANES - 1) // LANES)
            products[: n * BLOCK] = 1.0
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
    """Takes one block of rows through a tree's steps, with `n` quadrature points."""
    stride = len(points)
    for index in range(len(steps)):
        step = steps[index]
        if step.kind != UP:
            sort_rows(step, nodes, sets, X, chunks, alive)
        write_factors(step, points, weights, n, factors)
        if step.kind == DOWN:
            descend(step, n, chunks, alive, factors, stride, products)
            continue
        kind, c_left, c_right, feature = step.kind, step.weight_left, step.weight_right, step.feature
        slot, depth = step.slot, step.depth
        for chunk in range(chunks):
            left, right = sorted_rows(depth, chunk, alive)
            a, b = places_of(slot, depth, chunk, n)
            if_left, if_right = fill(0.0), fill(0.0)
            if kind == TWIG:
                for q in range(n):
                    p = load(products, a + q * LANES)
                    f0, f1, f2, f3 = four(factors, q, stride)
                    total = p * where(left, f0, where(right, f1, c_left + c_right))
                    store(products, a + q * LANES, total)
                    if_left, if_right = if_left + p * f2, if_right + p * f3
            else:
                before = fill(0.0)
                for q in range(n):
                    s_left, s_right = load(products, a + q * LANES), load(products, b + q * LANES)
                    g_left, g_right, g, _ = four(factors, q, stride)
                    store(products, a + q * LANES, s_left + s_right)
                    if_left, if_right = if_left + s_left * g_left, if_right + s_right * g_right
                    before = before + (s_left + s_right) * g
                if_left, if_right = if_left - before, if_right - before
            at = feature * BLOCK + chunk * LANES
            store(credit, at, load(credit, at) + where(left, if_left, where(right, if_right, 0.0)))
