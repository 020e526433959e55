"""How well each feature predicts the outcome alone, without the model."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.data.scored import measurable
from audit.results.base import Estimate
from audit.sections.importance.result import Alone
from audit.sections.subject import ModelSubject
from audit.stats import intervals
from audit.stats.bands import edges_passed
from audit.stats.columns import is_number
from audit.stats.dates import to_days
from audit.stats.outcomes import Outcomes
from audit.stats.ties import significant

_MOST_ROWS = 20_000
_FEWEST_ROWS, _FEWEST_OF_A_CLASS = 100, 15
_MOST_BINS, _BIN_ROWS = 20, 25
_FOLDS = 5
_PRIOR_ROWS = 5  # a bin's mean is drawn towards the overall mean as if by so many rows
_RELATED = 0.5  # the correlation of two features' predictions


class _Order(NamedTuple):
    """The rows' ranks. Where they go by cell they are kept so, since each feature has an order for each class."""

    ranks: Floats
    cells: Ints | None = None

    @property
    def by_row(self) -> Floats:
        return self.ranks if self.cells is None else self.ranks[self.cells]


def predicting_alone(subject: ModelSubject) -> list[Alone]:
    """From the strongest feature down. Empty where too few audited rows have a label."""
    at = subject.capped("Each feature alone", np.flatnonzero(measurable(subject.test.data)), _MOST_ROWS)
    rows = subject.test.outcomes(at)
    targets = _targets(rows) if rows and not rows.policy.why_unjudged else []
    if not rows or not targets:
        return []
    folds = np.random.default_rng(subject.config.seed).permutation(len(at)) % _FOLDS
    mass = rows.weight * rows.exposure
    excesses = [y - rows.exposure * (rows.weight * y).sum() / mass.sum() for y in targets]
    perfect = np.zeros(len(at))
    for excess, y in zip(excesses, targets, strict=True):
        perfect += excess * _ranks(y / rows.exposure, mass)

    def judged(own: Floats, cells: Ints | None) -> tuple[Estimate, list[_Order]]:
        """By the values' own order, up or down, or by their bins' means if those do better."""
        orders, best, reached = [_Order(own), _Order(-own)], [], np.zeros(len(own))
        for excess in excesses:
            tried = orders if cells is None else [*orders, _by_bin_means(cells, excess, rows)]
            ranks = np.array([order.by_row for order in tried])
            winner = significant((ranks * rows.weight * excess).sum(axis=1)).argmax()
            best.append(tried[winner])
            reached += excess * ranks[winner]
        return _gini(reached, perfect, rows.weight), best

    ginis, orders, of_blank = {}, {}, {}
    for name in (feature.name for feature in subject.model.features if not feature.dropped):
        values, bins = _values_and_bins(subject.test.data.X[name].iloc[at], name in subject.date_features)
        ginis[name], orders[name] = judged(_ranks(values, mass), bins * _FOLDS + folds)
        blank = (bins == 0).astype(np.int64)
        if min(blank.sum(), len(blank) - blank.sum()) >= subject.config.report.min_group:
            of_blank[name] = judged(_ranks_of_places(blank, mass)[blank], None)[0].value
    order = sorted(ginis, key=lambda name: -round(ginis[name].value or 0, 9))

    def joined(name: str) -> Floats:
        return np.concatenate([each.by_row for each in orders[name]])

    first = joined(order[0]) if order else np.zeros(0)

    def related(name: str) -> bool:
        other = joined(name)
        return bool(first @ other >= _RELATED * np.sqrt((first @ first) * (other @ other)) > 0)

    return [
        Alone(feature=name, gini=ginis[name], like_first=related(name), of_blank=of_blank.get(name))
        for name in order
    ]


def _targets(rows: Outcomes) -> list[Floats]:
    """What there is to predict: the outcome, or each class that has enough rows."""
    if len(rows.y) < _FEWEST_ROWS:
        return []
    if rows.policy.task == "regression":
        usual = np.median(rows.y)
        varies = (rows.y != usual).sum() >= _FEWEST_OF_A_CLASS and np.ptp(rows.y / rows.exposure)
        return [rows.y] if varies else []
    classes, sizes = np.unique(rows.y, return_counts=True)
    common = classes[sizes >= _FEWEST_OF_A_CLASS]
    return (
        [1.0 * (rows.y == each) for each in common[rows.policy.task == "binary" :]] if len(common) > 1 else []
    )


def _values_and_bins(column: pd.Series, dated: bool) -> tuple[Floats, Ints]:
    """Numbers to order the rows by, with blanks in the middle, and each row's bin.

    Bins are levels, or ranges of about equal size. A common number has its own, and blanks have bin 0.
    """
    if not (dated or is_number(column)):
        return np.zeros(len(column)), pd.factorize(column)[0] + 1
    values = to_days(column) if dated else column.to_numpy(np.float64)
    present = np.sort(values[~np.isnan(values)])
    count = int(np.clip(len(present) // _BIN_ROWS, 2, _MOST_BINS))
    marks = present[np.arange(1, count) * len(present) // count] if len(present) else present
    first, after = (present.searchsorted(marks, side) for side in ("left", "right"))
    common = marks[after - first >= len(present) / (2 * count)]
    edges = np.union1d(marks, np.nextafter(common, np.inf))
    blank, middle = np.isnan(values), present[len(present) // 2] if len(present) else 0.0
    bins = 1 + edges_passed(edges, values, touching=True).astype(np.int64)
    return np.where(blank, middle, values), np.where(blank, 0, bins)


def _by_bin_means(cells: Ints, excess: Floats, rows: Outcomes) -> _Order:
    """By each row's bin's excess over the mean outcome, in the other folds. So an ID predicts nothing.

    A cell is one fold of one bin.
    """
    mass, bins = rows.weight * rows.exposure, cells.max() // _FOLDS + 1

    def in_other_folds(amounts: Floats) -> Floats:
        sums = np.bincount(cells, amounts, bins * _FOLDS).reshape(-1, _FOLDS)
        return np.asarray(sums.sum(axis=1, keepdims=True) - sums)

    means = in_other_folds(rows.weight * excess) / (in_other_folds(mass) + _PRIOR_ROWS * mass.mean())
    # Rounding keeps equal means tied on every machine.
    place = _places(np.round(means / (np.abs(means).max() or 1.0), 9).ravel())
    return _Order(_ranks_of_places(place[cells], mass, len(place))[place], cells)


def _ranks(values: Floats, mass: Floats) -> Floats:
    place = _places(values)
    return _ranks_of_places(place, mass)[place]


def _places(values: Floats) -> Ints:
    return np.unique(significant(values), return_inverse=True)[1]


def _ranks_of_places(place: Ints, mass: Floats, places: int = 0) -> Floats:
    """For each place in an order, from −0.5 to 0.5 by its rows' mass. Tied rows share their middle rank."""
    tied = np.bincount(place, mass, places) / mass.sum()
    return np.asarray(np.cumsum(tied) - tied / 2 - 0.5)


def _gini(reached: Floats, perfect: Floats, weight: Floats) -> Estimate:
    """The normalised Gini, which for a class is 2 AUC − 1. Of several classes, each counts by its variance.

    It takes each row's excess times its rank, by the feature and by the outcome itself.
    """
    found = intervals.mean(reached, weight, perfect).estimate
    return Estimate(**{end: figure and min(max(figure, 0.0), 1.0) for end, figure in found})
