"""The bins in which the training rows and the audited rows are compared."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from audit.arrays import Floats
from audit.sections.data.tallies import Tally
from audit.stats.dates import to_text
from audit.stats.psi import BIN_ROWS
from audit.stats.special_codes import code_name

MOST_LEVELS = 20
# Values this close, relative to their size, are one value stored in two precisions. A score is computed from
# several such values, so it moves further.
_STORAGE, _COMPUTED = 2.0**-23, 1e-5
_FEWEST_NEW = 3  # the training rows miss a rare level or two by chance, and all its rows are then new
_UNNAMED, _OTHER, _NEW = "a rare level", "other levels", "new levels"

Bins = tuple[list[str], np.ndarray, np.ndarray]  # labels, and the training and audited shares


@dataclass(frozen=True)
class Sizes:
    train: float  # effective rows
    test: float
    min_group: int
    compared: int = 1  # distributions, any of which may look moved by chance


def coded_bins(train: Tally, test: Tally, sizes: Sizes, computed: bool, codes: Collection[float]) -> Bins:
    """The bins of the amounts, and then one for each code that enough rows of either set have."""
    sides = train, test
    named = [c for c in codes if max(side.rows[side.values == c].sum() for side in sides) >= sizes.min_group]

    def amounts(side: Tally) -> Tally:
        kept = ~np.isin(side.values, named)
        return replace(side, values=side.values[kept], rows=side.rows[kept], shares=side.shares[kept])

    uncoded = 1 - train.shares[np.isin(train.values, named)].sum()
    labels, *shares = _number_bins(amounts(train), amounts(test), sizes, computed, uncoded)
    before, after = (
        np.append(binned, [side.shares[side.values == code].sum() for code in named])
        for side, binned in zip(sides, shares, strict=True)
    )
    return [*labels, *map(code_name, named)], before, after


def _number_bins(train: Tally, test: Tally, sizes: Sizes, computed: bool, uncoded: float) -> Bins:
    """The training rows' deciles. A value that fills a decile alone gets a bin to itself.

    `uncoded` is the share of the training rows that hold no special code.
    """
    crowd = train.crowd(sizes.min_group)
    cuts: list[tuple[float, bool]] = []  # a value, and whether the bin below includes it
    if train.shares.sum() > 0 and crowd.span:
        # Where most rows hold a code, the few amounts can fill only a few bins.
        count = int(np.clip(min(sizes.train, sizes.test) * uncoded // max(sizes.min_group, BIN_ROWS), 2, 10))
        shares = train.shares / train.shares.sum()
        at = np.searchsorted(np.cumsum(shares), np.arange(1, count) / count - 1e-10)
        heavy = np.flatnonzero(shares >= 1 / count)
        values = np.clip(train.values, *crowd.span)
        cuts = sorted({(values[i], True) for i in [*at, *heavy]} | {(values[i], False) for i in heavy})
    edges = np.maximum.accumulate([_edge(value, closed, crowd.values, computed) for value, closed in cuts])
    before, after = (
        np.bincount(np.searchsorted(edges, side.values), side.shares, len(edges) + 1)
        for side in (train, test)
    )
    texts = [(to_text if train.dated else _number_text)(crowd.rounded(value)) for value, _ in cuts]
    return _range_labels(texts, first_closed=bool(cuts) and cuts[0][1]), before, after


def _edge(value: float, closed: bool, seen: Floats, computed: bool) -> float:
    """A bin's edge, just past the value, so that the same value stored in another precision falls in the same bin."""
    slack = _COMPUTED * max(abs(seen[0]), abs(seen[-1])) if computed else _STORAGE * abs(value)
    gaps = np.abs(seen - value)
    slack = min(slack, gaps[gaps > 1e-12 * abs(value)].min(initial=np.inf) / 4)
    return value + slack if closed else float(np.nextafter(value - slack, -np.inf))


def _number_text(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value + 0.0:.4g}"


def _range_labels(texts: list[str], first_closed: bool) -> list[str]:
    if not texts:
        return ["present"]
    inner = [low if low == high else f"{low} to {high}" for low, high in pairwise(texts)]
    return [f"{'≤' if first_closed else '<'} {texts[0]}", *inner, f"> {texts[-1]}"]


def level_bins(train: Tally, test: Tally, sizes: Sizes) -> Bins:
    """Bins for categories: one for each common level, one for the other known levels, and one for new levels."""
    old, now = (
        Counter(dict(zip(map(str, side.values), side.rows.tolist(), strict=True))) for side in (train, test)
    )
    least = max(sizes.min_group, BIN_ROWS / 2 * (sizes.train + sizes.test) / min(sizes.train, sizes.test))
    kept = [level for level, count in (old + now).most_common(MOST_LEVELS) if count >= least]
    # The two sets may hold the same people, so a level is named only if one set alone has enough rows.
    names = [level if max(old[level], now[level]) >= sizes.min_group else _UNNAMED for level in kept]
    place = {level: index for index, level in enumerate(kept)}

    def shares(side: Tally, levels: Counter[str], new_at: int) -> Floats:
        """A level that isn't kept counts as new if exactly `new_at` training rows have it."""
        bins = [place.get(level, len(kept) + (old[level] == new_at)) for level in levels]
        return np.bincount(np.array(bins, dtype=int), side.shares, len(kept) + 2).astype(float)

    # Even unchanged data has some new levels. Their expected share is that of the training rows whose level
    # occurs only once (the Good-Turing estimate), so only a larger share is drift.
    before, after = shares(train, old, new_at=1), shares(test, now, new_at=0)
    if after[-1] > before[-1] and len(now.keys() - old.keys()) >= _FEWEST_NEW:
        return [*names, _OTHER, _NEW], before, after
    before[-2], after[-2] = before[-2:].sum(), after[-2:].sum()
    return [*names, _OTHER], before[:-1], after[:-1]
