"""Gates and findings on groups: nothing hides a group that fares badly, or a protected input."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from scored_rows import BINARY, gathered, scored
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from small_audits import CREATED, FEATURES, audited, check, configured, fitted, population
from study.trials import Trial

from audit.models.adapting import adapt
from audit.sections.comparison.compare import compare
from audit.sections.importance.result import Importance, Importances
from audit.sections.segments.protected_inputs import protected_inputs
from audit.sections.segments.sentences import clearest_gap, reference_note
from audit.verdict.judging import judge

FOUR_FIFTHS = {"measure": "favourable_ratio", "min": 0.8}


@pytest.fixture(scope="module")
def plain():
    return audited(model={"adverse": "high"})


def judged(plain, groups, gate=FOUR_FIFTHS, segment="g", baseline=None, **settings):
    """`groups` has each group's rows and the share of them that is accepted. No one defaults."""
    accepted = np.concatenate([np.arange(rows) < rows * rate for rows, rate in groups.values()])
    values = [value for value, (rows, _) in groups.items() for _ in range(rows)]
    columns = ["g", "h"] if isinstance(values[0], tuple) else ["g"]
    test = scored(BINARY, 0.9 - 0.8 * accepted, 0 * accepted, segments=pd.DataFrame(values, columns=columns))
    settings |= {"segments": [segment], "gates": [{"name": "g", "segment": columns, **gate}]}
    evidence = plain.evidence.model_copy(update={"segments": gathered(test, **settings)[1].segments})
    config = configured(**settings).config
    provenance = plain.provenance.model_copy(update={"settings": config.model_dump(mode="json")})
    absences = [each for each in plain.absences if each.part not in ("segments", "comparison")]
    results = plain.model_copy(update={"evidence": evidence, "provenance": provenance, "absences": absences})
    if baseline:
        other_rows = baseline.evidence.test.model_copy(update={"rows": 1})
        old = baseline.model_copy(
            update={"evidence": baseline.evidence.model_copy(update={"test": other_rows})}
        )
        results = results.model_copy(update={"comparison": compare(old, results)})
    return judge(results, config)


def gate_on(*given, **settings):
    found = check(judged(*given, **settings), "gate.g")
    return found.status, [case.name for case in found.cases]


def test_a_named_reference_that_is_disfavoured_fails(plain):
    groups, segment = {"a": (2000, 0.9), "b": (2000, 0.5)}, {"column": "g", "reference": "b"}
    found = check(judged(plain, groups, segment=segment), "gate.g")
    assert found.status == "fail" and "for b against a" in found.message
    assert found.cases[0].value == pytest.approx(0.5 / 0.9)
    assert gate_on(plain, {"a": (2000, 0.9), "b": (2000, 0.85)}, segment=segment) == ("pass", [])


def test_blanks_are_judged_but_no_group_is_set_against_them(plain):
    results = judged(plain, {"a": (5000, 0.75), "b": (5000, 0.64), None: (5000, 0.9)})
    assert results.evidence.segments[0].reference == "a"
    assert "blanks and pools aside" in reference_note(results.evidence.segments[0])
    assert "for b against a" in check(results, "gate.g").message and results.status == "pass"
    assert gate_on(plain, {"a": (5000, 0.75), "b": (5000, 0.74), None: (5000, 0.4)}) == ("fail", ["missing"])


@pytest.mark.parametrize("measure", ["error_ratio", "false_positive_ratio"])
def test_a_reference_with_the_most_errors_fails(plain, measure):
    gate, segment = {"measure": measure, "max": 1.25}, {"column": "g", "reference": "a"}
    assert gate_on(plain, {"a": (2000, 0.6), "b": (2000, 0.9)}, gate, segment) == ("fail", ["a"])


def test_a_change_gate_sees_the_reference_fall_behind(plain):
    segment, gate = (
        {"column": "g", "reference": "a"},
        {"measure": "favourable_ratio", "change": True, "min": -0.1},
    )
    before = judged(plain, {"a": (4000, 0.8), "b": (3000, 0.8)}, segment=segment)
    worse, same = ({"a": (4000, rate), "b": (3000, 0.8), "new": (1, 1)} for rate in (0.5, 0.8))
    assert gate_on(plain, worse, gate, segment, before) == ("fail", ["a"])
    assert gate_on(plain, same, gate, segment, before) == ("pass", [])


@pytest.mark.parametrize("groups", [{"a": (500, 0.9)}, {None: (500, 0.9)}, {"a": (500, 0.9), "b": (2, 1)}])
@pytest.mark.parametrize("gate", [FOUR_FIFTHS, {"measure": "favourable_rate", "min": 0.5}])
def test_one_group_is_no_pass(plain, groups, gate):
    assert gate_on(plain, groups, gate)[0] == "inconclusive"


@pytest.mark.parametrize(
    ("small", "status"),
    [
        ({"Secret": (9, 0)}, "fail"),
        ({f"Secret {at}": (1, 0) for at in range(9)}, "fail"),
        ({"Secret": (9, 0)} | {f"Secret {at}": (8, 1) for at in range(30)}, "fail"),
        ({"Secret": (1, 0)}, "pass"),
        ({"Secret": (9, 0.8)}, "pass"),
    ],
)
def test_small_groups_are_judged_without_being_named(plain, small, status):
    results = judged(plain, {"a": (2000, 0.9), "b": (1000, 0.9)} | small)
    assert check(results, "gate.g").status == status and "Secret" not in results.model_dump_json()


def test_a_large_cell_that_is_pooled_to_cover_a_small_one_is_still_judged(plain):
    cells = {
        ("F", "a"): (3000, 0.9),
        ("M", "a"): (3000, 0.9),
        ("F", "b"): (2000, 0.9),
        ("M", "b"): (2000, 0.9),
    }
    for rate, status in [(0.9, "pass"), (0.4, "fail")]:
        groups = cells | {("F", "c"): (4, 1), ("M", "c"): (200, rate)}
        results = judged(plain, groups, segment=["g", "h"], protected=["g", "h"])
        assert "M × c" not in [group.name for group in results.evidence.segments[0].groups]
        assert check(results, "gate.g").status == status


def test_a_value_inside_a_guessed_band_keeps_a_gate_from_passing(plain):
    fair = {float(code): (200, 0.9) for code in range(20, 100)}
    assert gate_on(plain, fair) == ("pass", [])
    results = judged(plain, fair | {47.0: (100, 0.1)})
    assert "bins: []" in check(results, "gate.g").message and results.status == "fail"
    assert check(results, "segments.gap").status == "warn"
    assert gate_on(plain, fair | {47.0: (100, 0.1)}, segment={"column": "g", "bins": []}) == ("fail", ["47"])


THREE = {"a": (3000, 0.9), "b": (3000, 0.63), "c": (3000, 0.45), "d": (40, 0.75)}


def test_the_lead_says_what_the_check_found(plain):
    results = judged(plain, THREE)
    found = check(results, "segments.gap")
    assert found.status == "warn" and clearest_gap(results).endswith(found.message)
    assert {"g = b: favourable_rate", "g = c: favourable_rate", "g = c: false_positive_rate"} <= {
        case.name for case in found.cases
    }


def waiver(code="gate.g", days=0, **scope):
    return {"check": code, "reason": "r", "owner": "o", "expires": CREATED.date() + timedelta(days), **scope}


@pytest.mark.parametrize(
    ("waivers", "status", "waived", "idle"),
    [
        ([waiver(case="C")], "fail", "c", [None]),
        ([waiver(case="b"), waiver(case="c")], "inconclusive", "bc", [None, None]),
        ([waiver(case=name) for name in "bcd"], "waived", "bcd", [None] * 3),
        ([waiver(case="b"), waiver(case="d"), waiver(case="c", days=-1)], "fail", "bd", [None] * 3),
        ([waiver(case="z")], "fail", "", ["no_such_case"]),
        ([waiver(case="a")], "fail", "", ["no_such_case"]),
        ([waiver(accepts=0.45)], "waived", "bcd", [None]),
        ([waiver(accepts=0.6)], "fail", "bd", [None]),
        ([waiver(case="c", accepts=0.6)], "fail", "", ["not_accepted"]),
        ([waiver(days=-9), waiver(days=9)], "waived", "bcd", [None]),
    ],
)
def test_a_gate_is_waived_only_when_every_case_is(plain, waivers, status, waived, idle):
    results = judged(plain, THREE, FOUR_FIFTHS | {"inconclusive": "warn"}, waivers=waivers)
    found = check(results, "gate.g")
    assert (found.status, results.status == "fail") == (status, status == "fail")
    assert sorted(case.name for case in found.cases if case.waived) == list(waived)
    assert [note.idle for note in found.waivers] == idle and bool(found.waiver) == (status == "waived")


def test_one_case_of_a_finding_is_waived_and_the_rest_still_warn(plain):
    names = [case.name for case in check(judged(plain, THREE), "segments.gap").cases]
    for chosen, status in [(names[:1], "warn"), (names, "waived")]:
        results = judged(plain, THREE, waivers=[waiver("segments.gap", case=name) for name in chosen])
        found = check(results, "segments.gap")
        assert (found.status, [case.name for case in found.cases if case.waived]) == (status, chosen)


def inputs_found(features, **protected):
    rows = population(1, 600)
    X = pd.DataFrame(features(rows))
    test = scored(BINARY, np.full(600, 0.3), X=X, segments={name: of(rows) for name, of in protected.items()})
    return [each.feature for each in gathered(test, protected=list(protected))[1].protected_inputs]


@pytest.mark.parametrize(
    ("protected", "feature"),
    [
        (lambda r: r.sex, lambda r: r.sex.str.lower()),
        (lambda r: r.sex, lambda r: r.sex.map({"F": 0.31, "M": -0.2})),
        (lambda r: r.sex.mask(r.a > 1), lambda r: 1.0 * (r.sex.mask(r.a > 1, "M") == "M")),
        (lambda r: (r.age % 4).astype(str), lambda r: 1.0 * (r.age % 4 == 2)),
        (lambda r: r.age, lambda r: (r.age - 40.0) ** 2),
        (lambda r: r.noise, lambda r: np.exp(r.noise)),
        (lambda r: r.noise, lambda r: 1.0 * r.noise.between(0, 1)),
        (lambda r: r.noise, lambda r: pd.qcut(r.noise, 6).astype(str)),
        (lambda r: r.age >= 62, lambda r: r.age),
        (lambda r: r.sex, lambda r: r.sex + (r.a > 0).astype(str)),
    ],
)
def test_a_protected_column_is_seen_under_any_name(protected, feature):
    assert inputs_found(lambda r: {"x": feature(r), "other": r.b}, p=protected) == ["x"]


def test_a_rare_dummy_is_known_by_its_name():
    def features(rows):
        return {
            "Sex_X": 1.0 * (rows.index == 0),
            "sex_known": 1.0 * (rows.a > 0),
            "essex_F": 1.0 * (rows.b > 0),
        }

    assert inputs_found(features, sex=lambda r: r.sex.mask(r.index == 0, "X")) == ["Sex_X"]


@pytest.mark.parametrize("protected", ["sex", "age", "noise", "key"])
def test_unrelated_features_are_not_accused(protected):
    def features(rows):
        rare = {f"rare{at}": 1.0 * (rows.index // 2 == at) for at in range(20)}
        close = (rows.sex == "F") ^ (rows.a > 2)
        return rare | {"same": 0 * rows.a, "blank": np.nan * rows.a, "a": rows.a, "close": 1.0 * close}

    assert inputs_found(features, p=lambda r: r[protected]) == []


@pytest.mark.parametrize(("kept", "found"), [(FEATURES, 0), (["a", "age"], 1)])
def test_behind_an_own_step_the_scores_tell_whether_a_column_is_dropped(kept, found):
    rows, names = population(0, 200), [*FEATURES, "age"]
    steps = make_pipeline(FunctionTransformer(lambda X: X[kept]), LogisticRegression())
    model = adapt(fitted(steps, rows, names))
    data = scored(BINARY, np.zeros(200), X=rows[names].astype(float), segments=rows[["age"]]).data
    unnoticed = Importances(shap=[Importance(feature="a", mean=1), Importance(feature="age", mean=1e-17)])
    assert len(protected_inputs(data, ["age"], unnoticed, model)) == found


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ([make_column_transformer(("passthrough", FEATURES)), LogisticRegression()], "pass"),
        ([SelectKBest(k=4), GradientBoostingClassifier(n_estimators=5)], "pass"),
        ([LogisticRegression()], "warn"),
    ],
)
def test_a_column_that_the_pipeline_drops_is_not_accused(steps, status):
    rows = population(0, 400)
    model = fitted(make_pipeline(*steps), rows, [*FEATURES, "age"])
    quick = {"shap": {"max_rows": 2, "background_rows": 5}, "dependence": {"features": ["a"], "grid": 2}}
    results = audited(model, rows[:80], protected=["age"], examples={"highest": 0}, **quick)
    found = check(results, "protected.used")
    assert found.status == status and "age" in found.message


def test_a_pass_names_what_was_compared():
    rows = population(1).assign(sex=lambda rows: np.where(rows.a > 0, "F", "M"))
    model = fitted(LinearRegression(), population(0), target="amount")
    results = Trial(model, rows, target="amount", settings={"segments": "sex"}).audited(["segments"])
    first, second = (each.measures["mean_prediction"].value for each in results.evidence.segments[0].groups)
    assert first - second > 1
    assert check(results, "segments.gap").message == "No two of the groups shown differ materially in MAE."
