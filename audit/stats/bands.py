"""Rows in bands of about equal weight, by their scores."""

import numpy as np
from numpy.typing import NDArray

from audit.arrays import Floats, Ints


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


def aligned(bands: list[Ints], scores: Floats, groups: Ints, min_rows: int) -> list[Ints]:
    """The bands, with each edge that lies under `min_rows` from an edge between `groups` moved onto it.

    Otherwise the rows between the two edges could be had by subtraction. Groups that aren't ranges of the score
    have no such edges.
    """
    order = np.argsort(scores, kind="stable")
    fixed = np.flatnonzero(np.diff(groups[order])) + 1
    if len(fixed) != len(np.unique(groups)) - 1:
        return bands
    fixed = fixed[scores[order[fixed - 1]] < scores[order[fixed]]]  # ties stay together
    edges = np.cumsum([len(band) for band in bands])[:-1]
    if not len(fixed):
        return bands
    nearest = fixed[np.abs(fixed - edges[:, None]).argmin(axis=1)]
    moved = np.unique(np.where(np.abs(nearest - edges) < min_rows, nearest, edges))
    return [np.sort(band) for band in np.split(order, moved)]


def edges_passed(edges: Floats, values: Floats, *, touching: bool) -> NDArray[np.uint8]:
    """How many of a few edges lie below each value or, with `touching`, at it too. None lies below a blank.

    A binary search guesses wrong at every other step, and takes three times as long.
    """
    passed, passes = np.zeros(len(values), np.uint8), np.greater_equal if touching else np.greater
    for edge in edges:
        passed += passes(values, edge).view(np.uint8)
    return passed
