"""Each finding fires on a model or data with its defect planted, and stays quiet without."""

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from small_audits import FEATURES, audited, check, fitted, population, rejudged

from audit.sections.importance.checks import propose_pattern
from audit.sections.importance.sentences import closest_pair
from audit.sections.naming import label

REVIEW = {
    "protected": ["sex", "age"],
    "segments": [["sex", "age"]],
    "expect": {"a": "increasing", "b": "decreasing"},
    "patterns": {"first": "^[ab]$", "rest": "^[cd]$"},
}
ADVERSE = {"model": {"adverse": "high"}}


def boosted():
    return GradientBoostingClassifier(n_estimators=50, learning_rate=0.4, max_depth=1)


def fires(results, code, *phrases):
    found = check(results, code)
    assert (found.status, found.fails_run, results.status) == ("warn", False, "pass"), found.message
    assert all(phrase in found.message for phrase in phrases), found.message
    assert len({case.name for case in found.cases}) == len(found.cases) > 0


def both(change):
    """Test and training rows with the same change."""
    return change(population(1)), change(population(0))


def test_every_finding_passes_a_sound_model():
    train = population(0, 3000)
    results = audited(fitted(boosted(), train), population(1, 6000), train, **REVIEW, **ADVERSE)
    others = {c.code: c.status for c in results.checks if c.kind == "finding" and c.status != "pass"}
    assert others == {"data.levels": "not_applicable"}  # it has no categories


def test_findings_without_their_inputs_say_why():
    results = audited(target=None)
    absent = {each.code: each.message for each in results.checks if each.status == "not_applicable"}
    assert "data.target" in absent["performance.overfit"] and "data.target" in absent["importance.overfit"]
    assert "data.train" in absent["data.drift"] and "data.train" in absent["data.overlap"]
    assert {"segments.gap", "protected.used", "protected.proxy", "explanations.disagree"} <= set(absent)
    assert all(absent.values())


def test_a_noise_column_in_a_deep_forest():
    train = population(0)
    model = fitted(RandomForestRegressor(20, random_state=0), train, ["a", "b", "noise"], "amount")
    results = audited(model, train=train, target="amount", data={"labels": {"noise": "Lottery number"}})
    fires(results, "importance.overfit", "Lottery number")
    fires(results, "importance.impurity_bias", "Lottery number")


def test_correlated_features_get_a_pattern_that_settles_the_finding():
    test, train = both(lambda rows: rows.assign(pay_1=rows.a, pay_2=rows.a + rows.noise / 5))
    model = fitted(LogisticRegression(), train, ["pay_1", "pay_2", "b"])
    fires(audited(model, test), "importance.correlated", "pay_1 and pay_2", "0.98", "'^pay_'")
    grouped = audited(model, test, patterns={"pay": "^pay_"}, unmatched="keep")
    assert check(grouped, "importance.correlated").status == "pass"


def test_every_correlated_pair_is_a_case_that_can_be_waived():
    test, train = both(lambda rows: rows.assign(e=rows.a + rows.noise / 5, f=rows.b - rows.noise / 5))
    waiver = {"check": "importance.correlated", "case": "b and f", "reason": "Known", "owner": "Risk"}
    model = fitted(LogisticRegression(), train, list("feab"))
    found = check(audited(model, test, waivers=[waiver | {"expires": "2030-01-01"}]), "importance.correlated")
    assert found.status == "warn"
    assert {case.name: case.waived for case in found.cases} == {"a and e": False, "b and f": True}


def test_among_very_many_features_the_finding_stays_and_the_report_says_what_was_searched(monkeypatch):
    monkeypatch.setattr("audit.sections.importance.compute.MOST_FOR_ALL_PAIRS", 4)
    monkeypatch.setattr("audit.sections.importance.compute.LEADING_FEATURES", 2)
    test, train = both(lambda rows: rows.assign(e=rows.a + rows.noise / 5, f=rows.noise))
    model = fitted(LogisticRegression(), train, ["f", "noise", "e", "a", "b"])
    model.coef_[:] = [0, 0, 0, 2, -1]
    results = audited(model, test)
    fires(results, "importance.correlated", "e and a")
    assert results.evidence.correlations_of == ["a", "b"]
    assert [pair.features for pair in results.evidence.correlations] == [("e", "a")]
    assert "only between 2 leading features and all the others" in closest_pair(results, str)


def test_a_proposed_pattern_takes_no_bystander():
    assert propose_pattern(["pay.1", "pay 2"], ["pay.1", "pay 2", "pay_amount"]) == r"^(pay\.1|pay 2)$"


def test_a_leak():
    test, train = both(lambda rows: rows.assign(leak=rows.y + rows.noise / 5))
    fires(
        audited(fitted(boosted(), train, [*FEATURES, "leak"]), test),
        "importance.dominant",
        "leak may be a leak",
    )


def test_one_modest_driver_is_no_leak():
    results = audited(fitted(LogisticRegression(), population(0), ["a", "noise"]))
    assert check(results, "importance.dominant").status == "pass"


def test_lorax_and_shap_disagree_on_an_interaction():
    # b matters only where a is 0. Lorax credits that to b alone, since b is split on last.
    def interacting(rows):
        rows = rows.assign(a=1.0 * (rows.a > -1.5), b=1.0 * (rows.b > 0))
        return rows.assign(amount=np.where(rows.a == 1, 0.0, 10 * rows.b - 3))

    test, train = both(interacting)
    model = fitted(DecisionTreeRegressor(random_state=0), train, ["a", "b"], "amount")
    fires(audited(model, test, target="amount"), "explanations.disagree", "a gets")


def test_lorax_and_shap_disagree_in_rank():
    results = audited(fitted(boosted(), population(0)))
    example = results.examples[0]
    amounts = {"lorax": [6.0, 2.0, 1.0, 1.0], "shap": [0.5, 4.0, 3.0, 2.5]}
    changed = {
        method: example.shap.model_copy(update={"contributions": dict(zip(FEATURES, sizes, strict=True))})
        for method, sizes in amounts.items()
    }
    results = results.model_copy(update={"examples": [example.model_copy(update=changed)]})
    fires(rejudged(results), "explanations.disagree", "a gets +6.0 and +0.50")


def test_an_example_outside_the_training_data():
    test = population(1)
    test.loc[7, "a"] = 40.25
    settings = {"examples": {"ids": ["1-7"]}, "data": {"id": "key"}}
    fires(audited(None, test, population(0), **settings), "examples.outside_data", "1-7", "a is 40.25")
    hidden = audited(None, test, population(0), report={"redact": ["key", "a"]}, **settings)
    assert not any("40.25" in each.message or "1-7" in each.message for each in hidden.checks)


def test_a_long_tail_is_not_outside_the_data():
    test, train = both(lambda rows: rows.assign(a=np.exp(rows.a)))
    test.loc[7, "a"] = 1.5 * train.a.max()
    results = audited(None, test, train, examples={"ids": [7]})
    assert results.examples[0].distribution["a"].outside
    assert check(results, "examples.outside_data").status == "pass"


def test_a_direction_that_is_wrong_on_average():
    fires(audited(expect={"a": "decreasing"}), "expect.a", "should fall", "on average it rises")


def test_a_direction_that_is_wrong_for_some_rows():
    test, train = both(lambda rows: rows.assign(amount=rows.a * np.where(rows.b > 0.4, -1, 2)))
    model = fitted(DecisionTreeRegressor(max_depth=6, random_state=0), train, ["a", "b"], "amount")
    results = audited(model, test, target="amount", expect={"a": "increasing"})
    fires(results, "expect.a", "not row by row", f"{(test.b > 0.4).mean():.0%}")


def test_a_protected_input_among_the_reasons():
    results = audited(protected=["a"], reasons={"top": 2}, **ADVERSE)
    fires(results, "protected.used", "column a as input", f"a for {results.reasons.protected['a']}")


def test_a_protected_columns_dummy_among_the_reasons():
    test, train = both(lambda rows: rows.assign(sex_F=(rows.sex == "F") * 1, y=rows.y | (rows.sex == "F")))
    model = fitted(LogisticRegression(), train, ["a", "sex_F"])
    results = audited(model, test, protected=["sex"], reasons={"top": 2}, **ADVERSE)
    against_women = (model.predict(test[["a", "sex_F"]]) & test.sex_F).mean() / model.predict(
        test[["a", "sex_F"]]
    ).mean()
    share = results.reasons.protected["sex_F"] / results.reasons.explained_rows
    assert share == pytest.approx(against_women, abs=0.05)


def test_a_proxy_and_the_gap_that_it_makes():
    test = population(1)
    test["sex"] = np.where(test.a + test.noise / 2 > 0, "F", "M")
    results = audited(test=test, protected=["sex"], **ADVERSE)
    fires(results, "protected.proxy", "a tells whether sex")
    fires(results, "segments.gap", "favourable rate", "for F and")
    assert check(results, "protected.used").status == "pass"


def test_a_gap_between_low_error_rates():
    test = population(1, rows=8000)
    test["a"] += 0.42 * (test.sex == "F") * (test.y == 0)
    results = audited(test=test, segments=["sex"], model={"threshold": 0.55})
    high, low = (g.measures["false_positive_rate"].value for g in results.evidence.segments[0].groups)
    assert 0.05 < high - low < 0.1
    fires(results, "segments.gap", "false positive rate")


def test_the_trivial_baselines_constants_have_no_interval():
    trivial = audited().evidence.trivial_performance
    assert (trivial["roc_auc"].value, trivial["roc_auc"].low, trivial["recall"].high) == (0.5, None, None)
    assert trivial["accuracy"].low < trivial["accuracy"].value


def test_a_group_for_which_the_model_doesnt_work():
    test = population(1)
    test["y"] = np.where(test.sex == "F", test.noise > 0.3, test.y)
    fires(audited(test=test, segments=["sex"]), "segments.gap", "AUC", "for F and")


def test_a_tree_that_memorises():
    train = population(0)
    results = audited(fitted(DecisionTreeClassifier(random_state=0), train), train=train)
    fires(results, "performance.overfit", "1.00")


def test_a_full_depth_forest_is_neither_overfitted_nor_drifted_for_fitting_its_own_rows():
    test, train = both(lambda rows: rows.assign(y=(rows.amount > 0).astype(int)))
    forest = fitted(RandomForestClassifier(30, random_state=0), train)
    results = audited(forest, test, train)
    assert results.evidence.drift.score.band != "stable" and "drift.score" in results.gaps
    assert check(results, "data.drift").status == check(results, "performance.overfit").status == "pass"
    gates = [{"measure": "psi", "max": 0.01}]
    assert check(rejudged(results, gates=gates), "gate.psi").status == "inconclusive"
    drifted = audited(forest, test.assign(a=test.a + 2), train, gates=gates)
    assert (check(drifted, "gate.psi").status, check(drifted, "data.drift").status) == ("fail", "warn")
    assert "by design" in check(results, "performance.overfit").message


def test_a_forest_that_learned_nothing_is_overfitted():
    train = population(0)
    model = fitted(RandomForestClassifier(20, random_state=0), train, ["noise", "age"])
    fires(audited(model, train=train), "performance.overfit")


def test_class_weights_spoil_calibration():
    model = fitted(LogisticRegression(class_weight={0: 1, 1: 4}), population(0))
    fires(audited(model), "performance.calibration", "percentage points")


def test_a_rate_model_is_calibrated_only_with_its_exposure():
    def claims(rows):
        years = rows.age / 80
        counts = np.random.default_rng(int(rows.age.sum())).poisson(years * np.exp(rows.a / 2))
        return rows.assign(years=years, claims=counts)

    test, train = both(claims)
    model = PoissonRegressor(alpha=0).fit(train[FEATURES], train.claims / train.years, train.years)
    fires(audited(model, test, target="claims"), "performance.calibration")
    exposed = audited(model, test, target="claims", data={"exposure": "years"})
    assert check(exposed, "performance.calibration").status == "pass"


def test_drift():
    test = population(1)
    fires(audited(None, test.assign(a=test.a + 1), population(0)), "data.drift", "the score, 0.", "a, 0.")


def test_overlap():
    test, train = population(1), population(0)
    test[:150] = train[:150]
    fires(audited(None, test, train), "data.overlap", "150 audited rows (10.0%)")


def test_an_unused_pattern():
    fires(audited(patterns={"all": ".", "typo": "^zz"}), "patterns.unused", "'typo'")


def test_a_column_that_the_pipeline_drops_is_in_no_finding():
    steps = make_column_transformer(("passthrough", FEATURES))
    model = fitted(make_pipeline(steps, LogisticRegression()), population(0), [*FEATURES, "key"])
    results = audited(model, train=population(0))
    assert [check(results, code).status for code in ("data.drift", "examples.outside_data")] == [
        "pass",
        "pass",
    ]


def test_bands_of_the_score_raise_no_fairness_alarm():
    test, model = population(1, 4000), fitted(LogisticRegression(), population(0))
    test["grade"] = np.array(list("ABCD"))[np.digitize(model.decision_function(test[FEATURES]), [-2, 0, 1])]
    test.loc[::50, "grade"] = "B"  # overrides
    assert "by design" in check(audited(model, test, segments="grade", **ADVERSE), "segments.gap").message
    assert check(audited(model, test, protected="grade", **ADVERSE), "segments.gap").severity == "high"


def test_severity_is_that_of_the_worst_case_that_is_not_waived():
    test = population(1)
    test["sex"] = np.where(test.a + test.noise > 0, "F", "M")
    test["branch"] = np.where(test.b > 0, "east", "west")
    settings = {"protected": "sex", "segments": "branch", **ADVERSE}
    results = audited(test=test, **settings)
    found = check(results, "segments.gap")
    by_case = {case.name: case.severity for case in found.cases}
    assert (by_case["sex = F: favourable_rate"], by_case["branch = west: favourable_rate"]) == ("high", "low")
    assert (
        found.severity == "high"
        and found.next_step
        and found.message.index("sex") < found.message.index("branch")
    )
    waiver = {"check": "segments.gap", "reason": "Known", "owner": "Risk", "expires": "2030-01-01"}
    some = [waiver | {"case": name} for name, severity in by_case.items() if severity != "low"]
    assert check(rejudged(results, waivers=some, **settings), "segments.gap").severity == "low"
    assert check(rejudged(results, waivers=[waiver], **settings), "segments.gap").severity is None
    assert all(
        (each.severity is None) == (each.status in ("pass", "not_applicable")) for each in results.checks
    )


def test_two_columns_with_one_label_are_told_apart():
    results = audited(data={"labels": {"a": "Income", "b": "Income", "c": "Debt"}})
    assert [label(results, name) for name in "abcd"] == ["Income (a)", "Income (b)", "Debt", "d"]
