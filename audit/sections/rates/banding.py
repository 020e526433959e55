"""A feature's ranges or levels, none of which stands for too few rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.results.numbers import value
from audit.sections.weak_spots.binning import BINS, Binned, Run, binned
from audit.stats.bands import bands_of, members
from audit.stats.columns import MISSING
from audit.stats.dates import to_days, to_text

_RANGES, _LEVELS = 10, 11


class FeatureBand(NamedTuple):
    name: str
    tick: str
    rows: Ints
    ordered: bool = False


def feature_bands(
    column: pd.Series, mass: Floats, codes: list[float], least: int, is_date: bool
) -> list[FeatureBand]:
    """Ranges of about equal exposure, and then single levels. `codes` are the feature's special codes."""
    fine = binned(pd.Series(np.floor(to_days(column))) if is_date else column, codes, least)
    show = _as_date if is_date else _as_number
    ranged, bands = np.flatnonzero(fine.bins < fine.ranges), []
    if len(ranged):
        # A short scale keeps each of its values, however little exposure some have.
        sizes = mass[ranged] if fine.ranges > _RANGES else 1 / np.bincount(fine.bins)[fine.bins[ranged]]
        parts = bands_of(fine.bins[ranged].astype(float), sizes, _RANGES, least)
        lasts = [int(fine.bins[ranged[part]].max()) for part in parts[:-1]] + [fine.ranges - 1]
        firsts = [0, *(last + 1 for last in lasts[:-1])]
        bands = [
            _range(fine, Run(0, first, last), ranged[part], show)
            for first, last, part in zip(firsts, lasts, parts, strict=True)
        ]
    by_bin = members(fine.bins.astype(np.int64), BINS)[fine.ranges :]
    names = [MISSING if level is None else level for level in fine.levels]
    levels = [FeatureBand(name, name, rows) for name, rows in zip(names, by_bin, strict=False)]
    levels.sort(key=lambda band: -mass[band.rows].sum())
    return with_the_rest([*bands, *levels[: 3 if bands else _LEVELS]], len(column), least)


def _as_number(number: float) -> str:
    return value(number, 10)


def _as_date(days: float) -> str:
    return to_text(days)


def _range(fine: Binned, run: Run, rows: Ints, show: Callable[[float], str]) -> FeatureBand:
    sole, condition = fine.sole_values[run.first], fine.condition(run)
    low, high = (None if end is None else show(end) for end in (condition.low, condition.high))
    if run.first == run.last and np.isfinite(sole):
        return FeatureBand(show(sole), show(sole), rows, ordered=True)
    ends = [f"above {low}" if low else "", f"at most {high}" if high else ""]
    tick = f"≤ {high}" if high else f"> {low}" if low else "filled in"
    return FeatureBand(" but ".join(filter(None, ends)) or tick, tick, rows, ordered=True)


def with_the_rest(bands: list[FeatureBand], count: int, least: int) -> list[FeatureBand]:
    """The bands of at least `least` rows, and one for all the other rows.

    If those are too few, they join the largest band, since the total less the bands would give them away.
    """
    bands, rest = [band for band in bands if len(band.rows) >= least], np.ones(count, dtype=bool)
    for band in bands:
        rest[band.rows] = False
    if rest.sum() >= least:
        return [*bands, FeatureBand("all others", "others", np.flatnonzero(rest))]
    if rest.any() and bands:
        at = max(range(len(bands)), key=lambda at: len(bands[at].rows))
        rows = np.union1d(bands[at].rows, np.flatnonzero(rest))
        bands[at] = bands[at]._replace(name=f"{bands[at].name}, and a few other rows", rows=rows)
    return bands
