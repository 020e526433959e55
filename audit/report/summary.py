"""Page one as Markdown, to paste into a review."""

import re

from audit.report import wording
from audit.results.numbers import counted, moment
from audit.sections.checks.sentences import waiver_note
from audit.sections.importance.sentences import drivers
from audit.sections.performance.sentences import headline
from audit.sections.results import Results
from audit.sections.wording import SAMPLES
from audit.text import shown

# An underscore inside a word is no markup, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|$~&#@{}]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def summary_markdown(results: Results) -> str:
    model, source = results.model, results.data.test
    rows = f"{counted(source.rows_used, 'row')}, {SAMPLES[results.data.sample]}"
    facts = [
        ("Model", _described(model.description, model.file, model.sha256)),
        ("Data", _described(rows, source.file, source.sha256)),
        *wording.summary_facts(results),
        ("Audited", f"{moment(results.provenance.created)}, with model-audit {results.provenance.version}"),
    ]
    findings = [
        f"- **{wording.status_word(check)}** ({_text(check.code)}): "
        + _text(f"{check.message} {check.next_step or ''} {waiver_note(check)}")
        for check in wording.attention(results)
    ]
    blocks = [
        f"# {_text(results.title)}",
        f"**{wording.verdict(results)}**",
        "\n".join(findings),
        _text(f"{headline(results)} {drivers(results)}"),
        "\n".join(["| | |", "|---|---|", *(f"| {name} | {_text(fact)} |" for name, fact in facts)]),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _described(what: str, file: str | None, sha256: str | None) -> str:
    return "; ".join(filter(None, [what, file, sha256 and f"SHA-256 {sha256[:12]}"]))


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", shown(" ".join(text.split())))
