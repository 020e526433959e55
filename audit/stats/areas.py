"""The AUC of many sets of scores for the same rows, as shuffling every feature needs.

It is `separation.area_under_curve`, sum for sum, in a kernel that lets other threads run.
"""

import numpy as np

from audit.arrays import Floats, Ints
from audit.trees.compiling import kernel


def areas_under_curves(positive: Floats, negative: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """Each set's AUC, and each row's influence on it.

    `positive` and `negative` are each row's weight in that class, and `scores` is (sets, rows).
    """
    positive, negative = positive / positive.sum(), negative / negative.sum()
    scores = np.ascontiguousarray(scores, np.float64)
    beats, beaten_by, parts = np.empty((3, *scores.shape))
    counts = np.empty(len(scores), np.int64)
    _compare(scores, scores.argsort(axis=1), positive, negative, beats, beaten_by, parts, counts)
    # NumPy adds in pairs, which rounds less than a loop does.
    areas = np.array([own[:count].sum() for own, count in zip(parts, counts, strict=True)])
    return areas, positive * (beats - areas[:, None]) + negative * (beaten_by - areas[:, None])


@kernel
def _compare(
    scores: Floats,
    order: Ints,
    positive: Floats,
    negative: Floats,
    beats: Floats,
    beaten_by: Floats,
    parts: Floats,
    counts: Ints,
) -> None:
    """Fills the last four: for each row, the share of negatives below it and of positives above it, with ties
    counting a half; for each distinct score, its part of the area; and the number of distinct scores.
    """
    sets, rows = scores.shape
    place, hits, misses = np.empty(rows, np.int64), np.empty(rows), np.empty(rows)
    for one in range(sets):
        count, last = 0, np.nan
        for at in range(rows):
            row = order[one, at]
            count += scores[one, row] != last
            place[row], last = count - 1, scores[one, row]
            hits[at] = misses[at] = 0.0
        for row in range(rows):
            hits[place[row]] += positive[row]
            misses[place[row]] += negative[row]
        hits_so_far = misses_so_far = 0.0
        for at in range(count):
            hits_so_far += hits[at]
            misses_so_far += misses[at]
            below, above = misses_so_far - misses[at] / 2, 1.0 - hits_so_far + hits[at] / 2
            parts[one, at] = hits[at] * below
            misses[at], hits[at] = below, above
        for row in range(rows):
            beats[one, row], beaten_by[one, row] = misses[place[row]], hits[place[row]]
        counts[one] = count
