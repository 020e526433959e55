"""SHAP values from a model's outputs alone, within a budget of model calls for each row.

The values against a background are the mean of those against each background row. Where the budget allows, every
subset of the features is tried. Otherwise the values are estimated from walks. A walk turns a background row into
the explained row one feature at a time, in a random order and then in the reverse order, and credits each feature
with the changes that it made (Mitchell et al., 2022, "Sampling permutations for Shapley value estimation").
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import comb

from audit import progress
from audit.arrays import Bools, Floats, Ints
from audit.models.mixed_rows import Mixer
from audit.models.routes.route import RowFunction
from audit.threads import slices

CALLS = 30_000  # rows that the model may score for each row estimated
_ENUMERATED_CALLS = 24_000
_ALWAYS_ENUMERATED = 6  # features
# Two walks from each row of the default background. With fewer than 24, standard errors are too unreliable.
_USUAL_WALKS, _FEWEST_WALKS = 200, 24
_BATCH_CELLS = 2_000_000
# Of the largest score. A row's place in a batch can change it by this much, which is no credit to any feature.
_ROUNDING = 2e-15


class Estimates(NamedTuple):
    values: Floats  # (rows, features)
    base: float
    error: Floats  # the values' standard errors
    group_error: Floats  # (rows, groups): those of their sums


class _Game:
    """Scores rows that have some values from one row, and the rest from a background row."""

    def __init__(self, score: RowFunction, row: pd.DataFrame, background: pd.DataFrame, used: Bools) -> None:
        self._score, self._mixer = score, Mixer(pd.concat([background, row], ignore_index=True))
        # (background rows, features): whether changing the one value for the other can change the score.
        self.differs: Bools = self._mixer.unlike_last() & used

    def scores(self, starts: Ints, own: Bools) -> Floats:
        """`own` is (features, rows): true where the explained row's value replaces that of the row in `starts`."""

        def mix(values: NDArray[Any], columns: Ints) -> NDArray[Any]:
            mixed = _columns(values, starts)
            np.copyto(mixed, values[:, -1:], where=own[columns])
            return mixed

        return self._score(self._mixer.mixed(mix))

    def in_batches(self, count: int, work: Callable[[slice], Floats]) -> Floats:
        """`work` on parts of `count` mixed rows, joined up again."""
        return np.concatenate([work(part) for part in slices(count, _BATCH_CELLS // self.differs.shape[1])])

    def walked(self, starts: Ints, orders: Ints) -> Floats:
        """(walks, features, outputs): each feature's credit on a walk from each of `starts`."""
        starts, orders = np.tile(starts, 2), np.concatenate([orders, orders[:, ::-1]])
        differs = self.differs[starts]
        # The step at which each feature changes, counted from 1. Equal values need no step.
        steps = np.empty(orders.shape, np.int16)
        np.put_along_axis(steps, orders, np.take_along_axis(differs, orders, axis=1).cumsum(axis=1), axis=1)
        lengths = differs.sum(axis=1) + 1
        firsts, walk = lengths.cumsum() - lengths, np.repeat(np.arange(len(starts)), lengths)
        taken, by_feature = (np.arange(len(walk)) - firsts[walk]).astype(np.int16), steps.T.copy()
        scores = self.in_batches(
            len(walk),
            lambda at: self.scores(starts[walk[at]], _columns(by_feature, walk[at]) <= taken[at]),
        )
        after = firsts[:, None] + steps
        credits = scores[after] - scores[after - differs]
        credits[np.abs(credits) <= _ROUNDING * np.abs(scores).max()] = 0.0
        return np.asarray(credits.reshape(2, -1, *credits.shape[1:]).mean(axis=0))

    def enumerated(self) -> Floats:
        """(features, outputs): the Shapley values, from every subset of the features that differ."""
        players = np.flatnonzero(self.differs.any(axis=0))
        bits = np.zeros(self.differs.shape[1], np.int64)
        bits[players] = 1 << np.arange(len(players))
        subsets = np.arange(1 << len(players))
        # Subsets that differ only in features where the two rows agree make the same row, which is scored once.
        same_as = subsets & (self.differs @ bits)[:, None]
        starts, tried = np.nonzero(same_as == subsets)
        found = self.in_batches(
            len(starts), lambda at: self.scores(starts[at], bits[:, None] & tried[at] > 0)
        )
        scores = np.empty((*same_as.shape, found.shape[1]))
        scores[starts, tried] = found
        worth = np.take_along_axis(scores, same_as[..., None], axis=1).mean(axis=0)
        sizes, values = (
            (subsets[:, None] & bits[players] > 0).sum(axis=1),
            np.zeros((len(bits), found.shape[1])),
        )
        for player in players:
            without = subsets[subsets & bits[player] == 0]
            weights = 1 / (len(players) * comb(len(players) - 1, sizes[without]))
            values[player] = (weights[:, None] * (worth[without | bits[player]] - worth[without])).sum(axis=0)
        return values


class _Calls:
    """What enumerating and estimating share. `used` is false for a feature that the model is known to ignore."""

    def __init__(self, score: RowFunction, background: pd.DataFrame, used: Bools) -> None:
        self._score, self._background, self._used = score, background, used

    @cached_property
    def _background_scores(self) -> Floats:
        return self._score(self._background)

    def _game(self, X: pd.DataFrame, row: int) -> _Game:
        """Each row has calls of its own, so that not even its rounding depends on which rows come with it."""
        return _Game(self._score, X.iloc[[row]], self._background, self._used)


class Enumerator(_Calls):
    @staticmethod
    def affordable(background_rows: int, features: int) -> bool:
        return features <= _ALWAYS_ENUMERATED or background_rows * 2**features <= _ENUMERATED_CALLS

    def __call__(self, X: pd.DataFrame, output: int) -> tuple[Floats, float]:
        values = np.empty(X.shape)
        for row in range(len(X)):
            values[row] = self._game(X, row).enumerated()[:, output]
            progress.advance(row + 1, len(X))
        return values, float(self._background_scores[:, output].mean())


class Estimator(_Calls):
    """Every row takes the same walks, so that two similar rows get similar values."""

    def __init__(self, score: RowFunction, background: pd.DataFrame, used: Bools, seed: int) -> None:
        super().__init__(score, background, used)
        affordable = max(CALLS // (2 * (int(used.sum()) + 1)), _FEWEST_WALKS)
        walks = min(max(2 * len(background), _USUAL_WALKS), affordable)
        self._seed, random = seed, np.random.default_rng(seed)
        # Some walks start from a row already visited, to show how much the order matters. Fewer need to if most
        # rows go unvisited, as the spread between rows then shows most of the error.
        visits = walks * 7 // 8 if 2 * walks <= len(background) else walks * 3 // 4
        self._visited = random.permutation(len(background))[:visits]
        self._visit = np.arange(walks) % len(self._visited)  # each walk's place in `_visited`
        self._orders = _orders(random, walks, len(used))

    def __call__(self, X: pd.DataFrame, output: int) -> tuple[Floats, float]:
        return self.estimate(X, output)[:2]

    def estimate(self, X: pd.DataFrame, output: int, groups: Sequence[Sequence[int]] = ()) -> Estimates:
        values, error, group_error = np.empty(X.shape), np.empty(X.shape), np.empty((len(X), len(groups)))
        for row in range(len(X)):
            credits = self._game(X, row).walked(self._visited[self._visit], self._orders)[..., output]
            if len(self._visited) < len(self._background):
                credits = self._corrected(credits, output)
            values[row], parts = self._mean(credits)
            error[row] = np.linalg.norm(parts, axis=0)
            group_error[row] = [np.linalg.norm(parts[:, list(group)].sum(axis=1)) for group in groups]
            progress.advance(row + 1, len(X))
        return Estimates(values, float(self._background_scores[:, output].mean()), error, group_error)

    def _mean(self, credits: Floats) -> tuple[Floats, Floats]:
        """The mean over the background, and parts whose squares add up to its variance.

        This is two-stage sampling: first of background rows, without replacement, and then of orders. The parts
        are linear in the credits, so a sum of features has the sum of their parts.
        """
        rows, counts = len(self._visited), np.bincount(self._visit)
        means = np.zeros((rows, credits.shape[1]))
        np.add.at(means, self._visit, credits)
        means /= counts[:, None]
        mean, share = means.mean(axis=0), rows / len(self._background)
        between = (1 - share) / (rows * max(rows - 1, 1))
        within = share * np.mean(1 / counts) / (rows * (len(credits) - rows))
        parts = [np.sqrt(between) * (means - mean), np.sqrt(within) * (credits - means[self._visit])]
        return mean, np.concatenate(parts)

    def _corrected(self, credits: Floats, output: int) -> Floats:
        """Takes out the luck of which background rows were visited, with their own credits as control variates.

        The credits then add up to the output less the whole background's mean, and are exact if the model is additive.
        """
        own = self._background_credits[..., output]
        totals, starts = own.sum(axis=1), self._visited[self._visit]
        visited = own[starts] - own[starts].mean(axis=0)
        slope = -(visited * credits).sum() / spread if (spread := np.square(visited).sum()) else 1.0
        slope = np.clip(slope, 0.0, 2.0)  # nearly equal visited rows would give a wild one
        # What that slope leaves of a row's total is shared as the features share the background's variance.
        shares = (own * totals[:, None]).sum(axis=0) / (np.square(totals).sum() or 1.0)
        return np.asarray(credits + slope * own[starts] + (1 - slope) * totals[starts, None] * shares)

    @cached_property
    def _background_credits(self) -> Floats:
        """(background rows, features, outputs), less their mean: from one walk each to a row of middling score."""
        count, features = self._background.shape
        middle = int(np.argsort(self._background_scores[:, 0], kind="stable")[count // 2])
        game, random = self._game(self._background, middle), np.random.default_rng([self._seed, 1])
        parts = [np.arange(count)[part] for part in slices(count, len(self._orders))]
        credits = np.concatenate([game.walked(rows, _orders(random, len(rows), features)) for rows in parts])
        return np.asarray(credits.mean(axis=0) - credits)


def _columns(values: NDArray[Any], picks: Ints) -> NDArray[Any]:
    """`values[:, picks]`, several times as fast where the picks come in runs."""
    firsts = np.flatnonzero(np.diff(picks, prepend=-1))
    return np.repeat(values[:, picks[firsts]], np.diff(firsts, append=len(picks)), axis=1)


def _orders(random: np.random.Generator, count: int, features: int) -> Ints:
    return random.permuted(np.tile(np.arange(features), (count, 1)), axis=1)
