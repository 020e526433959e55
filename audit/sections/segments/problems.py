"""Mistakes in the config's segments, found before anything slow runs."""

from audit.config.messages import Problems
from audit.config.schema import Config, SegmentConfig
from audit.data.dataset import Dataset
from audit.data.mentions import segment_columns
from audit.errors import listing
from audit.sections.segments.banding import MOST_GROUPS
from audit.sections.segments.grouping import Grouping, cross, find_group, group_columns, segment_specs


def problems(config: Config, test: Dataset | None) -> Problems:
    if test is None or test.segments is None or not set(segment_columns(config)) <= set(test.segments):
        return
    columns, specs = group_columns(test.segments, config), segment_specs(config)
    for index, spec in enumerate(specs):
        key = f"segments.{index}" if index < len(config.segments) else "protected"
        groups, name = cross([columns[column] for column in spec.columns]), ", ".join(spec.columns)
        names = groups.names
        if any(set(earlier.columns) == set(spec.columns) for earlier in specs[:index]):
            # Two cuts of one column would also let a reader isolate the rows between their edges.
            yield key, f"'{name}' is a segment twice. Keep one."
        elif len(names) > MOST_GROUPS:
            yield (
                key,
                f"'{name}' has {len(names):,} groups; the limit is {MOST_GROUPS:,}. Use a coarser column.",
            )
        elif spec.reference is not None and find_group(spec, names, config, test) is None:
            yield f"{key}.reference", _no_such_group(spec, groups, config)


def _no_such_group(spec: SegmentConfig, groups: Grouping, config: Config) -> str:
    """The message may end up in a log, so it names only what a report could."""
    name = ", ".join(spec.columns)
    if set(spec.columns) & set(config.report.redact):
        return f"'{name}' has no such group."
    large = [
        f"'{group}'"
        for group, size in zip(groups.names, groups.sizes, strict=True)
        if size >= config.report.min_group
    ]
    known = listing(large + ["small groups"] * (len(large) < len(groups.labels)))
    return f"'{name}' has no group '{spec.reference}'. It has {known}."
