"""How the decisions differ between two runs: for all rows, and group by group."""

from collections.abc import Iterator

from audit.results.base import Estimate
from audit.results.measures import FigureKey
from audit.sections.comparison.measure_changes import change_of
from audit.sections.comparison.result import MeasureChange, RatioChange
from audit.sections.results import Results
from audit.sections.segments.limits import rate
from audit.sections.segments.result import Group, Segment
from audit.stats import intervals


def _approval_rate(run: Results) -> Estimate | None:
    current = (each.favourable_rate for each in run.cut_offs if each.current)
    overall = (each.overall.get("favourable_rate") for each in run.evidence.segments)
    return next(current, None) or next(overall, None)


def approval_change(old: Results, new: Results, shared_rows: bool) -> MeasureChange | None:
    before, after = _approval_rate(old), _approval_rate(new)
    if not (before and after) or old.model.adverse != new.model.adverse:
        return None
    return change_of(FigureKey("favourable_rate"), before, after, shared_rows)


def ratio_changes(old: Results, new: Results) -> list[RatioChange]:
    """Of approval rates or, if the runs don't both have those, of errors. Protected segments come first."""
    earlier = {tuple(segment.columns): segment for segment in old.evidence.segments}
    least = new.min_group
    keys = ["favourable_ratio"] * (old.model.adverse == new.model.adverse) + ["error_ratio"]
    for key in keys:
        found = [
            change
            for segment in sorted(new.evidence.segments, key=lambda segment: not segment.protected)
            if not segment.of_score and (before := earlier.get(tuple(segment.columns)))
            for change in _of_segment(key, before, segment, least)
        ]
        if found:
            return found
    return []


def _of_segment(key: str, old: Segment, new: Segment, least: int) -> Iterator[RatioChange]:
    """Both ratios are to the new run's reference, since the most favoured group can change between runs."""
    # A pool holds other groups in each run, and the old run may show groups that are too small for this one.
    earlier = {group.name: group for group in old.groups if not group.pooled and group.rows >= least}
    reference = new.reference_group
    if reference is None or reference.name not in earlier:
        return
    for group in new.groups:
        if group is not reference and group.name in earlier:
            before, after = (
                _ratio(key, earlier[group.name], earlier[reference.name]),
                _ratio(key, group, reference),
            )
            if before and after:
                names = {"segment": new.columns, "group": group.name, "reference": reference.name}
                yield RatioChange(measure=key, old=before, new=after, **names)


def _ratio(key: str, group: Group, reference: Group) -> Estimate | None:
    own, other = rate(key, group.measures), rate(key, reference.measures)
    found = intervals.ratio(own, other) if own and other else None
    return found if found and found.value is not None else None
