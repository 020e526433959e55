"""Chooses round cut-offs that are spread over the scores.

None lies within a few rows of another published boundary, since subtraction would give those rows' outcomes.
"""

from collections.abc import Iterable

import numpy as np

from audit.arrays import Floats
from audit.sections.privacy.values import round_to
from audit.stats.ties import settled

_SHARES_BELOW = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_NEAR = 0.02  # of the rows: how far rounding may move a cut-off, and how near it may be to the current one


class Ladder:
    """Some rows' sorted scores, and the counts below each boundary for which figures are published."""

    def __init__(self, scores: Floats, least: int, counts: Iterable[int] = ()) -> None:
        self.scores, self.least = np.sort(scores), least
        self.taken = {0, len(scores), *counts}

    def below(self, cut_off: float) -> int:
        return int(np.searchsorted(self.scores, settled(np.array([cut_off]))[0]))

    def allows(self, cut_off: float) -> bool:
        """Whether no rows, or enough of them, lie between it and every other boundary."""
        below = self.below(cut_off)
        return below in self.taken or all(abs(below - other) >= self.least for other in self.taken)

    def take(self, cut_off: float) -> None:
        self.taken.add(self.below(cut_off))


def round_cut_offs(
    everyone: Ladder, others: list[Ladder], weight_below: Floats, current: float | None
) -> list[float]:
    """Up to eleven cut-offs, each the shortest number near its share of the rows that every ladder allows.

    `everyone` has all rows' scores, and `others` those of any subset that has figures of its own, such as the labelled
    rows. `weight_below[n]` is the share of the weight that the n lowest scores have. `current` is the share below the
    present cut-off, if there is one.
    """
    scores, found, shares = everyone.scores, [], [0.0, 1.0, *([] if current is None else [current])]
    distinct = np.unique(scores)
    for wanted in _SHARES_BELOW if len(distinct) > 1 else ():
        # The cut-off lies between two neighbouring scores, so that equal scores stay together.
        near = scores[min(int(np.searchsorted(weight_below.round(12), wanted)), len(scores) - 1)]
        upper = max(int(np.searchsorted(distinct, near)), 1)
        low, high = distinct[upper - 1 : upper + 1]
        aim = weight_below[everyone.below(high)]
        for cut_off in _shortest_first(low / 2 + high / 2 or high):
            share = weight_below[everyone.below(cut_off)]
            apart = min(abs(share - other) for other in shares) > _NEAR + 1e-9
            near_enough = abs(share - aim) <= _NEAR + 1e-9
            if apart and near_enough and all(each.allows(cut_off) for each in (everyone, *others)):
                found.append(cut_off)
                shares.append(share)
                for each in (everyone, *others):
                    each.take(cut_off)
                break
    return found


def _shortest_first(number: float) -> list[float]:
    size = abs(number) or 1.0
    return [round_to(number, size, digits, towards) for digits in range(1, 7) for towards in (0, 1, -1)]
