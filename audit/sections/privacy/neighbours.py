"""Ordered groups, such as periods and grades, of which none may stand for fewer than `min_group` rows."""

import numpy as np

from audit.arrays import Bools, Ints
from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.sections.privacy.groups import Pooling
from audit.sections.segments.grouping import cross_codes, group_columns

ASIDE = -1  # the code of rows that are in no group


def shown_codes(codes: Ints, counted: Bools, data: Dataset, config: Config, of_labels: bool = False) -> Ints:
    """Each row's group, once the rows of small groups have joined the nearest that is large enough.

    Rows that are set aside join the largest group if they are so few that the totals would give them away.
    Only the `counted` rows make a group large; `of_labels` says that those are the labelled ones. If no group is
    large enough, all rows are set aside.
    """
    least = config.report.min_group
    sizes = np.bincount(codes[counted] + 1, minlength=codes.max() + 2)
    large = np.flatnonzero(sizes[1:] >= least)
    if not len(large):
        return np.full(len(codes), ASIDE)
    if not ((sizes > 0) & (sizes < least)).any():
        return codes
    if (pools := segment_pools(codes, data, config, of_labels)) is not None:
        hosts = np.full(pools.max() + 1, ASIDE)
        at = np.isin(codes, large)
        hosts[pools[at]] = codes[at]
        codes = hosts[pools]
    else:
        nearest = large[np.searchsorted((large[1:] + large[:-1]) / 2, codes)]
        codes = np.where(codes == ASIDE, ASIDE, nearest)
    if 0 < np.count_nonzero(codes[counted] == ASIDE) < least:
        return np.where(codes == ASIDE, sizes[1:].argmax(), codes)
    return codes


def segment_pools(codes: Ints, data: Dataset, config: Config, of_labels: bool) -> Ints | None:
    """Each row's pooled group in the segment that has the same groups as `codes`. None if no segment has.

    If the same groups were pooled in two ways, one table could be subtracted from the other.
    """
    columns = {} if data.segments is None else group_columns(data.segments, config)
    for name, column in columns.items():
        if len(np.unique(codes)) == len(column.labels) == cross_codes([column.codes, codes + 1]).max() + 1:
            shown = Pooling.of(data, config).shown([name])
            return shown.label_codes if of_labels else shown.groups.codes
    return None
