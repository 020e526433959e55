"""Path-dependent SHAP values for a single row, by the method of `walk.py`.

One row would use one lane in sixteen there, and has no others to share a written walk with. Here the lanes hold
the quadrature's points, and each tree is walked as it is read. The cover shares stay in the products.
On a forest grown in full, that takes a third of the time.
"""

from typing import Any

import numpy as np

from audit.arrays import Floats, Ints
from audit.threads import slices, spread
from audit.trees.blocks import aligned_zeros
from audit.trees.compiling import kernel, unsigned
from audit.trees.ensemble import Ensemble, Nodes, goes_left
from audit.trees.lanes import LANES, load, store
from audit.trees.walk import EMPTY_SHARE, quadrature

_BATCH_NODES = 500_000  # a few milliseconds of work, and less isn't worth a thread

# A split on the way down. `right` is its right child, and 0 once that has been entered. The rest are its feature's
# z and whether the row is alive for it, as 1 or 0: before the split, and in each child.
_SPLIT = np.dtype(
    [
        *((name, "i8") for name in ("feature", "right")),
        *((name, "f8") for name in ("z", "z_left", "z_right", "alive", "alive_left", "alive_right")),
    ]
)


def one_row(ensemble: Ensemble, row: Floats, output: int, owner: Ints, features: int) -> Floats:
    """A value for each feature. The trees are summed in the same batches for any number of threads."""
    e = ensemble
    roots, places = e.roots_for(output)
    points, weights = quadrature(e, owner)

    def explain(batch: slice) -> Floats:
        credit = aligned_zeros(features, LANES)
        _explain(
            nodes=e.nodes,
            value=e.value,
            share=e.share,
            sets=e.sets,
            roots=roots[batch],
            places=places[batch],
            owner=owner,
            points=points[-1],
            weights=weights[-1],
            row=row,
            path=np.empty(e.depth, _SPLIT),
            held=aligned_zeros(e.depth, LANES),
            credit=credit,
        )
        return np.asarray(credit.sum(axis=1))

    size = max(1, _BATCH_NODES // max(1, e.tree_size))
    return sum(spread(explain, slices(len(roots), size)), np.zeros(features))


@kernel
def _explain(
    nodes: Nodes,
    value: Floats,
    share: Floats,
    sets: Any,
    roots: Ints,
    places: Ints,
    owner: Ints,
    points: Floats,
    weights: Floats,
    row: Floats,
    path: Any,
    held: Floats,
    credit: Floats,
) -> None:
    """By depth, `held` has the right child's products until it is entered, and then the left child's sums.

    No branch depends on the row's values, since the processor's wrong guesses would double the time.
    """
    z, alive = np.ones(len(credit)), np.ones(len(credit))
    for tree in range(len(roots)):
        for q in range(0, len(points), LANES):
            t = load(points, q)
            s = 1.0 - t
            p, at, depth = load(weights, q) / s, roots[tree], 0
            while True:
                node = nodes[unsigned(at)]
                if node.left:
                    split, column = path[unsigned(depth)], unsigned(node.rule >> 2)
                    at, feature = node.left, unsigned(owner[column])
                    split.feature, split.right, split.z, split.alive = (
                        feature,
                        at + 1,
                        z[feature],
                        alive[feature],
                    )
                    split.z_left = split.z * max(share[unsigned(at)], EMPTY_SHARE)
                    split.z_right = split.z * max(share[unsigned(at + 1)], EMPTY_SHARE)
                    split.alive_left = split.alive * goes_left(node.rule, node.threshold, row[column], sets)
                    split.alive_right = split.alive - split.alive_left
                    p = p * (1.0 / (t * split.alive + s * split.z))
                    store(held, depth * LANES, p * (t * split.alive_right + s * split.z_right))
                    p = p * (t * split.alive_left + s * split.z_left)
                    z[feature], alive[feature], depth = split.z_left, split.alive_left, depth + 1
                    continue
                total = p * value[unsigned(at), unsigned(places[tree])]
                while depth and not path[unsigned(depth - 1)].right:
                    depth -= 1
                    split, of_left = path[unsigned(depth)], load(held, depth * LANES)
                    followed = of_left * split.alive_left + total * split.alive_right
                    total, feature = total + of_left, unsigned(split.feature)
                    u = t + s * split.z
                    u_after = t + s * (split.z_left * split.alive_left + split.z_right * split.alive_right)
                    change = (followed * u - total * split.alive * u_after) / (u * u_after)
                    store(credit, split.feature * LANES, load(credit, split.feature * LANES) + change)
                    z[feature], alive[feature] = split.z, split.alive
                if not depth:
                    break
                split, p = path[unsigned(depth - 1)], load(held, (depth - 1) * LANES)
                store(held, (depth - 1) * LANES, total)
                at, feature, split.right = split.right, unsigned(split.feature), 0
                z[feature], alive[feature] = split.z_right, split.alive_right
