"""The decisions that would change if a challenger approved as many rows as the model."""

from dataclasses import replace

import numpy as np

from audit.arrays import Bools, Floats, Ints
from audit.config.schema import Config
from audit.data.challengers.challenger import Challenger
from audit.data.scored import Scored, measurable, weights
from audit.results.base import Estimate
from audit.sections.challengers.result import GroupRatio, Swap, SwapSet
from audit.sections.privacy.groups import Pooling
from audit.sections.segments.by_group import segments
from audit.sections.segments.group_measures import Measurer, Measures
from audit.sections.segments.result import Group, Segment
from audit.stats import intervals
from audit.stats.measures import mean_outcome


def swap_set(test: Scored, challenger: Challenger, config: Config) -> SwapSet | None:
    """None where the model makes no decision of two sides."""
    policy, adverse = test.policy, test.adverse
    if adverse is not None:
        chosen, highest = ~adverse, (policy.adverse == "low") != policy.falling
    elif policy.task == "binary" and test.decided is not None:
        chosen, highest = test.decided == policy.positive, True
    else:
        return None
    weight, least = weights(test.data), config.report.min_group
    covered = challenger.covered & (weight > 0)
    order = challenger.scored.order[covered]
    instead = chosen.astype(float)
    instead[covered] = first_by_weight(-order if highest else order, weight[covered], chosen[covered])
    swap_in = _swap(test, instead * ~chosen, ~chosen, least)
    swap_out = _swap(test, (1 - instead) * chosen, chosen, least)
    both = swap_in.outcome and swap_out.outcome
    own = challenger.above_cut_off
    return SwapSet(
        chosen="positive" if adverse is None else "approved",
        rate=np.average(chosen, weights=weight),
        swap_in=swap_in,
        swap_out=swap_out,
        model_outcome=_outcome(test, chosen.astype(float)) if both else None,
        challenger_outcome=_outcome(test, instead) if both else None,
        own_rate=None
        if own is None
        else np.average(np.where(covered, own == highest, chosen), weights=weight),
        ratios=[] if adverse is None else _ratios(test, chosen.astype(float), instead, config),
    )


def first_by_weight(keys: Floats, weight: Floats, chosen: Bools) -> Floats:
    """How much of each row is taken, from the lowest key up, to match the weight of the `chosen` rows.

    Rows that tie at the cut-off are all taken in the same part, which is the average of breaking ties at random.
    """
    place = np.unique(keys, return_inverse=True)[1]
    tied = np.bincount(place, weight)
    part = np.clip((weight[chosen].sum() - (np.cumsum(tied) - tied)) / tied, 0, 1)
    # Otherwise the rounding of the sums would leave a sliver of a row on the wrong side.
    return np.asarray(np.where(np.abs(part - np.rint(part)) < 1e-6, np.rint(part), part)[place])


def _swap(test: Scored, part: Floats, side: Bools, least: int) -> Swap:
    """The rows that leave one `side` of the model's cut-off. `part` is how much of each row leaves.

    The outcome of that whole side is published. So theirs is withheld if they, or those that stay, are too few.
    """
    weight, labelled = weights(test.data), measurable(test.data)
    moved, staying = part[labelled].sum(), (side - part)[labelled].sum()
    told = moved >= least and not 0 < staying < least and not test.policy.why_unjudged
    return Swap(
        rows=round(float(part[weight > 0].sum()) + 1e-6),
        share=np.average(part, weights=weight),
        outcome=_outcome(test, part) if told else None,
    )


def _outcome(test: Scored, part: Floats) -> Estimate | None:
    at = np.flatnonzero(measurable(test.data) & (part > 0))
    rows = test.outcomes(at)
    return mean_outcome(replace(rows, weight=rows.weight * part[at])).estimate if rows else None


class _Approvals(Measurer):
    """Measures only the favourable rate, of decisions that may be in part."""

    def __init__(self, scored: Scored, approved: Floats) -> None:
        super().__init__(scored)
        self.approved, self.adverse = approved, None

    def __call__(self, at: Ints, for_labels: Ints) -> Measures:
        return {"favourable_rate": intervals.share(self.approved[at], self.weight[at]).estimate}


def _ratios(test: Scored, chosen: Floats, instead: Floats, config: Config) -> list[GroupRatio]:
    """The groups, their pooling and the rule for the reference are those of the segments section."""
    if not config.protected or test.data.segments is None:
        return []
    pooling, ungated = Pooling.of(test.data, config), config.model_copy(update={"gates": []})
    before, after = (segments(_Approvals(test, each), pooling, ungated) for each in (chosen, instead))
    return [
        GroupRatio(columns=old.columns, group=was.name, model=_ratio(old, was), challenger=_ratio(new, now))
        for old, new in zip(before, after, strict=True)
        if old.protected and old.reference and len(old.groups) > 1
        for was, now in zip(old.groups, new.groups, strict=True)
        if not was.withheld
    ]


def _ratio(segment: Segment, group: Group) -> Estimate:
    return Estimate(value=1) if group.name == segment.reference else group.measures["favourable_ratio"]
