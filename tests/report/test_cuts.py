"""Long tables: cut on paper, whole on a screen."""

import re
from pathlib import Path

import pytest
from report_samples import CREATED, Page, laid_out, pdf_pages, presented, sample

from audit.config.notes import FiledNotes
from audit.report import document
from audit.report.entries import entries
from audit.report.full_tables import FullTable, fitted, size
from audit.results.checks import Case, Check
from audit.sections.cuts import cut, cut_groups, named_by_findings
from audit.sections.segments.result import Group


def finding(message, *cases, status="warn"):
    results = sample("unlabelled")
    cases = [Case(name=name, message="Found.") for name in cases]
    check = Check(code="x.y", status=status, message=message, kind="finding", section="data", cases=cases)
    return results.model_copy(update={"checks": [check]})


def first_column(html, caption):
    """Of the first table after the caption."""
    table = html.partition(caption)[2].partition("</table>")[0]
    return re.findall(r"<tr><td>(\w+)", table)


def test_paper_has_the_first_rows_and_those_that_a_finding_names_and_a_screen_has_all():
    caption = "The features in the audited rows"
    order = first_column(document.report(finding("Nothing.")).html(), caption)
    assert sorted(order) == sorted(sample("unlabelled").model.features)
    report = document.report(finding(f"Look at {order[-1]}.", order[2], order[12]))
    paper = report.on_paper(lambda picture: "", "the file")
    assert first_column(paper, caption) == [*order[:8], order[12], order[-1]]
    sentence = "The first 8 of 20 features, and 2 more that findings name."
    assert f"{sentence} All are in the file." in Page(paper).text and "<details" not in paper
    assert sentence in Page(report.html()).text and "All are in" not in report.html()


@pytest.mark.parametrize(
    ("message", "named"),
    [
        ("The PSI of income ratio is 3.", {"income ratio"}),
        ("Both income and a (b) moved.", {"income", "a (b)"}),
        ("It has 3 cases of low_income.", set()),
        ("Recall is low for class 3.", {"3"}),
    ],
)
def test_a_name_counts_only_as_a_whole(message, named):
    assert named_by_findings(finding(message), ["income", "income ratio", "a (b)", "3"]) == named


def test_a_check_that_passes_keeps_no_row():
    assert named_by_findings(finding("x3 is fine.", status="pass"), ["x3"]) == set()


def test_a_reviewers_finding_names_features_too():
    said = {"severity": "low", "title": "`x3` is stale", "response": "We will use x5."}
    notes = FiledNotes(file="notes.yaml", sha256="", findings=[said])
    results = finding("Nothing.").model_copy(update={"notes": notes})
    assert named_by_findings(results, ["x3", "x4", "x5"]) == {"x3", "x5"}


def test_the_case_that_page_one_quotes_keeps_its_row_however_late_it_comes():
    cases = [Case(name=f"x{n}", message=f"See x{n}.", waived=n < 12) for n in range(14)]
    results = finding("Many.")
    results = results.model_copy(update={"checks": [results.checks[0].model_copy(update={"cases": cases})]})
    assert entries(results)[0].sentence == "See x12. Other cases are waived."
    assert named_by_findings(results, ["x9", "x10", "x12", "x13"]) == {"x9", "x12"}


def test_a_group_that_a_finding_names_is_kept():
    groups = [Group(name=str(n), rows=50, share=0.1) for n in range(10)]
    found = cut_groups(finding("It is 0.2 for state = 7, in 9 rows."), ["state"], groups, 2)
    assert [group.name for group in found.shown] == ["0", "1", "7"]


def test_nothing_is_said_to_be_cut_when_findings_name_the_rest():
    assert cut(finding("See x2."), [["x1"], ["x2"]], 1, "features", by=0).sentence == ""


def test_a_chart_of_the_top_features_has_a_table_of_them_all():
    html = (
        laid_out("unlabelled").html().partition("Mean absolute SHAP value, in ")[2].partition("</table>")[0]
    )
    rows = re.findall(r'<tr><td>(\w+)</td><td class="n">(.*?)</td>', html)
    expected = sample("unlabelled").importance.shap
    assert [name for name, _ in rows] == [each.feature for each in expected] and len(rows) == 20
    assert [float(text) for _, text in rows] == pytest.approx([each.mean for each in expected], abs=1e-4)


def test_the_manuals_override_cuts_a_table():
    manual = (Path(__file__).parents[2] / "docs/templates.md").read_text(encoding="utf-8")
    override = re.search(r"```jinja\n(\{% set cut.*?)```", manual, re.DOTALL)[1]
    report = document.report(presented(finding("Nothing."), templates={"signoff.html": override}))
    assert len(first_column(report.on_paper(lambda picture: "", None), "</b> Ranks</p>")) == 5
    assert len(first_column(report.html(), "</b> Ranks</p>")) == 20


def test_the_pdf_points_to_its_attachment():
    page = document.Document('<html lang="en"><p>Cut. <!--elsewhere All are-->', [], CREATED)
    assert pdf_pages(page.pdf({"diff.json": b"{}"})) == ["Cut. All are in the attached diff.json."]
    assert pdf_pages(page.pdf()) == ["Cut."]


def full_table(rows):
    body = "".join(f'<tr><td>é{n}</td><td class="n">{n}</td></tr>\n' for n in range(rows))
    return FullTable(f"all {rows}", f"<table><tbody>{body}</tbody></table>", replaces=True)


def test_the_longest_tables_give_way_to_the_size_limit_and_say_so():
    tables = [full_table(1000), full_table(5)]
    assert Page(fitted(tables, 35_000)[0]).text == Page(tables[0].html()).text  # by shorter markup alone
    long, short = fitted(tables, 10_000)
    assert 9_900 < size(long + short) <= 10_000
    assert Page(short).text == Page(tables[1].html()).text
    assert f"Show the first {long.count('<tr>')} of 1,000 rows" in long and "are left out" in long
    assert "instead" not in long
