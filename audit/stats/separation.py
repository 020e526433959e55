"""How well scores separate two classes. Rows with equal scores always move together."""

import numpy as np

from audit.arrays import Bools, Floats
from audit.results.base import Curve, Estimate
from audit.stats.intervals import Measured, bounded, effective_rows, wilson

CURVE_POINTS = 100
FEW_OF_A_CLASS = 5  # with fewer rows of a class, the variance of a measure can't be estimated


def area_under_curve(
    hits: np.ndarray, misses: np.ndarray, positives: float, negatives: float
) -> tuple[float, Floats, Floats]:
    """The AUC, with ties counting a half, and how a row at each score moves it (DeLong et al., 1988).

    `hits` and `misses` are the weights of the positive and the negative rows at each distinct score, from the
    lowest up, and `positives` and `negatives` are their totals. The two arrays returned are the influence of a
    positive and of a negative row, for each unit of its weight.
    """
    beats = np.cumsum(misses) - misses / 2
    beaten_by = positives - np.cumsum(hits) + hits / 2
    area = np.sum(hits * beats) / (positives * negatives)
    return area, (beats / negatives - area) / positives, (beaten_by / positives - area) / negatives


class Separation:
    """AUC, average precision, KS and the ROC curve, from one sort of the scores.

    Its arrays have an entry for each distinct score, from the highest down.
    """

    def __init__(self, scores: Floats, positive: Bools, weight: Floats) -> None:
        self.positive, self.weight = positive, weight
        self.defined = bool(positive.any() and not positive.all())
        if not self.defined:
            return
        _, self.place = np.unique(-scores, return_inverse=True)
        self.hits = np.bincount(self.place, weight * positive)
        self.misses = np.bincount(self.place, weight * ~positive)
        self.caught, self.false = np.cumsum(self.hits), np.cumsum(self.misses)
        self.positives, self.negatives = self.caught[-1], self.false[-1]
        self.recall, self.fallout = self.caught / self.positives, self.false / self.negatives
        self.sizes = effective_rows(weight[positive]), effective_rows(weight[~positive])

    def _measured(self, value: float, of_positive: Floats, of_negative: Floats) -> Measured:
        """The arrays have the influence of a row of that class at each score, per unit of its weight."""
        slope = np.where(self.positive, of_positive[self.place], of_negative[self.place])
        influence, fewest = self.weight * slope, min(self.sizes)
        if fewest < FEW_OF_A_CLASS:
            # Wilson's interval for that many rows has the largest variance that the measure could have.
            return Measured(wilson(float(value), fewest), influence)
        return bounded(float(value), influence, fewest)

    def auc(self) -> Measured:
        if not self.defined:
            return Measured()
        area, of_positive, of_negative = area_under_curve(
            self.hits[::-1], self.misses[::-1], self.positives, self.negatives
        )
        return self._measured(area, of_positive[::-1], of_negative[::-1])

    def average_precision(self) -> Measured:
        if not self.defined:
            return Measured()
        flagged, gain = self.caught + self.false, self.hits / self.positives
        precision = self.caught / flagged
        value = (gain * precision).sum()
        # A row also changes the precision at every lower cut-off.
        raises = np.cumsum((gain * (1 - precision) / flagged)[::-1])[::-1]
        lowers = np.cumsum((gain * precision / flagged)[::-1])[::-1]
        return self._measured(value, (precision - value) / self.positives + raises, -lowers)

    def ks(self) -> Measured:
        """The Kolmogorov-Smirnov statistic: the widest gap between the two classes' distributions of scores."""
        if not self.defined:
            return Measured()
        gaps = self.recall - self.fallout
        at = int(np.abs(gaps).argmax())
        above, sign = np.arange(len(gaps)) <= at, np.sign(gaps[at])
        found = self._measured(
            abs(gaps[at]),
            sign * (above - self.recall[at]) / self.positives,
            sign * (self.fallout[at] - above) / self.negatives,
        )
        value, low, high = found.estimate.value, found.estimate.low, found.estimate.high
        assert value is not None and low is not None and high is not None
        # The widest of many noisy gaps overstates the true one, so the interval is moved down. Simulation
        # finds only about half of that bias, because the observed curve is more peaked than the true one.
        lift = 2 * self._lift_of_maximum(sign * gaps)
        widened = Estimate(value=value, low=max(low - lift, 0.0), high=max(high - lift / 2, value))
        return Measured(widened, found.influence)

    def _lift_of_maximum(self, gaps: Floats) -> float:
        """How far picking the widest of many noisy gaps overstates it.

        The noise in each class's distribution is simulated as a Brownian bridge, and added to the gaps that were seen.
        """
        kept = np.union1d(self._landmarks(), [gaps.argmax()])
        # The seed is fixed: this is a numerical integral, not a sample of the data.
        draws = np.random.default_rng(0).standard_normal((2, 200, len(kept)))
        noise = np.zeros_like(draws[0])
        for curve, size, draw in zip((self.recall[kept], self.fallout[kept]), self.sizes, draws, strict=True):
            walk = np.cumsum(draw * np.sqrt(np.diff(curve, prepend=0) / size), axis=1)
            noise += walk - curve * walk[:, -1:]
        redrawn = gaps[kept] + noise
        return float((redrawn.max(axis=1) - redrawn[:, gaps[kept].argmax()]).mean())

    def _landmarks(self) -> np.ndarray:
        """Cut-offs spread evenly along the ROC curve, the last among them."""
        along = self.recall + self.fallout
        return np.unique(np.searchsorted(along, np.linspace(0, along[-1], CURVE_POINTS)))

    def roc(self) -> Curve | None:
        if not self.defined:
            return None
        kept = self._landmarks()
        return Curve(x=[0.0, *self.fallout[kept].tolist()], y=[0.0, *self.recall[kept].tolist()])
