"""Scenarios and sensitivity, against the model's own predictions on rows changed here."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from small_audits import CREATED, check, configured
from study.trials import Trial, borrowers

from audit.errors import InputError
from audit.pipeline import compute
from audit.report.document import report
from audit.report.tables import csv_tables
from audit.runs.preparing import prepare
from audit.sections.comparison.compare import compare
from audit.sections.results import Results
from audit.sections.stress.sensitivity import shifted

COLUMNS = ["income", "usage", "arrears", "tenure", "region"]
RECESSION = {"income": {"times": 0.8}, "usage": {"plus": 0.1}, "tenure": {"times": 0.5, "plus": 1}}
RECESSION |= {"region": {"set": "South"}}
DECIDING = {"model": {"threshold": 0.2, "adverse": "high"}, "protected": ["sex"]}


@cache
def people(seed):
    random = np.random.default_rng(seed)
    rows = borrowers(random, 1200)
    return rows.assign(
        tenure=rows.tenure.mask(random.random(1200) < 0.05, -999),
        region=rows.region.astype("category"),
        weight=random.integers(1, 4, 1200),
    )


@cache
def boosted(target="default"):
    kind = HistGradientBoostingRegressor if target == "loss" else HistGradientBoostingClassifier
    return kind(max_iter=15, max_depth=3, categorical_features=["region"]).fit(
        people(0)[COLUMNS], people(0)[target]
    )


def in_recession(rows):
    return rows.assign(
        income=0.8 * rows.income,
        usage=rows.usage + 0.1,
        tenure=(0.5 * rows.tenure + 1).where(rows.tenure != -999, -999),
        region=pd.Categorical(["south"] * len(rows), rows.region.cat.categories),
    )


def stressed(model, /, sections=("stress", "segments"), target="default", train=None, **settings):
    return Trial(model, people(1), train, target, settings).audited(sections)


@cache
def weighted_run():
    gates = [
        {"measure": "changed_decisions", "scenario": "recession", "max": 0.01},
        {
            "measure": "favourable_rate",
            "scenario": "recession",
            "segment": "sex",
            "min": 0.5,
            "name": "after",
        },
        {"measure": "favourable_rate", "segment": "sex", "min": 0.5, "name": "before"},
    ]
    settings = {"data": {"weight": "weight"}, "grades": {"A": 0.12, "B": 0.2, "C": 1}, "gates": gates}
    sections = ("stress", "segments", "importance")
    return stressed(
        boosted(), sections, train=people(0), scenarios={"recession": RECESSION}, **DECIDING, **settings
    )


def test_a_scenario_equals_scoring_the_changed_rows():
    rows, changed, (found,) = people(1), in_recession(people(1)), weighted_run().scenarios
    before, after = (boosted().predict_proba(each[COLUMNS])[:, 1] for each in (rows, changed))
    was, now = np.searchsorted([0.12, 0.2], before), np.searchsorted([0.12, 0.2], after)
    train = people(0).assign(tenure=people(0).tenure.mask(people(0).tenure == -999))

    def outside(frame, name):
        return (frame[name] != -999) & ((frame[name] < train[name].min()) | (frame[name] > train[name].max()))

    pushed = [outside(changed, name) & ~outside(rows, name) for name in ("income", "usage", "tenure")]
    by_group = {
        "mean_prediction": after,
        "prediction_change": after - before,
        "favourable_rate": after < 0.2,
        "favourable_change": 1.0 * (after < 0.2) - (before < 0.2),
        "changed_decisions": (after < 0.2) != (before < 0.2),
    }
    for key, values in (
        by_group | {"changed_grades": was != now, "outside_range": np.any(pushed, 0)}
    ).items():
        assert 0 != found.measures[key].value == pytest.approx(np.average(values, weights=rows.weight)), key
    for group in found.segments[0].groups:
        for key, values in by_group.items():
            expected = np.average(values, weights=rows.weight * (rows.sex == group.name))
            assert group.measures[key].value == pytest.approx(expected)
    assert found.changed_decisions == found.measures["changed_decisions"].value
    assert found.grades[0].moves[1] == pytest.approx(np.average(now == 1, weights=rows.weight * (was == 0)))

    draws = np.random.default_rng(0).poisson(size=(1000, len(rows))) * rows.weight.to_numpy()
    for key in ("prediction_change", "favourable_change"):
        low, high = np.quantile(draws @ by_group[key] / draws.sum(axis=1), [0.025, 0.975])
        assert found.measures[key].high - found.measures[key].low == pytest.approx(high - low, rel=0.1)


def test_a_gate_judges_its_own_scenario_and_the_run_is_stored_and_shown():
    results = weighted_run()
    statuses = [check(results, f"gate.{name}").status for name in ("changed_decisions", "after", "before")]
    assert (
        statuses == ["fail", "fail", "pass"] and "under “recession”" in check(results, "gate.after").message
    )
    assert Results.model_validate_json(results.model_dump_json(by_alias=True)).scenarios == results.scenarios
    assert "the codes of tenure (−999)" in report(results).html()
    assert {"scenarios.csv", "scenario_groups.csv", "scenario_grades.csv", "sensitivity.csv"} <= {
        *csv_tables(results)
    }


def test_scenarios_are_compared_only_if_they_make_the_same_changes():
    def run(times):
        return stressed(
            boosted(), scenarios={"same": {"usage": {"plus": 0.1}}, "other": {"income": {"times": times}}}
        )

    changes = compare(run(0.8), run(0.5)).measures
    assert {change.scenario for change in changes} - {None} == {"same"}


def whole_only(rows):
    if (rows.arrears % 1).any():
        raise TypeError("arrears must be whole")
    return rows


def test_only_a_column_whose_fractions_are_refused_is_rounded():
    rows, names = people(1), ["arrears", "age"]
    model = make_pipeline(FunctionTransformer(whole_only), LinearRegression()).fit(rows[names], rows.loss)
    scenarios = {"more": {"arrears": {"times": 1.5}, "age": {"plus": 0.25}}}
    (found,) = stressed(model, target="loss", scenarios=scenarios).scenarios
    expected = model.predict(rows[names].assign(arrears=np.ceil(1.5 * rows.arrears), age=rows.age + 0.25))
    assert [change.rounded for change in found.changes] == [True, False]
    assert found.measures["mean_prediction"].value == pytest.approx(expected.mean())


def with_ratio(rows):
    return rows.assign(ratio=rows.usage / np.sqrt(rows.age))


def test_a_derived_feature_follows_its_inputs_and_a_refused_blank_is_stated():
    rows, names = people(1), ["usage", "age"]
    model = make_pipeline(FunctionTransformer(with_ratio), LinearRegression()).fit(rows[names], rows.loss)
    results = stressed(model, ("stress", "importance"), "loss", scenarios={"young": {"age": {"set": 19}}})
    changed, measures = rows[names].assign(age=19), results.scenarios[0].measures
    assert measures["mean_prediction"].value == pytest.approx(model.predict(changed).mean())
    beyond = with_ratio(changed).ratio > with_ratio(rows).ratio.max()
    assert 0 < measures["outside_range"].value == pytest.approx(beyond.mean())

    (usage,) = (each for each in results.sensitivity.features if each.feature == "usage")
    ranked = np.sort(rows.usage)
    order = np.lexsort((np.random.default_rng(42).random(1200), rows.usage))
    moved = (
        rows[names]
        .iloc[order]
        .assign(usage=np.maximum(ranked, ranked[np.minimum(np.arange(1200) + 60, 1187)]))
    )
    change = np.abs(model.predict(moved) - model.predict(rows[names].iloc[order])).mean()
    assert usage.up.score_change.value == pytest.approx(change) and usage.up.changed_decisions is None
    assert usage.refused == ["blank"] and "can&#39;t take a blank" in report(results).html()


def test_the_effect_of_a_blank_is_the_models_own():
    rows, model = people(1), boosted()
    for entry in weighted_run().sensitivity.features:
        blank = rows[COLUMNS].assign(**{entry.feature: rows[entry.feature].mask(rows.index >= 0)})
        before, after = (model.predict_proba(each)[:, 1] >= 0.2 for each in (rows[COLUMNS], blank))
        assert entry.blank.changed_decisions.value == pytest.approx(
            np.average(before != after, weights=rows.weight)
        )
        assert (entry.up is None) == (entry.feature == "region")


class Cautious(LogisticRegression):
    def predict(self, X):
        return 1 * (self.predict_proba(X)[:, 1] > 0.2)


def test_a_classifiers_own_cut_off_decides():
    rows = people(1)
    model = Cautious().fit(rows[["usage"]], rows.default)
    results = stressed(model, ("stress", "importance"), scenarios={"more": {"usage": {"plus": 0.1}}})
    changed = model.predict(rows[["usage"]]) != model.predict(rows[["usage"]] + 0.1)
    assert results.scenarios[0].changed_decisions == pytest.approx(changed.mean())
    assert results.sensitivity.features[0].up.changed_decisions.value == pytest.approx(0.05, abs=0.003)


def test_each_class_has_its_own_change():
    rows, model = people(1), boosted("stage")
    results = stressed(model, target="stage", scenarios={"recession": RECESSION}, protected=["sex"])
    moved = model.predict_proba(in_recession(rows)[COLUMNS]) - model.predict_proba(rows[COLUMNS])
    found = [each["prediction_change"].value for each in results.scenarios[0].classes.values()]
    assert found == pytest.approx(moved.mean(axis=0)) and "Class 2" in report(results).html()


def test_a_count_moves_for_a_twentieth_of_its_rows_and_codes_stay():
    column = pd.Series([0.0] * 60 + [1.0] * 40 + [np.nan, 99])
    moved = shifted(column, {99.0: None}, np.ones(102), np.arange(102.0), 0.05)
    assert moved == pytest.approx([0] * 55 + [1] * 45 + [np.nan, 99], nan_ok=True)


def test_a_few_rows_have_no_figures_of_their_own():
    scores = np.sort(boosted().predict_proba(people(1)[COLUMNS])[:, 1])
    grades = {"A": float(np.median(scores)), "B": float(scores[-5]), "C": 1}
    (found,) = stressed(boosted(), scenarios={"recession": RECESSION}, grades=grades).scenarios
    assert [(each.name, each.joined) for each in found.grades] == [("A", False), ("B", True)]
    assert sum(each.rows for each in found.grades) == 1200

    rows = people(1).assign(arrears=lambda rows: 1 * (rows.index < 4))
    settings = {"scenarios": {"few": {"arrears": {"times": 2}}}}
    settings["gates"] = [{"measure": "changed_decisions", "scenario": "few", "max": 0.5}]
    results = Trial(boosted(), rows, settings=settings).audited(["stress"])
    assert results.scenarios[0].withheld and not results.scenarios[0].measures
    assert check(results, "gate.changed_decisions").status == "inconclusive"


@pytest.mark.parametrize(
    ("changes", "gate", "words"),
    [
        ({"incom": {"times": 2}}, None, "nearest is 'income'"),
        ({"income": {"time": 2}}, None, "nearest is 'times'"),
        ({"income": 0.8}, None, "needs changes in the form"),
        ({}, None, "needs changes in the form"),
        ({"income": {"times": 2, "set": 1}}, None, "or else set alone"),
        ({"income": {"set": "high"}}, None, "'high' isn't one"),
        ({"income": {"times": 1e308}}, None, "too large"),
        ({"region": {"plus": 1}}, None, "times and plus don't apply"),
        ({"region": {"set": "nort"}}, None, "nearest is 'north'"),
        (RECESSION, {"measure": "changed_decisions"}, "Add scenario"),
        (RECESSION, {"measure": "changed_decisions", "scenario": "shok"}, "nearest is 'shock'"),
        (RECESSION, {"measure": "roc_auc", "scenario": "shock"}, "isn't measured under a scenario"),
    ],
)
def test_mistakes_are_found_before_the_audit(changes, gate, words):
    with pytest.raises(InputError, match=words):
        config = configured(
            "default", scenarios={"shock": changes}, gates=[gate | {"max": 1}] if gate else []
        )
        prepare(config, model=boosted(), data=people(1))


def test_a_scenario_needs_a_model_that_can_score_it():
    rows, settings = people(1), {"scenarios": {"none": {"age": {"times": 0}}}}
    model = make_pipeline(FunctionTransformer(with_ratio), LinearRegression()).fit(
        rows[["usage", "age"]], rows.loss
    )
    with pytest.raises(InputError, match="none: The model can't score"):
        prepare(configured("loss", **settings), model=model, data=rows)
    with pytest.raises(InputError, match="need the model"):
        compute(
            prepare(
                configured("default", data={"score": "usage", "features": ["age"]}, **settings), data=rows
            ),
            CREATED,
        )
