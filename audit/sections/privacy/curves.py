"""Curves and swarms that stand for several rows each."""

import numpy as np

from audit.arrays import Floats
from audit.sections.privacy.values import Crowd

# A swarm needs this many times `min_group` rows. With fewer, pooling its ends would leave almost nothing.
_SWARM_GROUPS = 3


def pooled_lines(lines: Floats, least: int) -> Floats:
    """Means of `least` similar lines each, so that lines that go opposite ways don't cancel out.

    This is microaggregation: the line furthest from the mean is pooled with its nearest neighbours, in turn.
    """
    pooled = np.empty((len(lines) // least, lines.shape[1]))
    for at in range(len(pooled)):
        furthest = lines[np.abs(lines - lines.mean(axis=0)).sum(axis=1).argmax()]
        order = np.argsort(np.abs(lines - furthest).sum(axis=1), kind="stable")
        pooled[at], lines = lines[order[:least]].mean(axis=0), lines[order[least:]]
    return pooled


def top_coded(values: Floats, least: int) -> Floats | None:
    """Each column clipped to the values of its `least`-th row from each end. None for too few rows."""
    if least > 1 and len(values) < _SWARM_GROUPS * least:
        return None
    crowds = [Crowd.of(column, least) for column in values.T]
    lows, highs = np.array([[crowd.rounded(end) for end in crowd.span or (0, 0)] for crowd in crowds]).T
    return np.asarray(np.clip(values, lows, highs))
