"""Performance and outcomes group by group, against a reference group."""

from typing import Literal

import numpy as np

from audit.arrays import Bools, Ints
from audit.config.schema import Config, SegmentConfig
from audit.methods import intervals
from audit.methods.calibration import mean_outcome, members
from audit.methods.grouping import CROSS, Grouping, cross, find_group, segment_specs
from audit.methods.intervals import UNKNOWN, Measured
from audit.methods.outcomes import Outcomes, labelled, weights
from audit.methods.performance import actual_expected, measure, over_classes
from audit.methods.ranking import Ranking
from audit.methods.scored import Scored
from audit.results.base import Estimate
from audit.results.measures import GROUP_MEASURES
from audit.results.segments import Group, Segment

# A smaller group tops the table by luck, and would make every ratio's interval wide.
REFERENCE_ROWS = 30
RATIOS = {
    "favourable_ratio": "favourable_rate",
    "false_positive_ratio": "false_positive_rate",
    "false_negative_ratio": "false_negative_rate",
}

Measures = dict[str, Estimate]


class Measurer:
    def __init__(self, scored: Scored) -> None:
        self.scored = scored
        self.weight, self.labelled, self.adverse = weights(scored.data), labelled(scored.data), scored.adverse

    def __call__(self, at: Ints, with_labels: bool) -> Measures:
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
        if with_labels and (rows := Outcomes.of(scored, at[self.labelled[at]])):
            found |= _against_labels(rows)
        return intervals.estimates(found)


def _against_labels(rows: Outcomes) -> dict[str, Measured]:
    if rows.policy.task == "regression":
        return measure(rows) | {"mean_actual": mean_outcome(rows)}
    wrong = rows.decided != rows.y
    found = {"roc_auc": over_classes(rows, Ranking.auc), "accuracy": intervals.share(~wrong, rows.weight)}
    if rows.comparable:
        found["actual_expected"] = actual_expected(rows)
    if rows.policy.task == "binary":
        found["mean_actual"] = mean_outcome(rows)
        found["false_positive_rate"] = intervals.share(wrong, rows.weight, rows.actual == 0)
        found["false_negative_rate"] = intervals.share(wrong, rows.weight, rows.actual == 1)
    return found


def _error(measures: Measures) -> Estimate:
    if "accuracy" in measures:
        return intervals.rescaled(Measured(measures["accuracy"]), -1, 1).estimate
    return measures.get("mae", UNKNOWN)


def _ratios(group: Measures, reference: Measures) -> Measures:
    found = {
        ratio: intervals.ratio(group[rate], reference.get(rate, UNKNOWN))
        for ratio, rate in RATIOS.items()
        if rate in group
    }
    if "accuracy" in group or "mae" in group:
        found["error_ratio"] = intervals.ratio(_error(group), _error(reference))
    return found


def _ordered(measures: Measures) -> Measures:
    return {key: measures[key] for key in GROUP_MEASURES if key in measures}


def _reference(
    named: int | None, measures: dict[int, Measures], sizes: Ints
) -> tuple[int | None, Literal["named", "most_favoured", "largest"] | None]:
    if named in measures:
        return named, "named"
    if not measures:
        return None, None
    large = [group for group in measures if sizes[group] >= REFERENCE_ROWS] or list(measures)
    if "favourable_rate" not in measures[large[0]]:
        return max(large, key=lambda group: sizes[group]), "largest"
    return max(large, key=lambda g: (measures[g]["favourable_rate"].value or 0, sizes[g])), "most_favoured"


def _segment(spec: SegmentConfig, columns: dict[str, Grouping], config: Config, of: Measurer) -> Segment:
    least, listed = config.report.min_group, cross([columns[name] for name in spec.columns])
    rows, small = members(listed.codes, len(listed.names)), listed.sizes < least
    measures = {int(g): of(rows[g], of.labelled[rows[g]].sum() >= least) for g in np.flatnonzero(~small)}
    named = find_group(spec, listed.names, config) if spec.reference is not None else None
    reference, reference_by = _reference(named, measures, listed.sizes)
    if reference is not None:
        for group in measures.keys() - {reference}:
            measures[group] |= _ratios(measures[group], measures[reference])

    names = _masked(listed.names, small) if set(spec.columns) & set(config.report.redact) else listed.names
    shares = np.bincount(listed.codes, of.weight) / of.weight.sum()
    groups = [
        Group(
            name=names[group],
            rows=size,
            share=shares[group],
            withheld=bool(small[group]),
            measures=_ordered(measures.get(group, {})),
        )
        for group, size in enumerate(listed.sizes.tolist())
    ]
    return Segment(
        name=CROSS.join(spec.columns),
        columns=spec.columns,
        protected=bool(set(spec.columns) & set(config.protected)),
        reference=None if reference is None else names[reference],
        reference_by=reference_by,
        measures=[key for key in GROUP_MEASURES if any(key in group.measures for group in groups)],
        groups=groups,
    )


def _masked(names: list[str], small: Bools) -> list[str]:
    numbers = np.cumsum(small)
    return [f"masked {numbers[at]}" if small[at] else name for at, name in enumerate(names)]


def segments(scored: Scored, columns: dict[str, Grouping], config: Config) -> list[Segment]:
    specs, of = segment_specs(config), Measurer(scored)
    overall = _ordered(of(np.arange(len(scored.data)), True))
    return [_segment(spec, columns, config, of).model_copy(update={"overall": overall}) for spec in specs]
