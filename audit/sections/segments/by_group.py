"""Performance and outcomes group by group, against a reference group."""

import numpy as np

from audit.config.schema import Config, SegmentConfig
from audit.results.numbers import counted
from audit.sections.privacy.groups import Pooling, Shown
from audit.sections.segments.group_measures import Measurer, choose_reference, with_ratios
from audit.sections.segments.grouping import Grouping, cross, find_group, segment_specs
from audit.sections.segments.result import CROSS, Group, Segment
from audit.sections.segments.score_bands import are_score_bands
from audit.sections.segments.unshown import Unshown
from audit.stats.bands import members


def segments(of: Measurer, pooling: Pooling, config: Config) -> list[Segment]:
    """Each of the config's segments, with whatever `of` measures for each group that may be shown."""
    columns = pooling.unpooled
    everyone = np.arange(len(of.weight))
    overall, found = of(everyone, everyone), []
    # An input or a protected column that settles the score is the very thing to report.
    others = columns.keys() - {*config.protected, *of.scored.data.X}
    bands = {name for name in others if are_score_bands(columns[name].codes, of.scored)}
    for spec in segment_specs(config):
        own, shown = [columns[name] for name in spec.columns], pooling.shown(spec.columns)
        listed = cross(own)
        segment = _segment(spec, listed, shown, config, of)
        unshown = Unshown(segment, shown.groups, listed, own, config, of)
        more = {
            "overall": overall,
            "of_score": not bands.isdisjoint(spec.columns),
            "notes": _notes(spec, own, segment, config, weightless=not of.weight.all()),
            "unshown": unshown.verdicts(),
            "banded_over": unshown.banded_over(),
        }
        found.append(segment.model_copy(update=more))
    return found


def _groups(shown: Shown, least: int, of: Measurer) -> list[Group]:
    codes, groups = shown.groups.codes, []
    shares = np.bincount(codes, of.weight) / of.weight.sum()
    for at, rows in enumerate(members(codes, len(shown.together))):
        label, withheld = shown.groups.labels[at], np.count_nonzero(of.weight[rows]) < least
        for_labels = rows[:0] if shown.together[at] else rows
        if at == shown.host:
            for_labels = np.flatnonzero(shown.together[codes])
        group = Group(
            name=label.name,
            level=label.level,
            pooled=label.pooled,
            blank=label.blank,
            rows=len(rows),
            share=shares[at],
            withheld=bool(withheld),
            labels="shared" if at == shown.host else "withheld" if shown.together[at] else None,
            events=None if withheld else of.events(for_labels),
            measures={} if withheld else of(rows, for_labels),
        )
        groups.append(group)
    return groups


def _segment(spec: SegmentConfig, listed: Grouping, shown: Shown, config: Config, of: Measurer) -> Segment:
    groups = _groups(shown, config.report.min_group, of)
    reference, reference_by = choose_reference([group for group in groups if group.can_be_reference])
    segment = Segment(
        name=CROSS.join(spec.columns),
        columns=spec.columns,
        protected=bool(set(spec.columns) & set(config.protected)),
        reference=reference,
        reference_by=reference_by,
        measures=[],
        groups=groups,
    )
    named = None if spec.reference is None else find_group(spec, listed.names, config, of.scored.data)
    if named is not None:
        rows = np.flatnonzero((listed.codes == named) & (of.weight > 0))
        if len(rows) >= config.report.min_group and not (group := groups[shown.groups.codes[rows[0]]]).pooled:
            segment = segment.model_copy(update={"reference": group.name, "reference_by": "named"})
    return with_ratios(segment)


def _notes(
    spec: SegmentConfig, own: list[Grouping], segment: Segment, config: Config, weightless: bool
) -> list[str]:
    groups = segment.groups
    few = f"under {counted(config.report.min_group, 'row')}{' with any weight' if weightless else ''}"
    notes = [
        f"{config.data.labels.get(name, name)} {column.note}."
        for name, column in zip(spec.columns, own, strict=True)
        if column.note
    ]
    if any(group.pooled for group in groups):
        more = ", with any that would give them away by subtraction" if len(own) > 1 else ""
        notes.append(f"Groups of {few} are pooled{more}.")
    if any(group.level for group in groups):
        notes.append(f"Small groups that together have {few} are counted with the largest.")
    if any(group.labels == "withheld" for group in groups):
        notes.append(f"Measures against labels are left out where they would tell of {few}.")
    notes += [
        f"Those of {group.name} take in the few labelled rows that this leaves."
        for group in groups
        if group.labels == "shared"
    ]
    if spec.reference is not None and segment.reference_by != "named":
        notes.append("The reference that the config names can't be shown on its own.")
    return notes
