"""The tables, JUnit, Markdown and notebook summary."""

import csv
import re
from io import StringIO
from xml.etree import ElementTree

import pytest
from report_samples import ALPHABETS, SAMPLES, Page, laid_out, sample

from audit.report.document import notebook_summary
from audit.report.junit import junit_xml
from audit.report.summary import summary_markdown
from audit.report.tables import csv_tables, spreadsheet_text


def rows(name, table):
    return list(csv.DictReader(StringIO(csv_tables(sample(name))[table])))


def test_tables_hold_every_row_at_full_precision():
    results = sample("review")
    unmasked = [row for row in rows("review", "contributions.csv") if row["redacted"] != "True"]
    shown = {(row["id"], row["feature"]): float(row["shap"]) for row in unmasked}
    stored = {(one.name, name): x for one in results.examples for name, x in one.shap.contributions.items()}
    assert shown == {(row, spreadsheet_text(name)): x for (row, name), x in stored.items()}
    assert min(shown.values()) < 0
    tested = [float(row["mean"]) for row in rows("review", "importance.csv") if row["kind"] == "test"]
    assert tested == [item.mean for item in results.importance.test]


def test_no_cell_is_a_formula():
    cells = {
        cell
        for text in csv_tables(sample("compared")).values()
        for row in csv.reader(StringIO(text))
        for cell in row
    }
    assert {"'=1+1", "'=yes", "'=R1", "<script>", "{{7*7}}", "$x^$", *ALPHABETS} <= cells
    for cell in cells:
        assert not cell.startswith(("=", "+", "@"))
        assert not cell.startswith("-") or float(cell) <= 0


@pytest.mark.parametrize("text", ["=1", "+1", "-1+A1", "@SUM(A1)", "\t1", " =1"])
def test_text_that_a_spreadsheet_would_run_gets_an_apostrophe(text):
    assert spreadsheet_text(text) == "'" + text


def test_a_redacted_value_is_in_no_table():
    ages = [row for row in rows("review", "contributions.csv") if row["feature"] == "age"]
    assert {(row["value"], row["percentile"], row["z_score"], row["redacted"]) for row in ages} == {
        ("", "", "", "True")
    }


@pytest.mark.parametrize("name", SAMPLES)
def test_the_html_sends_nobody_to_a_table_that_a_mailed_report_lacks(name):
    assert not re.findall(r"tables/\w+\.csv", laid_out(name).html())


def test_junit_fails_exactly_the_checks_that_fail_the_run():
    results = sample("review")
    odd = results.checks[0].model_copy(
        update={"code": "expect.<a\x01>", "status": "inconclusive", "fails_run": True}
    )
    suite = ElementTree.fromstring(junit_xml(results.model_copy(update={"checks": [*results.checks, odd]})))[
        0
    ]
    outcomes = {case.get("name"): case[0].tag for case in suite}
    assert {code for code, tag in outcomes.items() if tag == "failure"} == {
        "gate.roc_auc",
        "expect.<a[U+0001]>",
    }
    assert (outcomes["gate.ks"], outcomes["protected.used"]) == ("skipped", "system-out")
    assert (suite.get("tests"), suite.get("failures")) == (str(len(results.checks) + 1), "2")


def test_markdown_reads_as_the_same_text():
    markdown_it = pytest.importorskip("markdown_it")
    results = sample("review").model_copy(update={"title": "<script> *a* _b_ c_d [e](f) `g` | $x^$\n# h"})
    page = Page(markdown_it.MarkdownIt().enable("table").render(summary_markdown(results)))
    assert page.text.startswith("<script> *a* _b_ c_d [e](f) `g` | $x^$ # h 1 check failed.")
    assert not {"script", "em", "a", "code"} & {tag for tag, _ in page.tags}
    assert "Positive class =yes" in page.text


def test_the_notebook_summary_is_a_fragment_with_the_verdict():
    page = Page(notebook_summary(sample("review")))
    assert not {"script", "style", "html"} & {tag for tag, _ in page.tags}
    assert "1 check failed." in page.text
    assert "gate.roc_auc" in page.text
