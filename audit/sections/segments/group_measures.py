"""The measures of a set of rows, and their ratios to a reference group's."""

from functools import cached_property
from typing import Literal

from audit.arrays import Ints
from audit.data.scored import Scored, measurable, weights
from audit.results.base import Estimate
from audit.sections.segments.limits import RATIOS, rate
from audit.sections.segments.result import GROUP_MEASURES, Group, Segment
from audit.stats import intervals
from audit.stats.intervals import UNKNOWN, Measured
from audit.stats.measures import actual_expected, mean_outcome, measure, over_classes
from audit.stats.outcomes import Outcomes
from audit.stats.separation import Separation

# A smaller group tops the table by luck, and would make every ratio's interval wide.
REFERENCE_ROWS = 30

Measures = dict[str, Estimate]


class Measurer:
    """Gives the measures of any set of rows. Other sections subclass it to get their own figures by group."""

    def __init__(self, scored: Scored) -> None:
        self.scored = scored
        self.weight, self.measurable = weights(scored.data), measurable(scored.data)
        self.adverse = scored.adverse

    def __call__(self, at: Ints, for_labels: Ints) -> Measures:
        """Measures against labels are of the labelled rows among `for_labels`."""
        scored, policy, weight = self.scored, self.scored.policy, self.weight[at]
        found = {}
        if self.adverse is not None:
            found["favourable_rate"] = intervals.share(~self.adverse[at], weight)
        elif policy.task == "binary" and scored.decided is not None:
            found["selection_rate"] = intervals.share(scored.decided[at] == policy.positive, weight)
        if policy.task != "multiclass":
            exposure = scored.data.exposure
            mass = weight if exposure is None else weight * exposure[at]
            found["mean_prediction"] = intervals.mean(scored.scores[at], mass)
        if not policy.why_unjudged and (rows := scored.outcomes(for_labels[self.measurable[for_labels]])):
            found |= _against_labels(rows)
        return _ordered(intervals.estimates(found))

    def events(self, for_labels: Ints) -> int | None:
        """The events among those rows. None if none has a label, or outcomes aren't events."""
        rows = self.scored.outcomes(for_labels[self.measurable[for_labels]])
        return int(rows.actual.sum()) if rows and self._has_events else None

    @cached_property
    def _has_events(self) -> bool:
        return bool((rows := self.scored.outcomes()) and rows.are_events)


def _against_labels(rows: Outcomes) -> dict[str, Measured]:
    if rows.policy.task == "regression":
        return measure(rows) | {"mean_actual": mean_outcome(rows)}
    wrong = rows.decided != rows.y
    found = {"roc_auc": over_classes(rows, Separation.auc)}
    if rows.policy.decides:
        found["accuracy"] = intervals.share(~wrong, rows.weight)
    if rows.comparable:
        found["actual_expected"] = actual_expected(rows)
    if rows.policy.task == "binary":
        found["mean_actual"] = mean_outcome(rows)
    if rows.policy.task == "binary" and rows.policy.decides:
        found["false_positive_rate"] = intervals.share(wrong, rows.weight, rows.actual == 0)
        found["false_negative_rate"] = intervals.share(wrong, rows.weight, rows.actual == 1)
    return found


def _ordered(measures: Measures) -> Measures:
    return {key: measures[key] for key in GROUP_MEASURES if key in measures}


def choose_reference(groups: list[Group]) -> tuple[str | None, Literal["most_favoured", "largest"] | None]:
    if not groups:
        return None, None
    large = [group for group in groups if group.rows >= REFERENCE_ROWS]
    if not large or "favourable_rate" not in large[0].measures:
        return max(groups, key=lambda group: group.rows).name, "largest"
    best = max(large, key=lambda group: (group.measures["favourable_rate"].value or 0, group.rows))
    return best.name, "most_favoured"


def with_ratios(segment: Segment) -> Segment:
    """Each group's ratios to the reference, and the list of the measures that the groups have."""
    reference, groups = segment.reference_group, []
    for group in segment.groups:
        measures = {key: found for key, found in group.measures.items() if key not in RATIOS}
        for key in RATIOS:
            if reference and group is not reference and (own := rate(key, measures)):
                measures[key] = intervals.ratio(own, rate(key, reference.measures) or UNKNOWN)
        groups.append(group.model_copy(update={"measures": _ordered(measures)}))
    keys = [key for key in GROUP_MEASURES if any(key in group.measures for group in groups)]
    return segment.model_copy(update={"groups": groups, "measures": keys})
