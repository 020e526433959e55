"""Ranks, with one rule for ties in each."""

import numpy as np

from audit.arrays import Floats, Ints


def centred_ranks(place: Ints, mass: Floats) -> Floats:
    """From -0.5 to 0.5, by each row's mass. Tied rows share their middle rank.

    `place` is each row's position among the distinct values, as `np.unique` gives it.
    """
    tied = np.bincount(place, mass) / mass.sum()
    return np.asarray(np.cumsum(tied) - tied / 2 - 0.5)[place]


def ranks_of(values: Floats) -> Ints:
    """From 1 for the largest; equal values share the better rank."""
    return np.searchsorted(np.sort(-values), -values) + 1
