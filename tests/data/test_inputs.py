"""The config, the model and the data, held against each other."""

import re
from datetime import date

import joblib
import numpy as np
import pandas as pd
import pytest
from data_files import FEATURES, ROLES, assert_same, load_loans, load_text, loan_model, loans, numeric_model
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from audit.config.reader import read_config
from audit.data.align import align_frame, align_target, class_position
from audit.data.ids import find_rows, row_id
from audit.data.inputs import load_inputs, stream_inputs
from audit.data.patterns import match_patterns
from audit.data.sources import delimited, parquet
from audit.errors import InputError
from audit.models.adapting import adapt


class OwnModel:
    """It says nothing of its columns' types."""

    feature_names_in_ = np.array(["a", "b"])

    def predict(self, X):
        return np.zeros(len(X))


def problems_of(load):
    with pytest.raises(InputError) as caught:
        load()
    return caught.value.problems


def assert_listed(problems, *expected):
    assert [sum(bool(re.search(part, text)) for text in problems) for part in expected] == [1] * len(expected)
    assert len(problems) == len(expected)


@pytest.fixture
def folder(tmp_path):
    joblib.dump(loan_model(), tmp_path / "m.joblib")
    loans().to_csv(tmp_path / "loans.csv", index=False)
    return tmp_path


def from_yaml(folder, text):
    (folder / "c.yaml").write_text(text)
    return lambda: load_inputs(read_config(folder / "c.yaml", keep_going=True))


def test_every_problem_is_listed_at_once(folder):
    text = """\
model: {path: m.joblib, allow_pickle: true, threshold: 30}
data: {path: loans.csv, id: id, target: defualt, weight: debt ratio, labels: {incom: Pay}}
examples: {ids: [204, 17], pred_class: maybe}
dependence: {features: [incme], pairs: [[owner, sex]], data: train}
segments: [{column: age}]
protected: [gender]
expect: {debt: increasing}
reasons: {codes: {regoin: {code: R1}}}
gates: [{measure: psi, feature: kids, max: 1}]
report: {redact: [name]}
sed: 1
"""
    assert_listed(
        problems_of(from_yaml(folder, text)),
        "line 1: model.positive_class: The classes are 'no' and 'yes'",
        "line 1: model.threshold",
        "line 2: data.target: loans.csv has no column 'defualt'. The nearest is 'default'",
        "line 2: data.labels.incom.*nearest is 'income'",
        r"loans.csv, line \d+: 'debt ratio' holds '-.*every weight",
        "line 3: examples.ids: No row has the ID '204'",
        "line 3: examples.ids: No row has the ID '17'. The nearest is '00017'",
        "line 3: examples.pred_class: 'maybe' is not one of",
        "line 4: dependence.features: 'incme'.*nearest is 'income'",
        "line 4: dependence.pairs: 'sex'",
        "line 4: dependence.data.*data.train",
        "line 5: .*no column 'age'",
        "line 6: .*no column 'gender'",
        "line 7: expect.debt",
        "line 8: .*model.adverse",
        "line 8: .*nearest is 'region'",
        "line 9: gates.feature: 'kids'",
        "line 10: .*no column 'name'",
        "line 11: unknown key 'sed'",
    )


def test_the_data_is_checked_without_the_model_and_the_model_without_the_data(folder):
    problems = problems_of(from_yaml(folder, "model: {path: m.joblib}\ndata: {path: loans.csv, id: sex}"))
    assert_listed(problems, "allow_pickle", "the ID '.' is on lines 2, ")
    text = "model: {path: m.joblib, allow_pickle: true}\ndata: {path: gone.csv}\npatterns: [inc]"
    assert_listed(problems_of(from_yaml(folder, text)), "positive_class", "line 2: data.path", "No pattern")


def test_a_model_is_not_loaded_while_its_section_is_in_doubt(folder):
    text = "model: {path: m.joblib, allow_pickle: true, sha265: abc}\ndata: {path: loans.csv}"
    # Once loaded, this model would be found to lack a positive class.
    assert_listed(problems_of(from_yaml(folder, text)), "unknown key 'model.sha265'")


def test_columns_take_the_models_spelling():
    settings = {"expect": {"Debt_Ratio": "increasing"}, "report": {"redact": ["INCOME", "Id"]}}
    inputs = load_loans(loans(), settings | {"protected": ["Region", "SEX"], "segments": ["sex"]})
    assert inputs.config.expect == {"debt ratio": "increasing"}
    assert inputs.config.report.redact == ["income", "id"]
    assert inputs.config.protected == ["region", "sex"]
    assert list(inputs.test.segments) == ["sex", "region"]


def test_reason_codes_go_by_pattern_where_there_are_patterns():
    settings = {"model": {"positive_class": "no", "adverse": "low"}, "patterns": {"money": "income|debt"}}
    settings |= {"unmatched": "keep", "reasons": {"codes": {"money": {}, "owner": {}, "income": {}}}}
    assert_listed(problems_of(lambda: load_loans(loans(), settings)), "'income' is not a pattern")


def test_unlabelled_rows_stay_and_unknown_labels_are_named():
    frame = loans()
    frame.loc[[1, 2], "default"] = [None, "N/A"]
    rows = load_loans(frame).test
    assert (len(rows), rows.source.unlabelled, np.flatnonzero(np.isnan(rows.y)).tolist()) == (120, 2, [1, 2])
    frame.loc[5, "default"] = "yse"
    assert_listed(problems_of(lambda: load_loans(frame)), "row 5: 'default' holds 'yse'.*nearest is 'yes'")


@pytest.mark.parametrize(
    ("labels", "positive"), [([0, 1], 1), ([False, True], 1), ([0.0, 1.0], 1), ([1, 2], None)]
)
def test_classes_go_by_label(tmp_path, labels, positive):
    estimator = DecisionTreeClassifier().fit(pd.DataFrame({"a": [0, 1]}), labels)
    model = adapt(estimator)
    assert [class_position(model, label) for label in (labels[1], f"{labels[0]:.1f}")] == [1, 0]
    np.testing.assert_array_equal(align_target(model, [labels[1], None, labels[0]]), [1, np.nan, 0])
    if positive:
        assert load_inputs(read_config({}), model=estimator, data=[[0]]).positive == positive
    else:
        with pytest.raises(InputError, match="positive_class"):
            load_inputs(read_config({}), model=estimator, data=[[0]])


def test_na_is_missing_unless_the_model_knows_it(tmp_path):
    frame = pd.DataFrame({"a": ["None", "x", "x"], "b": [1, 2, 3]})
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LinearRegression()).fit(frame, [1, 2, 3])
    rows = load_text(tmp_path, "a,b\nNone,1.0\nNA,None\nnew,7\n", model=model)
    assert rows.X.fillna("-").to_dict("list") == {"a": ["None", "-", "new"], "b": [1, "-", 7]}
    assert "wasn't trained on: a (1) and b (1)." in " ".join(rows.source.notes)


def test_values_that_the_model_cannot_take_are_named(tmp_path):
    frame = loans()
    frame.loc[8, "region"] = "Zurich"
    problems = problems_of(lambda: load_loans(frame, model=loan_model("error")))
    assert_listed(problems, "row 8 .*'region' holds 'Zurich'.*nearest is 'Zürich'")
    linear = LinearRegression().fit(pd.DataFrame({"a": [1, 2], "b": [2, 1]}), [1, 2])
    assert_listed(problems_of(lambda: load_text(tmp_path, "a,b\n1,2\n1,\n", model=linear)), "'b' is missing")


@pytest.mark.parametrize(
    ("role", "value"), [("weight", -1), ("weight", ""), ("weight", "inf"), ("exposure", 0)]
)
def test_weights_and_exposures_are_checked(tmp_path, role, value):
    with pytest.raises(InputError, match=f"line 3: 'w' .*every {role} must be"):
        load_text(tmp_path, f"a,b,w\n1,2,1\n1,2,{value}\n", **{role: "w"})


def test_a_listed_zero_is_missing_in_features_alone(tmp_path):
    rows = load_text(tmp_path, "a,b,y,w\n0,1,0,0\n2,0,1,1\n", target="y", weight="w", read={"missing": [0]})
    assert (rows.X.isna().sum().tolist(), rows.y.tolist(), rows.weight.tolist()) == ([1, 1], [0, 1], [0, 1])


def test_a_segment_hides_no_fault():
    frame = loans().assign(age=[*range(119), "old"], default="maybe")
    settings = {"segments": ["default", {"column": "age", "bins": [40]}]}
    assert_listed(problems_of(lambda: load_loans(frame, settings)), "holds 'old'", "holds 'maybe'")


def test_a_model_without_names(tmp_path):
    model = LinearRegression().fit(np.eye(2), [1, 2])
    text = "A title\n;q;y;p\n0;1;2;3\n"
    with pytest.raises(InputError, match=r"data.features: .*has 'q' and 'p'"):
        load_text(tmp_path, text, model=model, target="y")
    assert list(load_text(tmp_path, text, model=model, features=["p", "y"]).X) == ["p", "y"]
    with pytest.raises(InputError, match=r"takes 2 columns.*has 3.*data.features"):
        load_text(tmp_path, text, model=model)
    named, X = align_frame(adapt(model), pd.DataFrame({"x1": [1], "x0": [2]}))
    assert X.to_numpy().tolist() == [[1, 2]]
    assert "columns in order" in named.notes[-1]
    assert align_frame(named, X[["x0", "x1"]])[1].equals(X)


def test_columns_that_a_pipeline_drops_are_not_needed():
    steps = make_column_transformer(("passthrough", ["children"]))
    model = make_pipeline(steps, LinearRegression()).fit(loans()[["id", "children", "sex"]], range(120))
    inputs = load_inputs(read_config({"data": {"id": "id"}}), model=model, data=loans()[["id", "children"]])
    assert inputs.model.names == ["children"]


def test_the_data_decides_types_that_the_model_does_not_state(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 300)
    rows = load_text(tmp_path, "a,b\n" + "1,2\n" * 300 + "4+,3\n", model=OwnModel())
    assert (rows.X["a"].tolist(), rows.X["b"].dtype) == (["1"] * 300 + ["4+"], float)
    with pytest.raises(InputError, match="holds 'oops', which is not a number"):
        load_text(tmp_path, "a,b\n" + "".join(f"{n},1\n" for n in range(30)) + "oops,1\n", model=OwnModel())
    test, train = pd.DataFrame({"a": [1], "b": [1]}), pd.DataFrame({"a": ["4+"], "b": [1]})
    inputs = load_inputs(read_config({}), model=OwnModel(), data=test, train=train)
    assert [feature.kind for feature in inputs.model.features] == ["category", "number"]
    assert inputs.test.X["a"].tolist() == ["1"]


def test_frames_and_arrays_align_without_being_changed():
    frame = pd.DataFrame(
        {"b": pd.array([1, None], "Int64"), "other": [[], {}], "a": [True, False]}, index=[7, 3]
    )
    before, model = frame.copy(), adapt(numeric_model("a", "b"))
    for rows in (frame, np.array([[1, 1], [0, np.nan]]), [[1, "1"], [0, None]]):
        expected = pd.DataFrame({"a": [1.0, 0.0], "b": [1, np.nan]})
        pd.testing.assert_frame_equal(align_frame(model, rows)[1], expected)
    pd.testing.assert_frame_equal(frame, before)
    with pytest.raises(InputError, match="rows of 2 features"):
        align_frame(model, np.ones((2, 3)))


@pytest.mark.parametrize("save", ["to_csv", "to_excel", "to_parquet"])
def test_composite_ids_with_dates(tmp_path, save):
    frame = pd.DataFrame({"key": [17.0, 17.0], "day": pd.to_datetime(["2017-08-20", "2017-08-21"]), "a": 1})
    getattr(frame, save)(path := tmp_path / "rows.xlsx")
    config = read_config({"data": {"id": ["key", "day"]}, "examples": {"ids": [[17, date(2017, 8, 21)]]}})
    inputs = load_inputs(config, model=numeric_model("a"), data=path)
    assert inputs.example_rows == [1]
    assert row_id(inputs.test, 1) == ["17.0" if save == "to_csv" else "17", "2017-08-21"]
    with pytest.raises(InputError, match="one value for each of key and day"):
        find_rows(inputs.test, [17])


def test_ids(tmp_path):
    rows = load_text(tmp_path, "k,a,b\n00204,1,1\n204,1,1\nNA,1,1\n", id="k")
    assert find_rows(rows, ["NA", 204, "00204"]) == [2, 1, 0]
    assert_listed(problems_of(lambda: load_text(tmp_path, "k,a,b\n,1,1\n", id="k")), "line 2: 'k' is blank")
    with pytest.raises(InputError, match="names rows 0 and 2"):
        find_rows(pd.DataFrame({"k": [5, 6, 5]}), [5])
    with pytest.raises(InputError, match="numbered from 0 to 0"):
        find_rows(load_text(tmp_path, "a,b\n1,1\n"), [1])
    pd.DataFrame({"a": [1, 2]}, pd.RangeIndex(10, 14, 2, name="k")).to_parquet(tmp_path / "a.parquet")
    config = read_config({"data": {"id": "k", "path": tmp_path / "a.parquet"}})
    assert row_id(load_inputs(config, model=numeric_model("a")).test, 1) == "12"


def test_training_rows_need_only_the_features():
    config = read_config({"model": {"positive_class": "yes"}, "data": ROLES, "protected": "sex"})
    train = load_inputs(config, model=loan_model(), data=loans(), train=loans()[FEATURES]).train
    assert (train.y, train.ids.shape) == (None, (120, 0))
    assert "no labels" in train.source.notes[0]


def test_patterns_are_strict():
    features = ["pay_1", "pay_amt", "age", "sex"]
    (message,) = problems_of(lambda: match_patterns({"pay": "^pay", "amounts": "amt"}, features, "error"))
    assert "No pattern matches 'age' and 'sex'" in message
    assert "'pay_amt' matches 'pay' and 'amounts'" in message
    patterns = match_patterns({"pay": re.compile("^PAY", re.I), "none": "z"}, features, "keep")
    assert patterns.members == {"pay": ["pay_1", "pay_amt"], "age": ["age"], "sex": ["sex"]}
    assert patterns.unused == ["none"]
    with pytest.raises(InputError, match="rename the pattern"):
        match_patterns({"age": "^pay"}, features, "keep")


@pytest.mark.parametrize("name", ["loans.csv", "loans.parquet"])
def test_streamed_batches_are_the_whole_in_parts(folder, monkeypatch, name):
    frame = loans(600)
    frame["sex"] = ["1"] * 599 + ["X"]  # only the last row shows that the column is text
    frame.to_csv(folder / "loans.csv", sep=";", decimal=",", date_format="%d/%m/%Y")
    frame.to_parquet(folder / "loans.parquet")
    model = {"path": folder / "m.joblib", "allow_pickle": True, "positive_class": "yes"}
    data = {"path": folder / name, "target": "default", "date": "as_of"}
    config = read_config({"model": model, "data": data, "protected": "sex"})
    whole = load_inputs(config).test
    monkeypatch.setattr(delimited, "BLOCK", 4000)
    monkeypatch.setattr(parquet, "BATCH_CELLS", 800)
    assert_same(load_inputs(config).test, whole)
    streamed = stream_inputs(config)
    assert streamed.test_source == whole.source
    for _ in range(2):
        batches = list(streamed.test)
        assert max(map(len, batches)) < 150
        for part in ("X", "segments"):
            joined = pd.concat([getattr(batch, part) for batch in batches], ignore_index=True)
            pd.testing.assert_frame_equal(joined, getattr(whole, part), check_exact=True)
        assert [row_id(rows, at) for rows in batches for at in range(len(rows))] == list(map(str, range(600)))
    (folder / name).write_bytes((folder / name).read_bytes() + b"\n")
    with pytest.raises(InputError, match="changed while it was being read"):
        list(streamed.test)


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_rows_times_classes_are_limited_unless_streamed(tmp_path, monkeypatch, form):
    frame, path = pd.DataFrame({"a": np.arange(40.0)}), tmp_path / f"rows.{form}"
    getattr(frame, f"to_{form}")(path, index=False)
    joblib.dump(DecisionTreeClassifier().fit(frame, np.arange(40) % 5), tmp_path / "model.joblib")
    config = read_config(
        {"model": {"path": str(tmp_path / "model.joblib"), "allow_pickle": True}, "data": {"path": str(path)}}
    )
    monkeypatch.setattr("audit.data.dataset_reader.MAX_CLASS_SCORES", 200)
    assert len(load_inputs(config).test) == 40
    monkeypatch.setattr("audit.data.dataset_reader.MAX_CLASS_SCORES", 199)
    with pytest.raises(InputError, match=r"39 rows for the model's 5 classes\. Audit a sample"):
        load_inputs(config)
    assert sum(map(len, stream_inputs(config).test)) == 40
