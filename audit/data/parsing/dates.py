"""Cells as dates."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from audit.data.parsing.remarks import Remarks, UnreadCells

Moments = NDArray[np.datetime64]

_ZONE = r"(:\d\d)(?:\.\d+)? ?(?:Z|UTC|[-+]\d\d:?\d\d)$"
_TIME = r"[T ,]+\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?$"
_CLOCK = r"[T ,](\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))?(?: ?([AaPp])[Mm])?"
# The first and last days that databases hold, which stand for "none" or "not yet".
_NO_DATE = r"9999-12-31|(?:31-12|12-31|31-dec|dec-31)-9999|0001-01-01|01-01-0001"
_MOST_YEARS = 25  # a part that takes more values is the day
_LAST_DAYS = 3  # a month's last working day is at most this far from its end
_UNAMBIGUOUS = (
    "%Y-%m-%d",
    "%Y-%m",
    "%m-%Y",
    "%d-%b-%Y",
    "%d-%B-%Y",
    "%b-%d-%Y",
    "%B-%d-%Y",
    "%d-%b-%y",
    "%b-%Y",
    "%B-%Y",
)


class Dates:
    """Days as written, whatever the time zone. 01/02/2024 is settled by a date such as 13/02/2024."""

    def __init__(self, day_first: bool | None) -> None:
        self.day_first, self.order_is_given = day_first, day_first is not None
        self.doubted = False
        self._short: set[str] = set()  # all dates so far that are written like 24-01-15
        self._year_in_doubt = False

    def revised(self) -> bool:
        """Whether dates that were ambiguous in this pass have since been settled. Starts the next pass."""
        doubted, self.doubted = self.doubted, False
        return doubted and self.day_first is not None and not self._year_in_doubt

    def read(self, text: pa.Array, name: str, remarks: Remarks | UnreadCells) -> Moments:
        bare = pc.replace_substring_regex(pc.replace_substring_regex(text, _ZONE, r"\1"), _TIME, "")
        codes, spellings = pd.factorize(bare.to_numpy(zero_copy_only=False))
        days = _with_dashes(pd.Series(spellings, dtype=object))

        def rows(spelled: pd.Series) -> np.ndarray:
            return np.append(spelled.to_numpy(bool), False)[codes]

        no_date = days.str.fullmatch(_NO_DATE, case=False).astype(bool)
        if no_date.any():
            remarks.note("Placeholders such as 9999-12-31 were read as no date", name)
        dates = _parse(days, *_UNAMBIGUOUS, "%Y")
        rest = days.where(dates.isna())
        by_day, by_month = _parse(rest, "%d-%m-%Y", "%d-%m-%y"), _parse(rest, "%m-%d-%Y", "%m-%d-%y")
        short = rest.str.fullmatch(r"\d\d?-\d\d?-\d\d?", na=False).astype(bool)
        if not self._short.issuperset(rest[short]):
            self._short.update(rest[short])
            self._year_in_doubt = _may_start_with_the_year(pd.Series(list(self._short), dtype=object))
        self._year_in_doubt &= not self.order_is_given
        if self._year_in_doubt:
            self.doubted = True
            why = (
                "which is ambiguous: is the year first? If so, write it with four digits. If not, set "
                "data.read.day_first to true or false."
            )
            remarks.fault(name, rows(short), text, why)
        if self.day_first is None and by_day.count() != by_month.count():
            self.day_first = bool(by_day.count() > by_month.count())
        if self.day_first is None:
            doubtful = rows(by_day.notna() & (by_day != by_month))
            self.doubted |= bool(doubtful.any())
            why = "which is ambiguous: is the day first? Set data.read.day_first to true or false."
            remarks.fault(name, doubtful, text, why)
        elif by_day.count() or by_month.count():
            remarks.note(f"Dates were read with the {'day' if self.day_first else 'month'} first", name)
        dates = dates.fillna(by_month if self.day_first is False else by_day)
        why = "which is not a date like the others. Write it as 2024-02-01, or check data.read.day_first."
        remarks.fault(name, rows(dates.isna() & ~no_date), text, why)
        return np.append(dates.to_numpy(), np.datetime64("NaT", "s"))[codes]

    def moments(self, text: pa.Array, name: str, doubts: UnreadCells, timed: bool) -> Moments:
        """For a filter: with the time of day if `timed`, and with 9999-12-31 as the day that it says."""
        earlier = len(doubts.found)
        moments = self.read(text, name, doubts).astype("datetime64[us]")
        typed = text.fill_null("").to_pandas()
        unread = np.logical_or.reduce([rows for rows, _ in doubts.found[earlier:]])
        placeholders = np.isnat(moments) & ~unread & (typed != "").to_numpy()
        last = typed[placeholders].str.contains("9999").to_numpy(bool)
        moments[placeholders] = np.where(last, np.datetime64("9999-12-31"), np.datetime64("0001-01-01"))
        if timed:
            clock = typed.str.extract(_CLOCK)
            hours, minutes, seconds = (clock[part].astype(float).fillna(0) for part in range(3))
            hours = hours.where(clock[3].isna(), hours % 12 + 12 * clock[3].isin(["P", "p"]))
            microseconds = 1e6 * (3600 * hours + 60 * minutes + seconds)
            moments += microseconds.round().to_numpy().astype("timedelta64[us]")
        return moments


def wall_clock(cells: pa.Array) -> Moments:
    """Stored dates or times as a clock in their own zone shows them."""
    if getattr(cells.type, "tz", None):
        return np.asarray(cells.to_pandas().dt.tz_localize(None), "datetime64[us]")
    return np.asarray(cells.to_numpy(zero_copy_only=False)).astype("datetime64[us]")


def with_repeated_hours(text: pa.Array, cells: pa.Array) -> pa.Array:
    """The `text` of times in a zone, with the offset wherever the clock shows that time for the second time."""
    moments = cells.to_pandas()
    first = moments.dt.tz_localize(None).dt.tz_localize(moments.dt.tz, ambiguous=np.ones(len(cells), bool))
    again = (moments > first).to_numpy()
    return pc.replace_with_mask(text, pa.array(again), pa.array(list(map(str, moments[again])), pa.string()))


def _with_dashes(days: pd.Series) -> pd.Series:
    """2024/02/01, 20240201 and 01FEB2024 with one dash between their parts."""
    days = days.str.replace(r"[-/., ]+", "-", regex=True)
    days = days.str.replace(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", regex=True)
    days = days.str.replace(r"^(\d{4})(\d\d)$", r"\1-\2", regex=True)
    return days.str.replace(r"^(\d{2})([A-Za-z]{3})(\d{4})$", r"\1-\2-\3", regex=True)


def _may_start_with_the_year(days: pd.Series) -> bool:
    """Whether dates such as 24-01-15 make sense with the year first, and nothing shows that it comes last."""
    early, late = _parse(days, "%y-%m-%d"), _parse(days, "%d-%m-%y")
    if early.isna().any() or early.equals(late) or early.dt.year.nunique() > _MOST_YEARS:
        return False
    if (late.dt.days_in_month - late.dt.day <= _LAST_DAYS).all():  # month ends, such as 31/01/24
        return False
    years = early.dt.year
    ends_in_days = early.dt.day.nunique() >= years.nunique()
    snapshots = early.dt.is_month_start.all() or early.dt.is_month_end.all()
    # The days of several months would be scattered, where years run on.
    run_of_years = np.ptp(years) + 1 == years.nunique() and early.dt.month.nunique() > 1
    return bool(ends_in_days or snapshots or run_of_years)


def _parse(days: pd.Series, *formats: str) -> pd.Series:
    dates = pd.Series(pd.NaT, index=days.index, dtype="datetime64[s]")
    for form in formats:
        if dates.count() == days.count():
            break
        parsed = pd.to_datetime(days.where(dates.isna()), format=form, errors="coerce")
        dates = dates.fillna(parsed.where(parsed.dt.year.between(1800, 2200)).astype(dates.dtype))
    return dates
