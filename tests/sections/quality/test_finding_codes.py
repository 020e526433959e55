"""Which values are codes or outliers, on columns shaped like those of well-known credit files."""

import numpy as np
import pandas as pd
import pytest

from audit.sections.dependence.grids import make_grid
from audit.sections.quality.outliers import far_values
from audit.stats.special_codes import as_stored, find_codes

ROWS = 5000
_random = np.random.default_rng(0)
COUNT = _random.poisson(0.8, ROWS).astype(float)
AMOUNT = _random.lognormal(10, 0.8, ROWS).round()
AGE = _random.integers(19, 76, ROWS).astype(float)
NORMAL = _random.normal(size=ROWS)


def holding(column, counts):
    """The column with its first rows replaced: so many of each value."""
    planted = np.repeat(list(counts), list(counts.values()))
    return np.concatenate([planted, column[len(planted) :]])


@pytest.mark.parametrize(
    ("column", "counts", "found"),
    [
        (AGE, {-9: 300, -8: 100, -7: 2000}, [-9, -8, -7]),
        (COUNT, {98: 40, 96: 3}, [98]),  # 96 has too few rows to be named
        (-AMOUNT // 10, {365243: 900}, [365243]),
        (COUNT, {999: 4800}, [999]),
        (AMOUNT, {99999999: 20}, [99999999]),
        (AMOUNT, {999999: 20, -1: 50}, [-1, 999999]),
        (AGE, {99: 50}, [99]),
        (AGE, {-1: 100}, [-1]),
        (AGE, {-999: 100, 400: 100}, [-999, 400]),
        (NORMAL, {-999: 100}, [-999]),
        (NORMAL, {float(np.float32(999.9)): 100}, [float(np.float32(999.9))]),
        (AGE % 5 + 1, {9: 200}, [9]),
    ],
)
def test_codes_are_found(column, counts, found):
    assert find_codes({"x": holding(column, counts)}, 10) == {"x": found}


@pytest.mark.parametrize(
    "column",
    [
        holding(AMOUNT + 1e7, {0: 2000}),
        np.minimum(AGE, 52),
        np.minimum(AMOUNT, 99999),
        np.minimum(AGE + 25, 99),
        np.maximum(NORMAL.round(2), -1),
        AGE % 10,
        AGE % 11 - 2,
        AGE % 9 * 5 - 5,
        (NORMAL * 5 + 16).round(),
        np.array([12.0, 24, 36, 60, 360])[AGE.astype(int) % 5],
        np.array([9.0, 19, 29, 49, 99])[AGE.astype(int) % 5],
        holding(AMOUNT, {1e9: 1}),
        np.full(ROWS, 999.0),
        np.full(ROWS, np.nan),
    ],
)
def test_zeros_caps_scales_and_prices_are_no_codes(column):
    assert find_codes({"x": column}, 10) == {}


def test_a_code_is_found_among_real_values_if_its_rows_have_it_elsewhere():
    columns = {"count": holding(COUNT, {-9: 200}), "change": holding((NORMAL * 20).round(), {-9: 200})}
    columns["change"][200:][columns["change"][200:] == -9] = 0
    columns["bystander"] = (NORMAL * 20).round()
    assert find_codes(columns, 10) == {"count": [-9], "change": [-9]}


def test_a_declared_code_survives_float32():
    assert as_stored(99999999, np.array([1, 1e8])) == 1e8
    assert as_stored(99999999, np.array([99999999, 1e8])) == 99999999


@pytest.mark.parametrize("sigma", [0.5, 1.5, 2.5])
def test_a_long_tail_has_no_outliers(sigma):
    draws = (np.random.default_rng(seed).lognormal(0, sigma, ROWS) for seed in range(40))
    assert sum(far_values(values, 10) is not None for values in draws) <= 1


def test_how_far_the_outliers_lie_is_told_only_of_a_crowd():
    shares = AGE / 75
    few, many = (far_values(holding(shares, {-50_000: 1, 2345: count}), 10) for count in (3, 12))
    assert (few.rows.sum(), few.times, many.rows.sum(), many.times) == (4, None, 13, 2000)


def test_a_skewed_features_grid_follows_its_quantiles():
    values = np.random.default_rng(0).lognormal(8, 1.4, ROWS)
    below = [(values < point).mean() for point in make_grid(pd.Series(values), 19).points]
    assert below == pytest.approx(np.linspace(0.05, 0.95, 19), abs=0.001)


def test_each_of_many_codes_spreads_only_to_columns_that_repeat_it_in_its_rows():
    random, columns, expected = np.random.default_rng(0), {}, {}
    for at in range(20):
        code, rows = 1000.0 + at, np.arange(10 * at, 10 * at + 10)
        for name, reach, holders in (
            ("end", 1, rows),
            ("along", 5000, rows),
            ("rare", 5000, rows[:4]),
            ("elsewhere", 5000, rows + 10),
        ):
            columns[f"{name}{at}"] = reach * random.random(300)
            columns[f"{name}{at}"][holders] = code
        expected |= {f"end{at}": [code], f"along{at}": [code]}
    assert find_codes(columns, 5) == expected
