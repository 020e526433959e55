"""How many grades the rows of each grade move under a scenario."""

import numpy as np

from audit.arrays import Ints
from audit.config.schema import Config
from audit.data.scored import Scored, measurable, weights
from audit.sections.grades.assigning import graded
from audit.sections.privacy.neighbours import ASIDE
from audit.sections.stress.result import GradeMoves


def grade_moves(before: Scored, steps: Ints, config: Config) -> list[GradeMoves]:
    """By the grades that the back-test shows, since two ways of joining small grades could be subtracted.

    Moves are counted in steps and not by the grade reached, which would show the size of a small grade.
    """
    weight, labelled = weights(before.data), measurable(before.data)
    tested = labelled.any() and not before.policy.why_unjudged
    shown = graded(before, labelled if tested else weight > 0, config)
    if 0 < np.count_nonzero(weight[shown.codes == ASIDE]) < config.report.min_group:
        return []
    found = []
    for at, name in enumerate(shown.names):
        if len(rows := np.flatnonzero((shown.codes == at) & (weight > 0))) >= config.report.min_group:
            distinct, place = np.unique(steps[rows], return_inverse=True)
            shares = np.bincount(place, weight[rows]) / weight[rows].sum()
            moves = dict(zip(distinct.tolist(), shares.tolist(), strict=True))
            found.append(GradeMoves(name=name, joined=bool(shown.joined[at]), rows=len(rows), moves=moves))
    return found
