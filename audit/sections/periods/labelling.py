"""Which periods have the labels that it takes to judge their outcomes."""

import numpy as np

from audit.arrays import Ints
from audit.sections.periods.result import Unjudged
from audit.stats.intervals import FEW_ROWS, wilson

# Of the share that is labelled in a complete period: below these, labels are still arriving or are incomplete.
_ARRIVING, _INCOMPLETE = 0.9, 0.5


def why_unjudged(labelled: Ints, rows: Ints, least: int) -> list[Unjudged | None]:
    """Why each period's outcomes can't be judged, or None where they can.

    `labelled` and `rows` are each period's counts. Some rows may never get a label, so a period's share of labelled
    rows is compared with that of the fullest earlier period, and not with all its rows.
    """
    found = [wilson(some / every, every) for some, every in zip(labelled, rows, strict=True)]
    shares, lows, highs = np.array([(each.value, each.low, each.high) for each in found]).T
    complete = np.maximum.accumulate(lows)
    short_from_here = np.logical_and.accumulate((shares < _ARRIVING * complete)[::-1])[::-1]
    arriving = np.logical_or.accumulate(short_from_here & (highs < complete))
    reasons: dict[Unjudged, np.ndarray] = {
        "arriving": arriving,
        "incomplete": highs < _INCOMPLETE * lows.max(),
        "few": labelled < max(FEW_ROWS, least),
    }
    return [next((why for why, holds in reasons.items() if holds[at]), None) for at in range(len(rows))]


def measured_with(codes: Ints, count: int, least: int) -> Ints:
    """For each labelled row, the period whose outcomes take it in, or -1. `codes` are the rows' own periods.

    Too few labelled rows are left out. If all that are left out are still too few, the totals would give them
    away, so they are measured with the largest period.
    """
    sizes = np.bincount(codes[codes >= 0], minlength=count)
    left_out = np.append(sizes < least, True)[codes]
    host = sizes.argmax() if left_out.sum() < least <= sizes.max() else -1
    return np.where(left_out, host, codes)
