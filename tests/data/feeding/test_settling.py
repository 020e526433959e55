"""A model gets a file's columns as it was trained on them. The reference is its own predict on the training frame."""

import zlib

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, OneHotEncoder, StandardScaler
from small_audits import audited, check

import audit
from audit.config.reader import read_config
from audit.data.inputs import load_inputs, stream_inputs
from audit.data.sources import delimited
from audit.errors import InputError

ROWS = 400
LEVELS = {
    "leading spaces": [" Private", " State", " Self"],
    "padded to a width": ["A  ", "BB ", "CCC"],
    "words for missing": ["None", "NA", "Brick"],
    "a word for missing beside blanks": ["None", np.nan, "Brick"],
    "leading zeros": ["007", "010", "123"],
    "digits as text": ["1", "2", "3"],
    "capital booleans": ["TRUE", "FALSE", "unknown"],
    "a few words among many codes": [*map(str, range(100, 160)), "4A"],
    "decimal codes": ["250.0", "250.01", "401.9"],
    "many decimal codes": [f"{250 + at // 6}.{at % 6 + 1}" for at in range(60)],
    "empty text": ["", "a", "b"],
    "plain": ["north", "south", "west"],
}


def with_levels(levels, rows=ROWS):
    at = np.arange(rows) % len(levels)
    X = pd.DataFrame({"k": pd.Series(np.array(levels, object)[at], dtype=object)})
    X["a"] = np.random.default_rng(0).normal(size=rows).round(3)
    return X, X.a + 2.0 * at


def behind_own_step(unknown="ignore", columns=("k",), step=pd.DataFrame.copy):
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown=unknown), list(columns)), remainder="passthrough"
    )
    return make_pipeline(FunctionTransformer(step), encoder, LinearRegression())


def loaded(folder, model, rows, name="rows.csv", options=None, **data):
    write = {".csv": rows.to_csv, ".xlsx": rows.to_excel, ".parquet": rows.to_parquet}
    path = folder / name
    write[path.suffix](path, index=False, **options or {})
    return load_inputs(read_config({"data": data}), model=model, data=path)


def assert_own_scores(inputs, expected):
    np.testing.assert_allclose(inputs.model.predict(inputs.test.X)[:, 0], expected, rtol=0, atol=1e-9)


class Lookup:
    """Own code, which keeps no levels that can be found."""

    feature_names_in_ = np.array(["k", "a"])

    def __init__(self, score):
        self.score = score

    def predict(self, X):
        return np.array([self.score(value) for value in X.k], float) + X.a.to_numpy()


@pytest.mark.parametrize("unknown", ["ignore", "error"])
@pytest.mark.parametrize("levels", LEVELS.values(), ids=LEVELS)
def test_an_encoder_behind_an_own_step_gets_its_levels(tmp_path, levels, unknown):
    X, y = with_levels(levels)
    model = behind_own_step(unknown).fit(X, y)
    assert_own_scores(loaded(tmp_path, model, X), model.predict(X))


@pytest.mark.parametrize("name", ["rows.csv", "rows.xlsx"])
@pytest.mark.parametrize("kind", [kind for kind in LEVELS if "blanks" not in kind])
def test_catboost_gets_its_levels(tmp_path, kind, name):
    catboost = pytest.importorskip("catboost")
    X, y = with_levels(LEVELS[kind])
    model = catboost.CatBoostRegressor(
        20, depth=3, cat_features=["k"], silent=True, allow_writing_files=False
    )
    assert_own_scores(loaded(tmp_path, model.fit(X, y), X, name), model.predict(X))


@pytest.mark.parametrize(
    ("trained", "typed"),
    [
        (["Private", "State"], [" Private", "State "]),
        (["Private", "State"], ["PRIVATE", "state"]),
        ([" Private", " State"], ["Private", "State"]),
        ([7, 10], ["007", "010"]),
        (["007", "010"], [7, 10]),
        (["7", "10", "x"], ["7.0", "010", "x"]),
        (["a", np.nan], ["a", "NA"]),
        (["a", None], ["a", None]),
        (pd.to_datetime(["2024-01-31", "2024-02-29"]), ["2024-01-31", "2024-02-29"]),
    ],
)
def test_a_file_spelled_otherwise_than_the_training_rows(tmp_path, trained, typed):
    X, y = with_levels(list(trained))
    X = X if None in list(trained) else X.infer_objects()
    model = behind_own_step().fit(X, y)
    assert_own_scores(loaded(tmp_path, model, with_levels(typed)[0]), model.predict(X))


@pytest.mark.parametrize(
    ("known", "typed"), [(["1", "2"], ["1", "2", None]), (["1.0", "2.0"], ["1", "2", "2"])]
)
def test_code_that_turns_numbers_into_text(tmp_path, known, typed):
    model = Lookup(lambda value: known.index(str(value)) + 1 if str(value) in known else 0)
    X = with_levels(typed)[0]
    assert_own_scores(loaded(tmp_path, model, X), X.k.astype(float).fillna(0) + X.a)


def test_decimal_codes_in_a_mapping_that_cannot_be_found(tmp_path):
    model = Lookup(lambda value: {"250.1": 1, "401.9": 2}.get(value, 0))
    X = with_levels(["250.1", "401.9"])[0]
    assert_own_scores(loaded(tmp_path, model, X), model.predict(X))


def test_code_that_numbers_levels_by_their_order_needs_a_file_that_keeps_it(tmp_path):
    grades = ["low", "medium", "high"]
    X, y = with_levels(grades)
    X = X.astype({"k": pd.CategoricalDtype(grades)})
    step = FunctionTransformer(lambda rows: rows.assign(k=rows.k.astype("category").cat.codes))
    model = make_pipeline(step, LinearRegression()).fit(X, y)
    with pytest.raises(InputError, match=r"numbers the levels of 'k'.*Parquet"):
        loaded(tmp_path, model, X)
    assert_own_scores(loaded(tmp_path, model, X, "rows.parquet"), model.predict(X))


def test_several_columns_that_the_model_refuses_when_tidied(tmp_path):
    X, y = with_levels(["01", "02", "03"])
    X = X.assign(wall=["None", "Brick"] * (ROWS // 2), gaps=["x", np.nan, "y", "x"] * (ROWS // 4))
    model = behind_own_step("error", ["k", "wall", "gaps"]).fit(X, y)
    assert_own_scores(loaded(tmp_path, model, X, options={"na_rep": "NULL"}), model.predict(X))


def text_as_categories(X):
    return X.astype(dict.fromkeys(X.select_dtypes(["object", "string"]), "category"))


def test_only_the_column_that_the_model_knows_as_text_becomes_text(tmp_path):
    """LightGBM counts its category columns, so it accepts any one more."""
    lightgbm = pytest.importorskip("lightgbm")
    X, y = with_levels(["1", "2", "3"])
    X.insert(0, "age", np.arange(ROWS) % 50 + 20)
    booster = lightgbm.LGBMRegressor(n_estimators=10, verbose=-1, n_jobs=1)
    model = make_pipeline(FunctionTransformer(text_as_categories), booster).fit(X, y + X.age / 10)
    inputs = loaded(tmp_path, model, X)
    assert_own_scores(inputs, model.predict(X))
    assert [feature.kind for feature in inputs.model.features] == ["number", "category", "number"]


def test_a_doubtful_cell_late_in_a_streamed_file(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 2000)
    X, y = with_levels(["Brick", "Stone"], 900)
    X.loc[880:, "k"], y[880:] = "None", 9
    model = behind_own_step().fit(X, y)
    joblib.dump(model, tmp_path / "m.joblib")
    X.to_csv(tmp_path / "rows.csv", index=False)
    files = {
        "model": {"path": tmp_path / "m.joblib", "allow_pickle": True},
        "data": {"path": tmp_path / "rows.csv"},
    }
    streamed = stream_inputs(read_config(files))
    scores = np.concatenate([streamed.model.predict(batch.X)[:, 0] for batch in streamed.test])
    np.testing.assert_allclose(scores, model.predict(X), atol=1e-9)
    assert "'None' was read as a level, not as missing: k." in streamed.test_source.notes


@pytest.mark.parametrize("levels", [["007", "010"], [" a", " b"]])
def test_what_nothing_settles_stops_and_names_the_key(tmp_path, levels):
    model, X = Lookup(lambda value: zlib.crc32(str(value).encode()) % 97), with_levels(levels)[0]
    with pytest.raises(InputError, match=r"spelling of 'k'.*data\.read\.verbatim"):
        loaded(tmp_path, model, X)
    assert_own_scores(loaded(tmp_path, model, X, read={"verbatim": {"k": True}}), model.predict(X))
    tidied = X.assign(k=[int(k) if k.isdigit() else k.strip() for k in X.k])
    assert_own_scores(loaded(tmp_path, model, X, read={"verbatim": {"k": False}}), model.predict(tidied))


@pytest.mark.parametrize("levels", [[1, 2, 3], ["a", "b"], [0.5, 1.5]])
def test_one_reading_never_stops(tmp_path, levels):
    model, X = Lookup(lambda value: zlib.crc32(repr(value).encode()) % 97), with_levels(levels)[0]
    inputs = loaded(tmp_path, model, X)
    assert_own_scores(inputs, model.predict(X))
    assert not [note for note in inputs.test.source.notes if "state the type" not in note]


def test_text_in_a_frame_is_never_taken_for_a_blank():
    X, y = with_levels(["a", np.nan])
    model = behind_own_step()[1:].fit(X, y)
    rows = with_levels(["a", "NA"])[0]
    np.testing.assert_allclose(audit.explain(model, rows).output, model.predict(rows), atol=1e-9)


def counts(dtypes):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"a": random.integers(0, 20, 1500) * 0.37, "b": random.integers(0, 30, 1500)})
    return X.astype(dtypes), (X.a * 3 % 2 + X.b % 3 + random.normal(size=1500) > 2).astype(int)


@pytest.mark.parametrize("calibrated", [False, True])
@pytest.mark.parametrize("dtypes", ["float32", "float64", {"a": "float32"}], ids=str)
def test_xgboosts_thresholds_settle_the_precision(tmp_path, dtypes, calibrated):
    xgboost = pytest.importorskip("xgboost")
    X, y = counts(dtypes)
    model = make_pipeline(StandardScaler(), xgboost.XGBClassifier(n_estimators=20, n_jobs=1))
    model = (CalibratedClassifierCV(model, cv=2) if calibrated else model).fit(X, y)
    inputs = loaded(tmp_path, model, X)
    assert_own_scores(inputs, model.predict_proba(X)[:, 1])
    assert dtypes != "float64" or not any("float32" in note for note in inputs.test.source.notes)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_histogram_boostings_thresholds_settle_the_precision(tmp_path, dtype):
    X = pd.DataFrame({"a": np.random.default_rng(0).integers(0, 400, 6000) / 10}).astype(dtype)
    model = HistGradientBoostingRegressor(max_iter=20).fit(X, np.sin(X.a))
    assert_own_scores(loaded(tmp_path, model, X), model.predict(X))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_an_xgboost_inside_own_code_stops_only_if_it_was_rounded_otherwise(tmp_path, dtype):
    xgboost = pytest.importorskip("xgboost")
    X, y = counts(dtype)

    class Wrapper:
        feature_names_in_ = np.array(list(X))

        def __init__(self):
            self.inner = make_pipeline(StandardScaler(), xgboost.XGBRegressor(n_estimators=20, n_jobs=1)).fit(
                X, y
            )

        def predict(self, rows):
            return self.inner.predict(rows)

    model, read = Wrapper(), {}
    if dtype == "float32":
        with pytest.raises(InputError, match=r"data\.read\.float32"):
            loaded(tmp_path, model, X)
        read = {"float32": True}
    assert_own_scores(loaded(tmp_path, model, X, read=read), model.predict(X))


def test_a_hand_written_cut_off_gets_the_number_as_typed(tmp_path):
    """A rule such as "over 0.1" is usual in own code, and 0.1 as a float32 is over it."""
    model, X = Lookup(lambda value: float(value) > 0.1), with_levels([0.1, 0.5])[0]
    assert_own_scores(loaded(tmp_path, model, X), model.predict(X))


def test_sparse_rows_stay_sparse_with_their_stored_zeros():
    xgboost = pytest.importorskip("xgboost")
    rows = sparse.random(300, 4, 0.5, "csr", random_state=0)
    rows.data[::5] = 0
    y = (rows.toarray() > 0.3) @ [1, 2, 3, 4] + rows.getnnz(axis=1)
    booster = xgboost.XGBRegressor(n_estimators=10, n_jobs=1)
    for model in (booster, make_pipeline(MaxAbsScaler(), sklearn.clone(booster))):
        model.fit(rows, y)
        assert not np.allclose(model.predict(rows), model.predict(rows.toarray()))
        np.testing.assert_allclose(audit.explain(model, rows).output, model.predict(rows), atol=1e-5)


def by_name(frame):
    return frame[["standardscaler__a"]] * 2


@pytest.mark.parametrize("still_set", [False, True])
def test_global_pandas_output_reaches_every_thread(still_set):
    X, y = with_levels([1.0, 2.0], 5000)
    steps = make_column_transformer((StandardScaler(), ["a"]), remainder="passthrough")
    with sklearn.config_context(transform_output="pandas"):
        model = make_pipeline(steps, FunctionTransformer(by_name), LinearRegression()).fit(X, y)
        expected = model.predict(X)
    with sklearn.config_context(transform_output="pandas" if still_set else "default"):
        inputs = load_inputs(read_config({}), model=model, data=X)
    assert_own_scores(inputs, expected)


@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet"])
def test_a_files_columns_never_go_by_position(tmp_path, name):
    X, y = with_levels([1.0, 2.0])
    model = RandomForestRegressor(3, random_state=0).fit(X.to_numpy(float), y)
    with pytest.raises(InputError, match=r"data\.features: .*has 'a' and 'k'"):
        loaded(tmp_path, model, X[["a", "k"]], name)
    inputs = loaded(tmp_path, model, X[["a", "k"]], name, features=["k", "a"])
    assert_own_scores(inputs, model.predict(X.to_numpy(float)))


def test_order_is_no_question_for_one_column_or_for_code_that_picks_by_name(tmp_path):
    class ByName:
        def predict(self, X):
            return (X.a - X.k).to_numpy(float)

    X, y = with_levels([1.0, 2.0])
    assert_own_scores(loaded(tmp_path, ByName(), X), X.a - X.k.astype(float))
    single = LinearRegression().fit(X[["a"]].to_numpy(), y)
    assert_own_scores(loaded(tmp_path, single, X[["a"]]), single.predict(X[["a"]].to_numpy()))


@pytest.mark.filterwarnings("ignore:invalid value encountered")
def test_an_infinity_goes_to_a_model_that_takes_it_and_is_named_to_one_that_does_not(tmp_path):
    X, y = with_levels([1.0, 2.0])
    X = X.astype(float)
    rows = X.assign(a=X.a.mask(X.a > 1, np.inf))
    model = HistGradientBoostingRegressor(max_iter=5).fit(rows, y)
    assert_own_scores(loaded(tmp_path, model, rows), model.predict(rows))
    with pytest.raises(InputError, match="'a' holds 'inf', which is not finite"):
        loaded(tmp_path, LinearRegression().fit(X, y), rows)


def levels_check(model, levels, **settings):
    X, y = with_levels(levels)
    return check(audited(model, X.assign(y=y), shap={"max_rows": 2}, **settings), "data.levels")


@pytest.mark.parametrize("kind", ["encoder", "own step", "catboost"])
@pytest.mark.parametrize("recoded", [["M", "F"], [1, 2]])
def test_recoded_levels_fail_the_run(kind, recoded):
    if kind == "catboost":
        options = {"cat_features": ["k"], "silent": True, "allow_writing_files": False}
        model = pytest.importorskip("catboost").CatBoostRegressor(10, **options)
    else:
        model = behind_own_step(step=lambda X: X.astype({"k": str}))[kind == "encoder" :]
    model.fit(*with_levels(["Male", "Female"]))
    found = levels_check(model, recoded)
    assert found.fails_run and [case.name for case in found.cases] == ["k"]
    assert levels_check(model, ["Male", "Female", "Male", "new"]).status == "pass"


def test_new_levels_of_a_feature_that_the_model_ignores_fail_nothing():
    X, _ = with_levels(["Male", "Female"])
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["k"]), remainder="passthrough"
    )
    model = make_pipeline(encoder, RandomForestRegressor(2, max_depth=1, random_state=0)).fit(X, X.a)
    assert not levels_check(model, ["M", "F"]).fails_run


@pytest.mark.parametrize(("effect", "reported"), [(0.05, {}), (1.0, {"k": 1.0})])
def test_new_levels_count_only_if_the_feature_matters(tmp_path, effect, reported):
    X, _ = with_levels(["2022Q1", "2023Q1"])
    # Without a penalty, nothing settles the score of a level that has no dummy.
    model = make_pipeline(behind_own_step()[1], Ridge()).fit(X, X.a + effect * (X.k == "2023Q1"))
    assert loaded(tmp_path, model, X.assign(k="2024Q1")).unseen_levels == reported


def test_many_levels_recoded_as_numbers_are_unseen(tmp_path):
    X, y = with_levels([f"c{at}" for at in range(60)])
    model = behind_own_step(step=lambda X: X.astype({"k": str})).fit(X, y)
    assert loaded(tmp_path, model, with_levels(range(60))[0]).unseen_levels == {"k": 1.0}
