"""How far some rows' outcomes lie from those of all the rows that have the same scores."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.isotonic import isotonic_regression

from audit.arrays import Bools, Floats
from audit.stats.outcomes import Outcomes

# A gap matters from this share of the event rate, or from this many standard deviations of an amount.
_OF_RATE, _OF_SPREAD = 0.25, 0.2


@dataclass(frozen=True)
class ScoreGaps:
    """An isotonic fit gives the usual outcome at each score, so overall miscalibration makes no gap."""

    rows: Outcomes
    usual: Floats  # each row's expected outcome, given only its score and exposure
    gaps: Floats  # weighted
    variances: Floats  # of `gaps`, if the score is all that matters

    @classmethod
    def of(cls, rows: Outcomes) -> Self:
        place = np.unique(rows.order, return_inverse=True)[1]
        mass = np.bincount(place, rows.weight * rows.exposure)
        rates = isotonic_regression(np.bincount(place, rows.weight * rows.actual) / mass, sample_weight=mass)
        usual = rates[place] * rows.exposure
        if rows.policy.classes:
            variances = usual * (1 - usual)
        else:
            shape = np.abs(usual) ** max(rows.power or 0, 0)
            variances = shape * np.square(rows.actual - usual).sum() / (shape.sum() or 1.0)
        return cls(rows, usual, rows.weight * (rows.actual - usual), np.square(rows.weight) * variances)

    def z(self, at: Bools) -> float:
        """The z-score of these rows' total gap.

        Its variance is the one that the scores imply or the one that the rows show, whichever is larger. So neither a
        spot without events nor one huge outcome looks significant.
        """
        variance = max(self.variances[at].sum(), np.square(self.gaps[at]).sum())
        return float(self.gaps[at].sum() / np.sqrt(variance)) if variance > 0 else 0.0

    def mass(self, at: Bools | slice = slice(None)) -> float:
        return float((self.rows.weight * self.rows.exposure)[at].sum())

    def mean(self, values: Floats, at: Bools | slice = slice(None)) -> float:
        return float((self.rows.weight * values)[at].sum()) / self.mass(at)

    @property
    def is_rate(self) -> bool:
        return bool(self.rows.policy.classes) or self.rows.counts

    def scale(self, at: Bools | slice = slice(None)) -> float:
        """What a gap is set against: the usual rate of events or of the rarer class, or an amount's spread."""
        if self.is_rate:
            rate = self.mean(self.usual, at)
            return min(rate, 1 - rate) if self.rows.policy.classes else rate
        return float(np.sqrt(self.mean(np.square(self.rows.actual - self.mean(self.rows.actual)))))

    def material_gap(self, at: Bools | slice = slice(None)) -> float:
        return self.scale(at) * (_OF_RATE if self.is_rate else _OF_SPREAD)

    def is_material(self, at: Bools) -> bool:
        return bool(at.any() and abs(self.gaps[at].sum()) >= self.material_gap(at) * self.mass(at))

    def impact(self, at: Bools) -> float:
        """As `WeakSpot.impact` defines it."""
        return float(abs(self.gaps[at].sum()) / (self.mass() * self.scale()))
