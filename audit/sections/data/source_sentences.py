"""What the data section says of files, filters and joined outcomes."""

from typing import Any

from audit.charts.text import Label
from audit.config.public_sources import source_settings
from audit.config.ranges import filter_in_words
from audit.config.schema import SourceKey
from audit.errors import listing
from audit.results.inputs import SOURCE_NAMES, Source
from audit.results.numbers import counted
from audit.sections.results import Results

_LONGEST_CLAUSE = 120


def _where(results: Results, key: SourceKey) -> dict[str, Any]:
    return source_settings(results.provenance.settings.get("data", {}), key).get("where") or {}


def filter_sentence(results: Results, label: Label) -> str:
    where = _where(results, "path")
    return f"It covers only the rows where {filter_in_words(where, label)}." if where else ""


def filter_clause(results: Results) -> str:
    """To follow a count of the audited rows, with a leading space. A long filter is left to the data section."""
    labels, where = results.data.labels, _where(results, "path")
    words = filter_in_words(where, lambda column: labels.get(column, column))
    return "" if not where else f" where {words}" if len(words) <= _LONGEST_CLAUSE else " that pass a filter"


def source_notes(results: Results, key: SourceKey, source: Source) -> list[str]:
    notes = []
    if len(source.files) > 1:
        notes.append(
            f"{counted(len(source.files), 'file')} were read, and manifest.json has the hash of each."
        )
    where = _where(results, key)
    if where and source.queried:  # its other rows aren't counted
        notes += [] if key == "path" else [f"Only rows where {filter_in_words(where)} were kept."]
    elif where:
        kept = "The filter" if key == "path" else f"Only rows where {filter_in_words(where)} were kept. That"
        notes.append(f"{kept} left out {_filtered_out(source)}.")
    if source.outcomes:
        notes.append(_joined_labels(results, source, source.outcomes))
    return [f"{SOURCE_NAMES['data' if key == 'path' else key]}: {' '.join(notes)}"] if notes else []


def _filtered_out(source: Source) -> str:
    read = f"{counted(source.filtered_out) if source.filtered_out else 'none'} of the "
    read += f"{counted(source.rows_read, 'row')} read"
    if not source.unread_files:
        return read
    rows = "" if source.unread_rows is None else f"{counted(source.unread_rows, 'row')} in "
    unread = f"{rows}{counted(source.unread_files, 'file')} that it ruled out unread"
    return f"{read}, and {unread}" if source.filtered_out else unread


def _joined_labels(results: Results, source: Source, outcomes: Source) -> str:
    ids = listing(results.provenance.settings["data"]["id"])
    lacking = (
        f"No {'outcome' if outcomes.queried else 'match'} was found for {counted(source.unmatched, 'row')}"
        if source.unmatched
        else "Every row has a match"
    )
    spare = outcomes.rows_read - outcomes.filtered_out - sum(outcomes.left_out.values()) - outcomes.rows_used
    unused = (
        f", and {counted(spare, 'outcome')} matched none of these rows"
        if spare and source is results.data.test
        else ""
    )
    return f"The labels were joined by {ids} from {outcomes.file}. {lacking}{unused}."
