"""The form in which a route gives SHAP interaction values. It lists only the pairs that can interact."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit.arrays import Bools, Floats, Ints


class PairTerms(NamedTuple):
    """Two players have their whole interaction, of which `shap` puts half on each side of its diagonal.

    A player paired with itself has its SHAP value. Whatever isn't listed is zero.
    """

    pairs: Ints  # (pairs, 2): players' positions, the lower first, with no pair twice
    values: Callable[[pd.DataFrame, int], Floats]  # takes rows and an output; gives (pairs, rows)

    @property
    def alone(self) -> Bools:
        """Which entries pair a player with itself."""
        return np.equal(*self.pairs.T)


def without_pairs(shap: Callable[[pd.DataFrame, int], tuple[Floats, float]], players: int) -> PairTerms:
    """The terms of a model in which nothing interacts."""
    return PairTerms(np.arange(players).repeat(2).reshape(-1, 2), lambda X, output: shap(X, output)[0].T)


def added_terms(parts: Sequence[PairTerms]) -> PairTerms:
    """The terms of a sum of models that have the same players."""
    pairs, places = np.unique(np.concatenate([part.pairs for part in parts]), axis=0, return_inverse=True)
    by_part = np.split(places.ravel(), np.cumsum([len(part.pairs) for part in parts])[:-1])

    def values(X: pd.DataFrame, output: int) -> Floats:
        total = np.zeros((len(pairs), len(X)))
        for part, place in zip(parts, by_part, strict=True):
            total[place] += part.values(X, output)
        return total

    return PairTerms(pairs, values)
