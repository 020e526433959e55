"""Page one as Markdown, to paste into a review."""

import re
from collections.abc import Iterator

from audit.config.notes import ReviewerFinding
from audit.report import wording
from audit.report.entries import MARKS, mark_of
from audit.report.notes.markdown import plain_lines
from audit.report.notes.opinion import has_opinion, opinion_byline
from audit.report.notes.placing import (
    finding_headline,
    follow_up,
    notes_of,
    ranked_findings,
    remarks_elsewhere,
    reviewers_tally,
)
from audit.results.checks import Check
from audit.results.numbers import counted, moment
from audit.sections.checks.sentences import alarm_note, waiver_note
from audit.sections.data.source_sentences import filter_clause
from audit.sections.importance.sentences import drivers
from audit.sections.performance.sentences import headline
from audit.sections.prose import ended, joined
from audit.sections.results import Results
from audit.sections.wording import SAMPLES
from audit.text import shown

# An underscore inside a word is no markup, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|$~&#@{}]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def summary_markdown(results: Results) -> str:
    model, source = results.model, results.data.test
    rows = f"{counted(source.rows_used, 'row')}{filter_clause(results)}, {SAMPLES[results.data.sample]}"
    facts = [
        ("Model", _described(model.description, model.file, model.sha256)),
        ("Data", _described(rows, source.file, source.sha256)),
        *wording.summary_facts(results),
        ("Audited", f"{moment(results.provenance.created)}, with model-audit {results.provenance.version}"),
    ]
    blocks = [
        f"# {_text(results.title)}",
        _opinion(results),
        joined(f"**{wording.verdict(results)}**", reviewers_tally(results)),
        "\n".join([*_findings(results), *_earlier_findings(results)]),
        _text(f"{headline(results)} {drivers(results)}"),
        "\n".join(["| | |", "|---|---|", *(f"| {name} | {_text(fact)} |" for name, fact in facts)]),
        *(
            f"**Reviewer's commentary: {title}**\n\n{_quoted(text)}"
            for title, text in remarks_elsewhere(results, shown=()).commentary.items()
        ),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _opinion(results: Results) -> str:
    if not has_opinion(results):
        return ""
    opinion = notes_of(results).opinion
    heading = _text(": ".join(filter(None, ["Reviewer's opinion", opinion.outcome])))
    return "\n\n".join(
        filter(None, [f"**{heading}**", _text(opinion_byline(opinion)), _quoted(opinion.text)])
    )


def _findings(results: Results) -> list[str]:
    """The reviewer's are ranked with the audit's, as on page one."""
    reviewers = [(each.severity.capitalize(), _reviewers_finding(each)) for each in ranked_findings(results)]
    audits = [
        (
            mark_of(check),
            f"- **{wording.status_word(check)}** ({_code_and_alarm(check)}): "
            + _text(f"{check.message} {check.next_step or ''} {waiver_note(check)}"),
        )
        for check in wording.attention(results)
    ]
    return [line for _, line in sorted([*reviewers, *audits], key=lambda pair: MARKS.index(pair[0]))]


def _earlier_findings(results: Results) -> Iterator[str]:
    """Those that the history had open, and that this run doesn't raise."""
    for check in results.checks:
        if check.alarm == "resolved":
            yield f"- **Resolved** ({_text(check.code)}): {_text(check.message)}"
        elif check.alarm and not check.needs_attention:
            yield f"- **Still open** ({_code_and_alarm(check)}): {_text(check.message)}"


def _code_and_alarm(check: Check) -> str:
    return _text(", ".join(filter(None, [check.code, alarm_note(check)])))


def _reviewers_finding(finding: ReviewerFinding) -> str:
    response = plain_lines(finding.response or "")
    said = [*plain_lines(finding.text or ""), *["Response:"] * bool(response), *response, follow_up(finding)]
    return f"- **{finding.severity.capitalize()}** " + _text(joined(ended(finding_headline(finding)), *said))


def _quoted(markdown: str | None) -> str:
    """The words without their markup, since another Markdown viewer might run or load what ours shows as text."""
    return "\n>\n".join(f"> {_text(line)}" for line in plain_lines(markdown or ""))


def _described(what: str, file: str | None, sha256: str | None) -> str:
    return "; ".join(filter(None, [what, file, sha256 and f"SHA-256 {sha256[:12]}"]))


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", shown(" ".join(text.split())))
