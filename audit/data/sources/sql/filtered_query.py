"""A query's rows that pass `where`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from audit.data.sources.filtered import Filtered
from audit.data.sources.sql.hashing import hash_of_batches
from audit.data.sources.table import Batch
from audit.results.inputs import Source


class FilteredQuery(Filtered):
    """A table grows. So the other rows are neither counted nor hashed, as if the query had left them out."""

    def batches(self, positions: Sequence[int]) -> Iterator[Batch]:
        return (replace(batch, filtered_out=0) for batch in super().batches(positions))

    def recorded(self) -> Source:
        return self._table.recorded().model_copy(update={"sha256": self._sha256})

    @cached_property
    def _sha256(self) -> str:
        batches = self.batches(range(len(self.columns)))
        return hash_of_batches(self.columns, (list(batch.cells.values()) for batch in batches))
