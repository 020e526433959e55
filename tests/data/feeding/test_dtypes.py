"""A model gets its columns with the types that they have in the data, and so gives its own scores."""

import sqlite3
from contextlib import closing

import joblib
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import ExtraTreeRegressor
from small_audits import FEATURES, audited, check, population

import audit
from audit.config.reader import read_config
from audit.data.inputs import load_inputs
from audit.runs.explaining import write_explanations

ROWS = 60


class Scorecard:
    """Each term needs its column's type."""

    def __init__(self, *names):
        self.feature_names_in_ = np.array(names)

    def predict(self, X):
        terms = {
            "code": lambda column: column.astype(str).map({"1": 1.0, "2": 5.0}).fillna(0),
            "flag": lambda column: 3.0 * ~column,
            "day": lambda column: column.dt.month,
            "moment": lambda column: column.dt.tz_convert("UTC").dt.hour,
            "grade": lambda column: column.cat.codes,
            "band": lambda column: column.cat.codes,
            "typed_day": lambda column: column.str[5:7].astype(int),
        }
        return sum(terms[name](X[name]).to_numpy(float) for name in self.feature_names_in_)


@pytest.fixture
def rows():
    random = np.random.default_rng(0)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 365, ROWS), "D")
    return pd.DataFrame(
        {
            "code": random.integers(1, 4, ROWS),
            "flag": random.random(ROWS) < 0.5,
            "day": days,
            "typed_day": days.strftime("%Y-%m-%d"),
            "moment": days.tz_localize("Europe/Paris"),
            "grade": pd.Categorical(random.choice(["low", "high"], ROWS), ["low", "middle", "high"]),
            "band": pd.cut(random.random(ROWS), [0, 0.2, 0.7, 1]),
        }
    )


def written(folder, model, rows, suffix, **read):
    joblib.dump(model, folder / "m.joblib")
    path = folder / f"rows.{suffix}"
    getattr(rows, f"to_{suffix}")(path, index=False)
    settings = {
        "model": {"path": folder / "m.joblib", "allow_pickle": True},
        "data": {"path": path, "read": read},
    }
    checks = write_explanations(
        read_config(settings | {"shap": {"background_rows": 5}}), folder / "e.parquet"
    )
    assert not any(each.status in ("fail", "warn") for each in checks)
    return pd.read_parquet(folder / "e.parquet").prediction


def test_own_code_gets_a_frames_types(rows):
    model = Scorecard(*rows)
    assert np.array_equal(
        audit.explain(model, rows[:4], background=rows[4:9]).output, model.predict(rows[:4])
    )


@pytest.mark.parametrize(
    ("suffix", "names"),
    [
        ("parquet", ["code", "flag", "day", "moment", "grade"]),
        ("csv", ["code", "flag", "day"]),
        ("csv", ["code", "typed_day"]),
    ],
)
def test_own_code_gets_a_files_types(tmp_path, rows, suffix, names):
    model = Scorecard(*names)
    assert np.array_equal(written(tmp_path, model, rows[names], suffix), model.predict(rows))


def test_whole_numbers_stay_whole_beside_a_blank(tmp_path, rows):
    rows = rows[["code", "flag"]].astype({"code": "Int64"}).reindex([*range(ROWS)] * 2).reset_index(drop=True)
    rows.loc[len(rows) - 1, "code"] = None
    model = Scorecard("code", "flag")
    found = written(tmp_path, model, rows, "csv")
    assert np.array_equal(found, model.predict(rows))


def test_a_blank_in_the_background_is_not_made_an_integer(rows):
    class Blanks(Scorecard):
        def predict(self, X):
            return X.code.isna().to_numpy(float)

    assert audit.explain(Blanks("code"), rows[:2], background=pd.DataFrame({"code": [np.nan]})).base[0] == 1


def test_float32_rows_are_scaled_in_float32(tmp_path):
    """Thresholds that lie on the scaled values, as XGBoost's do, tell the two roundings apart."""
    random = np.random.default_rng(0)
    X = pd.DataFrame({"a": random.integers(0, 9, 300) * 0.37, "b": random.integers(0, 9, 300)})
    X = X.astype({"a": "float32", "b": "int8"})
    model = make_pipeline(StandardScaler(), ExtraTreeRegressor(random_state=0)).fit(X, X.a * X.b)
    tree, scaled = model[-1].tree_, model[0].transform(X)
    for node in np.flatnonzero(tree.feature >= 0):
        values = scaled[:, tree.feature[node]]
        tree.threshold[node] = values[values <= tree.threshold[node]].max()
    assert not np.array_equal(model.predict(X), model.predict(X.astype(float)))

    explained = audit.explain(model, X)
    assert explained.kind == "path_dependent" and np.array_equal(explained.output, model.predict(X))
    assert np.array_equal(written(tmp_path, model, X, "parquet"), model.predict(X))
    (tmp_path / "e.parquet").unlink()
    assert np.array_equal(written(tmp_path, model, X, "csv", float32=True), model.predict(X))
    curve = audit.partial_dependence(model, X, "b")["b"]
    assert np.allclose(curve.ice[:, 3], model.predict(X.assign(b=np.int8(3))), rtol=0, atol=1e-9)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_float32_inside_a_float64_wrapper_still_adds_up():
    rows = population(rows=200).astype(dict.fromkeys(FEATURES, "float32"))
    model = CalibratedClassifierCV(MLPClassifier(max_iter=20, random_state=0), cv=2).fit(
        rows[FEATURES], rows.y
    )
    assert check(audited(model, rows, shap={"max_rows": 3}), "additivity.shap").status == "pass"


def test_a_boolean_feature_has_the_groups_false_and_true():
    rows = population(rows=200).assign(a=lambda frame: frame.a > 0)
    (segment,) = audited(test=rows, segments=["a"]).evidence.segments
    assert {group.name: group.rows for group in segment.groups} == {
        "False": (~rows.a).sum(),
        "True": rows.a.sum(),
    }


class BySpelling:
    """It tells 1 from 1.0 and from True, as a step that turns codes into text does."""

    feature_names_in_ = np.array(["code", "flag"])

    def predict(self, X):
        return sum(np.array([len(repr(cell)) for cell in X[name].tolist()], float) for name in X)


@pytest.mark.parametrize("blank_row", [0, 5])
@pytest.mark.parametrize("source", ["frame", "parquet", "feather", "parquet without pandas", "sql"])
def test_a_column_with_a_blank_has_the_type_that_pandas_reads(tmp_path, monkeypatch, rows, source, blank_row):
    rows = rows[["code", "flag"]].convert_dtypes()
    rows.loc[blank_row] = None
    path, data = tmp_path / "rows", {}
    if source in ("parquet", "feather"):
        getattr(rows, f"to_{source}")(path)
        as_read = getattr(pd, f"read_{source}")(path)
    elif source == "sql":
        with closing(sqlite3.connect(path)) as database:
            rows.reset_index().to_sql("loans", database, index=False)
            as_read = pd.read_sql("select code, flag from loans", database)
        monkeypatch.setenv("LOANS", f"sqlite:///{path}")
        path, data = None, {"sql": {"url_env": "LOANS", "query": "select * from loans"}, "id": "index"}
    else:
        pq.write_table(pa.Table.from_pandas(rows).replace_schema_metadata(), path)
        as_read = pd.read_parquet(path)
    config = read_config({"data": data})
    inputs = load_inputs(config, model=BySpelling(), data=as_read if source == "frame" else path)
    expected = BySpelling().predict(as_read)
    for part in (slice(None), slice(10, 20)):  # with the blank, and without
        assert np.array_equal(inputs.model.predict(inputs.test.X[part])[:, 0], expected[part])
