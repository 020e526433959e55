"""What the values of a `where` filter stand for: a number, a stretch of time, or text."""

import calendar
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from audit.errors import listing

RangeKind = Literal["number", "date", "text"]
NULLS = ("null", "Null", "NULL", "~")

_MOST_VALUES = 8
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?")
_DATE = re.compile(
    r"(\d{4})[-/](\d\d?)(?:[-/](\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d)(?:\.(\d{1,6})\d*)?)?)?)?"
)
_DIGITS_OF_DATE = re.compile(r"(\d{4})(\d\d)?(\d\d)?")
_WEEK_OR_QUARTER = re.compile(r"(\d{4})-?(?:W(\d\d?)|Q([1-4]))", re.IGNORECASE)
_MONTH = r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(r?uary|ch|il|e|y|ust|t|t?ember|ober)?(?![a-z])"
_LIKE_A_DATE = re.compile(rf"{_MONTH}|\d:\d\d", re.IGNORECASE)
_ZONED = re.compile(r"\d{4}-.*:\d\d(\.\d+)? ?(Z|UTC|[-+]\d\d:?\d\d)")


class TimeSpan(NamedTuple):
    first: datetime
    last: datetime  # included


def number_in(text: str) -> Decimal | None:
    return Decimal(text) if _NUMBER.fullmatch(text.strip()) else None


def span_of(text: str) -> TimeSpan | None:
    """All of the year, month, day or second that the text names. 2026, 202606 and 20260630 count too."""
    found = _DATE.fullmatch(text.strip()) or _DIGITS_OF_DATE.fullmatch(text.strip())
    if not found:
        return None
    year, month, day, hour, minute, second, fraction = (*found.groups(""), *[""] * 4)[:7]
    try:
        first = datetime(int(year), int(month or 1), int(day or 1))
        if hour:
            micro = int(fraction.ljust(6, "0"))
            first = first.replace(hour=int(hour), minute=int(minute), second=int(second or 0))
            return TimeSpan(
                first.replace(microsecond=micro), first.replace(microsecond=micro if fraction else 999_999)
            )
    except ValueError:
        return None
    last_month = int(month or 12)
    last_day = int(day or calendar.monthrange(first.year, last_month)[1])
    return TimeSpan(first, datetime(first.year, last_month, last_day, 23, 59, 59, 999_999))


def period_of(text: str) -> TimeSpan | None:
    """As `span_of`, and also an ISO week or a quarter, as the report names them: 2026-W35 or 2026-Q3.

    These are no ends of a range, where they are compared as text with a column that holds such names.
    """
    if not (found := _WEEK_OR_QUARTER.fullmatch(text.strip())):
        return span_of(text)
    year, week, quarter = found.groups()
    if quarter:
        first, last = (span_of(f"{year}-{3 * int(quarter) - back}") for back in (2, 0))
        return TimeSpan(first.first, last.last) if first and last else None
    try:
        monday = datetime.fromisocalendar(int(year), int(week), 1)
        return TimeSpan(monday, monday + timedelta(days=7, microseconds=-1))
    except (ValueError, OverflowError):
        return None


def in_text_order(text: str) -> list[str | Decimal]:
    """A key that ignores letter case, and puts B2 before B10."""
    parts = re.split(r"(\d+)", text.strip().casefold())
    return [Decimal(part) if at % 2 else part for at, part in enumerate(parts)]


def has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


def require_no_zone(text: str) -> None:
    if _ZONED.fullmatch(text.strip()):
        raise ValueError(f"Leave the time zone out of '{text}'. Times are compared in the column's own zone.")


def range_kind(ends: Sequence[str]) -> RangeKind:
    """What a range compares, given its one or two ends. A ValueError says why they make no range."""
    kind: RangeKind
    if len(numbers := [number for end in ends if (number := number_in(end)) is not None]) == len(ends):
        kind, backwards = "number", numbers[0] > numbers[-1]
    elif len(spans := [span for end in ends if (span := span_of(end))]) == len(ends):
        kind, backwards = "date", spans[0].first > spans[-1].last
    elif all(has_letter(end) and not _LIKE_A_DATE.search(end) for end in ends):
        kind, backwards = "text", in_text_order(ends[0]) > in_text_order(ends[-1])
    else:
        raise ValueError(
            f"{' to '.join(map(repr, ends))} is no range. Its ends must both be numbers such as 1200.5, "
            "dates such as 2026-06-30, or text such as B."
        )
    if backwards:
        raise ValueError(f"No row can pass, as {ends[0]} comes after {ends[-1]}.")
    return kind


def filter_in_words(where: Mapping[str, Any], label: Callable[[str], str] = str) -> str:
    """A stored `where`, as in 'split is test and age is at least 18'. `label` gives a column's name."""
    return listing((f"{label(column)} is {_in_words(kept)}" for column, kept in where.items()), len(where))


def _in_words(kept: str | list[str] | dict[str, str]) -> str:
    if not isinstance(kept, dict):
        given = [kept] if isinstance(kept, str) else kept
        values = ["blank" if value in NULLS or not value.strip() else value for value in given]
        if len(values) > _MOST_VALUES:
            return f"one of {len(values):,} listed values"
        return " or ".join(values)
    if len(kept) == 2:
        return f"from {kept['from']} to {kept['to']}"
    ((word, end),) = kept.items()
    if range_kind([end]) == "number":
        return f"at {'least' if word == 'from' else 'most'} {end}"
    return f"{end} or {'later' if word == 'from' else 'earlier'}"
