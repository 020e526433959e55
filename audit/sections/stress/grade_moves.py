"""How many grades the rows of each grade move under a scenario."""

import numpy as np

from audit.arrays import Floats, Ints
from audit.sections.stress.result import GradeMoves


def grade_moves(names: list[str], was: Ints, now: Ints, weight: Floats, least: int) -> list[GradeMoves]:
    """`was` and `now` are positions in `names`. A grade of under `least` rows joins a neighbour.

    Moves are counted in steps and not by the grade reached, which would show the size of a small grade.
    """
    counted = weight > 0
    was, steps, weight = was[counted], (now - was)[counted], weight[counted]
    sizes, runs = np.bincount(was, minlength=len(names)), list[list[int]]()
    for grade in np.flatnonzero(sizes).tolist():
        if not runs or sizes[runs[-1]].sum() >= least:
            runs.append([])
        runs[-1].append(grade)
    if len(runs) > 1 and sizes[runs[-1]].sum() < least:
        runs[-2:] = [runs[-2] + runs[-1]]
    found = []
    for run in runs:
        inside = np.isin(was, run)
        distinct, place = np.unique(steps[inside], return_inverse=True)
        shares = np.bincount(place, weight[inside]) / weight[inside].sum()
        name = names[run[0]] + (f" to {names[run[-1]]}" if run[1:] else "")
        moves = dict(zip(distinct.tolist(), shares.tolist(), strict=True))
        found.append(GradeMoves(name=name, rows=int(inside.sum()), moves=moves))
    return found
