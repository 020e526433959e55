"""Gaps split by feature, against a linear model's closed form and a booster's own output."""

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from small_audits import FEATURES, fitted, population
from study.trials import Trial

from audit.report.document import report
from audit.report.tables import csv_tables
from audit.results.attribution import POOLED
from audit.sections.drivers.splitting import SideValues
from audit.stats import intervals


def unequal(rows=900):
    """Men have a higher `a`, and everyone a higher `b` than in training."""
    frame = population(1, rows)
    weight = np.random.default_rng(0).integers(1, 4, rows)
    return frame.assign(a=frame.a + 1.5 * (frame.sex == "M"), b=frame.b - 0.5, weight=weight)


def audit(model, /, rows, train=None, target="y", sections=(), **settings):
    settings = {
        "protected": ["sex"],
        "segments": [{"column": "sex", "reference": "F"}],
        "shap": {},
    } | settings
    return Trial(model, rows, train, target, settings).audited(["drivers", "segments", "drift", *sections])


def parts(found):
    return {part.name: part.gap for part in found}


def test_a_linear_models_parts_are_its_coefficients_times_the_gaps_in_means():
    rows, train = unequal(), population(0, 600).assign(weight=1)
    model = fitted(LogisticRegression(), train)
    results = audit(model, rows, train, data={"weight": "weight"}, patterns={"ab": "[ab]", "cd": "[cd]"})
    men, women = rows[rows.sex == "M"], rows[rows.sex == "F"]
    by_column = {gap.column: gap for gap in results.drivers}
    for gap, sides in [(by_column["sex"], (men, women)), (by_column[None], (rows, train))]:
        first, second = (np.average(side[FEATURES], 0, side.weight) for side in sides)
        expected = model.coef_[0] * (first - second)
        assert [parts(gap.split.features)[name].value for name in FEATURES] == pytest.approx(expected)
        assert parts(gap.split.patterns)["ab"].value == pytest.approx(expected[:2].sum())
        assert gap.material and gap.gap.value == pytest.approx(expected.sum()) == gap.split.total

    random = np.random.default_rng(0)
    draws = [random.poisson(size=(1000, len(side))) * side.weight.to_numpy() for side in (men, women)]
    first, second = (w @ side.a / w.sum(axis=1) for w, side in zip(draws, (men, women), strict=True))
    found = parts(by_column["sex"].split.features)["a"]
    assert found.high - found.value == pytest.approx(
        1.96 * model.coef_[0, 0] * np.std(first - second), rel=0.1
    )
    assert "not what causes it" in report(results).html() and "drivers.csv" in csv_tables(results)


@pytest.mark.parametrize("of", ["inner", "prediction"])
def test_the_parts_add_up_in_the_units_that_are_explained(of):
    rows, model = unequal(70), fitted(HistGradientBoostingClassifier(max_iter=10), population(0))
    (gap,) = audit(model, rows, shap={"of": of, "background_rows": 10}).drivers
    output = (
        model.decision_function(rows[FEATURES])
        if of == "inner"
        else model.predict_proba(rows[FEATURES])[:, 1]
    )
    expected = output[rows.sex == "M"].mean() - output[rows.sex == "F"].mean()
    assert gap.split.total == pytest.approx(expected) == gap.gap.value and gap.split.features[0].name == "a"


def test_a_sample_is_topped_up_and_estimates_the_parts_of_all_rows():
    rows, model = unequal(2000), fitted(LogisticRegression(), population(0))
    rows.loc[rows.a.nsmallest(29).index, "sex"] = "X"
    (gap,) = audit(model, rows, shap={"max_rows": 50}).drivers
    assert (gap.group, gap.split.rows, gap.split.reference_rows) == ("M", 200, 200)
    means = rows.groupby("sex")[FEATURES].mean()
    expected = model.coef_[0] * (means.loc["M"] - means.loc["F"])
    assert gap.split.total == pytest.approx(expected.sum())
    assert all(part.gap.low < expected[part.name] < part.gap.high for part in gap.split.features)


def test_the_intervals_of_a_sample_cover():
    random, covered = np.random.default_rng(0), 0
    for _ in range(400):
        values = random.normal(size=(1000, 2)) * [1, 2]
        output, mass = values.sum(axis=1), np.ones(1000)
        side = SideValues(values[:100], None, output[:100], mass[:100])
        found = side.means({"first": [0], "second": [1]}, intervals.mean(output, mass).estimate)
        covered += found[1].low < 0 < found[1].high
    assert 0.92 < covered / 400 < 0.98


def test_a_multiclass_gap_is_of_one_class():
    rows, train = unequal(300), population(0)
    rows, train = (each.assign(y=np.digitize(each.amount, [-1, 1])) for each in (rows, train))
    model = fitted(LogisticRegression(), train)
    (gap,) = audit(model, rows).drivers
    output = model.decision_function(rows[FEATURES])[:, int(gap.label)]
    assert gap.split.total == pytest.approx(output[rows.sex == "M"].mean() - output[rows.sex == "F"].mean())


def test_a_redacted_feature_is_pooled_with_a_cover():
    model = fitted(LinearRegression(), population(0), target="amount")
    (gap,) = audit(model, unequal(), target="amount", report={"redact": ["a"]}).drivers
    names = set(parts(gap.split.features))
    assert POOLED in names and "a" not in names and len(names) == 3 and abs(gap.split.residual) < 1e-9


def test_without_a_gap_it_takes_a_line():
    train = population(0)
    results = audit(fitted(LogisticRegression(), train), population(1), train)
    page = report(results).html()
    assert len(results.drivers) == 2 and "No gap in mean score" in page and "not what causes it" not in page


def with_product(rows):
    return rows.assign(product=rows.a * rows.d.abs()).drop(columns="a")


@pytest.mark.parametrize(
    ("patterns", "marked"), [({}, {"product"}), ({"mixed": "product|^[ab]$", "rest": "^[cd]$"}, {"mixed"})]
)
def test_a_reason_that_rests_on_a_proxy_is_marked(patterns, marked):
    model = fitted(make_pipeline(FunctionTransformer(with_product), LogisticRegression()), population(0))
    settings = {"model": {"adverse": "high"}, "reasons": {}, "patterns": patterns}
    results = audit(model, unequal(), sections=["reasons", "examples"], **settings)
    page = report(results).html()
    for section in ("reasons", "examples"):
        text = page.partition(f'<section id="{section}">')[2].partition("</section>")[0]
        assert {count.text for count in results.reasons.counts if f"{count.text} ‡" in text} == marked
        assert "can stand in for a protected column: a for sex." in text
    assert csv_tables(results)["reasons.csv"].count('"sex"') == 1


def test_a_minor_feature_that_is_a_proxy_is_marked_as_a_reason():
    estimator = fitted(LogisticRegression(), population(0))
    estimator.coef_[0, 0] = 0.01
    results = audit(
        estimator, unequal(), sections=["reasons", "importance"], model={"adverse": "high"}, reasons={}
    )
    assert "a" not in {each.feature for each in results.evidence.proxies}
    assert results.reasons.proxies == {"a": ["sex"]}
    assert "can stand in for a protected column: a for sex." in report(results).html()
