"""Whether higher scores go with higher outcomes."""

import math

import numpy as np
from scipy import special

from audit.arrays import Floats, Ints
from audit.sections.performance.result import Direction
from audit.stats.outcomes import Outcomes
from audit.stats.ranks import centred_ranks


def directions(rows: Outcomes) -> list[Direction]:
    """One for the score, or one for each class's. Nothing where the outcomes or the scores are all alike."""
    policy = rows.policy
    if policy.task == "regression":
        found = [_of_amounts(rows)]
    else:
        names = policy.classes if policy.positive is None else [policy.classes[policy.positive]]
        found = [
            _direction(name, ranking.place, ranking.positive.astype(float), rows, best=None)
            for name, ranking in zip(names, rows.separations, strict=True)
            if ranking.defined
        ]
    return [each for each in found if each]


def _of_amounts(rows: Outcomes) -> Direction | None:
    by_score, by_outcome = (
        np.unique(-values, return_inverse=True)[1] for values in (rows.order, rows.y / rows.exposure)
    )
    return _direction(None, by_score, rows.y, rows, best=by_outcome) if by_outcome.any() else None


def _direction(
    name: str | None, place: Ints, y: Floats, rows: Outcomes, best: Ints | None
) -> Direction | None:
    """The normalised Gini of a score, and the p-value of its being that low by chance.

    `place` is each row's rank among the distinct scores, from the highest down. `best` is the same for the
    outcomes, or None if those are 0 and 1. Outcomes count by size and not by rank, because a correct mean can
    be highest for rows whose outcome is usually low.
    """
    if not place.any():
        return None
    mass = rows.weight * rows.exposure
    excess = rows.weight * y - mass * (rows.weight * y).sum() / mass.sum()
    excess /= np.abs(excess).max() or 1.0
    rank = -centred_ranks(place, mass)
    terms = excess * rank
    perfect = (excess * -centred_ranks((1 - y).astype(int) if best is None else best, mass)).sum()
    # The larger variance, so that neither one huge outcome nor a few rows without events look like proof.
    variance = max(np.square(terms).sum(), np.square(excess).sum() * np.average(rank**2, weights=mass))
    if not (perfect > 0 and variance > 0):
        return None
    return Direction(
        label=name, gini=terms.sum() / perfect, p_value=special.ndtr(terms.sum() / math.sqrt(variance))
    )
