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
