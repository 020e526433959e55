"""The date that a run's data is of, which places the run in its history."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

from audit.arrays import Ints
from audit.config.schema import Config
from audit.sections.periods.dating import stray_days
from audit.sections.privacy.values import Crowd

_TAIL = 0.05  # the most rows that can be passed over as lying apart from the rest
_LONG_GAP = 3  # times the longest among the rest


def data_date(dates: pd.Series | None, config: Config, today: date) -> date | None:
    """The last day that `report.min_group` rows reach, leaving out placeholders and slips.

    None without dates, with too few, or if they are redacted.
    """
    if dates is None or config.data.date in config.report.redact:
        return None
    epoch = date(1970, 1, 1)
    days = dates.dropna().to_numpy().astype("datetime64[D]").astype(np.int64)
    days = days[~np.isin(days, stray_days(days))]
    past = days <= (today - epoch).days + 1  # it is tomorrow somewhere
    days = days[past] if 2 * past.sum() > len(days) else days
    ends = (
        Crowd.of(_without_stragglers(days).astype(float), config.report.min_group).ends if len(days) else None
    )
    return epoch + timedelta(int(ends[1])) if ends else None


def _without_stragglers(days: Ints) -> Ints:
    """Without a few last rows that lie far beyond the rest, or after an unusual gap."""
    low, high = np.quantile(days, [_TAIL, 1 - _TAIL], method="lower")
    distinct = np.unique(days[days >= low])
    gaps = np.diff(distinct, prepend=low)
    apart = (distinct > 2 * high - low) | (gaps > _LONG_GAP * max(gaps[distinct <= high].max(), 1))
    return days[days < distinct[apart].min()] if apart.any() else days
