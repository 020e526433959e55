"""What the report says, and that users' text stays text."""

import re
from io import BytesIO

import pytest
from pypdf import PdfReader
from report_samples import ALPHABETS, MARKUP, SAMPLES, Page, laid_out, pdf, pdf_pages, sample, section

from audit.report import document
from audit.report.templating import built_in
from audit.results.inputs import RowCap
from audit.sections.listed import SECTIONS


def figures(text):
    return [
        float(found.replace("−", "-").replace(",", ""))
        for found in re.findall(r"−?\d[\d,]*\.?\d*(?:e−?\d+)?", text)
    ]


def test_names_arrive_as_text_in_tables_and_charts():
    html = laid_out("compared").html()
    charts, rest = Page("".join(re.findall("<svg.*?</svg>", html))), Page(re.sub("<svg.*?</svg>", "", html))
    for name in MARKUP + ALPHABETS:
        assert name in charts.text
        assert name in rest.text
        assert name in " ".join(pdf_pages(pdf("compared")))


def test_markup_in_names_makes_no_element():
    page = Page(laid_out("compared").html())
    assert not {"script", "i"} & {tag for tag, _ in page.tags}
    assert "Review of <script>alert(1)</script> {{7*7}}" in page.text
    assert "<b>Validation</b>" in page.text


def test_a_name_cannot_claim_a_chart_or_hide_characters():
    results = sample("regression").model_copy(update={"title": "<!--chart 0--> a\x00b\u202ec"})
    html = document.report(results).html()
    assert html.count("<svg") == laid_out("regression").html().count("<svg")
    assert "<!--chart 0--> a[U+0000]b[U+202E]c" in Page(html).text


def test_the_verdict_follows_the_checks():
    results = sample("regression")
    assert "No limits were set." in section("summary", laid_out("regression").html())
    broken = [
        check.model_copy(update={"status": "fail", "fails_run": True, "message": "It is off."})
        if check.code == "additivity.shap"
        else check
        for check in results.checks
    ]
    html = document.report(results.model_copy(update={"checks": broken, "status": "fail"})).html()
    assert "1 check failed." in section("summary", html)
    assert "It is off. The numbers don't reconcile." in section("reconciliation", html)
    assert re.search(r"Lorax [^A-Z]+ Passed SHAP [^A-Z]+ Failed", section("reconciliation", html))


@pytest.mark.parametrize("name", ["review", "regression", "multiclass"])
def test_the_reconciliation_shows_the_stored_figures(name):
    text, integrity = section("reconciliation", laid_out(name).html()), sample(name).integrity
    for method, part in [("Lorax", integrity.lorax), ("SHAP", integrity.shap)]:
        rows, base, total, output, residual, tolerance = figures(re.search(f"{method} ([^A-Z]+)", text)[1])
        largest = max(abs(part.base), abs(part.total), abs(part.output))
        assert rows == part.rows
        assert [base, total, output] == pytest.approx(
            [part.base, part.total, part.output], abs=1e-5 * largest
        )
        assert [residual, tolerance] == pytest.approx([part.residual, part.tolerance], rel=0.05, abs=0)


def test_measures_are_the_stored_ones_to_the_digits_shown():
    results, text = sample("review"), section("performance", laid_out("review").html())
    table = text[text.index("Trivial baseline") :]
    for key, name, scale in [("roc_auc", "AUC", 1), ("log_loss", "Log loss", 1), ("recall", "Recall", 100)]:
        shown = re.findall(r"\d+\.?\d*", re.search(f"{name} ([^A-Z]+)", table)[1])
        sets = (results.performance, results.evidence.train_performance, results.evidence.trivial_performance)
        stored = [
            scale * x for one in sets for x in (one[key].value, one[key].low, one[key].high) if x is not None
        ]
        assert shown == [
            f"{x:.{len(text.partition('.')[2])}f}" for x, text in zip(stored, shown, strict=True)
        ]


def test_each_example_adds_up_on_the_page():
    sums = re.findall(
        r"base (\S+) \+ contributions (\S+) = output (\S+),", Page(laid_out("review").html()).text
    )
    stored = [
        (made.base, sum(made.contributions.values()), example.output)
        for example in sample("review").examples
        for made in (example.lorax, example.shap)
    ]
    assert [figures(" ".join(found)) for found in sums] == [pytest.approx(row, abs=1e-5) for row in stored]


def test_the_base_stands_beside_the_mean_output():
    results, text = sample("review"), section("examples", laid_out("review").html())
    shown = figures(re.search(r"The base is (.+?), in", text)[1])
    assert shown == pytest.approx([results.examples[0].shap.base, results.explainers.mean_output], abs=1e-4)


def test_estimates_are_called_estimates_and_exact_values_are_not():
    assert sample("unlabelled").explainers.shap_kind == "estimated"
    assert "SHAP, estimated:" in Page(laid_out("unlabelled").html()).text
    assert "estimate" not in section("examples", laid_out("review").html())


@pytest.mark.parametrize("name", SAMPLES)
def test_every_check_and_gap_is_stated_and_every_link_lands(name):
    results, page = sample(name), Page(laid_out(name).html())
    # A report doesn't mention a section that doesn't apply, such as the comparison without a baseline.
    unmentioned = {section.name for section in SECTIONS if not section.shown(results)}
    gaps = [reason for part, reason in results.gaps.items() if part not in unmentioned]
    for text in [*gaps, *(check.message for check in results.checks)]:
        assert " ".join(text.split()) in page.text
    anchors = [attributes["id"] for _, attributes in page.tags if "id" in attributes]
    links = {attributes["href"] for tag, attributes in page.tags if tag == "a"}
    assert len(set(anchors)) == len(anchors)
    assert {f"#{check.section}" for check in results.checks} & links
    assert links <= {f"#{anchor}" for anchor in anchors}
    assert not re.search(r"\b(nan|Undefined|compliant)\b|[a-z]\.[A-Z][a-z]", page.text)


def test_every_cap_is_stated():
    caps = [RowCap(method="SHAP", rows=2000, of=9000), RowCap(method="dependence", rows=1500, of=9000)]
    text = section("methods", document.report(sample("regression").model_copy(update={"caps": caps})).html())
    assert "SHAP: 2,000 of 9,000 rows. Dependence: 1,500 of 9,000 rows." in text


def test_no_template_types_a_verdict():
    for name, source in built_in().items():
        assert not re.search(r"\b(pass(ed|es)?|complian\w+)\b", source, re.IGNORECASE), name


def test_the_pdf_alone_says_how_to_reproduce_it():
    text, made = " ".join(pdf_pages(pdf("review"))), sample("review").provenance
    assert made.templates_sha256 in text
    assert "model-audit verify report.pdf --replay config.yaml" in text
    assert all(version in text for version in made.libraries.values())
    assert PdfReader(BytesIO(pdf("review"))).attachments["config.yaml"] == [b"seed: 42"]


def test_diff_is_the_baseline_section_alone():
    headed, within = document.diff(sample("compared")).html(), laid_out("compared").html()
    headings = re.findall("<h2>(.*?)</h2>", headed)
    assert headings == ["Checks", "Groups", "Measures", "Features", "Examples", "Inputs and settings"]
    alone = re.sub("<h2>.*?</h2>", "", headed)

    def unnumbered(html):
        return re.sub(r"(Figure|Table) \d+", "", section("comparison", html))

    assert sample("compared").comparison.summary in unnumbered(alone)
    assert "Example 362" in unnumbered(alone)
    assert unnumbered(within).endswith(unnumbered(alone))
