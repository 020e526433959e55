"""Where each of the reviewer's notes is shown. Every one is shown in full somewhere."""

from collections.abc import Collection
from typing import NamedTuple

from audit.config.notes import Notes, ReviewerFinding
from audit.results.checks import SEVERITIES
from audit.results.numbers import counted, day
from audit.sections.listed import BY_NAME
from audit.sections.prose import joined
from audit.sections.results import Results

NOTES_PART = "notes"  # the anchor of the unnumbered part for what has no other place


class ReviewerRemarks(NamedTuple):
    """What the reviewer says in one place."""

    commentary: dict[str, str]  # by the title of its section
    findings: list[ReviewerFinding]


def notes_of(results: Results) -> Notes:
    return results.notes or Notes()


def ranked_findings(results: Results) -> list[ReviewerFinding]:
    return sorted(notes_of(results).findings, key=lambda finding: SEVERITIES.index(finding.severity))


def section_of(finding: ReviewerFinding, results: Results) -> str | None:
    answered = (check.section for check in results.checks if check.code == finding.check)
    return finding.section or next(answered, None)


def finding_headline(finding: ReviewerFinding) -> str:
    """It says whose the finding is, so that no shortened list can lose that."""
    name = joined("Reviewer's finding", finding.id)
    return f"{name}: {finding.title.strip().removesuffix('.')}"


def reviewers_tally(results: Results) -> str:
    """The verdict counts only the audit's findings, so this follows it."""
    count = len(notes_of(results).findings)
    return f"The reviewer adds {counted(count, 'finding')}." if count else ""


def owner_and_due(finding: ReviewerFinding) -> str:
    return joined(
        f"Owner: {finding.owner.rstrip('.')}." if finding.owner else "",
        f"Due {day(finding.due)}." if finding.due else "",
    )


def follow_up(finding: ReviewerFinding) -> str:
    return joined(owner_and_due(finding), finding.check and f"It answers the check {finding.check}.")


def remarks_on(results: Results, section: str) -> ReviewerRemarks:
    findings = [each for each in ranked_findings(results) if section_of(each, results) == section]
    return ReviewerRemarks(_commentary(results, [section]), findings)


def remarks_elsewhere(results: Results, shown: Collection[str]) -> ReviewerRemarks:
    """Those that belong to no section, or to one that isn't among `shown`."""
    findings = [each for each in ranked_findings(results) if section_of(each, results) not in shown]
    return ReviewerRemarks(_commentary(results, [name for name in BY_NAME if name not in shown]), findings)


def _commentary(results: Results, names: Collection[str]) -> dict[str, str]:
    texts = notes_of(results).sections
    return {BY_NAME[name].title: text for name in names if (text := texts.get(name)) and text.strip()}
