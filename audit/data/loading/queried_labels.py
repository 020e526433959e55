"""Labels from a table of outcomes that goes on growing after the audit."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pyarrow as pa

from audit.data.dataset import Dataset
from audit.data.outcome_lookup import NONE_MATCHED
from audit.data.sources.sql.hashing import hash_of_batches
from audit.results.inputs import Source

Returned = TypeVar("Returned")
RecordedSources = dict[str, Source]  # by the config's key: "path" for the audited rows, and "train"
_recorded: ContextVar[RecordedSources] = ContextVar("recorded")


def labelled_as_recorded(sources: RecordedSources, work: Callable[[], Returned]) -> Returned:
    """`work()`, during which outcomes that have come since a run had those sources are left out."""
    token = _recorded.set(sources)
    try:
        return work()
    finally:
        _recorded.reset(token)


def with_own_outcomes(rows: Dataset, key: str) -> Dataset:
    """The rows, with a record of only the queried outcomes that label them. `key` is as in `RecordedSources`."""
    outcomes, labels = rows.source.outcomes, rows.y
    if not (outcomes and outcomes.queried) or labels is None:
        return rows
    recorded = _recorded.get({}).get(key)
    if recorded and not recorded.outcomes and NONE_MATCHED in recorded.notes:
        notes = [*rows.source.notes, NONE_MATCHED]
        unjoined = {"outcomes": None, "unlabelled": 0, "unmatched": 0, "notes": notes}
        return replace(rows, y=None, source=rows.source.model_copy(update=unjoined))
    if recorded and recorded.outcomes:
        labels = labels.copy()
        labels[_labelled_by_date(rows)[recorded.outcomes.rows_used :]] = np.nan
    known = ~np.isnan(labels)
    columns = [pa.array(ids.to_numpy()[known], pa.string()) for _, ids in rows.ids.items()]
    sha256 = hash_of_batches(list(rows.ids), [[*columns, pa.array(labels[known])]])
    used, lacking = int(known.sum()), int((~known).sum())
    own = Source(file=outcomes.file, sha256=sha256, queried=True, rows_read=used, rows_used=used)
    counts = {"outcomes": own, "unlabelled": lacking, "unmatched": lacking}
    return replace(rows, y=labels, source=rows.source.model_copy(update=counts))


def _labelled_by_date(rows: Dataset) -> np.ndarray:
    """The oldest rows' outcomes usually come first. Where they didn't, the replay finds another hash."""
    assert rows.y is not None
    labelled = np.flatnonzero(~np.isnan(rows.y))
    if rows.dates is None:
        return labelled
    return labelled[np.argsort(rows.dates.to_numpy()[labelled], kind="stable")]
