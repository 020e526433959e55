"""A driver's values as Arrow columns. A column's type depends on its values alone, not on their order or batches."""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from audit.config.typed import as_text
from audit.data.sources.table import is_mixed, mixed, text_of

_TYPES = {
    frozenset(): pa.null(),
    frozenset({bool}): pa.bool_(),
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset({int, float}): pa.float64(),
    frozenset({str}): pa.string(),
    frozenset({date}): pa.date32(),
}
_PLAIN = {NoneType, bool, int, float, str, date, datetime}
_EXACT = 2**53  # a float holds every whole number below it


def as_arrow(values: Sequence[Any]) -> pa.Array:
    """One batch of one column."""
    kinds = set(map(type, values))
    if not kinds <= _PLAIN:
        values = _decimals(values) if kinds <= {Decimal, NoneType} else list(map(_plain, values))
        kinds = set(map(type, values))
    kinds.discard(NoneType)
    kind = _TYPES.get(frozenset(kinds))
    if kinds == {datetime}:
        zoned = any(value.tzinfo for value in values if value)
        kind = pa.timestamp("us", "UTC" if zoned else None)
    if kind is not None:
        with suppress(OverflowError, pa.ArrowInvalid):  # a whole number that the type can't hold exactly
            return pa.array(values, kind)
    numbers = [float(value) if type(value) in (int, float) else None for value in values]
    text = [None if value is None or value != value else as_text(value) for value in values]
    return mixed(pa.array(text, pa.string()), pa.array(numbers, pa.float64()))


def whole_column(batches: list[pa.Array]) -> pa.Array:
    """A whole column, in the type that `as_arrow` would have given it at once."""
    kinds = {batch.type for batch in batches} - {pa.null()}
    if kinds == {pa.int64(), pa.float64()}:
        with suppress(pa.ArrowInvalid):
            return pa.concat_arrays([batch.cast(pa.float64()) for batch in batches])
    if len(kinds) > 1 or any(map(is_mixed, batches)):
        return pa.concat_arrays([_as_mixed(batch) for batch in batches])
    kind = kinds.pop() if kinds else pa.null()
    kind = pa.large_string() if kind == pa.string() else kind  # a column may hold over 2 GB
    return pa.concat_arrays([pa.nulls(0, kind), *(batch.cast(kind) for batch in batches)])


def _as_mixed(cells: pa.Array) -> pa.Array:
    if is_mixed(cells):
        return cells
    numeric = cells.type in (pa.int64(), pa.float64())
    numbers = pc.cast(cells, pa.float64(), safe=False) if numeric else pa.nulls(len(cells), pa.float64())
    return mixed(text_of(cells), numbers)


def _decimals(values: Sequence[Decimal | None]) -> list[Any]:
    """The quick way for a NUMERIC column, if no value is too long for a float."""
    floats = [None if value is None else float(value) for value in values]
    return list(map(_plain, values)) if (np.abs(np.array(floats, float)) >= _EXACT).any() else floats


def _plain(value: Any) -> Any:
    if type(value) in _PLAIN:
        return value
    if isinstance(value, Decimal):
        # A float, as pandas gives a model in training. A long whole number may be an ID, and keeps its digits.
        number = float(value)
        return int(value) if _EXACT <= abs(number) < np.inf and value == int(value) else number
    if isinstance(value, bytes | bytearray | memoryview):
        return value.hex()
    if isinstance(value, dict | list):
        return json.dumps(value, sort_keys=True, default=str, ensure_ascii=False)
    return str(value)
