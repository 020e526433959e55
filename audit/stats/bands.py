"""Rows in bands of about equal weight, by their scores."""

import numpy as np

from audit.arrays import Floats, Ints


def members(codes: Ints, count: int) -> list[Ints]:
    """The positions that hold each code from 0 to `count` - 1."""
    order = np.argsort(codes.astype(np.min_scalar_type(count)), kind="stable")
    return np.split(order, np.cumsum(np.bincount(codes, minlength=count))[:-1])


def bands_of(scores: Floats, weight: Floats, most: int, min_rows: int) -> list[Ints]:
    """Rows in bands of about equal weight, lowest scores first. Ties stay together, and no band is tiny."""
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
