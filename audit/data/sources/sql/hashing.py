"""A hash of rows that ignores their order, and counts repeats."""

from collections.abc import Iterable, Sequence
from hashlib import sha256

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from audit.arrays import Ints
from audit.data.sources.table import is_mixed
from audit.threads import slices

# Neither byte occurs in UTF-8, so no cell can pass for two, or for a NULL.
_BETWEEN, _NULL = b"\xff", b"\xfe"
_CELLS_AT_ONCE = 1_000_000


def hash_and_order(names: Sequence[str], columns: Sequence[pa.Array]) -> tuple[str, Ints]:
    """The SHA-256 of the names' and the rows' own, sorted. Also the rows' positions in that sorted order."""
    return _of_digests(names, _digests(columns))


def hash_of_batches(names: Sequence[str], batches: Iterable[Sequence[pa.Array]]) -> str:
    """The same hash, of rows that come in batches of columns."""
    return _of_digests(names, np.concatenate([np.empty(0, "S32"), *map(_digests, batches)]))[0]


def _digests(columns: Sequence[pa.Array]) -> np.ndarray:
    digests = np.empty(len(columns[0]), "S32")
    between = pa.scalar(_BETWEEN, pa.large_binary())
    for rows in slices(len(digests), max(_CELLS_AT_ONCE // len(columns), 1)):
        lines = pc.binary_join_element_wise(*(_spelled(column[rows]) for column in columns), between)
        digests[rows] = np.frombuffer(b"".join([sha256(line).digest() for line in lines.to_pylist()]), "S32")
    return digests


def _of_digests(names: Sequence[str], digests: np.ndarray) -> tuple[str, Ints]:
    order = np.argsort(digests)
    whole = sha256(sha256(_BETWEEN.join(name.encode() for name in names)).digest())
    for rows in slices(len(order), _CELLS_AT_ONCE):
        whole.update(digests[order[rows]].tobytes())
    return whole.hexdigest(), order


def _spelled(cells: pa.Array) -> pa.Array:
    """As text, so that 17, 17.0 and NUMERIC 17.00 agree, as do true and 1, whichever the driver gives."""
    if is_mixed(cells):
        cells = cells.field(0)
    elif pa.types.is_boolean(cells.type) or pa.types.is_timestamp(cells.type):
        cells = cells.cast(pa.int64())
    return cells.cast(pa.large_string()).cast(pa.large_binary()).fill_null(_NULL)
