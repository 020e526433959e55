"""Weighted estimates with 95% intervals.

A row's influence is how much it moves an estimate, to first order. The sum of the squared influences is the
variance that a bootstrap would find, without any resampling. This is the infinitesimal jackknife.
"""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from audit.arrays import Floats
from audit.results.base import Estimate, Z

FEW_EVENTS = 3.5
# Fewer rows than this can all agree by chance, so their agreement doesn't show that there is no variance.
FEW_ROWS = 30
UNKNOWN = Estimate(value=None)

Amounts = NDArray[Any] | float


@dataclass(frozen=True)
class Measured:
    """An estimate with each row's influence on it, from which two measures on the same rows can be paired."""

    estimate: Estimate = UNKNOWN
    influence: Floats | None = None


def estimates(measured: dict[str, Measured]) -> dict[str, Estimate]:
    return {key: each.estimate for key, each in measured.items()}


def effective_rows(weight: Floats) -> float:
    """Kish's effective sample size: the number of equally weighted rows that would be as informative."""
    return float(weight.sum() ** 2 / np.square(weight).sum())


def ratio_of_sums(tops: Floats, bottoms: Amounts, total: float) -> tuple[Floats, Floats]:
    """The sum of `tops` over `total`, which is the sum of `bottoms`, and each row's influence on that ratio.

    Rows run along the last axis of `tops`, so that many ratios can be found at once.
    """
    value = tops.sum(axis=-1, keepdims=True) / total
    influence = tops - value * bottoms
    influence /= total
    return value[..., 0], influence


def quotient(top: Amounts, bottom: Amounts, weight: Floats) -> tuple[float, Floats] | None:
    """One weighted total over another, and each row's influence on it."""
    bottoms = weight * bottom
    total = float(bottoms.sum())
    if not total > 0:
        return None
    with np.errstate(over="ignore", invalid="ignore"):
        value, influence = ratio_of_sums(weight * top, bottoms, total)
    return (float(value), influence) if math.isfinite(value) else None


def margin(influence: Floats) -> float:
    """Half the width of the interval, by Student's t.

    The degrees of freedom are Satterthwaite's approximation, so the interval is wider where a few rows make up most
    of the variance.
    """
    scale = float(np.abs(influence).max())  # taken out, so that the squares neither overflow nor vanish
    if scale < sys.float_info.min:
        return 0.0
    squares = np.square(influence / scale)
    variance, rows = float(squares.sum()), len(squares)
    unevenness = float(np.square(squares / variance).sum()) - 1 / rows
    freedom = max(1.0, min(rows - 1, 2 / max(unevenness, 1e-12)))
    return scale * student_95(freedom) * math.sqrt(variance * rows / max(rows - 1, 1))


def student_95(freedom: float) -> float:
    """How many standard errors a 95% interval reaches to each side, by Student's t."""
    t = float(special.stdtrit(freedom, 0.975))
    # Older SciPy gives only nine digits, too few for a replay. One step of Newton's method gives the rest.
    peak = special.poch(freedom / 2, 0.5) / math.sqrt(freedom * math.pi)
    density = peak * (1 + t * t / freedom) ** (-(freedom + 1) / 2)
    return t - float((special.stdtr(freedom, t) - 0.975) / density)


def mean(top: Amounts, weight: Floats, bottom: Amounts = 1.0) -> Measured:
    """The weighted mean of `top` or, with `bottom`, the weighted total of `top` over that of `bottom`."""
    if (found := quotient(top, bottom, weight)) is None:
        return Measured()
    value, influence = found
    half, rows = margin(influence), effective_rows(weight)
    # There is no interval where one row has nearly all of the weight, or where a few rows all agree.
    if rows < 1.5 or (rows < FEW_ROWS and half <= 1e-9 * abs(value)) or not math.isfinite(half):
        return Measured(Estimate(value=value))
    return Measured(Estimate(value=value, low=value - half, high=value + half), influence)


def around(
    value: float, influence: Floats | None, within: tuple[float, float] = (-math.inf, math.inf)
) -> Measured:
    """A value with the symmetric interval that its influences give, clipped to the range `within`."""
    if influence is None or not math.isfinite(half := margin(influence)):
        return Measured(Estimate(value=value))
    low, high = max(value - half, min(within[0], value)), min(value + half, max(within[1], value))
    return Measured(Estimate(value=value, low=low, high=high), influence)


def positive_mean(top: Amounts, weight: Floats, bottom: Amounts = 1.0) -> Measured:
    """For losses and counts, which are skewed: the interval is symmetric in logs."""
    plain = mean(top, weight, bottom)
    value, high = plain.estimate.value, plain.estimate.high
    if value is None or high is None or value <= 0:
        return plain
    factor = math.exp(min((high - value) / value, 20))
    return Measured(_bounded(value, value / factor, value * factor), plain.influence)


def _bounded(value: float, low: float, high: float) -> Estimate:
    """The interval is left out where it is too wide for floating point, as after a division by almost zero."""
    return Estimate(value=value, low=low, high=high) if math.isfinite(high - low) else Estimate(value=value)


def event_rate(events: Floats, weight: Floats, bottom: Amounts) -> Measured:
    """Events over their exposure, or over their expected number.

    With no events, the upper bound is the rate of three events, by the rule of three.
    """
    found = positive_mean(events, weight, bottom)
    if found.estimate.value is None or events.any():
        return found
    high = -math.log(0.05) * float(weight.mean() / (weight * bottom).sum())
    return Measured(_bounded(0, 0, high), found.influence)


def wilson(value: float, rows: float) -> Estimate:
    """Wilson's (1927) score interval for a share of so many rows."""
    value = min(max(value, 0.0), 1.0)
    pull = Z * Z / rows
    centre = (value + pull / 2) / (1 + pull)
    half = math.sqrt(value * (1 - value) * pull + pull * pull / 4) / (1 + pull)
    low, high = max(centre - half, 0.0), min(centre + half, 1.0)
    # With only a few events Wilson's interval is too short, so the Poisson bound is used on that side.
    if 0 < value * rows < FEW_EVENTS:
        low = min(low, float(special.gammaincinv(value * rows, 0.05)) / rows)
    if 0 < (1 - value) * rows < FEW_EVENTS:
        high = max(high, 1 - float(special.gammaincinv((1 - value) * rows, 0.05)) / rows)
    return Estimate(value=value, low=min(low, value), high=max(high, value))


def bounded(value: float, influence: Floats, rows: float) -> Measured:
    """Wilson's interval for a measure between 0 and 1, with the variance that the influences give.

    At 0 or 1 that variance is zero, so the interval is that for a share of `rows` rows.
    """
    spread, variance = value * (1 - value), float(np.square(influence).sum())
    return Measured(
        wilson(value, spread / variance if min(spread, variance * 1e12) > 1e-12 else rows), influence
    )


def share(hit: NDArray[Any], weight: Floats, among: NDArray[np.bool_] | None = None) -> Measured:
    """The weighted share of the rows marked by `among`, or of all rows, for which `hit` is true."""
    among = np.ones(len(weight), dtype=bool) if among is None else among
    found = quotient(hit * among, among, weight)
    return Measured() if found is None else bounded(found[0], found[1], effective_rows(weight[among]))


def macro(parts: Sequence[Measured], rows: float) -> Measured:
    """The plain average of those measures, each between 0 and 1, that could be computed."""
    known = [(p.estimate.value, p.influence) for p in parts if p.estimate.value is not None]
    if not known:
        return Measured()
    values, influences = zip(*known, strict=True)
    return bounded(float(np.mean(values)), np.mean(influences, axis=0), rows)


def scaled(found: Estimate, factor: float, offset: float = 0.0) -> Estimate:
    """The estimate of `factor` times the measure, plus `offset`."""
    value, low, high = (
        None if x is None else x * factor + offset for x in (found.value, found.low, found.high)
    )
    if factor < 0:
        low, high = high, low
    return Estimate(value=value, low=low, high=high)


def rescaled(measured: Measured, factor: float, offset: float = 0.0) -> Measured:
    """As `scaled`, with the rows' influences."""
    influence = None if measured.influence is None else measured.influence * factor
    return Measured(scaled(measured.estimate, factor, offset), influence)


def root(measured: Measured) -> Measured:
    """The square root of a measure and of its interval's ends."""
    found = measured.estimate
    value, low, high = (None if x is None else math.sqrt(x) for x in (found.value, found.low, found.high))
    influence = measured.influence
    if value and influence is not None:
        influence = influence / (2 * value)
    return Measured(Estimate(value=value, low=low, high=high), influence)


def divergence(value: float, variance: float, noise: float) -> Estimate:
    """The interval for a sum of squared gaps, such as a PSI, which sampling alone raises by `noise` on average.

    The sum is taken to be a multiple of a non-central chi-square, with the given first-order `variance`. The interval
    holds the non-centralities under which the sum that was seen isn't surprising.
    """
    if noise <= 0 or not math.isfinite(variance + noise):
        return Estimate(value=max(value, 0.0))
    if value <= 0 or variance <= 0:
        return Estimate(value=max(value, 0.0), low=max(value, 0.0), high=max(value, 0.0) + Z * Z * noise)
    scale = variance / (4 * value)
    statistic, freedom = value / scale, noise / scale
    if statistic > 1e4:  # as good as normal, and beyond where the inversion is reliable
        low, high = (value - noise + side * Z * math.sqrt(variance) for side in (-1, 1))
    else:
        central = special.chdtr(freedom, statistic)
        low, high = (
            scale * _noncentrality(statistic, freedom, tail) if central > tail else 0.0
            for tail in (0.975, 0.025)
        )
        # The gaps can be tiny by chance, so the interval always reaches as far as the noise does.
        high = max(high, Z * Z * min(scale, noise))
    return Estimate(value=value, low=min(max(low, 0.0), value), high=max(high, value))


def _noncentrality(statistic: float, freedom: float, tail: float) -> float:
    """The non-centrality at which a chi-square is below `statistic` with probability `tail`."""
    from scipy.stats import ncx2  # slow to import, and a stored run has no use for it

    rough = float(special.chndtrinc(statistic, freedom, tail))
    # Older SciPy finds only eight digits, too few for a replay on another version. One Newton step adds the rest.
    density = float(ncx2.pdf(statistic, freedom + 2, rough))
    return rough + (float(ncx2.cdf(statistic, freedom, rough)) - tail) / density if density > 0 else rough


def difference(first: Estimate, second: Estimate) -> Estimate:
    """First less second, from separate rows.

    The interval is built from the two estimates' own, so it is lopsided where they are. This is the method of
    variance estimates recovery (MOVER; Newcombe, 1998).
    """
    if first.value is None or second.value is None:
        return UNKNOWN
    value = first.value - second.value
    if first.low is None or first.high is None or second.low is None or second.high is None:
        return Estimate(value=value)
    return Estimate(
        value=value,
        low=value - math.hypot(first.value - first.low, second.high - second.value),
        high=value + math.hypot(first.high - first.value, second.value - second.low),
    )


def ratio(first: Estimate, second: Estimate) -> Estimate:
    """First over second, from separate rows.

    The interval holds the ratios r for which the interval of first - r * second includes zero. This is Fieller's
    method, applied to the two estimates' own intervals (MOVER-R; Donner and Zou, 2012).
    """
    a, b = first.value, second.value
    if a is None or not b or not math.isfinite(value := a / b):
        return UNKNOWN
    if first.low is None or first.high is None or not second.low or second.high is None:
        return Estimate(value=value)
    # Everything is in units of b, since products of very small probabilities would round to zero.
    down, up = (a - first.low) / b, (first.high - a) / b
    least, most = second.low / b, second.high / b

    def spread(first_reach: float, second_reach: float) -> float:
        moved = value * second_reach
        return math.sqrt(
            max(moved * moved + first_reach * first_reach * (1 - second_reach * second_reach), 0.0)
        )

    below = first.low / b * (value + down)
    low = below / (value + spread(down, most - 1)) if below > 0 else 0.0
    high = (value + spread(up, 1 - least)) / (least * (2 - least))
    return _bounded(value, min(low, value), max(high, value))


def errors_apart(first: Estimate, second: Estimate) -> float:
    """By how many standard errors first exceeds second; 0 where that can't be told."""
    gap = difference(first, second)
    if not gap.value or gap.low is None or gap.high is None:
        return 0.0
    reach = gap.value - gap.low if gap.value > 0 else gap.high - gap.value
    return Z * gap.value / reach if reach > 0 else math.copysign(math.inf, gap.value)


def errors_above(found: Estimate, fixed: float = 0.0) -> float:
    """By how many standard errors the estimate exceeds a number that has no error of its own."""
    return errors_apart(found, Estimate(value=fixed, low=fixed, high=fixed))
