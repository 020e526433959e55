"""Cuts the dates into calendar periods, of a length that suits the rows."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import get_args

import numpy as np
import pandas as pd

from audit.arrays import Ints
from audit.config.schema import Config, PeriodLength
from audit.data.scored import Scored, weights
from audit.sections.privacy.neighbours import ASIDE, shown_codes
from audit.sections.subject import Subject

LENGTHS: tuple[PeriodLength, ...] = get_args(PeriodLength)
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_EPOCH = date(1970, 1, 1)  # a Thursday
_MOST_PERIODS, _FEWEST_PERIODS = 20, 3
_ENOUGH_ROWS, _ENOUGH_EVENTS = 200, 100
_MOST_MOVED = 0.05  # the share of rows that may lie in periods too small to show
_FAR_DAYS, _FEW_STRAYS = 731, 0.01
_PLACEHOLDER_YEARS = 1970, 2099  # and beyond


@dataclass(frozen=True)
class Calendar:
    length: PeriodLength
    starts: list[date]  # of the periods that are shown
    codes: Ints  # each row's position in `starts`, or ASIDE
    days: Ints  # each row's date, counted from 1970; meaningless without a usable date
    undated: int
    stray: int
    moved_rows: bool
    masked: bool

    @classmethod
    def of(cls, test: Scored, config: Config) -> "Calendar":
        assert test.data.dates is not None
        dated, counted = test.data.dates.notna().to_numpy(), weights(test.data) > 0
        days = np.where(dated, test.data.dates.to_numpy().astype("datetime64[D]").astype(np.int64), 0)
        stray = dated & np.isin(days, stray_days(days[dated]))
        usable, masked = dated & ~stray & counted, config.data.date in config.report.redact
        length = _length(days[usable], _rare_share(test), config, masked)
        numbers = period_numbers(days, length)
        own = np.where(usable, numbers - numbers.min(), ASIDE)
        codes = np.where(counted, shown_codes(own, counted, test.data, config), ASIDE)
        shown = np.unique(codes[codes != ASIDE])
        return cls(
            length=length,
            starts=[_start(int(number), length) for number in shown + numbers.min()],
            codes=np.where(codes == ASIDE, ASIDE, np.searchsorted(shown, codes)),
            days=days,
            undated=int((~dated).sum()),
            stray=int(stray.sum()),
            moved_rows=bool((codes != own).any()),
            masked=masked,
        )

    @property
    def names(self) -> list[str]:
        if self.masked:
            return [f"period {at + 1}" for at in range(len(self.starts))]
        return [period_name(start, self.length) for start in self.starts]

    def end(self, start: date) -> date:
        number = period_numbers(np.array([(start - _EPOCH).days]), self.length)[0]
        return _start(int(number) + 1, self.length) - timedelta(1)


def calendar_of(subject: Subject) -> Calendar:
    """Call it through `subject.once`."""
    return Calendar.of(subject.test, subject.config)


def period_numbers(days: Ints, length: PeriodLength) -> Ints:
    """Periods counted from 1970. A week starts on Monday."""
    if length in _MONTHS:
        return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) // _MONTHS[length]
    return days if length == "day" else (days + 3) // 7


def _start(number: int, length: PeriodLength) -> date:
    if length in _MONTHS:
        years, month = divmod(number * _MONTHS[length], 12)
        return date(1970 + years, month + 1, 1)
    return _EPOCH + timedelta(number if length == "day" else 7 * number - 3)


def period_name(start: date, length: PeriodLength) -> str:
    if length == "week":
        year, week, _ = start.isocalendar()
        return f"{year}-W{week:02}"
    if length == "quarter":
        return f"{start.year}-Q{(start.month + 2) // 3}"
    return start.isoformat()[: {"day": 10, "month": 7, "year": 4}[length]]


def stray_days(days: Ints) -> Ints:
    """Days that lie years from the rest, and that either few rows have or are a placeholder such as 1900-01-01."""
    distinct, rows = np.unique(days, return_counts=True)
    clusters = np.cumsum(np.diff(distinct, prepend=distinct[:1]) > _FAR_DAYS)
    years = 1970 + period_numbers(distinct, "year")
    extreme = (years <= _PLACEHOLDER_YEARS[0]) | (years >= _PLACEHOLDER_YEARS[1])
    placeholder = extreme & (np.bincount(clusters)[clusters] <= 2)
    few = np.bincount(clusters, rows)[clusters] < _FEW_STRAYS * len(days)
    # Python's dates end with the year 9999, and a period's end must be one of them.
    return distinct[placeholder | few | (years < 2) | (years > 9997)]


def _rare_share(test: Scored) -> float:
    """The share of rows with an outcome other than the commonest, which is what a test has to go on."""
    rows = test.outcomes()
    return 1 - pd.Series(rows.actual).value_counts().iloc[0] / len(rows.y) if rows else 1.0


def _length(days: Ints, rare_share: float, config: Config, masked: bool) -> PeriodLength:
    """The config's length, or the shortest that gives few enough periods with enough in each.

    Either is lengthened until nearly all rows lie in periods that may be shown. A redacted date is known to the
    month at best, as in the data's profile.
    """
    distinct, rows = np.unique(days, return_counts=True)
    sizes = {
        length: np.bincount(np.unique(period_numbers(distinct, length), return_inverse=True)[1], rows)
        for length in LENGTHS
    }

    def suits(length: PeriodLength, longer: PeriodLength) -> bool:
        size = sizes[length]
        if size[size < config.report.min_group].sum() > _MOST_MOVED * len(days):
            return False
        if config.periods:
            return True
        if length == "quarter":  # a year would hide a bad quarter, so quarters may be thinner and more
            return len(sizes[longer]) < len(size) <= 2 * _MOST_PERIODS
        # Monthly extracts are months, though each has one date.
        if not len(sizes[longer]) < len(size) <= _MOST_PERIODS:
            return len(size) > _MOST_PERIODS and len(sizes[longer]) < _FEWEST_PERIODS
        enough = np.median(size) >= max(_ENOUGH_ROWS, _ENOUGH_EVENTS / max(rare_share, 1e-9))
        return bool(enough) or len(sizes[longer]) < _FEWEST_PERIODS

    first = max(LENGTHS.index(config.periods or "day"), LENGTHS.index("month" if masked else "day"))
    steps = zip(LENGTHS[first:], LENGTHS[first + 1 :], strict=False)
    return next((length for length, longer in steps if suits(length, longer)), "year")


def follows_the_date(bins: Ints, days: Ints) -> bool:
    """Whether rows of one date always agree, as they do on the month or on an interest rate."""
    dates = len(np.unique(days))
    return len(days) >= 2 * dates and len(np.unique(days * (bins.max() + 1) + bins)) == dates
