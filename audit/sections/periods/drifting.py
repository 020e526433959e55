"""The score's PSI in each period, the feature that moved most, and the jumps among them."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from audit import threads
from audit.arrays import Ints
from audit.data.scored import weights
from audit.results.base import Estimate
from audit.sections.codes import special_codes
from audit.sections.periods.apart import Apart
from audit.sections.periods.dating import Calendar, follows_the_date
from audit.sections.periods.result import Departure
from audit.sections.periods.shifts import PeriodShares, bin_count, bins_of
from audit.sections.results import Results
from audit.sections.subject import Subject
from audit.stats.psi import FEWEST_ROWS

_SIGNIFICANT = 0.005  # for the score, and for all the features together
_MOST_ROWS, _MOST_CELLS = 200_000, 20_000_000
_MOST_FEATURES = 3  # that are named in one period

Examined = dict[str, tuple[PeriodShares, Apart]]  # by feature


@dataclass
class PeriodDrift:
    """By period's name. One with too few rows has no entry."""

    score_psi: dict[str, Estimate] = field(default_factory=dict)
    moved_most: dict[str, tuple[str, float]] = field(default_factory=dict)
    departures: list[Departure] = field(default_factory=list)
    ever_moving: list[str] = field(default_factory=list)


def period_drift(subject: Subject, results: Results, calendar: Calendar) -> PeriodDrift:
    test, found = subject.test, PeriodDrift()
    left_out = {*subject.date_features, *results.model.dropped, subject.config.data.date}
    features = [name for name in test.data.X if name not in left_out]
    most = min(_MOST_ROWS, max(_MOST_CELLS // max(len(features), 1), 10_000))
    rows = subject.capped("Drift by period", np.flatnonzero(calendar.codes >= 0), most)
    large = np.bincount(calendar.codes[rows]) >= max(FEWEST_ROWS, subject.config.report.min_group)
    if large.sum() < 2:
        return found
    rows = rows[large[calendar.codes[rows]]]
    names = [name for name, kept in zip(calendar.names, large, strict=False) if kept]
    periods, weight = (np.cumsum(large) - 1)[calendar.codes[rows]], weights(test.data)[rows]
    sizes = np.square(np.bincount(periods, weight)) / np.bincount(periods, np.square(weight))
    count, codes = bin_count(sizes), subject.once(special_codes)

    by_class = test.policy.task == "multiclass" and test.decided is not None
    scores = (
        pd.Series(np.asarray(test.decided)[rows], dtype=object) if by_class else pd.Series(test.order[rows])
    )
    shares = PeriodShares.of(bins_of(scores, (), count), periods, weight, sizes)
    apart = shares.apart(_SIGNIFICANT)
    found.score_psi = dict(zip(names, shares.estimates(apart.reference), strict=True))
    found.departures = _jumps(shares, apart, names, None)

    def examine(name: str) -> tuple[PeriodShares, Apart] | None:
        bins = bins_of(test.data.X[name].iloc[rows], codes.get(name, ()), count)
        shares = PeriodShares.of(bins, periods, weight, sizes)
        apart = shares.apart(_SIGNIFICANT / len(features))
        return None if _always_moves(apart, bins, calendar.days[rows]) else (shares, apart)

    examined = dict(zip(features, threads.spread_by_column(examine, features, len(rows)), strict=True))
    found.ever_moving = [name for name, each in examined.items() if not each]
    if steady := {name: each for name, each in examined.items() if each}:
        found.moved_most = _moved_most(steady, names)
        found.departures += _feature_jumps(steady, names)
    return found


def _moved_most(features: Examined, periods: list[str]) -> dict[str, tuple[str, float]]:
    """For each period, the feature with the largest PSI, and that PSI."""
    psi = pd.DataFrame(
        {name: shares.psi(apart.reference) for name, (shares, apart) in features.items()}, periods
    )
    top = psi.round(10).idxmax(axis=1)
    return {period: (name, float(psi.loc[period, name])) for period, name in top.items()}


def _feature_jumps(features: Examined, periods: list[str]) -> list[Departure]:
    """The few largest in each period."""
    jumps = [jump for name, each in features.items() for jump in _jumps(*each, periods, name)]
    by_period: dict[str, list[Departure]] = {name: [] for name in periods}
    for jump in sorted(jumps, key=lambda jump: -round(jump.value, 10)):
        by_period[jump.name].append(jump)
    return [jump for own in by_period.values() for jump in own[:_MOST_FEATURES]]


def _always_moves(apart: Apart, bins: Ints, days: Ints) -> bool:
    """Whether at most a quarter of the periods are alike, or the date settles the value."""
    unsettled = len(apart.found) > 3 and apart.reference.sum() <= len(apart.found) / 4
    return bool(apart.found.any() and (unsettled or follows_the_date(bins, days)))


def _jumps(shares: PeriodShares, apart: Apart, names: list[str], feature: str | None) -> list[Departure]:
    psi = shares.psi(apart.reference)
    return [
        Departure(
            name=names[at],
            periods=[names[at]],
            kind="score" if feature is None else "feature",
            feature=feature,
            value=psi[at],
            size=apart.sizes[at],
            p_value=apart.p_values[at],
        )
        for at in np.flatnonzero(apart.found)
    ]
