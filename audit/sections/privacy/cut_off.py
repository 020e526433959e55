"""Keeps the edges of grades away from the model's cut-off.

The report gives the outcomes on each side of the cut-off, and those of each grade. If only a few rows lay between
the cut-off and a grade's edge, subtraction would give their outcomes. The cut-off can't move, so the edge does.
"""

import numpy as np

from audit.arrays import Bools, Ints
from audit.data.scored import Scored
from audit.sections.privacy.neighbours import ASIDE


def above_cut_off(scored: Scored) -> Bools | None:
    """Whether each row is on the side of the higher predicted outcomes. None if no outcome is given by side."""
    policy = scored.policy
    if policy.task == "binary":
        return None if scored.decided is None else scored.decided == policy.positive
    return None if (adverse := scored.adverse) is None else adverse == (policy.adverse == "high")


def clear_of_cut_off(codes: Ints, above: Bools, labelled: Bools, least: int) -> Ints:
    """Each row's grade, once any part of a grade that the cut-off leaves too small has joined the next grade.

    `codes` rise with the predicted outcome, and every grade has at least `least` of the `labelled` rows.
    """
    graded = labelled & (codes != ASIDE)
    lower, upper = np.unique(codes[graded & ~above]), np.unique(codes[graded & above])
    if not (len(lower) and len(upper)) or lower[-1] != upper[0]:
        return codes  # the cut-off lies on an edge, or the grades aren't ranges of the score
    split, moved = codes == upper[0], codes.copy()
    for part, neighbour in [(split & ~above, lower[-2:-1]), (split & above, upper[1:2])]:
        if len(neighbour) and np.count_nonzero(part & labelled) < least:
            moved[part] = neighbour[0]
    staying = split & (moved == codes)
    if 0 < np.count_nonzero(staying & labelled) < least:
        moved[staying] = moved[split & ~staying][0]  # the rest of the grade is too small to stand alone
    return moved
