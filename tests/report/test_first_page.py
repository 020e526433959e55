"""Page one, the order of the sections, and what each opens with."""

import re
from pathlib import Path

import pytest
from report_samples import SAMPLES, Page, laid_out, pdf, pdf_pages, presented, sample, section

from audit.config.notes import FiledNotes
from audit.config.reader import read_config
from audit.record.stored import read_results
from audit.report import document
from audit.report.entries import entries
from audit.report.first_page import fitted_entries
from audit.report.key_figures import key_figures
from audit.report.outline import numbered
from audit.results.checks import Case, Check
from audit.results.inputs import Clause
from audit.sections.headlines import HEADLINES
from audit.sections.reconciliation.checks import CODES
from audit.verdict.findings import findings_for
from audit.verdict.judging import judge

LONG = "The share of something that matters is far from what it should be in these rows, " * 2 + "as shown."


def finding(code, severity="low", message=LONG, section="data", **more):
    return Check(
        code=code, status="warn", message=message, kind="finding", section=section, severity=severity, **more
    )


def with_checks(*checks, name="regression"):
    return sample(name).model_copy(update={"checks": list(checks)})


def gated(*gates):
    run = sample("review")
    config = read_config({"gates": list(gates), "protected": ["sex"]}).config
    settings = run.provenance.settings | {"gates": [gate.model_dump(mode="json") for gate in config.gates]}
    return judge(
        run.model_copy(update={"provenance": run.provenance.model_copy(update={"settings": settings})}),
        config,
    )


def test_it_gives_the_decision_the_limits_and_the_findings_from_the_gravest_down():
    first = pdf_pages(pdf("review"))[0]
    assert (
        "A probability at or above 0.5 is decided as class =yes; a high probability counts against" in first
    )
    assert "1 check failed." in first and "At least 0.999: not met" in first
    in_order = ["Failed AUC breaks its limit", "High Protected characteristics", "Waived KS breaks its limit"]
    assert sorted(in_order, key=first.index) == in_order
    assert "Waived by Risk until 31 January 2030." in first


@pytest.mark.parametrize("name", SAMPLES)
def test_it_has_no_code_and_no_class_name(name):
    results, text = sample(name), section("summary", laid_out(name).html())
    assert not [check.code for check in results.checks if check.code in text]
    assert not [word for word in re.findall(r"[A-Z]\w+", results.model.description) if word in text]
    assert "None " not in text.replace("None shown", "")


def test_the_body_never_starts_on_it():
    first, second, *_ = pdf_pages(pdf("regression"))
    assert "Contents" in first and "HistGradient" not in first and "HistGradient" in second


def test_the_opinion_and_the_findings_stay_on_it():
    notes = {"opinion": {"outcome": "Approved for now", "text": LONG}}
    results = with_checks(finding("data.outliers", "high")).model_copy(
        update={"notes": FiledNotes(file="notes.yaml", sha256="0", **notes)}
    )
    page = document.of_run("report.html", results, {"model": (1, "The model")})
    first, second = pdf_pages(page.pdf())
    assert "Approved for now" in first and "Some values are extreme" in first and "Contents" in first
    assert "The model," in second


def test_a_regular_expression_waits_for_the_section():
    message = "No. Of loans and St. Louis are correlated (0.92). The pattern '^(a|b)$' would measure them."
    results = with_checks(finding("importance.correlated", message=message, section="importance"))
    labels = {"area": "No. Of loans", "rooms": "St. Louis"}
    html = document.report(
        results.model_copy(update={"data": results.data.model_copy(update={"labels": labels})})
    ).html()
    assert "No. Of loans and St. Louis are correlated (0.92). Section" in section("summary", html)
    assert message in section("importance", html)


def test_the_sentence_of_a_partly_waived_finding_is_of_what_is_left():
    cases = [
        Case(name="a", message="A is bad.", severity="high", waived=True),
        Case(name="b", message="B is slight.", severity="low"),
        Case(name="c", message="C is middling. More on that.", severity="medium"),
    ]
    (entry,) = entries(with_checks(finding("data.outliers", "medium", "A is bad.", cases=cases)))
    assert (entry.mark, entry.sentence) == ("Medium", "C is middling. Other cases are waived.")


@pytest.mark.parametrize(("paper", "high"), [("A4", 4), ("Letter", 28)])
def test_many_findings_keep_to_the_page_and_no_high_one_is_lost(paper, high):
    grave = [finding(f"expect.feature {number}", "high") for number in range(high)]
    slight = [finding(code, ("low", "medium")[at % 2]) for at, code in enumerate(HEADLINES)]
    results = with_checks(*slight, *grave).model_copy(update={"title": "A title that goes on " * 4})
    page = document.report(presented(results, paper=paper))
    opening = document.Document(page.page.partition("<nav>")[0], [], page.created)
    (only,) = pdf_pages(opening.pdf())
    assert all(f"feature {number} doesn't always act" in only for number in range(high))
    rows, rest = fitted_entries(presented(results, paper=paper))
    counted = sum(int(number) for number in re.findall(r"(\d+) more", only))
    assert len(rows) + sum(text.count(".") - ("more," in text) for _, text in rest) + counted == high + len(
        slight
    )
    assert high > 4 or [row.sentence for row in rows[:high]] == [LONG] * high


def test_every_finding_has_a_headline():
    config = read_config({"data": {"date": "day"}, "grades": {"A": 0.5, "B": 1}}).config
    assert HEADLINES.keys() == {*CODES, *findings_for(config)}


@pytest.mark.parametrize(
    "gate",
    [
        {"measure": "recall", "min": 0.99},
        {"measure": "psi", "feature": "debt", "max": 0.5},
        {"measure": "favourable_ratio", "segment": "sex", "min": 0.8},
        {"measure": "roc_auc", "segment": "sex", "min": 0.5},
    ],
)
def test_a_key_figure_is_the_one_that_its_gate_quotes(gate):
    results = gated(gate)
    (check,), (figure, *others) = (
        (each for each in results.checks if each.kind == "gate"),
        key_figures(results),
    )
    assert f"is {figure.value} ({figure.interval}) and must be {figure.limit.lower()}" in check.message
    assert (figure.standing == "Met") == (check.status == "pass")
    assert others and not any(each.limit for each in others)


def test_a_run_of_the_first_release_has_headlines_without_severities():
    text = section(
        "summary", document.report(read_results(Path(__file__).parents[1] / "record/format-1")).html()
    )
    assert "Warning The trees' own ranking of features misleads" in text
    assert "At least 0.99: waived" in text


def test_the_sign_off_ends_the_body_and_appendices_have_letters():
    numbers = {name: number for name, (number, _) in numbered(sample("review")).items()}
    body = [name for name in numbers if isinstance(numbers[name], int)]
    assert [numbers[name] for name in body] == list(range(1, len(body) + 1))
    in_order = ["model", "data", "drift", "performance", "importance", "segments", "examples", "signoff"]
    assert [name for name in body if name in in_order] == in_order and body[-1] == "signoff"
    assert [numbers[name] for name in ("reconciliation", "checks", "provenance")] == ["A", "B", "E"]


def test_a_section_that_does_not_apply_is_only_listed():
    html = laid_out("regression").html()
    assert '<section id="drift">' not in html and "Without training rows: Drift" in Page(html).text


@pytest.mark.parametrize("name", SAMPLES)
def test_a_section_opens_with_its_findings(name):
    html = laid_out(name).html()
    for entry in entries(sample(name)):
        opening = re.search(
            f'<section id="{entry.section}">.*?</h2>(\\s*<div class="found.*?</div>)+', html, re.DOTALL
        )
        assert " ".join(entry.text.split()) in Page(opening[0]).text


def test_quiet_evidence_is_on_screen_alone_and_takes_no_number():
    results, caption = sample("review"), "The audited rows against the training rows"
    others = [check for check in results.checks if check.section != "drift"]
    found = finding("data.drift", message="It has moved.", section="drift")
    for check, printed in [(found, True), (found.model_copy(update={"status": "pass"}), False)]:
        page = document.report(results.model_copy(update={"checks": [*others, check]}))
        paper = page.on_paper(lambda picture: "", None)
        assert caption in page.html() and (caption in paper) == printed
        assert section("drift", paper).count("It has moved.") == 1
        numbers = [int(number) for number in re.findall(r"<b>Figure (\d+)</b>", paper)]
        assert numbers == list(range(1, len(numbers) + 1))


def test_a_quiet_section_prints_what_a_gate_or_the_index_cites():
    results = sample("review")
    others = [check for check in results.checks if check.section not in ("drift", "challengers")]
    met = Check(code="gate.psi", status="pass", message="The PSI is low.", kind="gate", section="drift")
    quiet = results.model_copy(update={"checks": [*others, met], "frameworks": []})
    clause = Clause(clause="1", asks="A comparison.", coverage="computed", sections=["challengers"])
    index = [results.frameworks[0].model_copy(update={"clauses": [clause]})]
    for frameworks in ([], index):
        page = document.report(quiet.model_copy(update={"frameworks": frameworks}))
        paper = page.on_paper(lambda picture: "", None)
        assert "Limits met. The PSI is low." in section("drift", paper)
        assert ("Each challenger beside the model" in paper) == bool(frameworks)


def test_an_example_says_when_its_reasons_have_another_reference():
    said = (
        "Reasons are measured against 100 rows drawn from all the audited rows and the SHAP chart against the"
    )
    assert said in section("examples", laid_out("long_names").html())
