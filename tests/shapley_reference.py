"""Shapley values straight from their definition, one coalition at a time."""

from itertools import product
from math import factorial

import numpy as np
import pandas as pd


def enumerate_shapley(worth, players):
    """`worth` takes a tuple of booleans, one for each player."""
    worths = {coalition: worth(coalition) for coalition in product([False, True], repeat=players)}
    values = np.zeros(players)
    for coalition, without in worths.items():
        size = sum(coalition)
        for player in np.flatnonzero(np.logical_not(coalition)):
            joined = (*coalition[:player], True, *coalition[player + 1 :])
            values[player] += factorial(size) * factorial(players - size - 1) * (worths[joined] - without)
    return values / factorial(players)


def enumerate_interactions(worth, players):
    """As `shap` lays them out: half of a pair on each side, and the rest of each value on the diagonal."""
    worths = {coalition: worth(coalition) for coalition in product([False, True], repeat=players)}
    values = np.zeros((players, players))
    for first in range(players):

        def gain(others, first=first):
            before, after = others[:first], others[first:]
            return worths[(*before, True, *after)] - worths[(*before, False, *after)]

        # A pair's interaction is one player's Shapley value in the game of what the other adds.
        values[first] = np.insert(enumerate_shapley(gain, players - 1), first, 0) / 2
    return values + np.diag(enumerate_shapley(worths.get, players) - values.sum(axis=1))


def interventional_shapley(output, row, background):
    """Through a model's own `output`, for a one-row frame, with one call for all coalitions."""
    coalitions = list(product([False, True], repeat=row.shape[1]))
    both = pd.concat([row, background])
    behind = np.tile(np.arange(1, len(both)), len(coalitions))
    chosen = np.repeat(coalitions, len(background), axis=0)
    mixed = {
        name: both[name].iloc[np.where(chosen[:, at], 0, behind)].reset_index(drop=True)
        for at, name in enumerate(row)
    }
    means = np.asarray(output(pd.DataFrame(mixed)), float).reshape(len(coalitions), -1).mean(axis=1)
    return enumerate_shapley(dict(zip(coalitions, means, strict=True)).get, row.shape[1])
