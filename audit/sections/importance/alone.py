"""How well each feature predicts the outcome alone, without the model."""

import numpy as np
import pandas as pd

from audit.arrays import Floats, Ints
from audit.data.scored import measurable
from audit.results.base import Estimate
from audit.sections.importance.result import Alone
from audit.sections.subject import ModelSubject
from audit.stats import intervals
from audit.stats.columns import is_number
from audit.stats.dates import to_days
from audit.stats.outcomes import Outcomes
from audit.stats.ranks import centred_ranks
from audit.stats.ties import significant

_MOST_ROWS = 20_000
_FEWEST_ROWS, _FEWEST_OF_A_CLASS = 100, 15
_MOST_BINS, _BIN_ROWS = 20, 25
_FOLDS = 5
_PRIOR_ROWS = 5  # a bin's mean is drawn towards the overall mean as if by so many rows
_RELATED = 0.5  # the correlation of two features' predictions


def predicting_alone(subject: ModelSubject) -> list[Alone]:
    """From the strongest feature down. Empty where too few audited rows have a label."""
    at = subject.capped("Each feature alone", np.flatnonzero(measurable(subject.test.data)), _MOST_ROWS)
    rows = subject.test.outcomes(at)
    targets = _targets(rows) if rows and not rows.policy.why_unjudged else []
    if not rows or not targets:
        return []
    folds = np.random.default_rng(subject.config.seed).permutation(len(at)) % _FOLDS
    mass = rows.weight * rows.exposure
    perfect = [_ranks(y / rows.exposure, mass) for y in targets]

    excesses = [y - rows.exposure * (rows.weight * y).sum() / mass.sum() for y in targets]

    def judged(values: Floats, bins: Ints | None) -> tuple[Estimate, Floats]:
        """By the values' own order, up or down, or by their bins' means if those do better."""
        own, best = _ranks(values, mass), []
        for excess in excesses:
            binned = [] if bins is None else [_ranks(_bin_means(bins, folds, excess, rows), mass)]
            orders = np.array([own, -own, *binned])
            best.append(orders[significant((orders * rows.weight * excess).sum(axis=1)).argmax()])
        return _gini(excesses, best, perfect, rows.weight), np.concatenate(best)

    ginis, ranks, of_blank = {}, {}, {}
    for name in (feature.name for feature in subject.model.features if not feature.dropped):
        values, bins = _values_and_bins(subject.test.data.X[name].iloc[at], name in subject.date_features)
        ginis[name], ranks[name] = judged(values, bins)
        if min((bins == 0).sum(), (bins > 0).sum()) >= subject.config.report.min_group:
            of_blank[name] = judged(1.0 * (bins == 0), None)[0].value
    order = sorted(ginis, key=lambda name: -round(ginis[name].value or 0, 9))
    first = ranks[order[0]] if order else np.zeros(0)

    def related(other: Floats) -> bool:
        return bool(first @ other >= _RELATED * np.sqrt((first @ first) * (other @ other)) > 0)

    return [
        Alone(feature=name, gini=ginis[name], like_first=related(ranks[name]), of_blank=of_blank.get(name))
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
    return np.where(blank, middle, values), np.where(blank, 0, 1 + edges.searchsorted(values, "right"))


def _bin_means(bins: Ints, folds: Ints, excess: Floats, rows: Outcomes) -> Floats:
    """Each row's bin's excess over the mean outcome, in the other folds. So an ID predicts nothing."""
    mass, cells = rows.weight * rows.exposure, bins * _FOLDS + folds

    def in_other_folds(amounts: Floats) -> Floats:
        sums = np.bincount(cells, amounts, (bins.max() + 1) * _FOLDS).reshape(-1, _FOLDS)
        return np.asarray(sums.sum(axis=1, keepdims=True) - sums)

    means = in_other_folds(rows.weight * excess) / (in_other_folds(mass) + _PRIOR_ROWS * mass.mean())
    # Rounding keeps equal means tied on every machine.
    return np.asarray(np.round(means / (np.abs(means).max() or 1.0), 9)[bins, folds])


def _ranks(values: Floats, mass: Floats) -> Floats:
    return centred_ranks(np.unique(significant(values), return_inverse=True)[1], mass)


def _gini(excesses: list[Floats], ranks: list[Floats], perfect: list[Floats], weight: Floats) -> Estimate:
    """The normalised Gini, which for a class is 2 AUC − 1. Of several classes, each counts by its variance."""
    top, bottom = ((np.array(excesses) * order).sum(axis=0) for order in (ranks, perfect))
    found = intervals.mean(top, weight, bottom).estimate
    return Estimate(**{end: figure and min(max(figure, 0.0), 1.0) for end, figure in found})
