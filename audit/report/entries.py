"""What needs attention, ranked: a headline and a sentence for page one, and the whole text for a section."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from audit.report import wording
from audit.report.headlines import headline_of
from audit.report.notes.opinion import shortened
from audit.report.notes.placing import (
    NOTES_PART,
    finding_headline,
    owner_and_due,
    ranked_findings,
    section_of,
)
from audit.report.outline import numbered
from audit.results.checks import Check, Severity
from audit.results.numbers import day
from audit.sections.checks.sentences import waiver_note
from audit.sections.prose import joined
from audit.sections.results import Results

# From the gravest down. "Warning" and "Inconclusive" are for runs of 0.1.0, which rated nothing.
MARKS = ("Failed", "High", "Medium", "Warning", "Inconclusive", "Low", "Waived")
_LONGEST = 170  # characters of the reviewer's own words, in a headline or a sentence
# A word that ends in a full stop or a question mark, and the start of the next.
_ENDING = re.compile(r"\w*[.?](?= (\S\w*))")


class Entry(NamedTuple):
    mark: str  # one of MARKS
    severity: Severity | None
    headline: str
    sentence: str
    section: str  # where the evidence is
    text: str = ""  # all that was found
    next_step: str = ""
    by_reviewer: bool = False


def entries(results: Results) -> list[Entry]:
    """Everything that needs attention, from the gravest down."""
    found = [_entry(results, check) for check in wording.attention(results)]
    return sorted(found, key=lambda entry: MARKS.index(entry.mark))


def needs_attention(results: Results, *names: str) -> bool:
    """Whether a check with one of these codes does, or any check of one of these sections."""
    return any(check.code in names or check.section in names for check in wording.attention(results))


def is_cited(results: Results, section: str) -> bool:
    """Whether the regulatory index or a gate sends the reader to this section for evidence."""
    clauses = [clause for framework in results.frameworks for clause in framework.clauses]
    return any(section in clause.sections for clause in clauses) or bool(_gates_in(results, section))


def limits_met(results: Results, section: str) -> str:
    """The sentences of the section's gates that passed. The section opens with the others."""
    return joined(*(gate.message for gate in _gates_in(results, section) if gate.status == "pass"))


def _gates_in(results: Results, section: str) -> list[Check]:
    return [check for check in results.checks if check.kind == "gate" and check.section == section]


def with_the_reviewers(results: Results) -> list[Entry]:
    """Page one's entries, with the reviewer's findings first among those of their severity."""
    return sorted([*reviewers_entries(results), *entries(results)], key=lambda entry: MARKS.index(entry.mark))


def reviewers_entries(results: Results) -> list[Entry]:
    shown = numbered(results)
    return [
        Entry(
            mark=finding.severity.capitalize(),
            severity=finding.severity,
            headline=shortened(finding_headline(finding), _LONGEST),
            sentence=shortened(owner_and_due(finding), _LONGEST),
            section=section if (section := section_of(finding, results) or "") in shown else NOTES_PART,
            by_reviewer=True,
        )
        for finding in ranked_findings(results)
    ]


def _entry(results: Results, check: Check) -> Entry:
    return Entry(
        mark=mark_of(check),
        severity=check.severity,
        headline=headline_of(results, check),
        sentence=_sentence(results, check),
        section=check.section,
        text=joined(check.message, waiver_note(check)),
        next_step="" if check.status == "waived" else check.next_step or "",
    )


def mark_of(check: Check) -> str:
    if check.fails_run:
        return "Failed"
    return check.severity.capitalize() if check.severity else wording.STATUSES[check.status]


def _sentence(results: Results, check: Check) -> str:
    if gravest := check.gravest_left:
        return f"{_first_sentence(results, gravest.message)} Other cases are waived."
    found, waiver = _first_sentence(results, check.message), check.waiver
    if waiver and check.status == "waived":
        return f"{found} Waived by {waiver.owner} until {day(waiver.expires)}."
    return f"{found} Its waiver has expired." if waiver and waiver.expired else found


def _first_sentence(results: Results, message: str) -> str:
    """A full stop inside a user's name, as in "No. of loans", ends no sentence."""
    names = "\n".join(_names(results))
    ends = (each.end() for each in _ENDING.finditer(message) if f"{each[0]} {each[1]}" not in names)
    return message[: next(ends, None)]


def _names(results: Results) -> Iterator[str]:
    """The users' own words that a message can quote."""
    yield from (*results.model.players, *results.model.classes, *results.patterns.unused)
    yield from (case.name for check in results.checks for case in check.cases)
    for segment in results.evidence.segments:
        yield from (*segment.columns, *(group.name for group in segment.groups))
    yield from (example.name for example in results.examples)
    yield from results.data.labels.values()
    yield from (str(results.provenance.settings.get(key)) for key in ("data", "grades", "scenarios"))
