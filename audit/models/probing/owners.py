"""Gives each of a member's encoded columns its player, from what the probe has seen."""

from collections.abc import Sequence

import numpy as np

from audit.arrays import Bools, Ints
from audit.models.libraries.family import Family, TreeFamily, Unsupported, reading
from audit.models.probing.derived import Mix
from audit.models.probing.encoding import Unlearnable
from audit.models.probing.probe import Probe
from audit.models.steps import single_input_spans
from audit.results.numbers import counted

CONSTANT = "constant"  # the player of a linear model's columns that never change, such as a column of ones


def input_owners(probe: Probe, features: Sequence[str]) -> Ints:
    """The input of each column that has just one; -1 for the rest.

    A column for a word or level that no trial had can't be seen to change. Its step may still say whose it is.
    """
    counts = probe.needs.sum(axis=1)
    owner, still = np.where(counts == 1, probe.needs.argmax(axis=1), -1), counts == 0
    if not still.any():
        return owner
    spans = [slice(None)] if len(features) == 1 else single_input_spans(probe.encode.feeder.steps)
    for span in spans:
        if len(seen := np.flatnonzero(probe.needs[span].any(axis=0))) == 1:
            owner[span] = seen[0]
    # The columns of one input stand together and are named after it, so a neighbour's owner spreads each way.
    labels = probe.encode.labels or [""] * len(owner)
    for order in (range(1, len(owner)), range(len(owner) - 2, -1, -1)):
        for column in order:
            beside = owner[column - order.step]
            unowned = still[column] and owner[column] < 0 <= beside
            if unowned and _named_after(labels[column], features) == features[beside]:
                owner[column] = beside
    return owner


def _named_after(label: str, features: Sequence[str]) -> str:
    return max((name for name in features if f"__{name}_" in f"__{label}"), key=len, default="")


def unowned(probe: Probe, owner: Ints, family: Family) -> list[Mix]:
    """A player for the columns that no input was seen to change, if they need one."""
    still = (owner < 0) & ~probe.needs.any(axis=1)
    if not still.any():
        return []
    if not isinstance(family, TreeFamily):
        columns = np.flatnonzero(still & probe.nonzero).tolist()
        return [Mix(CONSTANT, "", (), columns, [])] if columns else []
    # Trees credit a split even to a column that is the same in every row, so it matters whose column that is.
    if split := int((still & _split_on(family, len(owner))).sum()):
        raise Unlearnable(
            f"The trees split on {counted(split, 'column')} of the pipeline's that no input was seen to change."
        )
    return []


def _split_on(family: TreeFamily, width: int) -> Bools:
    try:
        with reading(family.library):
            trees = family.trees()[0]
    except Unsupported:
        return np.ones(width, bool)
    return np.isin(np.arange(width), np.concatenate([tree.column[tree.left >= 0] for tree in trees]))
