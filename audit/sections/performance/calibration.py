"""Actual against predicted, by bands of the score."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from audit.arrays import Floats, Ints
from audit.sections.performance.result import Band, Calibration, OtherRows, Residuals
from audit.sections.privacy.values import Crowd
from audit.stats import intervals
from audit.stats.bands import aligned, bands_of
from audit.stats.intervals import Measured
from audit.stats.measures import coverage, mean_outcome, quantiles
from audit.stats.outcomes import Outcomes
from audit.stats.ties import significant

_LEAST_DIVISOR = 1e-100  # a ratio to anything smaller may overflow


def calibrate(rows: Outcomes, min_rows: int, beside: Sequence[Ints] = ()) -> tuple[Calibration, Measured]:
    """The deciles, and the calibration error over them.

    `beside` has each row's group in the other tables that give outcomes by ranges of the score.
    """
    mass = rows.weight * rows.exposure
    parts = bands_of(rows.order, mass, 10, min_rows)
    parts = (aligned(parts, rows.order, beside, min_rows) if beside else parts)[::-1]
    counts, of_mean = rows.counts, rows.policy.quantile is None
    outcomes = np.array([(rows.weight[at] * rows.actual[at]).sum() for at in parts])
    shares = np.array([mass[at].sum() for at in parts]) / mass.sum()
    gains = outcomes / outcomes.sum() if counts and outcomes.sum() > 0 else None
    bands = []
    for index, at in enumerate(parts):
        actual = mean_outcome(rows, at) if of_mean else coverage(rows, at)
        predicted = against = None
        if rows.comparable and of_mean:
            predicted = float(np.average(rows.score[at], weights=mass[at]))
            if counts and predicted > _LEAST_DIVISOR:
                against = intervals.rescaled(actual, 1 / predicted)
        bands.append(
            Band(
                rows=len(at),
                share=shares[index],
                low=rows.score[at].min(),
                high=rows.score[at].max(),
                predicted=predicted,
                actual=actual.estimate,
                actual_expected=against.estimate if against else None,
                lift=None if gains is None else gains[index] / shares[index],
                captured=None if gains is None else gains[: index + 1].sum(),
            )
        )
    if not rows.comparable:
        return Calibration(bands=bands), Measured()
    p_value, worst, error = _miscalibration(rows, parts, shares)
    ruled_out = 0 if rows.policy.task == "regression" else int((rows.given == 0).sum())
    return Calibration(bands=bands, p_value=p_value, worst=worst, ruled_out=ruled_out), error


def other_rows(rows: Outcomes | None, min_rows: int) -> OtherRows:
    """How well these rows are calibrated. They are those outside the periods or grades that another finding names."""
    if not rows:
        return OtherRows()
    found, error = calibrate(rows, min_rows)
    return OtherRows(p_value=found.p_value, error=error.estimate.value)


def _miscalibration(rows: Outcomes, parts: list[Ints], shares: Floats) -> tuple[float, int, Measured]:
    """A p-value for all the bands' gaps, the position of the band that is furthest off, and the calibration error.

    The test adds up each band's squared gap over its variance, as the Hosmer-Lemeshow test does. It has a degree of
    freedom for every band, since the model wasn't fitted on these rows.
    """
    if (quantile := rows.policy.quantile) is None:
        residual, promised, exposure = rows.actual - rows.expected, promised_variance(rows), rows.exposure
    else:
        exposure = np.ones(len(rows.y))
        residual, promised = _covered(rows, parts, quantile) - quantile, exposure * quantile * (1 - quantile)
    gaps, seen, allowed = np.zeros((3, len(parts)))
    influence = np.zeros(len(residual))
    for index, at in enumerate(parts):
        weight = rows.weight[at]
        found = intervals.quotient(residual[at], exposure[at], weight)
        assert found is not None
        gaps[index], moves = found
        seen[index] = np.square(moves).sum()
        allowed[index] = (np.square(weight) * promised[at]).sum() / (weight * exposure[at]).sum() ** 2
        influence[at] = 2 * shares[index] * gaps[index] * moves
    # `seen` is the variance that the rows show, and `allowed` the one that the predictions imply. With the larger,
    # neither a band with no events nor one stray event looks significant.
    variance = np.maximum(seen, allowed)
    chi_squares = np.divide(np.square(gaps), variance, out=np.zeros(len(parts)), where=variance > 0)
    typical = np.where(seen > allowed / 4, seen, allowed)
    square = intervals.divergence(
        float((shares * np.square(gaps)).sum()),
        float((np.square(2 * shares * gaps) * typical).sum()),
        float((shares * typical).sum()),
    )
    p_value = float(special.chdtrc(len(parts), chi_squares.sum()))
    return p_value, int(chi_squares.argmax()), intervals.root(Measured(square, influence))


def _covered(rows: Outcomes, parts: list[Ints], quantile: float) -> Floats:
    """1 for an outcome below its prediction. One that equals it, as counts often do, may count either way."""
    covered, equal = (rows.actual < rows.expected).astype(float), rows.actual == rows.expected
    for at in parts:
        tied, weight = at[equal[at]], rows.weight[at]
        if len(tied):
            lacking = (weight * (quantile - covered[at])).sum()
            covered[tied] = np.clip(lacking / rows.weight[tied].sum(), 0, 1)
    return covered


def promised_variance(rows: Outcomes) -> Floats:
    """Each outcome's variance if its prediction is right."""
    if rows.policy.task != "regression":
        return rows.expected * (1 - rows.expected)
    shape = np.abs(rows.expected) ** max(rows.power or 0, 0)
    dispersion = intervals.quotient(np.square(rows.actual - rows.expected), shape, rows.weight)
    return shape * (dispersion[0] if dispersion else 0.0)


def residuals(rows: Outcomes, min_rows: int) -> Residuals:
    residual = rows.actual - rows.expected
    crowd = Crowd.of(residual, min_rows)
    low, high = map(crowd.within, quantiles(residual, rows.weight, [0.005, 0.995]))
    if high - low <= 1e-9 * abs(high):
        reach = abs(high) or 1.0
        low, high = low - reach, high + reach
    bins = min(max(len(residual) // 10, 5), 40)
    mass, edges = np.histogram(np.clip(residual, low, high), bins, (low, high), weights=rows.weight)
    parts = bands_of(significant(rows.expected), rows.weight, 20, max(min_rows, 25))
    spreads = (quantiles(residual[at], rows.weight[at], [0.05, 0.25, 0.5, 0.75, 0.95]) for at in parts)
    return Residuals(
        edges=edges.tolist(),
        shares=(mass / mass.sum()).tolist(),
        predicted=[float(np.average(rows.expected[at], weights=rows.weight[at])) for at in parts],
        quantiles=[list(map(crowd.rounded, spread)) for spread in spreads],
    )
