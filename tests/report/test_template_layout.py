"""The built-in templates stay readable, and cope with a run that holds little."""

import pytest
from report_samples import Page, bare, sample

from audit.report import document
from audit.report.templating import built_in
from audit.sections.results import Evidence


@pytest.mark.parametrize("name", built_in())
def test_lines_are_short(name):
    assert [line for line in built_in()[name].splitlines() if len(line) > 120] == []


def test_a_run_whose_sections_are_all_empty_claims_nothing_of_them():
    text = Page(document.report(bare()).html()).text
    assert "No explanation was made" in text
    assert "SHAP values are Shapley values" not in text


def test_features_are_said_to_be_in_order_of_importance_only_if_it_was_measured():
    evidence = Evidence(test=sample("regression").evidence.test)
    text = Page(document.report(bare(title="", evidence=evidence)).html()).text
    assert "The features in the audited rows Feature" in text


def test_the_table_of_examples_keeps_a_score_on_its_side_of_the_cut_off():
    run = sample("regression")
    examples = [run.examples[0].model_copy(update={"prediction": score}) for score in (0.499996, 0.9)]
    run = run.model_copy(
        update={"model": run.model.model_copy(update={"threshold": 0.5}), "examples": examples}
    )
    page = document.of_run("examples.html", run, {}).html()
    assert '<td class="n">0.499996</td>' in page
    assert '<td class="n">0.9000</td>' in page
