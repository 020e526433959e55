"""Rows by ID."""

import csv
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from audit.arrays import Bools
from audit.config.typed import as_text
from audit.data.dataset import Dataset
from audit.data.sources.table import from_pandas, text_of
from audit.errors import InputError, listing, suggest

_MOST_COMPARED = 20_000  # for the nearest ID
_PADDINGS = ("", ".0", " 00:00:00", "T00:00:00")  # see `_unpadded`


def row_id(dataset: Dataset, position: int) -> str | list[str]:
    if dataset.ids.columns.empty:
        return str(dataset.start + position)
    parts = [str(part) for part in dataset.ids.iloc[position]]
    return parts if len(parts) > 1 else parts[0]


def id_frame(columns: pd.DataFrame) -> pd.DataFrame:
    """Columns of any type as the text of `Dataset.ids`."""
    text = {name: text_of(from_pandas(column)).fill_null("").to_pylist() for name, column in columns.items()}
    return pd.DataFrame(text, index=pd.RangeIndex(len(columns)), dtype=object)


def typed_ids(typed: Iterable[str], columns: Sequence[str]) -> list[list[str]]:
    """IDs from the command line. A composite one has commas between its parts, or slashes as in a report."""
    if len(columns) < 2:
        return [[text.strip()] for text in typed]
    keys = []
    for text in typed:
        readings = [text.split(" / "), next(csv.reader(text.splitlines(), skipinitialspace=True), [])]
        parts = next((parts for parts in readings if len(parts) == len(columns)), None)
        if parts is None:
            raise InputError(
                f"The ID '{text}' needs one value for each of {listing(columns)}. Put commas between them, "
                "and double quotes round a value that holds a comma."
            )
        keys.append([part.strip() for part in parts])
    return keys


def find_in_batches(batches: Iterable[Dataset], count: int, keys: list[list[str]]) -> list[int]:
    """As `find_rows`, keeping only the IDs that may match and some to suggest. `count` is the number of rows."""
    firsts = {key[0] for key in keys}
    spellings = firsts | {_unpadded(first) + padding for first in firsts for padding in _PADDINGS}
    kept = []
    for batch in batches:
        if batch.ids.columns.empty:
            return find_rows(pd.DataFrame(index=pd.RangeIndex(count)), keys)
        ids = batch.ids.set_axis(pd.RangeIndex(batch.start, batch.start + len(batch)))
        kept.append(ids[ids.iloc[:, 0].isin(spellings) | (ids.index < _MOST_COMPARED)])
    ids = pd.concat(kept)
    return _each_found(lambda key: _named(key, ids, ids), keys)


def find_rows(rows: Dataset | pd.DataFrame, wanted: Iterable[Any]) -> list[int]:
    """The position of each wanted ID, which is a value or a list of values. `rows` may be an `id_frame`."""
    ids, start = (rows.ids, rows.start) if isinstance(rows, Dataset) else (rows, 0)
    if not all(pd.api.types.infer_dtype(column) == "string" for _, column in ids.items()):
        ids = id_frame(ids)
    keys = [
        [as_text(part).strip() for part in (key if isinstance(key, list | tuple) else [key])]
        for key in wanted
    ]
    if ids.columns.empty:
        return _each_found(lambda key: _numbered(key, start, len(rows)), keys)
    ids = ids.reset_index(drop=True)
    near = ids[ids.iloc[:, 0].isin([key[0] for key in keys if key])] if len(keys) > 1 else ids
    return _each_found(lambda key: _named(key, ids, near), keys)


def _each_found(find: Callable[[list[str]], int], keys: list[list[str]]) -> list[int]:
    found: list[int] = []
    problems: list[str] = []
    for key in keys:
        try:
            found.append(find(key))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return found


def _numbered(key: list[str], start: int, count: int) -> int:
    if len(key) == 1 and key[0].isdecimal() and len(key[0]) < 20 and 0 <= int(key[0]) - start < count:
        return int(key[0]) - start
    raise InputError(
        f"There is no row '{' / '.join(key)}'. Without data.id, rows are numbered from {start} "
        f"to {start + count - 1}."
    )


def _named(key: list[str], ids: pd.DataFrame, near: pd.DataFrame) -> int:
    """The index of both frames is the rows' positions. `near` is the part of `ids` to search first."""
    shown = " / ".join(key)
    if len(key) != len(ids.columns):
        raise InputError(
            f"The ID '{shown}' needs one value for each of {listing(map(str, ids.columns))}. "
            "A composite ID is a list within the list: [[17, 2017-08-21]]."
        )
    hits = near.index[_equal(near, key)]
    if not len(hits):
        hits = ids.index[_equal(ids.map(_unpadded), [_unpadded(part) for part in key])]
    if len(hits) > 1:
        raise InputError(f"The ID '{shown}' names rows {listing(map(str, hits))}. Add a column to the ID.")
    if not len(hits):
        alike = ids[ids.iloc[:, 0].str.lstrip("0") == key[0].lstrip("0")]
        pool = (alike if len(alike) else ids).head(_MOST_COMPARED).to_numpy()
        raise InputError(f"No row has the ID '{shown}'.{suggest(shown, map(' / '.join, pool))}")
    return int(hits[0])


def _equal(ids: pd.DataFrame, key: list[str]) -> Bools:
    columns = [column.to_numpy(object) == part for (_, column), part in zip(ids.items(), key, strict=True)]
    return np.asarray(np.logical_and.reduce(columns))


def _unpadded(part: str) -> str:
    """Without what pandas adds when it saves whole numbers or days as text."""
    whole = part.removesuffix(".0")
    return whole if whole.isdecimal() else part.removesuffix(" 00:00:00").removesuffix("T00:00:00")
