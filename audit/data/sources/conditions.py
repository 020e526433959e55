"""Which cells of a column pass its condition in `where`. The same values pass in any format."""

import math
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from audit.arrays import Bools
from audit.config.ranges import (
    NULLS,
    TimeSpan,
    has_letter,
    in_text_order,
    number_in,
    period_of,
    range_kind,
    span_of,
)
from audit.config.schema import ConditionConfig, ReadConfig
from audit.data.parsing.dates import Dates, Moments, wall_clock
from audit.data.parsing.levels import loose
from audit.data.parsing.numbers import PANDAS_BLANKS, Numbers, flags
from audit.data.parsing.remarks import UnreadCells
from audit.data.sources.table import is_labelled, is_text, text_of

_ENDLESS = Decimal("Infinity")
_CLOCK_CHANGE = pd.Timedelta(hours=2)  # the most by which clocks go back
_ISO_MONTH = re.compile(r"\d{4}-\d\d(?=-)")

Unclear = tuple[Bools, str]  # the rows that can't be judged, and why


class Passing(NamedTuple):
    rows: Bools
    doubts: Sequence[Unclear] = ()


class ColumnFilter:
    """One column's condition: a list of values, or a range.

    The config's 2026 may be a number, a year or text. So each value is kept in all the forms that it can take,
    and the type of the cells decides which is compared.
    """

    def __init__(self, column: str, config: ConditionConfig, read: ReadConfig) -> None:
        self.column, self.config = column, config
        self.numbers, self.dates = Numbers(read, None), Dates(read.day_first)
        self.numbers.spared[column] = {0.0}  # a listed 0 is missing only to a model
        self._missing = set(self.numbers.missing(column))
        self._kind = range_kind(config.ends) if config.ends else None
        self._spellings = {loose(value) for value in config.values}
        self._blank = any(value in NULLS or not value.strip() for value in config.values)
        pairs = [(config.start, config.end)] if config.ends else [(value, value) for value in config.values]
        self._amounts = [found for pair in pairs if (found := _amounts(*pair))]
        spans = [_span(config.start, config.end)] if config.ends else map(period_of, config.values)
        self._spans = [span for span in spans if span]
        # 2026 names a year only in a column that is stored as dates.
        self._dated = self._kind == "date" or any(
            period_of(each) and not each.isdigit() for each in config.values
        )
        self._timed = any(":" in text for text in (*config.values, *config.ends))

    def passing(self, cells: pa.Array, typed: bool = True) -> Passing:
        """Unless the cells are `typed`, words such as NA count as blank."""
        if _is_temporal(cells.type) and self._kind != "text" and (self._spans or not self._kind):
            moments = wall_clock(cells)
            return Passing(self._within_spans(moments) | (np.isnat(moments) & self._blank))
        if _is_numeric(cells.type) and self._kind != "text" and not self._dated:
            values = cells.drop_null().to_numpy(zero_copy_only=False)
            rows = np.full(len(cells), self._blank)
            listed = np.isin(values, [float(text) for text in self._missing if number_in(text) is not None])
            rows[flags(cells.is_valid())] = (self._within_amounts(values) & ~(listed & bool(self._kind))) | (
                (pd.isna(values) | listed) & self._blank
            )
            return Passing(rows)
        # Each different spelling is judged once.
        coded = pc.dictionary_encode(text_of(cells), null_encoding="encode")
        codes = coded.indices.to_numpy()
        example = np.zeros(len(coded.dictionary), int)
        example[codes] = np.arange(len(codes))
        found = self._by_spelling(cells.take(example), typed)
        return Passing(found.rows[codes], [(rows[codes], why) for rows, why in found.doubts])

    def may_pass(self, cells: pa.Array) -> Bools:
        """Those that pass, and those that can't be judged yet."""
        self.passing(cells)  # these cells may themselves show the order of day and month
        found = self.passing(cells)
        return np.logical_or.reduce([found.rows, *(rows for rows, _ in found.doubts)])

    def may_lie_between(self, extremes: pa.Array, has_blanks: bool) -> bool:
        """Whether any cell can pass, given only the lowest and the highest."""
        low, high = extremes.to_pylist()
        numeric = _is_numeric(extremes.type)
        # NaN, empty text and codes for a missing value aren't counted as blanks by whoever wrote the file.
        if self._blank and (has_blanks or not _is_temporal(extremes.type)):
            return True
        if low == high:
            return bool(self.may_pass(extremes).any())
        if self._kind == "text" or (numeric and (math.isnan(low) or math.isnan(high))):
            return True
        if numeric and not self._dated:
            stored = np.float32 if pa.types.is_float32(extremes.type) else float
            ends = self._amounts
            if pa.types.is_floating(extremes.type):
                ends = [(_rounded(first, stored), _rounded(last, stored)) for first, last in ends]
            return any(first <= high and low <= last for first, last in ends)
        if _is_temporal(extremes.type) and self._spans:
            earliest, latest = _wall_extremes(extremes)
        elif is_text(extremes) and len(self._spans) >= len(self.config.values) and self._dated:
            # Text between two ISO dates of one month starts with that month too.
            month = _ISO_MONTH.match(low)
            if not (month and high.startswith(f"{month[0]}-") and (whole := span_of(month[0]))):
                return True
            earliest, latest = whole
        else:
            return True
        return any(span.first <= latest and earliest <= span.last for span in self._spans)

    def unsettled(self) -> bool:
        """Whether the last cells had a mark or an order of dates that other rows could settle."""
        return bool(self.numbers.assumed) or self.dates.doubted

    def _by_spelling(self, cells: pa.Array, typed: bool) -> Passing:
        texts = [(text or "").strip() for text in text_of(cells).to_pylist()]
        absent = self._missing | ({""} if typed else set(PANDAS_BLANKS))
        blank = np.array([text in absent for text in texts], bool)
        filled = pa.array(texts, pa.string(), mask=blank)
        doubts = UnreadCells()
        if self._kind == "text":
            start, end = (text and in_text_order(text) for text in (self.config.start, self.config.end))
            rows = _each(texts, lambda text: (start or []) <= (key := in_text_order(text)) <= (end or key))
            why = "which isn't text as the range's ends are. Write them as numbers, or as dates like 2026-06-30."
            return Passing(rows & ~blank & (worded := _each(texts, has_letter)), [(~blank & ~worded, why)])
        if self._kind == "date":
            return Passing(self._within_spans(self._moments(filled, doubts)), doubts.found)
        if self._kind == "number":
            values, bad = self.numbers.read(filled if is_text(cells) else cells, self.column, doubts)
            why = (
                "which is not a number like the others. Correct it, check data.read.decimal or, if it is a date, "
                "write the range's ends as 2026-06-30."
            )
            return Passing(self._within_amounts(values), [*doubts.found, (bad & ~blank, why)])
        rows = _each(texts, lambda text: loose(text) in self._spellings) | (blank & self._blank)
        if self._amounts and (is_labelled(cells) or any("," in text for text in texts)):
            # Numbers with decimal commas or thousands marks, and the codes behind value labels.
            values, bad = self.numbers.read(filled if is_text(cells) else cells, self.column, doubts)
            rows = self._within_amounts(values) | (rows & (np.isnan(values) | is_labelled(cells)))
        if self._dated:
            rows |= self._within_spans(self._moments(filled, doubts))
        # What is no number or date just isn't among the values.
        return Passing(rows, [(unclear, why) for unclear, why in doubts.found if "ambiguous" in why])

    def _moments(self, text: pa.Array, doubts: UnreadCells) -> Moments:
        return self.dates.moments(text, self.column, doubts, timed=self._timed)

    def _within_amounts(self, values: np.ndarray) -> Bools:
        ends: list[tuple[Any, Any]] = self._amounts
        if values.dtype.kind == "f":
            ends = [
                (_rounded(first, values.dtype.type), _rounded(last, values.dtype.type))
                for first, last in ends
            ]
        elif values.dtype.kind in "iu":
            limits = np.iinfo(values.dtype)
            ends = [
                (math.ceil(max(first, limits.min)), math.floor(min(last, limits.max)))
                for first, last in ends
                if first <= limits.max and limits.min <= last
            ]
            ends = [
                (values.dtype.type(first), values.dtype.type(last)) for first, last in ends if first <= last
            ]
        if not self._kind:
            return np.isin(values, np.array([first for first, _ in ends], values.dtype))
        return _within(values, ends)

    def _within_spans(self, moments: Moments) -> Bools:
        return _within(
            moments, [(np.datetime64(first, "us"), np.datetime64(last, "us")) for first, last in self._spans]
        )


def _amounts(start: str | None, end: str | None) -> tuple[Any, Any] | None:
    if start == end and isinstance(value := loose(start or ""), Decimal):  # true is 1
        return value, value
    first = -_ENDLESS if start is None else number_in(start)
    last = _ENDLESS if end is None else number_in(end)
    return None if first is None or last is None else (first, last)


def _span(start: str | None, end: str | None) -> TimeSpan | None:
    always = TimeSpan(datetime.min, datetime.max)
    first, last = (always if text is None else span_of(text) for text in (start, end))
    return TimeSpan(first.first, last.last) if first and last else None


def _rounded(number: Decimal, stored: Callable[[float], Any]) -> float:
    """As the column would store it, so that 0.1 meets the float32 that was saved for 0.1."""
    with np.errstate(over="ignore"):
        return float(stored(float(number)))


def _within(values: np.ndarray, ends: Sequence[tuple[Any, Any]]) -> Bools:
    rows = np.zeros(len(values), bool)
    for first, last in ends:
        rows |= (first <= values) & (values <= last)
    return rows


def _each(texts: Sequence[str], test: Callable[[str], bool]) -> Bools:
    return np.fromiter(map(test, texts), bool, len(texts))


def _wall_extremes(extremes: pa.Array) -> tuple[datetime, datetime]:
    """When clocks go back, a later moment can show an earlier time."""
    low, high = wall_clock(extremes).tolist()
    if getattr(extremes.type, "tz", None):
        first, last = extremes.to_pandas()
        low = min(low, (first + _CLOCK_CHANGE).tz_localize(None) - _CLOCK_CHANGE)
        high = max(high, (last - _CLOCK_CHANGE).tz_localize(None) + _CLOCK_CHANGE)
    return low, high


def _is_temporal(kind: pa.DataType) -> bool:
    return bool(pa.types.is_timestamp(kind) or pa.types.is_date(kind))


def _is_numeric(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or kind in (pa.float32(), pa.float64()))
