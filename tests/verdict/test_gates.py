from itertools import product

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from small_audits import audited, check, fitted, population, rejudged

from audit.errors import InputError
from audit.sections.comparison.compare import compare

SETTINGS = {"model": {"adverse": "high"}, "segments": ["band"]}


@pytest.fixture(scope="module")
def results():
    test = population(1)
    test["band"] = ["high" if a > 1 else "middle" if a > -1 else "low" for a in test.a]
    test.loc[:2, "band"] = "rare"
    return audited(None, test.assign(c=test.c + 1), population(0), **SETTINGS)


def gated(results, waivers=(), **gate):
    judged = rejudged(results, gates=[{"name": "g", **gate}], waivers=list(waivers), **SETTINGS)
    found = check(judged, "gate.g")
    assert (judged.status == "fail") == found.fails_run
    return found


def test_a_gate_goes_by_the_interval(results):
    auc, step = results.performance["roc_auc"], 1e-6
    limits = [auc.low, auc.low + step, auc.high, auc.high + step]
    floors = [gated(results, measure="roc_auc", min=limit) for limit in limits]
    assert [each.status for each in floors] == ["pass", "inconclusive", "inconclusive", "fail"]
    assert [each.fails_run for each in floors] == [False, True, True, True]
    limits = [auc.high, auc.value, auc.low - step]
    assert [gated(results, measure="roc_auc", max=x).status for x in limits] == [
        "pass",
        "inconclusive",
        "fail",
    ]
    assert gated(results, measure="roc_auc", min=0.5, max=auc.value).status == "inconclusive"


def test_inconclusive_may_warn_but_a_failure_still_fails(results):
    lenient = {"measure": "roc_auc", "inconclusive": "warn"}
    assert not gated(results, min=results.performance["roc_auc"].value, **lenient).fails_run
    assert gated(results, min=0.99, **lenient).fails_run


def test_a_gate_that_cant_be_computed_fails_and_says_why():
    unlabelled = audited(target=None)
    for gate, cause in [({"measure": "roc_auc"}, "data.target"), ({"measure": "psi"}, "data.train")]:
        found = gated(unlabelled, max=1, **gate)
        assert (found.status, found.fails_run) == ("inconclusive", True) and cause in found.message
        assert not gated(unlabelled, max=1, inconclusive="warn", **gate).fails_run


def test_every_reported_measure_can_be_gated(results):
    for key in [*results.performance, "psi", "overlap", "favourable_rate"]:
        assert gated(results, measure=key, min=-1).status == "pass", key
    for key in results.evidence.segments[0].measures:
        assert "can't be computed" not in gated(results, measure=key, segment="band", min=-1).message
    assert gated(results, measure="importance", feature="a", min=0.01).status == "pass"
    assert gated(results, measure="missing", feature="a", max=0).status == "pass"


def test_psi_of_one_feature(results):
    assert [gated(results, measure="psi", feature=name, max=0.25).status for name in "bc"] == ["pass", "fail"]


def test_coded_groups_are_named_with_their_column():
    test = population(1).assign(code=lambda rows: 1 + (rows.a > 0))
    gates = [{"measure": "favourable_ratio", "segment": "code", "min": 0.8}]
    results = audited(test=test, segments=["code"], gates=gates, model={"adverse": "high"})
    assert "for code = 2 against code = 1" in check(results, "gate.favourable_ratio").message


def test_a_segments_gate_names_its_worst_group(results):
    found = gated(results, measure="favourable_ratio", segment="band", min=0.8)
    assert found.status == "fail" and "for high against low" in found.message
    assert [case.name for case in found.cases] == ["high", "middle"]
    assert "Also failing: middle" in found.message and "rare" not in found.model_dump_json()
    assert gated(results, measure="favourable_ratio", segment="band", min=0.01).status == "pass"


@pytest.mark.parametrize(("expires", "status"), [("2027-03-31", "waived"), ("2027-03-30", "fail")])
def test_a_waiver_holds_through_its_last_day(results, expires, status):
    waiver = {"check": "gate.g", "reason": "Being rebuilt", "owner": "Risk", "expires": expires}
    found = gated(results, [waiver], measure="roc_auc", min=0.99)
    assert (found.status, found.fails_run, found.waiver.expired) == (
        status,
        status == "fail",
        status == "fail",
    )
    assert (found.waiver.reason, found.waiver.owner) == ("Being rebuilt", "Risk")
    assert gated(results, [waiver], measure="roc_auc", min=0.5).status == "pass"


def test_findings_can_be_waived_and_integrity_checks_never(results):
    broken = results.integrity.shap.model_copy(update={"residual": 1.0})
    results = results.model_copy(update={"integrity": results.integrity.model_copy(update={"shap": broken})})
    waivers = [
        {"check": code, "reason": "r", "owner": "o", "expires": "2030-01-01"}
        for code in ("data.drift", "additivity.shap")
    ]
    judged = rejudged(results, waivers=waivers)
    assert check(judged, "data.drift").status == "waived"
    assert (check(judged, "additivity.shap").status, judged.status) == ("fail", "fail")


def waiving(code, **scope):
    return {"waivers": [{"check": code, "reason": "r", "owner": "o", "expires": "2030-01-01", **scope}]}


def test_accepts_moves_one_limit_and_needs_a_value(results):
    auc = results.performance["roc_auc"].value
    for limits, accepts, status in [
        ({"min": 0.99}, auc - 0.001, "waived"),
        ({"min": 0.99}, auc + 0.001, "fail"),
        ({"min": 0.2, "max": 0.3}, auc + 0.001, "waived"),
        ({"min": 0.2, "max": 0.3}, 0.1, "fail"),
    ]:
        waivers = waiving("gate.g", accepts=accepts)["waivers"]
        assert gated(results, waivers, measure="roc_auc", **limits).status == status
    assert gated(results, waiving("gate.g", accepts=9)["waivers"], measure="rmse", max=1).fails_run


def test_no_gate_passes_on_one_labelled_row_but_a_fact_about_the_file_does():
    test = population(1, 200)
    test.loc[1:, "y"] = None
    results = audited(test=test)
    for key in ("brier", "log_loss", "calibration_error"):
        assert gated(results, measure=key, max=99).status == "inconclusive", key
    assert gated(results, measure="missing", feature="a", max=0).status == "pass"
    again = results.model_copy(update={"comparison": compare(results, results)})
    assert gated(again, measure="brier", change=True, max=0.1).status == "inconclusive"


def test_no_gate_passes_on_a_blank_or_constant_column():
    train, test = (population(seed, 300).assign(c=1.0, d=np.nan) for seed in (0, 1))
    model = fitted(HistGradientBoostingClassifier(max_iter=3), population(0, 300))
    results = audited(model, test, train)
    for key, feature in product(["psi", "importance"], "cd"):
        assert gated(results, measure=key, feature=feature, max=0.25).status == "inconclusive", (key, feature)
    assert gated(results, measure="missing", feature="d", max=0.5).status == "fail"


def test_a_narrow_failure_shows_enough_digits(results):
    limit = results.performance["roc_auc"].high
    assert f"At best it is {limit:.8f}"[:-1] in gated(results, measure="roc_auc", min=limit + 1e-5).message


def gating(**gate):
    return {"gates": [{"min": 0.5, **gate}], "protected": ["sex"]}


@pytest.mark.parametrize(
    ("settings", "phrase"),
    [
        (gating(measure="rocauc"), "nearest is 'roc_auc'"),
        (gating(measure="roc_auc", segment="sx"), "nearest is 'sex'"),
        (gating(measure="ks", segment="sex"), "isn't measured by group"),
        (gating(measure="favourable_ratio"), "Add segment"),
        (gating(measure="missing"), "Add feature"),
        (gating(measure="psi", feature="aa"), "'a'"),
        (gating(measure="roc_auc", feature="a"), "by feature"),
        (gating(measure="accuracy", min=80), "as 0.8"),
        (gating(measure="roc_auc", change=True), "Set baseline"),
        ({"gates": [{"measure": "ks", "min": 0}, {"measure": "ks", "max": 1}]}, "Two gates"),
        (waiving("data.drfit"), "nearest is 'data.drift'"),
        (waiving("additivity.shap"), "can't be waived"),
        (waiving("data.drift", accepts=0.3), "Only a gate"),
        (gating(measure="roc_auc") | waiving("gate.roc_auc", case="F"), "only one case"),
        (gating(measure="roc_auc") | waiving("gate.roc_auc", accepts=0.6), "inside the gate's limits"),
        (gating(measure="accuracy") | waiving("gate.accuracy", accepts=45), "as 0.8"),
        ({"segments": [{"column": "sex", "reference": "W"}], "report": {"redact": "sex"}}, "no such group."),
        ({"report": {"frameworks": ["sr-11-7"]}}, "nearest is 'sr-26-2'"),
        ({"segments": [{"column": "sex", "reference": "W"}]}, "It has 'F' and 'M'"),
        ({"segments": ["sex", "sex"]}, "twice"),
        ({"segments": ["key"]}, "1,500 groups"),
    ],
)
def test_mistakes_are_refused(settings, phrase):
    with pytest.raises(InputError) as refusal:
        audited(**settings)
    assert phrase in str(refusal.value)


def test_gate_and_segment_problems_are_listed_with_the_datas():
    settings = {"gates": [{"measure": "auc", "min": 0.7}], "segments": [{"column": "SEX", "reference": "X"}]}
    with pytest.raises(InputError) as caught:
        audited(target="outcome", **settings)
    keys = [problem.split(": ")[1] for problem in caught.value.problems]
    assert keys == ["data.target", "segments.reference", "gates.measure"]


def test_no_importance_on_a_few_rows_is_no_pass():
    test = population(1, 4).assign(a=[9.0, -9, 9, -9], y=[1, 0, 1, 0])
    found = gated(audited(test=test), measure="importance", feature="d", max=0.01)
    assert found.status == "inconclusive" and "so few rows" in found.message


def test_labels_of_one_class_pass_only_a_gate_on_that_class():
    rows = population(1)
    gates = [{"measure": measure, "min": 0.3} for measure in ("precision", "accuracy", "recall")]
    results = audited(test=rows.assign(y=rows.y.where(rows.y == 1)), gates=gates)
    statuses = [check(results, f"gate.{gate['measure']}").status for gate in gates]
    assert statuses == ["inconclusive", "inconclusive", "pass"]
