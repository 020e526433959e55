"""Finds which inputs each encoded column follows from, by changing inputs and seeing which columns change.

Many inputs are changed at once. Each has its own pattern of trials, and no pattern lies within another, so a
column that follows from one input changes in just that input's trials: 6 trials serve 20 inputs, and 15 serve
5,000. A change that the inputs found so far don't account for is traced by walking from one row to the other,
an input at a time.
"""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import combinations, count, islice
from math import comb
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from audit.arrays import Bools, Ints
from audit.errors import InputError
from audit.models.feeder import Feeder
from audit.models.model import Feature
from audit.models.probing import stock
from audit.models.probing.encoding import (
    BY_BATCH,
    Cells,
    Encoder,
    Unlearnable,
    cells_of,
    changes,
    differ,
    picked,
    stacked,
)
from audit.models.probing.kept_values import kept_values
from audit.stats.sampling import evenly_spread
from audit.threads import slices

_TRIAL_ROWS, _TRIAL_CELLS = 512, 200_000
_CALL_ROWS = 16_384  # fewer rows than this share a call, as each call has a cost of its own
_CELLS = 8_000_000  # held at once
_FEW_ROWS = 64
_MOST_WALKS = 64  # in one round
_MOST_ROUNDS = 40
_MOST_PROOFS = 50_000
_RANDOM_TRIALS = 16


class Probe:
    """What is known so far of one member's steps. Raises Unlearnable if they can't be followed."""

    def __init__(self, feeder: Feeder, features: Sequence[Feature], rows: pd.DataFrame, kinds: int) -> None:
        """Learns from rows that it puts together itself. `tried_on` then takes the real ones.

        `kinds` is how many kinds of made-up value go into them.
        """
        self.encode, cells = Encoder(feeder, [feature.name for feature in features]), cells_of(rows)
        self._random = np.random.default_rng(0)
        real = picked(cells, evenly_spread(len(rows), _TRIAL_ROWS // 4))
        first = self.encode(real)
        if differ(first, self.encode(real)):
            raise Unlearnable("The pipeline's steps give the same rows different values each time.")
        self._dense_width = 1 if sparse.issparse(first) else first.shape[1]
        self.own_values = stock.own_values(cells)
        kept = kept_values(feeder.steps, set(self.encode.names))
        made_up = stock.made_up(self.encode, features, cells, self.own_values, kept, kinds)
        self.stock = stock.united(self.own_values, made_up)
        self.needs: Bools = np.zeros((first.shape[1], len(features)), bool)  # (columns, inputs)
        # For a column and one of its inputs, two rows that differ in that input alone and show the need.
        self.proofs: dict[tuple[int, int], Cells] = {}
        self.sample = stacked([real, self._assorted(set(kept.written))])
        self._learn(self.sample)
        self.nonzero: Bools = np.asarray(abs(first).sum(axis=0)).ravel() != 0

    def tried_on(self, rows: pd.DataFrame) -> "Probe":
        """Itself if every row behaves as it expects, and otherwise a probe that knows more."""
        with suppress(InputError):
            return self._tried_on(cells_of(rows))
        # The steps refused a made-up value beside these rows' values, so only real values are tried.
        tame = copy.copy(self)
        tame.stock = self.own_values
        with _mixing_rows():
            found = tame._tried_on(cells_of(rows))
        return self if found is tame else found

    def _tried_on(self, cells: Cells) -> "Probe":
        if len(cells[0]) <= _FEW_ROWS and self._expects(cells):
            return self
        twin = copy.copy(self)
        twin.needs, twin.proofs = self.needs.copy(), dict(self.proofs)
        twin._random = np.random.default_rng(0)
        for chunk in slices(len(cells[0]), max(1, _CELLS // max(len(cells), self._dense_width))):
            twin._learn(picked(cells, chunk))
        return self if np.array_equal(twin.needs, self.needs) else twin

    def _assorted(self, written: set[Any]) -> Cells:
        """Made-up rows that hold every value in stock, so that rare values meet far more often than in real rows.

        A rule in a step's code looks for the values that are `written` there, so half the rows favour those.
        """
        rows = max(min(_TRIAL_ROWS, _TRIAL_CELLS // len(self.stock)), *map(len, self.stock))
        columns = [self._random.permutation(np.resize(values, rows)) for values in self.stock]
        named = [values[[value in written for value in values.tolist()]] for values in self.stock]
        likely = [
            np.concatenate([own, np.resize(values, len(own))]) if len(values) else own
            for own, values in zip(self.own_values, named, strict=True)
        ]
        return stacked([columns, [self._random.choice(values, rows) for values in likely]])

    def _expects(self, cells: Cells) -> bool:
        """Whether a few rows change only as expected. It takes one call, as someone may be waiting for them."""
        rows, (trials, expected) = len(cells[0]), self._planned
        own, random = picked(cells, np.tile(np.arange(rows), len(trials) + 1)), np.random.default_rng(0)
        for values, others, changing in zip(own, self.stock, np.repeat(trials, rows, axis=0).T, strict=True):
            values[rows:][changing] = stock.other_values(random, values[rows:][changing], others)
        encoded = self.encode(own)
        where, columns = changes(encoded[np.arange(len(own[0]) - rows) % rows], encoded[rows:])
        return bool(expected[where // rows, columns].all())

    def _learn(self, cells: Cells) -> None:
        """Adds all that these rows show to `needs`, and plans the trials that `_expects` makes.

        Rows in which a column was seen to mix inputs are tried again, as they may show more of its inputs.
        """
        for _ in range(_MOST_ROUNDS):
            known = set(self.proofs)
            self._settle(cells)
            mixing = self.needs.sum(axis=1) > 1
            new = {id(rows): rows for key, rows in self.proofs.items() if key not in known and mixing[key[0]]}
            if not new:
                break
            cells = stacked(list(new.values())[:_TRIAL_ROWS])
            cells = picked(cells, np.arange(max(_TRIAL_ROWS // 4, len(cells[0]))) % len(cells[0]))
        patterns = _patterns(len(cells))
        trials = np.concatenate([patterns, self._isolating(patterns)])
        self._planned = trials, self._touched(trials)

    def _settle(self, cells: Cells) -> None:
        """Adds to `needs` until every change in these rows is accounted for."""
        usual = self.encode(cells)
        self._require_own_rows(cells, usual)
        patterns = trials = _patterns(len(cells))
        done = patterns[:0]
        for round_ in range(_MOST_ROUNDS):
            trials = np.concatenate([trials, self._isolating(np.concatenate([done, trials]))])
            if not len(trials):
                return
            changed, pairs = self._try(cells, usual, trials)
            if not round_:
                self._read_patterns(changed[: len(patterns)], patterns)
            unexplained = changed & ~self._touched(trials)
            if unexplained.any():
                self._walk(pairs, unexplained)
            failed = unexplained.any(axis=1)
            done, trials = np.concatenate([done, trials[~failed]]), trials[failed]
        raise Unlearnable("The pipeline's steps mix the inputs in too many ways to follow.")

    def _require_own_rows(self, cells: Cells, usual: Any) -> None:
        """Encodes some rows again, in smaller batches and the other way round."""
        some = evenly_spread(len(cells[0]), 2 * _TRIAL_ROWS)[::-1]
        for rows in (some[1:][: len(some) // 3 : 2], some[len(some) // 3 :]):
            if len(rows) and differ(usual[rows], self.encode(picked(cells, rows))):
                raise Unlearnable(BY_BATCH)

    def _touched(self, trials: Bools) -> Bools:
        """(trials, columns): whether the trial changes an input that the column is known to need."""
        return np.asarray(sparse.csr_array(self.needs, dtype=np.float32) @ trials.T.astype(np.float32)).T > 0

    def _isolating(self, planned: Bools) -> Bools:
        """Further trials, so that each column with several inputs sees every other input change without them."""
        sets = np.unique(self.needs[self.needs.sum(axis=1) > 1], axis=0)

        def tested(trial: Bools) -> Bools:
            """(sets, inputs): the inputs that the trial changes while it leaves the whole set as it is."""
            return ~(sets & trial).any(axis=1)[:, None] & trial

        untested, added = ~sets, []
        for trial in planned:
            untested &= ~tested(trial)
        while untested.any():
            spare = ~sets[untested.sum(axis=1).argmax()]
            options = [spare, *(spare & (self._random.random((_RANDOM_TRIALS, len(spare))) < 0.5))]
            added.append(max(options, key=lambda trial: int((untested & tested(trial)).sum())))
            untested &= ~tested(added[-1])
        return np.array(added, bool).reshape(-1, self.needs.shape[1])

    def _try(self, cells: Cells, usual: Any, trials: Bools) -> tuple[Bools, list[tuple[Ints, Cells, Cells]]]:
        """Which columns changed unexpectedly in each trial; and those columns, each with a row before and after."""
        rows, expected = len(cells[0]), self._touched(trials)
        changed, pairs = np.zeros_like(expected), []
        most = min(_CALL_ROWS, _CELLS // max(len(cells), self._dense_width)) // rows
        for batch in slices(len(trials), max(1, most)):
            tables = [
                [
                    stock.other_values(self._random, values, others) if changing else values
                    for values, others, changing in zip(cells, self.stock, trial, strict=True)
                ]
                for trial in trials[batch]
            ]
            encoded = self.encode(stacked(tables) if tables[1:] else tables[0])
            for at, table in enumerate(tables):
                trial = batch.start + at
                where, columns = changes(usual, encoded[at * rows : (at + 1) * rows], ~expected[trial])
                columns, first = np.unique(columns, return_index=True)
                changed[trial, columns] = True
                pairs.append((columns, picked(cells, where[first]), picked(table, where[first])))
        return changed, pairs

    def _read_patterns(self, changed: Bools, patterns: Bools) -> None:
        """A column with no known input that changed in exactly one input's trials follows from that input."""
        weights = 1 << np.arange(len(patterns))
        inputs = pd.Index(weights @ patterns).get_indexer(weights @ changed)
        found = np.flatnonzero((inputs >= 0) & ~self.needs.any(axis=1))
        self.needs[found, inputs[found]] = True

    def _walk(self, pairs: list[tuple[Ints, Cells, Cells]], unexplained: Bools) -> None:
        """Finds the inputs behind changes that `needs` doesn't account for.

        A walk turns a row before a trial into the row after it, one input at a time. A column that changes at
        some step of the walk needs that step's input.
        """
        width, starts, ends = self.needs.shape[1], [], []
        most = np.clip(_CELLS // ((width + 1) * max(width, self._dense_width)), 1, _MOST_WALKS)
        for (columns, before, after), wanted in zip(pairs, unexplained, strict=True):
            chosen = np.flatnonzero(wanted[columns])
            chosen = chosen[evenly_spread(len(chosen), -(-most // unexplained.any(axis=1).sum()))]
            starts.append(picked(before, chosen))
            ends.append(picked(after, chosen))
        start, end = (picked(stacked(side), slice(most)) for side in (starts, ends))
        step = np.arange(width + 1)
        walks = [np.where(step > at, end[at][:, None], start[at][:, None]).ravel() for at in range(width)]
        encoded = self.encode(walks)
        rows, columns = changes(encoded[:-1], encoded[1:])
        within = rows % (width + 1) < width  # and not from the end of one walk to the start of the next
        rows, columns = rows[within], columns[within]
        inputs = rows % (width + 1)
        if self.needs[columns, inputs].all():  # the change doesn't happen again in another batch
            raise Unlearnable(BY_BATCH)
        self.needs[columns, inputs] = True
        pair_at = cache(lambda row: picked(walks, np.array([row, row + 1])))
        for row, column, changed in islice(zip(rows, columns, inputs, strict=True), _MOST_PROOFS):
            if (column, changed) not in self.proofs:
                self.proofs[column, changed] = pair_at(row)


def first_probe(feeder: Feeder, features: Sequence[Feature], rows: pd.DataFrame) -> Probe:
    """Steps may take each made-up value and still refuse some together. Then tamer ones are tried, or none."""
    for kinds in (stock.ALL_KINDS, stock.TAME_KINDS):
        with suppress(InputError):
            return Probe(feeder, features, rows, kinds)
    with _mixing_rows():
        return Probe(feeder, features, rows, 0)


@contextmanager
def _mixing_rows() -> Iterator[None]:
    """Takes an error in the steps to be caused by the trial rows. If real rows fail too, scoring them will say so."""
    try:
        yield
    except InputError as error:
        kind = type(error.__cause__ or error).__name__  # its message may quote someone's value
        raise Unlearnable(
            f"The pipeline's steps fail on rows that mix several rows' values ({kind})."
        ) from error


def _patterns(inputs: int) -> Bools:
    """(trials, inputs): the fewest trials in which each input changes in its own half of them."""
    trials = next(size for size in count(1) if comb(size, (size + 1) // 2) >= inputs)
    patterns = np.zeros((trials, inputs), bool)
    for at, chosen in enumerate(islice(combinations(range(trials), (trials + 1) // 2), inputs)):
        patterns[list(chosen), at] = True
    return patterns
