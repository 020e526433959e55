from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scored_rows import BINARY, REGRESSION, binary_draw, gathered, scored
from sklearn import metrics


def by_name(segment):
    return {group.name: group for group in segment.groups}


def segments_of(columns, y=None, **settings):
    rows = len(next(iter(columns.values())))
    scores, drawn = binary_draw(np.random.default_rng(0), rows)
    test = scored(BINARY, scores, drawn if y is None else y, segments=columns)
    return gathered(test, **settings)[1].segments


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("columns", [["sex"], ["sex", "region"]])
def test_groups_equal_fairlearns(weighted, columns):
    fair = pytest.importorskip("fairlearn.metrics")
    random = np.random.default_rng(0)
    scores, y = binary_draw(random, 2000)
    frame = pd.DataFrame({"sex": random.choice(["F", "M"], 2000), "region": random.choice(list("nsw"), 2000)})
    weight = random.uniform(0.5, 3, 2000) if weighted else np.ones(2000)
    test = scored(BINARY, scores, y, segments=frame, weight=weight if weighted else None)
    (segment,) = gathered(test, segments=[columns])[1].segments
    oracles = {
        "favourable_rate": lambda y, s, w: fair.selection_rate(y, s >= 0.5, pos_label=0, sample_weight=w),
        "false_positive_rate": lambda y, s, w: fair.false_positive_rate(y, 1 * (s >= 0.5), sample_weight=w),
        "false_negative_rate": lambda y, s, w: fair.false_negative_rate(y, 1 * (s >= 0.5), sample_weight=w),
        "mean_prediction": lambda y, s, w: fair.mean_prediction(y, s, sample_weight=w),
        "roc_auc": lambda y, s, w: metrics.roc_auc_score(y, s, sample_weight=w),
    }
    table = fair.MetricFrame(
        metrics=oracles,
        y_true=y,
        y_pred=scores,
        sensitive_features=frame[columns],
        sample_params={key: {"w": weight} for key in oracles},
    )
    for key in oracles:
        assert [group.measures[key].value for group in segment.groups] == pytest.approx(
            list(table.by_group[key])
        )
    ratios = [g.measures["favourable_ratio"].value for g in segment.groups if g.name != segment.reference]
    assert min(ratios) == pytest.approx(table.ratio()["favourable_rate"])
    assert segment.reference_by == "most_favoured"


def test_bins_include_their_lower_edge_and_hold_in_intersections():
    columns = {"age": np.repeat([24.9, 25, 61, 62, np.nan], 40), "sex": ["F", "M"] * 100}
    age, crossed = segments_of(columns, segments=[{"column": "age", "bins": [25, 62]}, ["sex", "age"]])
    sizes = {group.name: group.rows for group in age.groups}
    assert sizes == {"under 25": 40, "25 to under 62": 80, "62 and over": 40, "missing": 40}
    assert by_name(crossed)["F × 62 and over"].rows == 20


def test_a_protected_number_is_cut_at_its_quartiles():
    (age,) = segments_of({"age": np.arange(200.0)}, protected=["age"])
    assert age.protected and [group.rows for group in age.groups] == [50] * 4


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({"column": "code", "reference": "2.0"}, "2"),
        ({"column": "sex", "reference": "m"}, "M"),
        ({"column": ["sex", "code"], "reference": "M, 2"}, "M × 2"),
        ({"column": "code", "bins": [1.5], "reference": "1"}, "under 1.5"),
    ],
)
def test_named_reference(spec, expected):
    (segment,) = segments_of({"code": np.repeat([1.0, 2.0], 100), "sex": ["F", "M"] * 100}, segments=[spec])
    assert (segment.reference, segment.reference_by) == (expected, "named")
    assert "favourable_ratio" not in by_name(segment)[expected].measures


def test_a_small_lucky_group_is_not_the_reference():
    scores = np.concatenate([np.zeros(12), np.tile([0.1, 0.9], 100), np.tile([0.1, 0.1, 0.1, 0.9], 25)])
    test = scored(BINARY, scores, segments={"g": ["few"] * 12 + ["half"] * 200 + ["most"] * 100})
    (segment,) = gathered(test, segments=["g"])[1].segments
    assert segment.reference == "most"
    assert by_name(segment)["half"].measures["favourable_ratio"].value == pytest.approx(0.5 / 0.75)


def test_regression_is_favourable_by_its_threshold():
    policy = replace(REGRESSION, threshold=50.0, adverse="low")
    test = scored(policy, np.arange(100), np.arange(100) + 2, segments={"g": ["a"] * 60 + ["b"] * 40})
    low = gathered(test, segments=["g"])[1].segments[0].groups[0].measures
    assert (low["favourable_rate"].value, low["mae"].value) == pytest.approx((10 / 60, 2))


def test_a_group_with_few_labels_keeps_only_its_selection_rates():
    y = (np.arange(300) % 2).astype(float)
    y[3:100] = np.nan
    (segment,) = segments_of({"g": np.repeat(["a", "b", "c"], 100)}, y, segments=["g"])
    assert all("favourable_rate" in group.measures for group in segment.groups)
    assert ["mean_actual" in group.measures for group in segment.groups] == [False, True, True]


def test_spellings_of_a_level_are_one_group_under_the_commonest():
    spellings = ["Female", "Female", "female ", "FEMALE", "Zoë", "Zoe\u0308", "Zoë", "NA", " ", None]
    (segment,) = segments_of({"g": spellings * 20}, segments=[{"column": "g", "reference": "ZOË"}])
    assert {group.name: group.rows for group in segment.groups} == {
        "Female": 80,
        "NA": 20,
        "Zoë": 60,
        "missing": 40,
    }
    assert segment.reference == "Zoë" and "more than one way" in segment.notes[0]


@pytest.mark.parametrize(
    ("name", "values", "banded"),
    [
        ("g", range(1, 16), False),
        ("g", range(1, 61), False),
        ("g", range(4, 894, 17), False),
        ("g", range(101, 118), False),
        ("EthnicCode", range(20, 70), False),
        ("age_group", range(15), False),
        ("age", range(18), True),
        ("AGE", range(18, 80), True),
        ("g", range(18, 80), True),
        ("g", range(1940, 2005), True),
        ("g", range(10_000, 500_000, 10_000), True),
        ("annualIncome", range(1001, 90_000, 997), True),
        ("g", [*np.linspace(0, 1, 40), np.inf], True),
    ],
)
def test_codes_are_groups_and_amounts_are_banded(name, values, banded):
    (segment,) = segments_of({name: np.repeat(np.array(values, float), 12)}, segments=[name])
    assert len(segment.groups) == (4 if banded else len(values))
    assert ("an amount" if banded else "as codes") in segment.notes[0]


def test_empty_bins_make_each_value_a_group():
    (age,) = segments_of(
        {"age": np.repeat(np.arange(20.0, 50), 10)}, segments=[{"column": "age", "bins": []}]
    )
    assert len(age.groups) == 30 and not age.notes


@pytest.mark.parametrize("adverse", ["high", None])
def test_blanks_are_not_the_reference(adverse):
    scores = np.concatenate([np.zeros(300), np.tile([0.1, 0.9], 60)])
    test = scored(replace(BINARY, adverse=adverse), scores, segments={"g": [None] * 300 + ["a"] * 120})
    assert gathered(test, segments=["g"])[1].segments[0].reference == "a"


def test_a_quantile_models_groups_are_compared_by_pinball_loss():
    policy, y = replace(REGRESSION, predicts="quantile", quantile=0.9), np.random.default_rng(0).random(200)
    test = scored(policy, np.repeat([0.9, 0.2], [120, 80]), y, segments={"g": ["a"] * 120 + ["b"] * 80})
    a, b = (
        metrics.mean_pinball_loss(y[at], test.scores[at], alpha=0.9) for at in np.split(np.arange(200), [120])
    )
    (segment,) = gathered(test, segments=["g"])[1].segments
    assert by_name(segment)["b"].measures["error_ratio"].value == pytest.approx(b / a)


def test_every_clear_proxy_is_kept_whichever_group_it_tells():
    random = np.random.default_rng(0)
    group = np.repeat(np.arange(12), [*[200] * 11, 60])
    X = {f"x{at}": 4 * (group == 11) + random.normal(size=len(group)) for at in range(5)}
    test = scored(BINARY, random.random(len(group)), X=X, segments={"g": group})
    assert sorted((p.feature, p.group) for p in gathered(test, protected=["g"])[1].proxies) == [
        (name, "11") for name in X
    ]
