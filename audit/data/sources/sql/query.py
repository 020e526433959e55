"""The table that a query gives. It is fetched once, and read from a temporary file in each pass."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from audit.arrays import Ints
from audit.config.schema import SqlConfig
from audit.data.feeding.objects import type_in_pandas
from audit.data.limits import MAX_COLUMNS
from audit.data.names import locate
from audit.data.sources.sql.hashing import hash_and_order
from audit.data.sources.sql.spool import Spool
from audit.data.sources.sql.values import as_arrow, whole_column
from audit.data.sources.table import BATCH_CELLS, Batch, Table, is_mixed, text_of
from audit.errors import InputError, listing
from audit.results.inputs import Source
from audit.threads import slices


@dataclass(frozen=True)
class _Fetched:
    names: list[str]
    columns: list[pa.Array]
    sha256: str
    order: Ints  # of the rows' own hashes


_fetched: ContextVar[dict[SqlConfig, _Fetched]] = ContextVar("fetched")


@contextmanager
def each_query_once() -> Iterator[None]:
    """Within the block, a query that is opened again gives the rows that it gave the first time."""
    token = _fetched.set(_fetched.get({}))
    try:
        yield
    finally:
        _fetched.reset(token)


class Query(Table):
    """A database may give the same rows in any order, and seeded samples depend on it. So they are sorted."""

    typed = True
    rows: int

    def __init__(self, sql: SqlConfig, title: str, id_columns: Sequence[str]) -> None:
        known = _fetched.get({})
        if sql not in known:
            known[sql] = _fetch(sql)
        fetched = known[sql]
        self.title, self.columns, self.rows = title, fetched.names, len(fetched.order)
        self.sha256 = fetched.sha256
        ids = [found[0] for found in locate(id_columns, self.columns).values() if found]
        self._cells, self._order = fetched.columns, _by_id([fetched.columns[at] for at in ids], fetched.order)
        self._ids = ids
        self._selection = f"in order of the columns {ids}" if ids else None
        order = listing(self.columns[at] for at in ids) or "a hash of their values"
        self.notes = [f"The query's rows were put in order of {order}."]
        if any(getattr(cells.type, "tz", None) for cells in self._cells):
            self.notes.append("Times with a zone were read in UTC.")

    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        for rows in slices(self.rows, max(BATCH_CELLS // max(len(positions), 1), 1)):
            cells = {at: self._cells[at].take(self._order[rows]) for at in positions}
            yield Batch(cells, np.arange(rows.start, rows.stop))

    def dtypes(self, positions: Sequence[int]) -> dict[int, Any]:
        return {at: type_in_pandas(self._cells[at]) for at in positions}

    def place(self, number: int) -> str:
        """A row's number follows our own order, so only its ID helps to find it in the database."""
        parts = [text_of(self._cells[at].take([self._order[number]]))[0].as_py() for at in self._ids]
        return f"{self.title}, ID '{' / '.join(parts)}'" if parts and all(parts) else super().place(number)

    def recorded(self) -> Source:
        return Source(file="a SQL query", sha256=self.sha256, queried=True, selection=self._selection)


def _fetch(sql: SqlConfig) -> _Fetched:
    if not find_spec("sqlalchemy"):
        raise InputError("A query needs SQLAlchemy and your database's driver: pip install sqlalchemy")
    from audit.data.sources.sql.fetching import fetch

    with closing(Spool()) as batches, closing(Spool()) as whole:

        def take(rows: Sequence[Sequence[Any]]) -> None:
            for values in zip(*rows, strict=True):
                batches.add(as_arrow(values))

        names = fetch(sql, take)
        if not 0 < len(names) <= MAX_COLUMNS:
            raise InputError(f"The query gives {len(names):,} columns. It must give 1 to {MAX_COLUMNS:,}.")
        parts = batches.arrays()
        for at in range(len(names)):
            whole.add(whole_column(parts[at :: len(names)]))
        columns = whole.arrays()
    return _Fetched(names, columns, *hash_and_order(names, columns))


def _by_id(ids: list[pa.Array], order: Ints) -> Ints:
    """Rows that share an ID keep their places in `order`."""
    keys = [key for cells in ids for key in (cells.flatten()[::-1] if is_mixed(cells) else [cells])]
    table = pa.table({str(at): key.take(order) for at, key in enumerate(keys) if key.type != pa.null()})
    if not table.num_columns:
        return order
    return order[pc.sort_indices(table, [(name, "ascending") for name in table.column_names]).to_numpy()]
