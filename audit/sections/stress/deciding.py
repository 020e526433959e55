"""The decision for each row, whatever the kind of model."""

from audit.arrays import Ints
from audit.data.scored import Scored
from audit.stats.ties import reaches, settled


def decisions_of(scored: Scored) -> Ints | None:
    """A classifier's class, or a regression's side of the cut-off. None for a regression without one."""
    threshold = scored.policy.threshold
    if scored.decided is not None or threshold is None:
        return scored.decided
    return reaches(settled(scored.scores), threshold).astype(int)
