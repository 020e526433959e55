"""Page one, the leads and the cases say what the results hold."""

import csv
from datetime import date
from io import StringIO
from xml.etree import ElementTree

import pytest
from report_samples import Page
from sklearn.linear_model import LinearRegression
from small_audits import audited, fitted, population

from audit.report import document, wording
from audit.report.document import notebook_summary
from audit.report.junit import junit_xml
from audit.report.summary import summary_markdown
from audit.report.tables import csv_tables
from audit.results.checks import Case, Check, WaiverNote
from audit.results.inputs import Patterns
from audit.sections.checks.sentences import waiver_note
from audit.sections.comparison.compare import compare
from audit.sections.data.result import Period
from audit.sections.importance import sentences as leads
from audit.sections.importance.leaks import dominant
from audit.sections.importance.result import Importance, Importances
from audit.sections.performance.sentences import headline
from audit.sections.wording import score_name


@pytest.fixture(scope="module")
def run():
    model = fitted(LinearRegression(), population(0), target="amount")
    return audited(model, population(1, 300), target="amount", examples={"ids": [1, 2, 3]})


def changed(record, **fields):
    return record.model_copy(update=fields)


def ranked(**figures):
    return [Importance(feature=name, mean=mean, error=error) for name, (mean, error) in figures.items()]


def page_ones(results):
    html = document.of_run("report.html", results, {"model": (1, "The model")}).html().partition("<nav>")[0]
    return [
        Page(html).text,
        Page(notebook_summary(results)).text,
        summary_markdown(results).replace(" | ", " "),
    ]


SHAP = ranked(c=(0.95, None), a=(0.03, None), b=(0.02, None))


def test_a_second_feature_that_beats_noise_makes_permutation_lead(run):
    test = ranked(a=(0.06, 0.05), b=(0.05, 0.01), c=(0, 0))
    results = changed(run, importance=Importances(metric="r2", test=test, shap=SHAP))
    assert leads.drivers(results) == (
        "The model relies most on a (0.060) and b (0.050), going by the fall in R² when that feature is shuffled. "
        "For a that is within sampling noise."
    )
    assert leads.leading_importance(results) == test
    assert leads.other_leader(results) == "SHAP puts c first."
    assert "of all permutation importance" in dominant(results).message


def test_where_all_is_noise_every_reader_of_the_ranking_takes_shap(run):
    test = ranked(a=(0.06, 0.05), b=(0.001, 0.01), c=(0, 0))
    results = changed(run, importance=Importances(metric="r2", test=test, shap=SHAP))
    assert leads.drivers(results).startswith("The model relies most on c (0.95)")
    assert leads.drivers(results).endswith("no more than sampling noise.")
    assert (leads.leading_importance(results), leads.other_leader(results)) == (SHAP, "")
    assert "c holds 95% of all mean absolute SHAP" in dominant(results).message


def test_a_tie_has_no_single_leader(run):
    tied = ranked(b=(0.5, None), a=(0.5, None))
    importance = Importances(test=ranked(a=(1, 0.1), b=(0.9, 0.1)), shap=tied, shap_groups=tied)
    results = changed(run, importance=importance, patterns=Patterns(regexes={"a": "a", "b": "b"}))
    assert leads.other_leader(results) == ""
    assert leads.leading_pattern(results) == "Among the patterns, b and a matter most (0.50 by SHAP)."


def test_the_headline_names_the_rows_behind_it():
    rows = population(1, 300)
    results = audited(test=rows.assign(y=rows.y.where(rows.index < 120)), data={"weight": "age"})
    assert headline(results).startswith("AUC, by weight, is")
    assert "on the 120 audited rows with a label" in headline(results)


@pytest.mark.parametrize(
    ("fields", "score", "phrase"),
    [
        ({"predicts": "quantile", "quantile": 0.975}, "predicted 97.5% quantile of amount", "97.5% quantile"),
        ({"predicts": "quantile", "quantile": 0.5}, "predicted median of amount", "A quantile model"),
        ({"predicts": "survival"}, "survival model's score", "A survival model"),
        ({"predicts": "ranking"}, "ranking score", "A ranking model"),
        ({"predicts": "anomaly"}, "anomaly score", "An anomaly detector"),
        ({"unsteady": "random"}, "predicted amount", "random"),
        ({"unsteady": "batch"}, "predicted amount", "batch"),
    ],
)
def test_page_one_names_a_model_that_gives_no_steady_mean(run, fields, score, phrase):
    results = changed(run, model=changed(run.model, **fields), performance={})
    assert score_name(results) == score
    assert all(phrase in text for text in page_ones(results))
    assert phrase not in summary_markdown(run)


def test_page_one_counts_the_rows_shown(run):
    assert all("Individual rows 3 shown" in text for text in page_ones(run)[1:])
    assert "Individual rows. 3 shown" in Page(document.report(run).html()).text
    assert wording.individual_rows(changed(run, examples=[])) == "None shown"
    single = [changed(curve, ice_rows=1) for curve in run.dependence]
    assert "curves of unnamed rows" in wording.individual_rows(changed(run, dependence=single))
    one = changed(run, examples=run.examples[:1])
    both = changed(one, comparison=compare(run, one, run.examples))
    assert wording.individual_rows(both) == "3 shown, including 2 of the baseline's examples"


def finding(cases, **fields):
    return Check(
        code="x.y", status="warn", message="Some.", kind="finding", section="data", cases=cases, **fields
    )


def test_the_cases_that_a_message_cuts_are_in_every_output(run):
    cases = [Case(name=f"name {n}", message=f"Found {n}.") for n in range(12)]
    results = changed(run, checks=[finding(cases)])
    text = Page(document.report(results).html()).text
    assert "name 11 Found 11." in text and "The first 5 of 12 cases of x.y." in text
    lines = [f"name {n}: Found {n}." for n in range(12)]
    (row,) = csv.DictReader(StringIO(csv_tables(results)["checks.csv"]))
    assert row["cases"].splitlines() == lines
    output = ElementTree.fromstring(junit_xml(results)).find(".//system-out").text
    assert output.splitlines()[1:] == [f"- {line}" for line in lines]


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"case": "F", "covers": ["F"]}, "Waived for F by Risk until 2 May 2030: Known. Not waived: M."),
        (
            {"accepts": 0.7, "covers": ["F"]},
            "Waived for F by Risk until 2 May 2030, while the value is no worse",
        ),
        ({"case": "X", "idle": "no_such_case"}, "A waiver by Risk for X matches no case: Known."),
        (
            {"accepts": 0.7, "idle": "not_accepted"},
            "A waiver by Risk doesn't apply, as it needs a value no worse",
        ),
        ({"case": "F", "expired": True}, "A waiver by Risk for F expired on 2 May 2030: Known."),
    ],
)
def test_a_waiver_says_what_it_covers(fields, said):
    waiver = WaiverNote(
        **{"reason": "Known", "owner": "Risk", "expires": date(2030, 5, 2), "expired": False} | fields
    )
    cases = [Case(name=name, message="", waived=name in waiver.covers) for name in "FM"]
    assert waiver_note(finding(cases, waivers=[waiver])).startswith(said)


def test_an_undecided_gate_is_not_called_a_finding(run):
    gate = changed(finding([]), kind="gate", status="inconclusive")
    assert wording.verdict(changed(run, checks=[gate])) == "No check failed. 1 check needs attention."


def test_redaction_is_described_as_it_was_done():
    results = audited(test=population(1, 300), examples={"ids": [1]}, report={"redact": ["b"]})
    rows = {
        row["feature"]: row["shap"]
        for row in csv.DictReader(StringIO(csv_tables(results)["contributions.csv"]))
    }
    (cover,) = {name for name, amount in rows.items() if not amount} - {"b"}
    assert rows["b"] == ""
    (example,) = results.examples
    assert sum(float(amount or 0) for amount in rows.values()) == pytest.approx(
        example.output - example.shap.base
    )
    assert f"so {cover} is masked too" in Page(document.report(results).html()).text


def test_the_period_owns_up_to_the_rows_beyond_it():
    dates = Period(first="2026-01", last="2026-06", outside=3, undated=1)
    assert wording.period(dates) == "2026-01 to 2026-06, with 3 rows earlier or later and 1 row undated"
    assert wording.period(dates.model_copy(update={"last": "2026-01"})).startswith("2026-01, with 3 rows")


def test_an_inconclusive_check_is_not_said_to_have_warned():
    checks = [finding([]).model_copy(update={"status": status}) for status in ("inconclusive", "pass")]
    counts = wording.tally(audited().model_copy(update={"checks": checks}))
    assert wording.tally_sentence(counts) == "Of 2 checks, 1 needs attention and 1 passed."
