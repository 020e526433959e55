"""A model gets the values that pandas would give it from the same file, frame or query."""

import datetime as dt
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from audit.config.reader import read_config
from audit.data.inputs import load_inputs
from audit.errors import InputError

HASHES = [2**62 + 12345, 2**62 + 12346, -(2**61) - 77]
DAYS = [dt.date(2024, 1, 31), dt.date(2024, 2, 29), dt.date(2025, 3, 1)]
RATES = [Decimal("0.10"), Decimal("1.50"), Decimal("2.00")]
FILES = ("frame", "parquet", "feather")
COLUMNS = {
    "hashes": (pd.Series(HASHES), (*FILES, "csv")),
    "unsigned hashes": (pd.Series([2**63 + 5, 2**63 + 6, 7], dtype="uint64"), (*FILES, "csv")),
    "hashes with blanks": (pd.Series([*HASHES, None], dtype="Int64"), FILES),
    "hashes as floats": (pd.Series([*HASHES, None], dtype=object), ("parquet", "csv")),
    "days": (pd.Series([*DAYS, None]), FILES),
    "times": (pd.Series([dt.time(9), dt.time(17, 30)]), FILES),
    "decimals": (pd.Series([*RATES, None]), FILES),
    "long decimals": (pd.Series(map(Decimal, HASHES)), FILES),
    "boxed integers": (pd.Series([1, 2, None], dtype=object), ("frame",)),
    "mixed": (pd.Series([1, 2.5, "A", "007", np.nan]), ("frame",)),
    "repeated hour": (pd.Series(pd.date_range("2024-10-27", periods=5, freq="h", tz="Europe/Paris")), FILES),
    "months": (pd.Series([*pd.period_range("2024-01", periods=3, freq="M"), None], dtype="period[M]"), FILES),
    "years": (pd.Series(pd.period_range("2022", periods=3, freq="Y")), FILES),
    "durations": (pd.Series(pd.to_timedelta([1, 36, 50], "h")), FILES),
    "bytes": (pd.Series([b"a", b"b"]), FILES),
}


def spelled(rows):
    return rows[["k"]].map(lambda value: f"{type(value).__name__} {value}")


def fitted(step, rows):
    steps = FunctionTransformer(step), OneHotEncoder(handle_unknown="ignore"), LinearRegression()
    return make_pipeline(*steps).fit(rows, np.arange(len(rows)) ** 2.0)


def predicted(model, rows=None, path=None):
    config = read_config({"data": {"path": str(path)}} if path else {})
    inputs = load_inputs(config, model=model, data=None if path else rows)
    return inputs.model.predict(inputs.test.X)[:, 0]


def saved(rows, form, folder):
    """The path, and the rows as pandas reads them from it."""
    if form == "frame":
        return None, rows
    path = folder / f"rows.{form}"
    getattr(rows, f"to_{form}")(path, **({"index": False} if form == "csv" else {}))
    return path, getattr(pd, f"read_{form}")(path)


@pytest.mark.parametrize(("name", "form"), [(name, form) for name in COLUMNS for form in COLUMNS[name][1]])
def test_a_step_gets_what_pandas_gives(name, form, tmp_path):
    path, rows = saved(pd.DataFrame({"k": COLUMNS[name][0], "a": 0.5}), form, tmp_path)
    model = fitted(spelled, rows)
    assert predicted(model, rows, path) == pytest.approx(model.predict(rows))


def test_a_step_gets_a_querys_dates_hashes_and_mixed_values(tmp_path, monkeypatch):
    engine = pytest.importorskip("sqlalchemy").create_engine(f"sqlite:///{tmp_path}/rows.db?detect_types=1")
    monkeypatch.setenv("ROWS_URL", str(engine.url))
    with engine.begin() as database:
        database.exec_driver_sql("create table t (day date, hash integer, mixed)")
        database.exec_driver_sql(
            "insert into t values (?, ?, ?)", list(zip(map(str, DAYS), HASHES, [1, "A", 2.5], strict=True))
        )
    for column in ("day", "hash", "mixed"):
        query = f"select {column} as k from t"
        rows = pd.read_sql(query, engine)
        model = fitted(spelled, rows)
        config = read_config({"data": {"sql": {"url_env": "ROWS_URL", "query": query}}})
        inputs = load_inputs(config, model=model)
        assert sorted(inputs.model.predict(inputs.test.X)[:, 0]) == pytest.approx(
            model.predict(rows), abs=1e-6
        )
    engine.dispose()


def test_long_codes_in_a_text_file_stay_text_for_a_model_of_text(tmp_path):
    rows = pd.DataFrame({"k": list(map(str, HASHES)), "a": 0.5})
    model = fitted(spelled, rows)
    assert predicted(model, path=saved(rows, "csv", tmp_path)[0]) == pytest.approx(model.predict(rows))


@pytest.mark.parametrize("form", ["frame", "parquet", "csv"])
def test_a_new_hash_is_not_taken_for_its_neighbour(form, tmp_path):
    path, rows = saved(pd.DataFrame({"k": HASHES}), form, tmp_path)
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LinearRegression()).fit(rows[1:], [1, 5])
    assert predicted(model, rows, path) == pytest.approx(model.predict(rows))


@pytest.mark.parametrize(
    ("stored", "trained", "step"),
    [
        (RATES, [0.1, 1.5, 2.0], lambda rows: np.log(rows[["k"]])),
        (DAYS, list(map(str, DAYS)), lambda rows: rows.k.str[:7].to_frame()),
    ],
)
def test_a_model_that_refuses_the_objects_gets_numbers_or_text(stored, trained, step):
    rows = pd.DataFrame({"k": trained})
    model = fitted(step, rows)
    assert predicted(model, pd.DataFrame({"k": stored})) == pytest.approx(model.predict(rows))


@pytest.mark.parametrize("values", [[12, "12", "A"], [uuid.UUID(int=1), uuid.UUID(int=2)]])
def test_objects_that_cannot_be_kept_stop_the_run_only_if_they_matter(values):
    rows = pd.DataFrame({"k": values})
    model = fitted(lambda rows: rows.astype(str), rows)
    assert predicted(model, rows) == pytest.approx(model.predict(rows))
    with pytest.raises(InputError, match="'k' holds Python objects"):
        predicted(fitted(spelled, rows), rows)
