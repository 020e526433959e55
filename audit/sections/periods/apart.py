"""Finds the periods that stand apart, without letting them make the others look odd."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from audit.arrays import Bools, Floats
from audit.stats.holm import holm

# From the periods that are the reference, to each period's p-value and its gap in multiples of what matters.
Contrast = Callable[[Bools], tuple[Floats, Floats]]


class Apart(NamedTuple):
    found: Bools  # whether each period stands apart
    reference: Bools  # whether it is one of those that the others are set against
    sizes: Floats  # its gap, in multiples of the gap that matters
    p_values: Floats  # after Holm's correction


def of_others(totals: Floats, reference: Bools) -> Floats:
    """For each period, the sum over the reference periods other than itself. Periods run along the first axis."""
    own = (totals.T * reference).T
    return np.asarray(own.sum(axis=0) - own)


def come_first(found: Bools) -> bool:
    """Whether these are the earliest periods. After a lasting change, it is the later ones that have moved."""
    return bool(found[: found.sum()].all())


def standing_apart(
    contrast: Contrast, count: int, level: float, are_the_norm: Callable[[Bools], bool] = lambda found: False
) -> Apart:
    """The periods that differ from the others, materially and at `level` after Holm's correction.

    An odd period would make the normal ones look odd too. So the clearest departures are taken out of the reference
    in turn, until none is left in it, and every period is then set against the rest of the reference.

    Where the periods fall into two large camps, the smaller needn't be the odd one. `are_the_norm` says whether
    those that were found should be the reference instead.
    """

    def against(reference: Bools) -> Apart:
        p_values, sizes = contrast(reference)
        adjusted = holm(p_values)
        return Apart((adjusted < level) & (np.abs(sizes) >= 1), reference, sizes, adjusted)

    result = against(np.ones(count, bool))
    while (left := np.flatnonzero(result.found & result.reference)).size and result.reference.sum() > 1:
        # Rounded, so that two periods that are equally far from each other leave in the same order anywhere.
        evidence = np.round(np.log(result.p_values[left] + 1e-300), 6)
        clearest = left[np.lexsort((-left, -np.abs(result.sizes[left]).round(6), evidence))]
        reference = result.reference.copy()
        reference[clearest[: 1 + len(left) // 10]] = False
        result = against(reference)
    if result.found.sum() > count / 4 and are_the_norm(result.found):
        turned = against(result.found)
        if (found := turned.found & ~turned.reference).any():
            return turned._replace(found=found)
    return result
