"""The population stability index between the training rows and the audited rows."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from scipy import special

from audit.arrays import Floats
from audit.methods import intervals
from audit.methods.columns import MISSING, Tally
from audit.results.profiles import Shift

MODERATE, LARGE = 0.10, 0.25
_FALSE_ALARMS = 0.01  # the share of runs on unchanged data in which anything may look moved
MOST_LEVELS = 20
# With fewer rows than this to a bin, PSI is mostly noise and no longer follows a chi-square.
BIN_ROWS = 10

Bins = tuple[list[str], np.ndarray, np.ndarray]  # labels, and the training and audited shares


@dataclass(frozen=True)
class Sizes:
    train: float  # effective rows
    test: float
    min_group: int
    compared: int = 1  # distributions, any of which may look moved by chance


def shift(name: str, train: Tally, test: Tally, sizes: Sizes, redacted: bool = False) -> Shift:
    labels, before, after = (_number_bins if train.numeric and test.numeric else _level_bins)(
        train, test, sizes
    )
    if redacted:
        labels = [f"bin {index + 1}" for index in range(len(labels))]
    before, after = np.append(before, train.missing), np.append(after, test.missing)
    used = before + after > 0
    labels = [label for label, keep in zip([*labels, MISSING], used, strict=True) if keep]
    before, after = before[used], after[used]

    # An empty bin counts as half a row, unless the other side has even less.
    p = np.where(before > 0, before, np.minimum(0.5 / sizes.train, after))
    q = np.where(after > 0, after, np.minimum(0.5 / sizes.test, before))
    logs = np.log(q / p)
    psi = float(((q - p) * logs).sum())
    variance = _variance(q, logs + 1 - p / q) / sizes.test + _variance(p, 1 - logs - q / p) / sizes.train
    scale, freedom = 1 / sizes.train + 1 / sizes.test, len(labels) - 1
    # PSI runs above its chi-square by about one over the rows in a bin.
    excess = 1 + len(labels) / min(sizes.train, sizes.test)
    level = _FALSE_ALARMS / sizes.compared
    noise = scale * excess * float(special.chdtri(freedom, level)) if freedom else 0.0
    p_value = float(special.chdtrc(freedom, _g_statistic(before, after, sizes))) if freedom else 1.0
    band: Literal["stable", "moderate", "large"] = "stable"
    if psi > noise and psi >= MODERATE and p_value < level:
        band = "large" if psi >= LARGE else "moderate"
    return Shift(
        feature=name,
        psi=intervals.divergence(psi, variance, scale * freedom),
        noise=noise,
        p_value=p_value,
        band=band,
        bins=labels,
        train=before.tolist(),
        test=after.tolist(),
    )


def _g_statistic(before: Floats, after: Floats, sizes: Sizes) -> float:
    """The likelihood-ratio test of equal shares, which holds its level far into the tail."""
    pooled = (sizes.train * before + sizes.test * after) / (sizes.train + sizes.test)
    terms = sizes.train * special.rel_entr(before, pooled) + sizes.test * special.rel_entr(after, pooled)
    return max(2 * float(terms.sum()), 0.0)


def _variance(shares: Floats, slopes: Floats) -> float:
    return float((shares * np.square(slopes - (shares * slopes).sum())).sum())


def _number_bins(train: Tally, test: Tally, sizes: Sizes) -> Bins:
    """The training rows' deciles. A value that fills a decile alone gets a bin to itself."""
    cuts: list[tuple[float, bool]] = []  # a value, and whether the bin below includes it
    if train.shares.sum() > 0:
        count = int(np.clip(min(sizes.train, sizes.test) // max(sizes.min_group, BIN_ROWS), 2, 10))
        shares = train.shares / train.shares.sum()
        at = np.searchsorted(np.cumsum(shares), np.arange(1, count) / count - 1e-10)
        heavy = np.flatnonzero(shares >= 1 / count)
        cuts = sorted(
            {(train.values[i], True) for i in [*at, *heavy]} | {(train.values[i], False) for i in heavy}
        )
    edges = np.array([value if closed else np.nextafter(value, -np.inf) for value, closed in cuts])
    before, after = (
        np.bincount(np.searchsorted(edges, side.values), side.shares, len(edges) + 1)
        for side in (train, test)
    )
    return _range_labels(cuts), before, after


def _range_labels(cuts: list[tuple[float, bool]]) -> list[str]:
    if not cuts:
        return ["present"]

    def text(value: float) -> str:
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value + 0.0:.4g}"

    inner = [
        text(low) if low == high else f"{text(low)} to {text(high)}" for (low, _), (high, _) in pairwise(cuts)
    ]
    return [f"{'≤' if cuts[0][1] else '<'} {text(cuts[0][0])}", *inner, f"> {text(cuts[-1][0])}"]


def _level_bins(train: Tally, test: Tally, sizes: Sizes) -> Bins:
    """The levels that are common in both sets together, so that a new level shows; the rest as one."""
    rows: Counter[str] = Counter()
    for side in (train, test):
        rows.update(dict(zip(map(str, side.values), side.rows.tolist(), strict=True)))
    least = max(sizes.min_group, BIN_ROWS / 2 * (sizes.train + sizes.test) / min(sizes.train, sizes.test))
    kept = [level for level, count in rows.most_common(MOST_LEVELS) if count >= least]
    place = {level: index for index, level in enumerate(kept)}
    before, after = (
        np.bincount(
            np.array([place.get(str(level), len(kept)) for level in side.values], dtype=int),
            side.shares,
            len(kept) + 1,
        )
        for side in (train, test)
    )
    return [*kept, "other levels"], before, after
