"""The reviewer's notes are shown in full, as the reviewer's, and as text."""

import csv
import html
import re
from io import BytesIO, StringIO

import pytest
import yaml
from markdown_it import MarkdownIt
from pypdf import PdfReader

from audit.errors import InputError
from audit.record.stored import read_results
from audit.report import document
from audit.report.notes.markdown import as_html, plain_lines
from audit.report.notes.reading import read_notes
from audit.report.summary import summary_markdown
from audit.report.tables import csv_tables
from audit.results.checks import Check

CODES = ["data.overlap", "data.drift"]
AS_TYPED = [
    '<script>alert("a*b", "c*d")</script>',
    "<img src=x onerror=alert(1)> and <b>bold</b>",
    "<!--chart 0--> <!--table 0--> <!--fonts-->",
    '![logo](https://example.org/a_b_.png "Our logo")',
    "![dot](data:image/png;base64,AAAA)",
    "[click](javascript:alert(1))",
    "[click](JaVaScRiPt:alert(1)) <javascript:alert(1)> [file](file:///etc/hosts) [there](#nowhere)",
    "{{ 7 * 7 }} {{ results.__class__ }} {% include 'page.html' %}",
    "&lt;b&gt; &#27; &amp;",
    "[1]: https://example.org/paper",
    "2*3*4, 10**3 and 10**4, PAY_0 and PAY_2, from ~5 to ~~6~~",
]


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", str(markup))).split())


@pytest.fixture
def read(tmp_path):
    def from_text(content):
        (tmp_path / "notes.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_notes(tmp_path / "notes.yaml", CODES)

    return from_text


@pytest.fixture(scope="module")
def plain(recorded):
    """A run with one finding of its own, and few charts to draw."""
    results = read_results(recorded[1])
    found = Check(
        code="data.overlap", status="warn", severity="medium", kind="finding", section="data", message="Ours."
    )
    revisions = dict.fromkeys(("model", "data", "grades", "checks", "provenance", "signoff"), 1)
    provenance = results.provenance.model_copy(update={"revisions": revisions})
    return results.model_copy(update={"checks": [found], "provenance": provenance})


@pytest.fixture
def noted(plain, read):
    return lambda **notes: plain.model_copy(update={"notes": read(yaml.safe_dump(notes))})


def parts(results):
    page = document.report(results).html()
    return dict(re.findall(r'<section id="(\w+)"(.*?)</section>', page, re.DOTALL))


@pytest.mark.parametrize("typed", AS_TYPED)
def test_what_could_run_or_load_is_shown_as_typed(typed):
    assert html.unescape(as_html(typed)) == f"<p>{typed}</p>\n"
    assert re.findall("<[^>]*>", as_html(typed)) == ["<p>", "</p>"]
    assert plain_lines(typed) == [typed]


def test_markdown_is_drawn_but_makes_no_heading():
    made = as_html(
        "# One\nTwo\n===\n\n3. **a** [b](https://example.org)\n\nc\0\x1b\u202e\n\n| d |\n|---|\n| e |"
    )
    assert not re.search(r"<h\d", made) and made.count('<p class="subheading">') == 2
    assert '<strong>a</strong> <a href="https://example.org">b</a>' in made and "<td>e</td>" in made
    assert "c[U+0000][U+001B][U+202E]" in made


def test_a_row_with_too_many_cells_loses_none():
    assert "0.7" in as_html("| Measure | Value |\n|---|---|\n| P(a|b) | 0.7 |")


def test_findings_rank_with_the_audits_and_stand_in_their_sections(noted):
    high = {"id": "F1", "severity": "High", "title": "Grave", "owner": "Retail", "due": "2027-03-31"}
    results = noted(
        opinion={"outcome": "Approved", "by": "Validation", "text": "It is *fit*."},
        sections={"model": "A plain forest."},
        findings=[
            {"severity": "low", "title": "Slight", "text": "Unplaced.", "section": "grades"},
            high | {"text": "Rows repeat.", "response": "Agreed.", "check": "data.overlap"},
        ],
    )
    shown = {name: words(part) for name, part in parts(results).items()}
    ranked = (
        "Reviewer's opinion.*Approved.*fit.*Reviewer's finding F1: Grave.*Ours.*Reviewer's finding: Slight"
    )
    assert re.search(ranked, shown["summary"]) and re.search(ranked, summary_markdown(results), re.DOTALL)
    assert "Owner: Retail. Due 31 March 2027." in shown["summary"]
    assert "Reviewer's finding F1: Grave Rows repeat. Response Agreed." in shown["data"]
    assert "Reviewer's commentary A plain forest." in shown["model"]
    assert "Unplaced." in shown["notes"] and "Rows repeat." not in shown["notes"]
    rows = list(csv.DictReader(StringIO(csv_tables(results)["notes.csv"])))
    assert [(row["kind"], row["section"]) for row in rows] == [
        ("opinion", ""),
        ("finding", "data"),
        ("finding", "grades"),
        ("commentary", "model"),
    ]


def test_nothing_is_lost_and_nothing_is_renumbered(plain, noted):
    results = noted(
        opinion="Short.", sections={"grades": "| On grades |\n|---|\n| 1 |", "drift": "On drift."}
    )
    overridden = results.presentation.model_copy(update={"templates": {"summary.html": "Our page."}})
    before, after = parts(plain), parts(results.model_copy(update={"presentation": overridden}))
    assert "notes" not in before and not {"grades", "drift"} & after.keys()
    assert all(text in after["notes"] for text in ("Short.", "On grades", "On drift."))
    assert all(after[name] == before[name] for name in ("model", "data", "checks"))


def test_a_long_opinion_leaves_page_one_to_the_findings(noted):
    results = noted(
        opinion={"outcome": "Approved " * 40, "text": "Word after word. " * 300 + "\n\nThe last condition."},
        findings=[{"severity": "medium", "title": f"Matter {at} " + "x " * 100} for at in range(14)],
    )
    pages = [page.extract_text() for page in PdfReader(BytesIO(document.report(results).pdf())).pages]
    assert "only its opening" in pages[0] and "Matter 0" in pages[0] and "Contents" in pages[1][:80]
    assert "The last condition." in " ".join(pages[1:])
    assert "Matter 13" not in pages[0] and " ".join(pages[1:]).count("Matter 13") == 2  # listed, and in full


def test_summary_and_table_keep_notes_as_text(noted):
    hostile = "\n\n".join([*AS_TYPED, "# Heading"])
    finding = {"severity": "low", "title": "=1+1 <b>", "text": hostile, "owner": "@[a](javascript:b)"}
    results = noted(
        opinion={"outcome": "<i>", "text": hostile}, sections={"data": hostile}, findings=[finding]
    )
    elsewhere = MarkdownIt("commonmark").render(summary_markdown(results))
    assert set(re.findall(r"<(\w+)", elsewhere)) == {"h1", "p", "strong", "blockquote", "ul", "li"}
    assert elsewhere.count("<h1") == 1 and html.unescape(elsewhere).count(AS_TYPED[0]) == 3
    assert '"\'=1+1 <b>"' in csv_tables(results)["notes.csv"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_yaml_is_read_as_people_type_it(read, encoding):
    typed = (
        "opinion:\n  outcome: no\n  text: |\n    Ratio: 1:2, café #3\n    again\n"
        "sections:\n  drift:\n"
        "findings:\n  - {id: 010, severity: LOW, title: 2027-01-01, due: 2027-03-31}  # to discuss\n"
    )
    notes = read(typed.replace("\n", "\r\n").encode(encoding))
    assert (notes.opinion.outcome, notes.opinion.text) == ("no", "Ratio: 1:2, café #3\nagain\n")
    (finding,) = notes.findings
    assert (finding.id, finding.severity, finding.title, finding.due.day) == ("010", "low", "2027-01-01", 31)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("sections:\n  perfomance: x", "line 2: 'perfomance' isn't a section's name. The nearest is 'performance'."),
        ("sections: {Data quality: x}", "The nearest is 'quality'."),
        ("findings: [{severity: low, title: x, check: drift}]", "code 'drift'. The nearest is 'data.drift'."),
        ("findings: [{severity: low, title: x, section: drif}]", "The nearest is 'drift'."),
        ("findings: [{severity: grave, title: x}]", "must be 'high', 'medium' or 'low', not 'grave'"),
        ("findings: [{severity: low}]", "findings.title is required"),
        ("findings: [{severity: low, title: x, due: 31/03/2027}]", "must be a date, such as"),
        ("findings: [{id: a, severity: low, title: x}, {id: a, severity: low, title: y}]", "Two findings have"),
        ("findings: none", "findings must be a list"),
        ("opinion: {outcom: x}", "unknown key 'opinion.outcom'. The nearest is 'outcome'."),
        ("opinion:\n  text: Our view: sound", "line 2: not valid YAML"),
        ("opinion:\n  text: See ticket #12 first", "line 2: YAML takes ' #' to start a comment"),
        ("# Our review", "holds no notes"),
    ],
)  # fmt: skip
def test_a_mistake_is_named_with_its_remedy(read, typed, message):
    with pytest.raises(InputError) as refused:
        read(typed)
    assert message in str(refused.value) and "notes.yaml" in str(refused.value)
