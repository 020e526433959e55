import joblib
import numpy as np
import pandas as pd
import pytest
import shap
from command_line import HTML_ONLY, call, make_project, stored
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from audit.data.dataset import Dataset
from audit.data.sources import delimited
from audit.explainers import background
from audit.runs import every_row

SETTINGS = {
    "model": {"path": "model.joblib", "allow_pickle": True, "adverse": "high"},
    "patterns": {"money": "income|debt", "age": "age"},
    "reasons": {"reference": "near_threshold", "codes": {"money": {"code": "=R1", "text": "Finances"}}},
    "report": HTML_ONLY,
}


def explained(config, out):
    assert call("explain", config, "--out", out).status == 0
    return (
        pd.read_parquet(out) if out.suffix == ".parquet" else pd.read_csv(out, float_precision="round_trip")
    )


def test_every_row_gets_the_shap_librarys_values_and_the_audits_reasons(tmp_path, monkeypatch):
    monkeypatch.setattr(every_row, "_PARTITION_ROWS", 40)
    config = make_project(tmp_path, **SETTINGS)
    table = explained(config, tmp_path / "rows.parquet")
    model, rows = joblib.load(tmp_path / "model.joblib"), pd.read_csv(tmp_path / "test.csv")
    X = rows[model.feature_names_in_]
    assert (list(table["row"]), list(table["account"])) == (list(range(150)), list(rows["account"]))
    np.testing.assert_allclose(
        table.filter(like="shap:"), shap.TreeExplainer(model)(X).values[..., 1], atol=1e-9
    )
    np.testing.assert_allclose(
        table.filter(like="lorax_pattern:").sum(axis=1) + table["lorax_base"],
        model.predict_proba(X)[:, 1],
        atol=1e-9,
    )
    assert list(table["reason_1_text"].notna()) == list(model.predict(X) == 1)

    assert call("run", config, "--out", tmp_path / "run").status == 0
    example = stored(tmp_path / "run")["examples"][0]
    row = table.set_index("account").loc[example["id"]]
    first = {key: value for key, value in example["reasons"][0].items() if key != "close_to"}
    assert {key: row.get(f"reason_1_{key}") for key in first} == first


def test_csv_holds_the_same_numbers_and_no_formula(tmp_path):
    config = make_project(tmp_path, **SETTINGS)
    parquet, csv = (explained(config, tmp_path / name) for name in ("rows.parquet", "rows.csv"))
    numbers = parquet.select_dtypes(float).columns
    np.testing.assert_array_equal(csv[numbers], parquet[numbers])
    assert set(csv["reason_1_code"].dropna()) == {"'=R1"}


def test_a_redacted_id_is_left_out(tmp_path):
    table = explained(make_project(tmp_path, report={"redact": ["account"]}), tmp_path / "rows.csv")
    assert ("row" in table, "account" in table) == (True, False)


@pytest.mark.parametrize(
    ("name", "message"), [("test.csv", "nothing is overwritten"), ("rows.xlsx", ".parquet or .csv")]
)
def test_a_bad_destination_is_refused(tmp_path, name, message):
    config = make_project(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    ended = call("explain", config, "--out", tmp_path / name)
    assert (ended.status, message in ended.err) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_background_does_not_depend_on_how_the_rows_are_batched(monkeypatch):
    monkeypatch.setattr(background, "FAST_ROWS", 50)
    X, weight = pd.DataFrame({"a": np.arange(400.0)}), np.arange(400.0) % 3

    def pooled(size):
        return background.pool(
            (
                Dataset(X[at : at + size], X[[]], None, weight=weight[at : at + size])
                for at in range(0, 400, size)
            ),
            1,
        )

    assert len(pooled(400)) == 50
    assert pooled(400).X.equals(pooled(30).X)
    assert list(pooled(30).weight) == list(pooled(30).X["a"] % 3)


@pytest.mark.parametrize(
    ("levels", "status"), [(["new"] * 100 + ["a", "b"] * 200, 0), (["a", "b"] * 50 + ["new"] * 400, 1)]
)
def test_unseen_levels_are_judged_on_the_whole_file(tmp_path, monkeypatch, levels, status):
    monkeypatch.setattr(delimited, "BLOCK", 100)
    config = make_project(tmp_path, data={"path": "test.csv"})
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), Ridge())
    joblib.dump(model.fit(pd.DataFrame({"k": ["a", "b"] * 5}), [0, 1] * 5), tmp_path / "model.joblib")
    pd.DataFrame({"k": levels}).to_csv(tmp_path / "test.csv", index=False)
    ended = call("explain", config, "--out", tmp_path / "rows.csv")
    assert (ended.status, "data.levels" in ended.out) == (status, bool(status))
