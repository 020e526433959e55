import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from small_audits import audited, check, fitted, population, rejudged

from audit.results.base import Estimate
from audit.sections.comparison.compare import compare
from audit.stats.intervals import difference

NAMED = {"data": {"id": "key"}, "examples": {"ids": ["1-3", "1-4"]}}


def logistic(features):
    return fitted(LogisticRegression(), population(0), list(features))


def changes(comparison):
    return {change.measure: change for change in comparison.measures}


@pytest.fixture(scope="module")
def old():
    return audited(expect={"a": "decreasing"}, **NAMED)


@pytest.fixture(scope="module")
def weaker():
    return audited(logistic("abc"), protected=["b"], **NAMED)


def test_a_run_against_itself(old):
    comparison = compare(old, old)
    assert {change.verdict for change in comparison.measures} == {"same"}
    assert not comparison.settings and not comparison.gaps
    assert {curve.largest_gap for curve in comparison.dependence} == {0}
    assert [(each.code, each.change) for each in comparison.checks] == [("expect.a", "remains")]


@pytest.mark.parametrize(("part", "key", "changed"), [("model", "threshold", True), ("data", "where", False)])
def test_one_config_file_is_changed_by_set_unless_that_only_chooses_the_rows(old, part, key, changed):
    def made(**fields):
        provenance = old.provenance.model_copy(update={"config_sha256": "0" * 64, **fields})
        return old.model_copy(update={"provenance": provenance})

    settings = old.provenance.settings
    other = made(overridden=[f"{part}.{key}"], settings=settings | {part: settings[part] | {key: 0.3}})
    for comparison in (compare(made(), other), compare(other, made())):
        assert ("The config changed." in comparison.summary) == changed


def test_a_fresh_sample_is_noise_and_a_broken_one_is_not(old):
    fresh = population(2)
    comparison = compare(old, audited(test=fresh))
    assert not comparison.same_rows and changes(comparison)["roc_auc"].verdict == "noise"
    assert "within sampling noise" in comparison.summary
    broken = changes(compare(old, audited(test=fresh.assign(a=fresh.noise))))
    assert (broken["roc_auc"].verdict, broken["log_loss"].verdict) == ("worse", "worse")


def test_the_same_rows_reveal_a_change_that_separate_intervals_would_hide(old, weaker):
    comparison = compare(old, weaker)
    auc = changes(comparison)["roc_auc"]
    assert comparison.same_rows and difference(auc.new, auc.old).high > 0
    assert auc.verdict == "worse" and auc.change.value == pytest.approx(auc.new.value - auc.old.value)
    assert changes(compare(weaker, old))["roc_auc"].verdict == "better"


def test_features_settings_and_findings_that_came_and_went(old, weaker):
    comparison = compare(old, weaker)
    assert (comparison.features_added, comparison.features_removed) == ([], ["d"])
    assert (comparison.importance[-1].feature, comparison.importance[-1].new_rank) == ("d", None)
    assert {(s.key, s.old, s.new) for s in comparison.settings} == {
        ("expect.a", "decreasing", None),
        ("protected", None, '["b"]'),
    }
    found = {each.code: each.change for each in comparison.checks}
    assert (found["protected.used"], found["expect.a"]) == ("new", "gone")
    example = comparison.examples[0]
    gone = next(each for each in example.contributions if each.feature == "d")
    assert (example.name, gone.old, gone.new) == ("1-3", old.examples[0].shap.contributions["d"], None)


def test_revisited_examples_stand_in_for_common_ones(old, weaker):
    without = weaker.model_copy(update={"examples": []})
    assert "examples" in compare(old, without).gaps
    assert [each.name for each in compare(old, without, weaker.examples).examples] == ["1-3", "1-4"]


def test_a_changed_value_is_named(old):
    test = population(1)
    test.loc[3, "b"] += 1
    assert [each.values_changed for each in compare(old, audited(test=test, **NAMED)).examples] == [["b"], []]


def test_unlike_things_are_not_compared(old):
    regression = audited(fitted(LinearRegression(), population(0), target="amount"), target="amount", **NAMED)
    comparison = compare(old, regression)
    assert not (comparison.measures or comparison.dependence or comparison.examples)
    assert "task" in comparison.gaps["measures"]
    assert {(each.old, each.beyond_noise) for each in comparison.importance} == {(None, None)}
    assert "positive class" in compare(old, audited(model={"positive_class": 0}, **NAMED)).gaps["measures"]
    forest = audited(fitted(RandomForestClassifier(5, max_depth=3, random_state=0), population(0)), **NAMED)
    comparison = compare(old, forest)
    assert comparison.measures and comparison.dependence and "units" in comparison.gaps["examples"]


def test_masked_ids_and_row_numbers_of_other_data_are_not_matched():
    masked = audited(report={"redact": ["key"]}, **NAMED)
    assert "masked" in compare(masked, masked).gaps["examples"]
    first = audited(examples={"ids": [0]})
    assert compare(first, first).examples
    for other in (population(2), population(1)[::-1].reset_index(drop=True)):
        assert not compare(first, audited(test=other, examples={"ids": [0]})).examples


def test_gates_on_the_change(old, weaker):
    def status(new, floor):
        gate = {"measure": "roc_auc", "change": True, "min": floor}
        judged = rejudged(
            new.model_copy(update={"comparison": compare(old, new)}), gates=[gate], baseline="old"
        )
        assert ("gate.roc_auc" in [each.code for each in judged.comparison.checks]) == (
            judged.status == "fail"
        )
        return check(judged, "gate.roc_auc").status

    drop = changes(compare(old, weaker))["roc_auc"].change.value
    assert [status(weaker, floor) for floor in (-0.05, drop, 0)] == ["pass", "inconclusive", "fail"]
    assert status(old, 0) == "pass"


def test_a_gate_on_the_change_in_a_segment(tmp_path):
    settings = {"segments": ["sex"], "model": {"adverse": "high"}}
    (tmp_path / "results.json").write_text(
        audited(**settings).model_dump_json(by_alias=True), encoding="utf-8"
    )
    test = population(2)
    test["a"] += np.where(test.sex == "F", 1.5, 0)
    gate = {"measure": "favourable_rate", "segment": "sex", "change": True, "min": -0.1}
    found = check(
        audited(test=test, gates=[gate], baseline=str(tmp_path), **settings), "gate.favourable_rate"
    )
    assert found.status == "fail" and "for F" in found.message


def test_the_new_runs_result_is_its_verdict(old):
    gates = [{"measure": "roc_auc", "min": 0.999}]
    failed = rejudged(old.model_copy(update={"comparison": compare(old, old)}), gates=gates)
    assert (failed.comparison.old.status, failed.comparison.new.status) == ("pass", "fail")


def test_rows_are_called_the_same_or_changed_only_on_evidence(old):
    def data_changed(comparison):
        return next(each.changed for each in comparison.inputs if each.what == "Audited data")

    assert "taken to be the same" in compare(old, old).noise
    rows = population(1)
    relabelled = compare(old, audited(test=rows.assign(y=rows.y.mask(rows.index < 200, 0))))
    assert "different labels" in relabelled.noise and data_changed(relabelled) is True
    assert data_changed(compare(old, audited(test=population(2)))) is True
    for unknown in (audited(logistic(["noise"])), audited(data={"weight": "age"})):
        comparison = compare(old, unknown)
        assert not comparison.same_rows and data_changed(comparison) is None


def test_two_sheets_of_one_workbook_are_not_the_same_rows(old):
    def from_sheet(results, sheet):
        data = results.data.model_copy(update={"test": results.data.test.model_copy(update={"sha256": "ab"})})
        settings = results.provenance.settings | {"data": {"read": {"sheet": sheet}}}
        made = results.provenance.model_copy(update={"settings": settings})
        return results.model_copy(update={"data": data, "provenance": made})

    may, june = from_sheet(old, "May"), from_sheet(audited(test=population(2)), "June")
    assert "Both runs audited the same rows" in compare(may, may).noise
    assert not compare(may, june).same_rows
    assert "audited data" in compare(may, june).summary


def test_a_change_without_an_interval_is_not_called_more_than_noise(old):
    def with_auc(value):
        evidence = old.evidence.model_copy(update={"folds": {}})
        return old.model_copy(
            update={"performance": {"roc_auc": Estimate(value=value)}, "evidence": evidence}
        )

    assert changes(compare(with_auc(0.7), with_auc(0.8)))["roc_auc"].verdict == "unclear"


def test_models_of_different_quantiles_are_not_compared(old):
    low, high = (
        old.model_copy(
            update={"model": old.model.model_copy(update={"predicts": "quantile", "quantile": each})}
        )
        for each in (0.1, 0.9)
    )
    assert not compare(low, high).measures


def test_a_finding_with_other_cases_has_changed():
    one, two = (audited(protected=names) for names in (["a"], ["a", "b"]))
    for new, wanted in [(one, "remains"), (two, "changed")]:
        assert {each.code: each.change for each in compare(one, new).checks}["protected.used"] == wanted


def test_date_curves_are_compared_between_their_points(old):
    def with_curve(grid, average):
        fields = {"kind": "date", "grid": grid, "average": average}
        return old.model_copy(update={"dependence": [old.dependence[0].model_copy(update=fields)]})

    before = with_curve(["2026-01-01", "2026-01-11", None], [0.0, 1.0, 0.5])
    after = with_curve(["2026-01-03", "2026-01-09"], [0.5, 0.8])
    assert compare(before, after).dependence[0].largest_gap == pytest.approx(0.3)


def test_a_baseline_that_hid_less_gives_no_redacted_contribution_away(old):
    example = compare(old, audited(report={"redact": ["b"]}, **NAMED)).examples[0]
    assert "b" not in [each.feature for each in example.contributions]
    assert [each.old for each in example.contributions] == pytest.approx(
        [each.new for each in example.contributions]
    )
