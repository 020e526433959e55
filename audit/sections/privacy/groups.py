"""The groups that a report may show: none under `min_group` rows is named or can be found by subtraction.

Small groups are pooled, and a pool that is still small joins the largest group. A reader could subtract the
cells of a two-way table from the totals of the one-way tables (its margins), so further cells are pooled
until every such difference is large enough. This is known as complementary cell suppression.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from audit.arrays import Bools, Floats, Ints
from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.data.scored import measurable, weights
from audit.sections.segments.grouping import (
    Grouping,
    GroupLabel,
    a_row_of_each,
    cross,
    group_columns,
    occupied,
    segment_specs,
)
from audit.sections.segments.result import WITH_SMALL_GROUPS

POOL = "pooled groups"


@dataclass(frozen=True)
class Shown:
    groups: Grouping
    # Groups with too few labelled rows are measured `together`, and the result is shown under `host`.
    together: Bools
    host: int | None = None

    @property
    def label_codes(self) -> Ints:
        """Each row's group for the measures that need labels: groups that are measured together share one code."""
        codes = self.groups.codes
        return np.where(self.together[codes], len(self.together), codes)


class Pooling:
    """Decides which groups to pool. `unpooled` has each column's own groups, and `columns` those that are shown."""

    def __init__(self, columns: dict[str, Grouping], config: Config, counted: Bools, labelled: Bools) -> None:
        """`counted` marks the rows that have weight, and `labelled` those with a label too."""
        self.least, self.counted, self.measurable = config.report.min_group, counted, labelled
        self.unpooled = columns
        self.segments = [spec.columns for spec in segment_specs(config)]
        self.columns = {
            name: self._pooled(_masked(column) if name in config.report.redact else column)
            for name, column in columns.items()
        }
        self._shown: dict[tuple[str, ...], Shown] = {}

    @classmethod
    def of(cls, data: Dataset, config: Config) -> Self:
        """For the config's segments and protected columns, of which there must be some."""
        assert data.segments is not None
        return cls(group_columns(data.segments, config), config, weights(data) > 0, measurable(data))

    def shown(self, columns: list[str]) -> Shown:
        """The groups of the segment that crosses these columns."""
        key = tuple(columns)
        if key not in self._shown:
            cells, margins = cross([self.columns[name] for name in columns]), self._margins(columns)
            self._shown[key] = self._beside(cells, margins) if margins else self._alone(cells)
        return self._shown[key]

    def _margins(self, columns: list[str]) -> list[Shown]:
        """The coarser tables that other segments show, or add up to."""
        own = {frozenset(other): other for other in self.segments}
        shared = {other & set(columns) for other in own} - {frozenset(), frozenset(columns)}
        return [self.shown(own.get(part, sorted(part))) for part in sorted(shared, key=sorted)]

    def _pooled(self, groups: Grouping) -> Grouping:
        """Small groups as one pool. If that would be too small itself, they join the largest group instead."""
        sizes = _count(groups, self.counted)
        small = sizes < self.least
        if small.all() or not small.any() or sizes[small].sum() >= self.least:
            return _merged(groups, small)
        host = int(sizes.argmax())
        label, labels = groups.labels[host], list(groups.labels)
        labels[host] = label._replace(name=label.name + WITH_SMALL_GROUPS, level=label.level or label.name)
        return occupied(np.where(small[groups.codes], host, groups.codes), labels)

    def _alone(self, cells: Grouping) -> Shown:
        """For a segment that shares no column with another, so only the overall total can be subtracted from."""
        groups = self._pooled(cells)
        sizes = _count(groups, self.measurable)
        together = (sizes > 0) & (sizes < self.least)
        if not 0 < sizes[together].sum() < self.least <= sizes.max():
            return Shown(groups, together)
        host = int(sizes.argmax())
        together[host] = True
        return Shown(groups, together, host)

    def _beside(self, cells: Grouping, margins: list[Shown]) -> Shown:
        """For a segment whose cells add up to totals that other segments show."""
        rows = a_row_of_each(cells.codes)
        sizes, labelled = _count(cells, self.counted), _count(cells, self.measurable)
        totals = [margin.groups.codes[rows] for margin in margins]
        pool = hidden_cells(sizes, totals, self.least, sizes < self.least)
        groups = _merged(cells, pool)
        totals = [margin.label_codes[rows] for margin in margins]
        hidden = hidden_cells(labelled, totals, self.least, pool | (labelled < self.least)) & (labelled > 0)
        together = np.zeros(len(groups.labels), dtype=bool)
        if (hidden & ~pool).any() or labelled.sum() < self.least:
            together[groups.codes[rows[hidden]]] = True
        return Shown(groups, together)


def _count(groups: Grouping, rows: Bools) -> Ints:
    return np.bincount(groups.codes[rows], minlength=len(groups.labels))


def _masked(groups: Grouping) -> Grouping:
    """The groups under numbers instead of names.

    Each name includes the number of groups, so that two runs with different levels aren't matched.
    """
    count = sum(not label.blank for label in groups.labels)
    labels = [
        label if label.blank else GroupLabel(f"masked {at + 1} of {count}")
        for at, label in enumerate(groups.labels)
    ]
    return replace(groups, labels=labels)


def _merged(groups: Grouping, pool: Bools) -> Grouping:
    if not pool.any():
        return groups
    label = GroupLabel(f"({POOL})" if POOL in groups.names else POOL, pooled=True)
    return occupied(np.where(pool[groups.codes], len(pool), groups.codes), [*groups.labels, label])


def hidden_cells(sizes: Ints, margins: list[Ints], least: int, hidden: Bools) -> Bools:
    """`hidden`, widened until no subtraction of published totals isolates fewer than `least` rows.

    Each of `margins` gives, for every cell, the total that the cell is part of.
    """
    hidden, cells = hidden.copy(), np.arange(len(sizes))
    tables = [np.zeros(len(sizes), dtype=np.int64), *margins]
    totals = sparse.hstack([sparse.coo_array((np.ones(len(cells)), (cells, t))) for t in tables]).tocsr()
    small = (sizes > 0) & (sizes < least)
    while (sizes[~hidden] > 0).any():
        left = totals.T @ (sizes * hidden)
        short = (left > 0) & (left < least) & (totals.T @ (sizes * ~hidden) > 0)
        # The usual leak is a single total minus its shown cells. That is quick to find, so it is tried first.
        if short.any():
            mix = 1.0 * (np.arange(len(short)) == short.argmax())
        elif (found := _leaking_mix(totals, sizes, hidden & (sizes > 0), small, least)) is not None:
            mix = found
        else:
            break
        involved = np.abs(totals @ mix) > 1e-6
        if (needed := np.flatnonzero(involved & ~hidden & (sizes > 0))).size:
            # Prefer a cell whose totals already include hidden cells, since hiding it opens no new leak.
            untouched = (totals @ (left == 0))[needed]
            hidden[needed[np.lexsort((sizes[needed], untouched))[0]]] = True
        else:
            # No shown cell is involved, so hiding more can't help: the totals alone reveal this set to a
            # reader who knows which cells are empty.
            small &= ~involved
    return hidden


def _leaking_mix(
    totals: sparse.csr_array, sizes: Ints, unknown: Bools, small: Bools, least: int
) -> Floats | None:
    """A multiplier for each total, such that their sum isolates a small set of hidden cells. None if there is
    none.
    """
    if not small.any():
        return None
    from scipy import optimize  # slow to import, and seldom needed

    count, cells = totals.shape[1], np.flatnonzero(unknown)
    # The variables are a multiplier for each total, then whether each unknown cell is in the set.
    in_set = np.concatenate([np.zeros(count), np.ones(len(cells))])
    rows = np.concatenate([np.zeros(count), sizes[cells]])
    found = optimize.milp(
        c=rows,
        integrality=in_set,
        bounds=optimize.Bounds(np.where(in_set, 0, -np.inf), np.append(np.full(count, np.inf), small[cells])),
        constraints=[
            optimize.LinearConstraint(np.hstack([totals[cells].toarray(), -np.eye(len(cells))]), 0, 0),
            optimize.LinearConstraint(rows, 1, least - 1),
        ],
    )
    return np.asarray(found.x[:count]) if found.success else None
