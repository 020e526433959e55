import numpy as np
import pandas as pd
import pytest
from scored_rows import REGRESSION, gathered, scored

from audit.stats.correlation import strong_correlations, strongest_partners


@pytest.fixture
def random():
    return np.random.default_rng(0)


def rows_of(X, **columns):
    return scored(REGRESSION, np.zeros(len(pd.DataFrame(X))), X=X, **columns)


def shift_of(train, test, **settings):
    return gathered(rows_of({"x": test}), rows_of({"x": train}), **settings)[1].drift.features[0]


def psi(before, after):
    before, after = np.divide(before, np.sum(before)), np.divide(after, np.sum(after))
    return np.sum((after - before) * np.log(after / before))


def test_profile(random):
    number = pd.Series([*random.normal(size=90), *[np.nan] * 10])
    text = pd.Series(["common"] * 96 + ["Ada Lovelace"] + [np.nan] * 3, dtype=object)
    dates = pd.Series(pd.date_range("2024-01-01", periods=100)).where(np.arange(100) > 0)
    evidence = gathered(rows_of({"number": number, "text": text}, dates=dates), report={"min_group": 1})[1]
    first, second = evidence.test.features
    assert (first.minimum, first.median, first.maximum, first.mean, first.missing) == pytest.approx(
        (number.min(), number.median(), number.max(), number.mean(), 0.1)
    )
    assert [(level.name, level.share) for level in second.levels] == [
        ("common", 0.96),
        ("Ada Lovelace", 0.01),
    ]
    assert evidence.test.period.model_dump() == {
        "first": "2024-01-02",
        "last": "2024-04-09",
        "undated": 1,
        "outside": 0,
    }


def test_extremes_are_exact_only_where_enough_rows_share_them(random):
    pay = np.concatenate([np.zeros(10), random.uniform(1000, 9000, 189), [98765432.1]])
    (found,) = gathered(rows_of({"pay": pay}))[1].test.features
    assert (found.minimum, found.maximum, found.mean) == (0, None, None)
    assert found.high == np.floor(np.sort(pay)[-10] / 10) * 10
    assert found.median == pytest.approx(np.median(pay), rel=0.005)


def test_infinite_values_are_extremes_and_can_drift(random):
    ratio = random.normal(size=400)
    endless = np.where(ratio > 0.5, np.inf, ratio)
    (found,) = gathered(rows_of({"x": endless}))[1].test.features
    assert (found.maximum, found.mean, found.median) == (
        "inf",
        None,
        pytest.approx(np.median(ratio), rel=0.005),
    )
    assert shift_of(ratio, endless).moved and shift_of(endless, endless).psi.value == 0


@pytest.mark.parametrize(
    ("rows", "period"), [(10, ("2024-03-05", "2024-05-20", 1)), (9, ("2024-03", "2024-05", 1))]
)
def test_the_period_gives_days_only_where_enough_rows_share_them(rows, period):
    days = ["1931-07-04", *["2024-03-05"] * rows, *["2024-05-10"] * 30, *["2024-05-20"] * 10]
    found = gathered(rows_of({"x": np.zeros(len(days))}, dates=pd.Series(pd.to_datetime(days))))[
        1
    ].test.period
    assert (found.first, found.last, found.outside) == period


def test_weights_count_like_repeated_rows(random):
    train, test, weight = random.normal(size=500), random.normal(0.4, size=500), random.integers(1, 4, 500)
    weighted = gathered(rows_of({"x": test}, weight=1.0 * weight), rows_of({"x": train}))[1]
    repeated = gathered(rows_of({"x": test.repeat(weight)}), rows_of({"x": train}))[1]
    first, second = weighted.test.features[0], repeated.test.features[0]
    assert (first.mean, first.median) == pytest.approx((second.mean, second.median))
    assert weighted.drift.features[0].psi.value == pytest.approx(repeated.drift.features[0].psi.value)


def test_rare_levels_and_redacted_values_are_nowhere(random):
    X = {"pay": [*random.normal(size=199), 987654.0], "town": ["York"] * 199 + ["Tiny Hamlet"]}
    text = gathered(rows_of(X), rows_of(X), report={"redact": ["pay"]})[1].model_dump_json()
    assert "York" in text and "Hamlet" not in text and "987654" not in text and "987,654" not in text


def test_psi_is_over_the_training_deciles(random):
    train, test = random.normal(size=2000), random.normal(0.6, size=1000)
    edges = [-np.inf, *np.quantile(train, np.arange(1, 10) / 10, method="inverted_cdf"), np.inf]
    found = shift_of(train, test)
    assert found.psi.value == pytest.approx(
        psi(*(pd.cut(x, edges).value_counts().values for x in (train, test)))
    )
    assert found.band == "large"


@pytest.mark.parametrize("values", [(1.0, 0.0), (0.0, 1.0), (1.0, np.nan), ("a", "b")])
def test_a_rare_value_that_becomes_common_is_drift(values):
    found = shift_of(np.repeat(values, [950, 50]), np.repeat(values, [600, 400]))
    assert found.psi.value == pytest.approx(psi([950, 50], [600, 400]))


@pytest.mark.parametrize(("old", "new"), [(5.0, 3.0), (np.nan, 1.0), ("a", "new")])
def test_a_constant_that_changes_is_drift(old, new):
    assert shift_of([old] * 200, [old] * 100 + [new] * 100).band == "large"


def test_small_samples_dont_look_drifted(random):
    shifts = [shift_of(random.normal(size=300), random.normal(size=100)) for _ in range(100)]
    assert np.mean([found.psi.value >= 0.1 for found in shifts]) > 0.3
    assert np.mean([found.band != "stable" for found in shifts]) <= 0.1


def codes(random, prefix, levels, rows):
    return np.array([f"{prefix}{code}" for code in random.integers(0, levels, rows)], dtype=object)


def test_rare_levels_that_are_new_are_drift(random):
    test = np.concatenate([codes(random, "old", 200, 700), codes(random, "new", 200, 300)])
    assert shift_of(codes(random, "old", 200, 1500), test).band == "large"


@pytest.mark.parametrize("levels", [100, 500, 2000])
def test_the_new_levels_of_an_unchanged_long_tail_are_not_drift(random, levels):
    draws = [(codes(random, "", levels, 600), codes(random, "", levels, 300)) for _ in range(20)]
    assert not any(shift_of(train, test).moved or shift_of(train, train).moved for train, test in draws)


@pytest.mark.parametrize(
    "stored",
    [lambda x: x.astype(np.float32), lambda x: x.astype(np.float32).astype(str)],
    ids=["binary", "text"],
)
@pytest.mark.parametrize("values", [[0.1, 1 / 3, -2.7], [0, 99999999, 123456789]])
def test_storage_precision_is_no_drift_and_hides_no_overlap(values, stored):
    exact = np.repeat(np.array(values, float), 100)
    single = stored(exact).astype(float)
    test, train = (scored(REGRESSION, 3 * x - 0.3, X={"x": x}) for x in (single, exact))
    found = gathered(test, train)[1]
    assert (found.drift.features[0].psi.value, found.drift.score.psi.value, found.overlap.share) == (0, 0, 1)


def test_large_codes_that_differ_by_one_are_told_apart():
    train, test = 20240101.0 + np.repeat([0, 1], [150, 50]), 20240101.0 + np.repeat([1, 2], [150, 50])
    found = gathered(rows_of({"x": test}), rows_of({"x": train}))[1]
    assert found.drift.features[0].band == "large" and found.overlap.rows == 150


@pytest.mark.parametrize(
    ("train", "test", "why"),
    [
        ([np.nan] * 200, [np.nan] * 200, "blank"),
        ([2.0] * 200, [2.0] * 200, "constant"),
        ([f"a{at}" for at in range(200)], [f"b{at}" for at in range(200)], "rare_levels"),
        (np.arange(200.0), [50.0, 150.0] * 3, "few_rows"),
    ],
)
def test_a_psi_without_evidence_has_no_value(train, test, why):
    found = shift_of(train, test)
    assert (found.band, found.unjudged, found.psi.value) == ("unknown", why, None)


def test_overlap_counts_rows_and_ids(random):
    train = pd.DataFrame({"a": random.normal(size=200), "b": ["u", np.nan] * 100})
    test = pd.DataFrame({"a": random.normal(size=100), "b": ["u", np.nan] * 50})
    test.loc[:19, "a"] = train.loc[:19, "a"].astype(np.float32).astype(float)
    ids = np.arange(300).astype(str)
    found = gathered(rows_of(test, ids={"id": ids[195:295]}), rows_of(train, ids={"id": ids[:200]}))[
        1
    ].overlap
    assert (found.rows, found.share, found.chance, found.ids) == (20, 0.2, 0, 5)


def test_drift_towards_common_bands_is_coincidence_and_copies_are_not(random):
    def banded(shift):
        values = random.normal(shift, 0.5, (4000, 1)) + random.normal(size=(4000, 7))
        return pd.DataFrame(1.0 * np.digitize(values, [-0.3, 0.5, 1.2, 1.8])).add_prefix("x")

    train, fresh = banded(0), banded(-0.5)
    found = gathered(rows_of(fresh), rows_of(train))[1].overlap
    assert found.share > train.duplicated(keep=False).mean() + 0.15
    assert found.chance == pytest.approx(found.share, abs=0.03)
    half_copied = pd.concat([fresh[:2000], train[:2000]], ignore_index=True)
    found = gathered(rows_of(half_copied), rows_of(train))[1].overlap
    assert found.share - found.chance == pytest.approx((~train.duplicated(keep=False)).mean() / 2, abs=0.03)


def test_coarse_rows_coincide_by_chance(random):
    test, train = (rows_of({name: 1.0 * random.integers(0, 4, 1000) for name in "abcde"}) for _ in range(2))
    found = gathered(test, train)[1].overlap
    assert found.share > 0.5 and found.chance == pytest.approx(found.share, abs=0.05)


def test_oversampling_before_the_split_is_not_chance(random):
    copies = pd.DataFrame(random.normal(size=(300, 3)), columns=list("abc")).sample(
        900, replace=True, random_state=0
    )
    test, train = (rows_of(part.reset_index(drop=True)) for part in (copies[:300], copies[300:]))
    found = gathered(test, train)[1].overlap
    assert found.share > 0.7 and found.chance == 0


def test_copied_records_are_not_chance_though_no_column_is_unique(random):
    records = pd.DataFrame(random.integers(0, 100, (1500, 10)), dtype=float).add_prefix("x")
    rows = pd.concat([records, records[:400]]).sample(frac=1, random_state=0)
    test, train = (rows_of(part.reset_index(drop=True)) for part in (rows[:950], rows[950:]))
    found = gathered(test, train)[1].overlap
    assert found.share > 0.15 and found.chance == 0


def test_correlations_are_spearmans(random):
    a = random.normal(size=500)
    X = pd.DataFrame(
        {"a": a, "b": -np.exp(a + random.normal(0, 0.3, 500)).round(), "c": random.normal(size=500)}
    )
    expected = X.corr("spearman").loc["a", "b"]
    X = X.assign(constant=1.0, blank=np.nan, text="t")
    partners = strongest_partners(X, 0, X.columns)
    assert partners["a"] == ("b", pytest.approx(expected)) and set(partners) == {"a", "b", "c"}
    assert strong_correlations(X, 0) == {("a", "b"): pytest.approx(expected)}


def test_proxies_find_any_shape_and_dont_reward_many_levels(random):
    sex = random.choice(["F", "M"], 2000)
    X = {
        "spread": random.normal(size=2000) * np.where(sex == "F", 6, 1),
        "postcode": random.integers(0, 700, 2000).astype(str).astype(object),
    }
    found = gathered(rows_of(X, segments={"sex": sex}), protected=["sex"])[1].proxies
    aucs = {each.feature: each.auc for each in found}
    assert aucs["spread"].low > 0.85 and aucs["postcode"].value == pytest.approx(0.5, abs=0.04)
