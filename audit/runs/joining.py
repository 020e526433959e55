"""A run takes its place in its history."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from audit.monitoring.alarms import with_alarms
from audit.monitoring.entry import IndexEntry
from audit.monitoring.one_offs import why_one_off
from audit.monitoring.timeline import PastRun, Timeline
from audit.progress import log
from audit.report.index.describing import index_entry
from audit.sections.results import Results

_FROM_THE_HISTORY: dict[str, Any] = {
    "resolved": True,
    "one_off": True,
    "raised": {"__all__": {"since", "new"}},
}


def in_history(results: Results, past: Sequence[PastRun]) -> Results:
    """The results with each check's alarm. `past` has the history's runs in the order in which they were made."""
    entry = index_entry(results)
    timeline = Timeline(takewhile(lambda run: not _same_audit(run.entry, entry), past))
    if results.provenance.overridden and (
        why := why_one_off(entry, [run.entry for run in timeline.standing])
    ):
        log.warning("This run is a one-off, since %s. It replaces no run and raises no alarm.", why)
        return results.model_copy(
            update={"provenance": results.provenance.model_copy(update={"one_off": True})}
        )
    slot = timeline.slot(entry.data_date, entry.created, entry.model_sha256)
    if slot.replaced:
        log.info("This run replaces %s for the data of %s.", slot.replaced[-1].folder, entry.data_date)
    if slot.later:
        log.info(
            "The data is of %s, so the latest run is still %s.", entry.data_date, slot.later[-1][-1].folder
        )
    return results.model_copy(update={"checks": with_alarms(results.checks, entry, slot)})


def _same_audit(first: IndexEntry, second: IndexEntry) -> bool:
    """An audit that is repeated as of the same time sees the history that it saw then, and gives the same bytes."""
    return first.created == second.created and (
        first.model_dump(exclude=_FROM_THE_HISTORY) == second.model_dump(exclude=_FROM_THE_HISTORY)
    )
