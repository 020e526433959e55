"""Rows in bands of about equal weight, by their scores."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from audit.arrays import Bools, Floats, Ints


def members(codes: Ints, count: int) -> list[Ints]:
    """The positions that hold each code from 0 to `count` - 1."""
    order = np.argsort(codes.astype(np.min_scalar_type(count)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(codes, minlength=count))[:-1])


def bands_of(scores: Floats, weight: Floats, most: int, min_rows: int) -> list[Ints]:
    """The positions of the rows in up to `most` bands of about equal weight, lowest scores first.

    Equal scores stay together. A band of under `min_rows` rows joins its neighbour, so there may be fewer bands.
    """
    _, place, rows = np.unique(scores, return_inverse=True, return_counts=True)
    mass = np.bincount(place, weight)
    count = min(max(len(scores) // min_rows, 1), most)
    band = np.minimum(((np.cumsum(mass) - mass / 2) / mass.sum() * count).astype(int), count - 1)
    merged, current, held = [], 0, 0
    for size in np.bincount(band, rows):
        merged.append(current)
        held += size
        if held >= min_rows:
            current, held = current + 1, 0
    count = max(current, 1)  # what is left over joins the last full band
    return members(np.minimum(merged, count - 1)[band][place], count)


def aligned(bands: list[Ints], scores: Floats, groupings: Sequence[Ints], min_rows: int) -> list[Ints]:
    """The bands, with each edge that lies under `min_rows` from an edge between groups moved onto it.

    Otherwise the outcomes of the rows between the two edges could be had by subtraction. Each of `groupings`
    numbers every row's group in another table. An edge that would leave a band too small isn't moved to.
    Where groups overlap a little in score, as by a scorecard's rounded points, there is none to move to, so the
    two bands become one.
    """
    order, fixed = np.argsort(scores, kind="stable"), list[int]()
    for groups in groupings:
        for edge in _edges_between(groups[order], scores[order]):
            if all(abs(edge - other) >= min_rows for other in (0, len(scores), *fixed)):
                fixed.append(edge)
    edges = moved = np.cumsum([len(band) for band in bands])[:-1]
    if fixed:
        targets = np.sort(fixed)
        nearest = targets[np.abs(targets - edges[:, None]).argmin(axis=1)]
        moved = np.unique(np.where(np.abs(nearest - edges) < min_rows, nearest, edges))
    for groups in groupings:
        moved = moved[~_nearly_between(groups[order], moved, min_rows)]
    return bands if np.array_equal(moved, edges) else [np.sort(band) for band in np.split(order, moved)]


def _nearly_between(groups: Ints, edges: Ints, min_rows: int) -> Bools:
    """Which edges part the sorted rows as an edge between groups does, except for a few rows."""
    near = np.zeros(len(edges), bool)
    for group in np.unique(groups)[:-1]:
        lower = np.cumsum(groups <= group)
        differing = edges + lower[-1] - 2 * lower[edges - 1]
        near |= (differing > 0) & (differing < min_rows)
    return near


def _edges_between(groups: Ints, scores: Floats) -> list[int]:
    """Where each group starts, among rows sorted by score. Nothing unless the groups are ranges of the score."""
    starts = np.flatnonzero(np.diff(groups)) + 1
    if len(starts) != len(np.unique(groups)) - 1:
        return []
    return [int(at) for at in starts if scores[at - 1] < scores[at]]  # ties stay together


def edges_passed(edges: Floats, values: Floats, *, touching: bool) -> NDArray[np.uint8]:
    """How many of a few edges lie below each value or, with `touching`, at it too. None lies below a blank.

    A binary search guesses wrong at every other step, and takes three times as long.
    """
    passed, passes = np.zeros(len(values), np.uint8), np.greater_equal if touching else np.greater
    for edge in edges:
        passed += passes(values, edge).view(np.uint8)
    return passed
