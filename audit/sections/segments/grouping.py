"""Which rows form each segment's groups."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from audit.arrays import Ints
from audit.config.schema import Config, SegmentConfig
from audit.data.dataset import Dataset
from audit.data.level_names import level_names
from audit.data.parsing.levels import loose
from audit.sections.naming import group_name
from audit.sections.segments.banding import FEW_VALUES, band_names, kind_of, quantile_edges
from audit.sections.segments.result import CROSS
from audit.stats.columns import MISSING, is_number, label_text


class GroupLabel(NamedTuple):
    name: str
    level: str | None = None  # if small groups have joined it: its name without them
    blank: bool = False
    pooled: bool = False


@dataclass(frozen=True)
class Grouping:
    codes: Ints  # each row's group
    labels: list[GroupLabel]  # no group is empty
    note: str = ""  # what was decided for the user, as the end of a sentence that starts with the column
    # Each row's distinct value, numbered. It is kept only where a banded column may hold codes.
    values: Ints | None = None

    @property
    def names(self) -> list[str]:
        return [label.name for label in self.labels]

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.labels))


def segment_specs(config: Config) -> list[SegmentConfig]:
    """The config's segments, then each protected column that isn't one already."""
    alone = {spec.columns[0] for spec in config.segments if len(spec.columns) == 1}
    extra = [name for name in dict.fromkeys(config.protected) if name not in alone]
    return [*config.segments, *(SegmentConfig.model_validate(name) for name in extra)]


def occupied(codes: Ints, labels: list[GroupLabel]) -> Grouping:
    used = np.bincount(codes, minlength=len(labels)) > 0
    kept = [label for label, keep in zip(labels, used, strict=True) if keep]
    return Grouping((np.cumsum(used) - 1)[codes], kept)


def _with_blanks(codes: Ints, names: list[str]) -> Grouping:
    blank = GroupLabel("(blank)" if MISSING in map(str.casefold, names) else MISSING, blank=True)
    return occupied(np.where(codes < 0, len(names), codes), [*map(GroupLabel, names), blank])


def _bins_for(name: str, config: Config) -> list[float] | None:
    """A column's bins hold wherever it is used: alone, in an intersection, or as a protected column."""
    given = (s.bins for s in config.segments if s.columns == [name] and "bins" in s.model_fields_set)
    return next(given, None)


def group_column(column: pd.Series, edges: list[float] | None, min_group: int, bands: int = 4) -> Grouping:
    """A column's groups.

    Numbers are cut at `edges`. If that is empty, each number is a group. If it is None, the column's name and
    values decide, and amounts are cut into `bands` bands.
    """
    if not is_number(column):
        return _by_text(column)
    values = column.to_numpy(dtype=float)
    blank = np.isnan(values)
    levels, note = np.unique(values[~blank]), ""
    kind = kind_of(str(column.name), levels, len(values)) if edges is None else None
    if kind in ("amounts", "likely_amounts"):
        edges = quantile_edges(values, bands, min_group)
        note = "is taken as an amount, and cut near its quartiles"
    elif kind and len(levels) > FEW_VALUES:
        note = "is taken as codes, and each number is a group"
    if edges:
        codes, names = np.searchsorted(edges, values, side="right"), band_names(edges)
    else:
        shown = levels.astype(bool) if column.dtype == bool else levels
        codes, names = np.searchsorted(levels, values), [label_text(level) for level in shown]
    own = np.searchsorted(levels, values) if kind == "likely_amounts" else None
    return replace(_with_blanks(np.where(blank, -1, codes), names), note=note, values=own)


def _by_text(column: pd.Series) -> Grouping:
    """Spellings of one level are one group, under the commonest of them."""
    codes, levels = pd.factorize(column)
    texts = [label_text(level).strip() for level in levels]
    keys = [loose(text) for text in texts]
    counts = np.bincount(codes + 1, minlength=len(texts) + 1)[1:]
    spelling: dict[Hashable, str] = {}
    for at in sorted(range(len(texts)), key=lambda at: (-counts[at], texts[at])):
        spelling.setdefault(keys[at], texts[at])
    spelling.pop("", None)
    place = {key: at for at, key in enumerate(sorted(spelling, key=spelling.__getitem__))}
    places = np.array([*(place.get(key, -1) for key in keys), -1])
    merged = len(spelling) < len(keys) - keys.count("")
    note = "has levels that are spelled in more than one way, and each is one group" if merged else ""
    return replace(_with_blanks(places[codes], sorted(spelling.values())), note=note)


def group_columns(frame: pd.DataFrame, config: Config) -> dict[str, Grouping]:
    named = dict.fromkeys(name for spec in segment_specs(config) for name in spec.columns)
    return {
        name: group_column(frame[name], _bins_for(name, config), config.report.min_group) for name in named
    }


def cross_codes(parts: Sequence[Ints]) -> Ints:
    codes = parts[0]
    for part in parts[1:]:
        codes = np.unique(codes.astype(np.int64) * (part.max() + 1) + part, return_inverse=True)[1]
    return codes


def a_row_of_each(codes: Ints) -> Ints:
    rows = np.zeros(codes.max() + 1, dtype=np.int64)
    rows[codes] = np.arange(len(codes))
    return rows


def cross(parts: list[Grouping]) -> Grouping:
    if len(parts) == 1:
        return parts[0]
    codes = cross_codes([part.codes for part in parts])
    cells = [[part.labels[part.codes[row]] for part in parts] for row in a_row_of_each(codes)]
    return Grouping(codes, [_crossed(cell) for cell in cells])


def _crossed(labels: list[GroupLabel]) -> GroupLabel:
    joined = any(label.level for label in labels)
    return GroupLabel(
        name=CROSS.join(label.name for label in labels),
        level=CROSS.join(label.level or label.name for label in labels) if joined else None,
        blank=any(label.blank for label in labels),
        pooled=any(label.pooled for label in labels),
    )


def find_name(wanted: str, names: list[str], readable: list[str] | None = None) -> int | None:
    """The name as it is typed, or else the only one that differs from it just in spelling.

    `readable` are the same names as the report shows them, which are tried next.
    """

    def parts(text: str) -> list[Hashable]:
        return [loose(part) for part in re.split("[×,/]", text)]

    if wanted in names:
        return names.index(wanted)
    alike = [at for at, name in enumerate(names) if parts(name) == parts(wanted)]
    if not alike and readable:
        return find_name(wanted, readable)
    return alike[0] if len(alike) == 1 else None


def find_group(spec: SegmentConfig, names: list[str], config: Config, rows: Dataset) -> int | None:
    """The group that `reference` means: by its name, or for a binned column by any value inside the bin."""
    wanted = spec.reference or ""
    if spec.bins and re.fullmatch(r"-?\d+(\.\d+)?", wanted):
        wanted = band_names(spec.bins)[np.searchsorted(spec.bins, float(wanted), "right")]
    values = level_names(config, [rows]).names
    return find_name(wanted, names, [group_name(values, spec.columns, name) for name in names])
