"""The notes as a CSV table, with their Markdown as it was typed."""

from collections.abc import Iterator

from audit.report.notes.opinion import has_opinion
from audit.report.notes.placing import notes_of, ranked_findings, section_of
from audit.sections.results import Results
from audit.sections.tables import Row

_COLUMNS = "kind id severity title text owner due response check section outcome by date"


def notes_rows(results: Results) -> Iterator[Row]:
    notes, blank = notes_of(results), dict.fromkeys(_COLUMNS.split())
    if has_opinion(results):
        yield blank | {"kind": "opinion"} | notes.opinion.model_dump(mode="json")
    for finding in ranked_findings(results):
        placed = {"kind": "finding", "section": section_of(finding, results)}
        yield blank | finding.model_dump(mode="json") | placed
    for section, text in notes.sections.items():
        if text:
            yield blank | {"kind": "commentary", "section": section, "text": text}
