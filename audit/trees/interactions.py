"""Exact path-dependent SHAP interaction values (Lundberg, Erion and Lee, arXiv:1802.03888).

In the terms of `walk.py`, a leaf gives a feature its weighted product times h, where h = g - 1 / (1 - t), and it
gives a pair that product times both features' h. So what a split credits to its own feature at each point, times
the h of another feature as it stands at that split, is what the split credits to the pair.
"""

from typing import Any, NamedTuple

import numpy as np

from audit.arrays import Floats, Ints
from audit.threads import spread
from audit.trees.blocks import aligned_zeros, by_column, row_blocks
from audit.trees.compiling import helper, inlined, kernel, unsigned
from audit.trees.ensemble import Ensemble, Nodes
from audit.trees.lanes import ALL_LANES, LANES, fill, load, store, where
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

# A split on the way from the root to the current one.
_ABOVE = np.dtype(
    [
        ("feature", "i4"),
        ("child", "i4"),  # the one being visited, as a place in `alive` and in `h`
        ("latest", "i4"),  # 1 until a split below it has the same feature
    ]
)


class Meetings(NamedTuple):
    """The features that share a path in some tree. No other pair can interact."""

    pairs: Ints  # (pairs, 2), the lower first. Each feature that is used is paired with itself too.
    owner: Ints  # each column's feature, counting only those that are used
    place: Any  # (used, used): the position in `pairs`


class _Scratch(NamedTuple):
    """One thread's working memory."""

    steps: Any
    path: Any  # an _ABOVE for each depth
    partners: Ints  # the depths of the splits that count: the last one on each other feature
    alive: Any
    lively: Ints  # the chunks that have a row alive for the current split's feature
    factors: Floats
    h: Floats  # at each point: a dead row's, and then a live row's in each child on the path
    products: Floats
    gains: Floats  # for each chunk: the split's credit at each point, then its sum for a dead partner


def meetings(ensemble: Ensemble, owner: Ints) -> Meetings:
    """`owner` gives each column's feature."""
    used, owner = np.unique(np.asarray(owner, np.int64), return_inverse=True)
    met = np.eye(len(used), dtype=np.bool_)
    _mark_meetings(ensemble.nodes, ensemble.roots, owner, met)
    first, second = np.nonzero(np.triu(met))
    place = np.zeros(met.shape, np.int32)
    place[first, second] = place[second, first] = np.arange(len(first))
    return Meetings(np.column_stack([used[first], used[second]]), owner, place)


def pair_values(ensemble: Ensemble, X: Floats, output: int, met: Meetings) -> Floats:
    """(pairs, rows): each pair's whole interaction, and for a feature paired with itself its SHAP value."""
    e = ensemble
    roots, places = e.roots_for(output)
    points, weights = quadrature(e, met.owner)
    values = np.empty((len(met.pairs), len(X)))

    def explain(rows: slice) -> None:
        count = rows.stop - rows.start
        # Threads that add to neighbouring memory slow each other down, so each block has its own. An odd number
        # of chunks keeps the pairs from competing for the same lines of the cache.
        credit = aligned_zeros(len(met.pairs), LANES * (-(-count // LANES) | 1))
        _explain(
            nodes=e.nodes,
            value=e.value,
            share=e.share,
            sets=e.sets,
            roots=roots,
            places=places,
            met=met,
            points=points,
            weights=weights,
            X=by_column(X[rows], BLOCK),
            rows=count,
            scratch=_scratch(e, points),
            credit=credit,
        )
        values[:, rows] = credit[:, :count]

    spread(explain, row_blocks(len(X), 1024, LANES))
    return values


def _scratch(ensemble: Ensemble, points: Floats) -> _Scratch:
    depth, most, stride = ensemble.depth, len(points) - 1, points.shape[1]
    return _Scratch(
        steps=np.empty(np.diff(ensemble.roots).max(initial=0), STEP),
        path=np.zeros(depth, _ABOVE),
        partners=np.empty(depth, np.int64),
        alive=np.full((2 * depth + 1) * CHUNKS, ALL_LANES, np.uint16),
        lively=np.empty(CHUNKS, np.int64),
        factors=np.empty(4 * stride),
        h=np.empty((2 * depth + 1) * stride),
        products=aligned_zeros((depth + 1) * most * BLOCK),
        gains=aligned_zeros((most + 1) * BLOCK),
    )


@kernel
def _mark_meetings(nodes: Nodes, roots: Ints, owner: Ints, met: Any) -> None:
    unmet = len(met) * (len(met) - 1) // 2
    for tree in range(len(roots) - 1):
        root = roots[tree]
        parent = np.full(roots[tree + 1] - root, -1, np.int64)
        for at in range(len(parent)):
            first = nodes[root + at].left
            if not first:
                continue
            parent[first - root] = parent[first + 1 - root] = at
            feature, above = owner[nodes[root + at].rule >> 2], parent[at]
            while above >= 0:
                other = owner[nodes[root + above].rule >> 2]
                unmet -= not met[feature, other]
                met[feature, other] = met[other, feature] = True
                above = parent[above]
        if not unmet:
            return


@kernel
def _explain(
    nodes: Nodes,
    value: Floats,
    share: Floats,
    sets: Any,
    roots: Ints,
    places: Ints,
    met: Meetings,
    points: Floats,
    weights: Floats,
    X: Floats,
    rows: int,
    scratch: _Scratch,
    credit: Floats,
) -> None:
    for tree in range(len(roots)):
        count, distinct = plan(
            nodes, value, share, roots[tree], places[tree], len(scratch.path), met.owner, scratch.steps
        )
        n = (distinct + 1) // 2
        for q in range(n):
            scratch.h[q] = -1.0 / (1.0 - points[n, q])
        for block in range(len(X) if count else 0):
            row = block * BLOCK
            scratch.products[: n * BLOCK] = 1.0
            _replay(
                steps=scratch.steps[:count],
                nodes=nodes,
                sets=sets,
                place=met.place,
                points=points[n],
                weights=weights[n],
                n=n,
                X=X[block],
                row=row,
                chunks=min(CHUNKS, (rows - row + LANES - 1) // LANES),
                scratch=scratch,
                credit=credit,
            )


@helper
def _replay(
    steps: Any,
    nodes: Nodes,
    sets: Any,
    place: Any,
    points: Floats,
    weights: Floats,
    n: int,
    X: Floats,
    row: int,
    chunks: int,
    scratch: _Scratch,
    credit: Floats,
) -> None:
    stride, width, path, partners = len(points), credit.shape[1], scratch.path, scratch.partners
    for index in range(len(steps)):
        step = steps[index]
        if step.kind != UP:
            sort_rows(step, nodes, sets, X, chunks, scratch.alive)
            _enter(step, path)
        write_factors(step, points, weights, n, scratch.factors)
        if step.kind == DOWN:
            descend(step, n, chunks, scratch.alive, scratch.factors, stride, scratch.products)
            _write_h(step, points, n, scratch.h)
            continue
        own = place[step.feature, step.feature] * width + row
        lively = _ascend(step, n, chunks, stride, scratch, credit, own)
        count = 0  # listed first, since a processor can't predict which splits count
        for depth in range(step.depth):
            partners[unsigned(count)] = depth
            count += path[unsigned(depth)].latest
        for partner in range(count):
            above = path[unsigned(partners[unsigned(partner)])]
            pair = place[unsigned(step.feature), unsigned(above.feature)] * width + row
            _credit_pair(above.child, n, lively, stride, scratch, credit, pair)
        if step.alive:
            path[(step.alive - 1) // 2].latest = 1


@inlined
def _enter(step: Any, path: Any) -> None:
    here = path[step.depth]
    here.feature, here.latest = step.feature, 1
    if step.depth:
        # Only a right child has its own depth as its slot.
        path[step.depth - 1].child = 2 * step.depth - 1 + (step.slot == step.depth)
    if step.alive:
        path[(step.alive - 1) // 2].latest = 0


@inlined
def _write_h(step: Any, points: Floats, n: int, h: Floats) -> None:
    stride = len(points)
    for q in range(0, n, LANES):
        t, at = load(points, q), (2 * step.depth + 1) * stride + q
        store(h, at, (1.0 - step.z_left) / (t + (1.0 - t) * step.z_left))
        store(h, at + stride, (1.0 - step.z_right) / (t + (1.0 - t) * step.z_right))


@inlined
def _ascend(step: Any, n: int, chunks: int, stride: int, scratch: _Scratch, credit: Floats, own: int) -> int:
    """Sums the children's products, credits the split's feature and fills `gains`. Counts the lively chunks."""
    products, both, twig = scratch.products, step.weight_left + step.weight_right, step.kind == TWIG
    slot, depth, lively = step.slot, step.depth, 0
    for chunk in range(chunks):
        left, right = sorted_rows(depth, chunk, scratch.alive)
        a, b = places_of(slot, depth, chunk, n)
        first = chunk * (n + 1) * LANES
        total, if_dead = fill(0.0), fill(0.0)
        for q in range(n):
            p = load(products, a + q * LANES)
            f0, f1, f2, f3 = four(scratch.factors, q, stride)
            if twig:
                store(products, a + q * LANES, p * where(left, f0, where(right, f1, both)))
                gain = p * where(left, f2, where(right, f3, 0.0))
            else:
                other = load(products, b + q * LANES)
                store(products, a + q * LANES, p + other)
                gain = where(left | right, where(left, p * f0, other * f1) - (p + other) * f2, 0.0)
            store(scratch.gains, first + q * LANES, gain)
            total, if_dead = total + gain, if_dead + gain * scratch.h[unsigned(q)]
        store(scratch.gains, first + n * LANES, if_dead)
        store(credit, own + chunk * LANES, load(credit, own + chunk * LANES) + total)
        scratch.lively[unsigned(lively)] = chunk
        lively += (left | right) != 0
    return lively


@inlined
def _credit_pair(
    child: int, n: int, lively: int, stride: int, scratch: _Scratch, credit: Floats, pair: int
) -> None:
    """`child` is where the path left the partner's last split."""
    for number in range(lively):
        chunk = scratch.lively[unsigned(number)]
        first, at = chunk * (n + 1) * LANES, pair + chunk * LANES
        if_alive, if_dead = fill(0.0), load(scratch.gains, first + n * LANES)
        for q in range(n):
            h = scratch.h[unsigned(child * stride + q)]
            if_alive = if_alive + load(scratch.gains, first + q * LANES) * h
        gain = where(scratch.alive[unsigned(child * CHUNKS + chunk)], if_alive, if_dead)
        store(credit, at, load(credit, at) + gain)
