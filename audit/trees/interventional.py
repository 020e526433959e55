"""Exact interventional SHAP.

A row and a background row walk a tree together. Where they part, the feature is either taken from the row or
left at the background's value, and both ways are followed. A leaf reached with `a` features taken and `b` left
gives each taken feature its value times (a-1)! b! / (a+b)!, and takes a! (b-1)! / (a+b)! of it from each other.
Background rows that have made the same choices travel as one set of bits.
"""

from functools import cache
from typing import Any

import numpy as np
from scipy.special import beta

from audit.arrays import Floats, Ints
from audit.threads import spread
from audit.trees.blocks import by_column, row_blocks
from audit.trees.compiling import helper, kernel, unsigned
from audit.trees.ensemble import Ensemble, Nodes, lanes_going_left
from audit.trees.lanes import LANES, count_bits, either

_WORD = 64
# Background rows at a node, in two words, and the last choice that they made.
_PARTY = np.dtype([("low", "i8"), ("high", "i8"), ("node", "i4"), ("choice", "i4")], align=True)
# Choices come in pairs: an odd one takes the feature from the row, the next leaves it. Choice 0 is the root.
_CHOICE = np.dtype([("mass", "f8"), ("gain", "f8"), ("loss", "f8")], align=True)
_PARTING = np.dtype([("before", "i4"), ("feature", "i4")], align=True)


def interventional(
    ensemble: Ensemble, X: Floats, background: Floats, output: int, owner: Ints, features: int
) -> Floats:
    """(rows, features). The base is the background's mean output."""
    e = ensemble
    trees = e.trees_for(output)
    places, owner = output - e.tree_output[trees], np.asarray(owner, np.int64)
    weights = _weights(min(e.depth, len(np.unique(owner))))
    behind = by_column(background, _WORD)
    values = np.zeros((len(X), features))

    def explain(rows: slice) -> None:
        blocks, room = by_column(X[rows], _WORD), 1 << 15
        while not _explain(
            nodes=e.nodes,
            value=e.value,
            sets=e.sets,
            roots=e.roots,
            trees=trees,
            places=places,
            owner=owner,
            weights=weights,
            X=blocks,
            background=behind,
            background_rows=len(background),
            room=room,
            values=values[rows],
        ):
            values[rows], room = 0.0, room * 8

    spread(explain, row_blocks(len(X), 256))
    return values / len(background)


@cache
def _weights(most: int) -> Floats:
    """[a, b] is (a-1)! b! / (a+b)!."""
    a, b = np.ogrid[: most + 1, : most + 1]
    return np.where(a > 0, beta(np.maximum(a, 1), b + 1), 0.0)


@helper
def _link(nodes: Nodes, root: int, owner: Ints, parent: Ints, earlier: Ints) -> None:
    """`earlier` is, for each split, the nearest node on its path that a split on its feature led to, or 0."""
    for at in range(len(earlier)):
        node = nodes[root + at]
        if node.left:
            parent[node.left - root] = parent[node.left - root + 1] = at
            above = at
            while above and owner[nodes[root + parent[above]].rule >> 2] != owner[node.rule >> 2]:
                above = parent[above]
            earlier[at] = above


@helper
def _mark(nodes: Nodes, sets: Any, root: int, earlier: Ints, block: Floats, rows: int, alive: Ints) -> None:
    """`alive` is, for each node, the block's rows that satisfy every split on the feature that led to it."""
    alive[0] = -1 if rows >= _WORD else (1 << max(rows, 0)) - 1
    for at in range(len(earlier)):
        node = nodes[root + at]
        if node.left:
            left = 0
            for lane in range(0, _WORD, LANES):
                left |= (
                    lanes_going_left(node.rule, node.threshold, block, (node.rule >> 2) * _WORD + lane, sets)
                    << lane
                )
            alive[node.left - root] = alive[earlier[at]] & left
            alive[node.left - root + 1] = alive[earlier[at]] & ~left


@kernel
def _explain(
    nodes: Nodes,
    value: Floats,
    sets: Any,
    roots: Ints,
    trees: Ints,
    places: Ints,
    owner: Ints,
    weights: Floats,
    X: Floats,
    background: Floats,
    background_rows: int,
    room: int,
    values: Floats,
) -> bool:
    """False if one row's walk needed more than `room` parties."""
    largest = 1
    for tree in trees:
        largest = max(largest, roots[tree + 1] - roots[tree])
    work = np.zeros((7, largest), np.int64)
    parent, own, low, high, first, feature = work[0], work[1], work[2], work[3], work[4], work[5]
    leaf = np.empty(largest)
    parties, partings = np.empty(room + 3, _PARTY), np.empty(room + 3, _PARTING)
    choices, counts = np.zeros(2 * room + 9, _CHOICE), np.zeros(2 * room + 9, np.int64)
    for index in range(len(trees)):
        root = roots[trees[index]]
        earlier = work[6, : roots[trees[index] + 1] - root]
        if not nodes[root].left:
            continue
        _link(nodes, root, owner, parent, earlier)
        for at in range(len(earlier)):
            node = nodes[root + at]
            first[at], feature[at] = max(node.left - root, 0), owner[node.rule >> 2]
            leaf[at] = 0.0 if node.left else value[root + at, places[index]]
        for word in range(0, len(background), 2):
            waiting = background_rows - word * _WORD
            _mark(nodes, sets, root, earlier, background[word], waiting, low)
            _mark(
                nodes,
                sets,
                root,
                earlier,
                background[min(word + 1, len(background) - 1)],
                waiting - _WORD,
                high,
            )
            for row in range(len(values)):
                if row % _WORD == 0:
                    _mark(nodes, sets, root, earlier, X[row // _WORD], _WORD, own)
                parted = _walk(
                    first=first,
                    feature=feature,
                    leaf=leaf,
                    own=own,
                    bit=row % _WORD,
                    low=low,
                    high=high,
                    parties=parties,
                    partings=partings,
                    choices=choices,
                )
                if parted < 0:
                    return False
                _settle(parted, partings, choices, counts, weights, values[row])
    return True


@helper
def _walk(
    first: Ints,
    feature: Ints,
    leaf: Floats,
    own: Ints,
    bit: int,
    low: Ints,
    high: Ints,
    parties: Any,
    partings: Any,
    choices: Any,
) -> int:
    """Breadth first, without branches: every outcome is written, and kept by counting it. Returns the partings."""
    start = parties[0]
    start.low, start.high, start.node, start.choice = low[0], high[0], 0, 0
    head, tail, parted = 0, 1, 0
    while head < tail:
        if tail >= len(parties) - 3:
            return -1
        party = parties[unsigned(head)]
        all_low, all_high, at, choice = party.low, party.high, unsigned(party.node), party.choice
        head += 1
        choices[unsigned(choice)].mass += leaf[at] * (count_bits(all_low) + count_bits(all_high))
        left = first[at]
        is_split = left != 0
        rightwards = own[unsigned(left + 1)] >> bit & 1
        free = (own[unsigned(left)] >> bit | rightwards) & 1
        near, far = left + rightwards, left + 1 - rightwards
        far_low, far_high = all_low & low[unsigned(far)], all_high & high[unsigned(far)]
        near_low, near_high = all_low ^ far_low, all_high ^ far_high
        any_far = is_split & (far_low | far_high != 0)

        party = parties[unsigned(tail)]
        party.low, party.high, party.node, party.choice = near_low, near_high, near, choice
        tail += is_split & (near_low | near_high != 0)
        party = parties[unsigned(tail)]
        party.low, party.high, party.node = far_low, far_high, far
        party.choice = either(free != 0, 2 * parted + 2, choice)
        party = parties[unsigned(tail + 1)]
        party.low, party.high, party.node, party.choice = far_low, far_high, near, 2 * parted + 1
        parting = partings[unsigned(parted)]
        parting.before, parting.feature = choice, feature[at]
        tail += any_far + (any_far & free)
        parted += any_far & free
    return parted


@helper
def _settle(parted: int, partings: Any, choices: Any, counts: Ints, weights: Floats, values: Floats) -> None:
    """Hands each leaf's mass back up to the choices that led to it, and clears them."""
    for k in range(parted):
        before = counts[unsigned(partings[k].before)]
        counts[2 * k + 1], counts[2 * k + 2] = before + (1 << 32), before + 1
    for k in range(parted - 1, -1, -1):
        taken, kept = choices[unsigned(2 * k + 1)], choices[unsigned(2 * k + 2)]
        before = unsigned(partings[k].before)
        a, b = unsigned(counts[before] >> 32), unsigned(counts[before] & 0xFFFFFFFF)
        more_a, more_b = a + unsigned(1), b + unsigned(1)
        gain = taken.gain + taken.mass * weights[more_a, b]
        loss = kept.loss + kept.mass * weights[more_b, a]
        values[unsigned(partings[k].feature)] += gain - loss
        choices[before].gain += gain + kept.gain + kept.mass * weights[a, more_b]
        choices[before].loss += loss + taken.loss + taken.mass * weights[b, more_a]
        taken.mass = taken.gain = taken.loss = kept.mass = kept.gain = kept.loss = 0.0
    choices[0].mass = choices[0].gain = choices[0].loss = 0.0
