"""Figures that would otherwise be one row's score."""

from itertools import pairwise

import numpy as np

from audit.explainers.attribution import Explained
from audit.explainers.fidelity import finite
from audit.results.integrity import Reconciliation
from audit.sections.performance.result import Band, Calibration
from audit.sections.privacy.values import round_to


def reconciliation(explained: Explained, least: int) -> Reconciliation:
    """The reconciliation with means over the rows, since one row's figures would reveal its score."""
    figures = {"base": explained.base, "total": explained.values.sum(axis=1), "output": explained.output}
    enough = len(explained.output) >= least
    means = {name: finite(np.mean(by_row)) if enough else None for name, by_row in figures.items()}
    return explained.reconcile().model_copy(update={**means, "averaged": True})


def round_bounds(calibration: Calibration, least: int) -> Calibration:
    """Each band's lowest and highest score, widened to round bounds."""
    bands = calibration.bands
    if least == 1 or not bands:
        return calibration
    falling = bands[0].low < bands[-1].low  # such points are listed from the lowest up
    bands = bands[::-1] if falling else bands
    inner = [_between(below.high, above.low) for above, below in pairwise(bands)]
    bounds = [_beyond(bands[0], bands[0].high, 1), *inner, _beyond(bands[-1], bands[-1].low, -1)]
    widened = [
        band
        if band.low == band.high and band.rows >= least
        else band.model_copy(update={"high": bounds[at], "low": bounds[at + 1]})
        for at, band in enumerate(bands)
    ]
    return calibration.model_copy(update={"bands": widened[::-1] if falling else widened})


def _beyond(band: Band, end: float, towards: int) -> float:
    """A round number just past the outermost score: above it if `towards` is 1, and below it if -1."""
    return round_to(end, band.high - band.low or abs(end) or 1.0, 1, towards)


def _between(low: float, high: float) -> float:
    """A short number from `low` to `high`."""
    size, middle = max(abs(low), abs(high)) or 1.0, low / 2 + high / 2
    shortest_first = (round_to(middle, size, digits) for digits in range(1, 16))
    return next((number for number in shortest_first if low < number < high), middle)
