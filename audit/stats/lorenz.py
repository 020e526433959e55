"""How well a score orders amounts: the Lorenz curve and its Gini (Frees, Meyers and Cummings, 2011)."""

import numpy as np

from audit.arrays import Floats
from audit.results.base import Curve
from audit.stats import intervals
from audit.stats.bands import bands_of
from audit.stats.intervals import Measured
from audit.stats.outcomes import Outcomes


def is_rate_model(rows: Outcomes) -> bool:
    """Whether it predicts a mean per unit of exposure or on a log scale, of outcomes that aren't negative."""
    return rows.power is not None and (rows.exposed or rows.power > 0) and rows.y.min() >= 0


def lorenz_gini(rows: Outcomes) -> Measured:
    """Twice the area between the diagonal and the Lorenz curve, which is straight across tied scores."""
    amounts, mass = rows.weight * rows.y, rows.weight * rows.exposure
    if not amounts.sum() > 0:
        return Measured()
    amounts, mass = amounts / amounts.sum(), mass / mass.sum()
    value, slopes = _concordance(rows.order, amounts, mass)
    return _with_interval(value, slopes - value * (amounts + mass), rows)


def normalised_gini(rows: Outcomes) -> Measured:
    """That area as a share of what a perfect ordering gives. The outcomes may be negative."""
    if not np.ptp(rates := rows.y / rows.exposure):
        return Measured()
    mass = rows.weight * rows.exposure / (rows.weight * rows.exposure).sum()
    excess = rates - (mass * rates).sum()
    amounts = mass * excess / np.abs(excess).max()
    value, slopes = _concordance(rows.order, amounts, mass)
    best, best_slopes = _concordance(rates, amounts, mass)
    return _with_interval(value / best, (slopes - value / best * best_slopes) / best, rows)


def _concordance(order: Floats, amounts: Floats, mass: Floats) -> tuple[float, Floats]:
    """The Gini before it is scaled, and each row's influence on it.

    It is the sum, over the rows, of each row's amount times the mass ranked below it less the mass ranked above it.
    """
    place = np.unique(order, return_inverse=True)[1]

    def below_less_above(values: Floats) -> Floats:
        tied = np.bincount(place, values)
        return np.asarray(2 * np.cumsum(tied) - tied - tied.sum())[place]

    terms = amounts * below_less_above(mass)
    return float(terms.sum()), terms - mass * below_less_above(amounts)


def _with_interval(value: float, influence: Floats, rows: Outcomes) -> Measured:
    # With only a few outcomes other than the usual one, their spread says little about the noise.
    unusual = len(rows.y) - np.unique(rows.y, return_counts=True)[1].max()
    return intervals.around(value, influence if unusual >= 5 else None, within=(-1, 1))


def lorenz_curve(rows: Outcomes, least: int) -> Curve | None:
    """The share of all outcomes against that of the exposure, from the lowest scores up.

    Each decile of the score is split into up to five steps, of at least `least` rows each.
    """
    amounts, mass, order = rows.weight * rows.y, rows.weight * rows.exposure, rows.order
    if not amounts.sum() > 0 or len(mass) < 2 * least:
        return None
    steps = [
        decile[step]
        for decile in bands_of(order, mass, 10, least)
        for step in bands_of(order[decile], mass[decile], 5, least)
    ]
    x, y = (np.cumsum([0, *(values[step].sum() for step in steps)]) for values in (mass, amounts))
    return Curve(x=(x / x[-1]).tolist(), y=(y / y[-1]).tolist())
