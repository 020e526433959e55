"""ONNX files as the exporters write them, against the estimators that they were made from."""

import hashlib
import pickle
import sys

import numpy as np
import pytest
from arriving import ARRAY, LABELS, NUMBERS, ROWS, opened, scores
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import IsolationForest, RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC

import audit
from audit import threads
from audit.config.reader import read_config
from audit.data.inputs import load_inputs
from audit.errors import InputError
from audit.models.own_code import pickled
from audit.runs.starter import write_starter

onnx, runtime, skl2onnx = map(pytest.importorskip, ("onnx", "onnxruntime", "skl2onnx"))
from skl2onnx.common.data_types import FloatTensorType, Int64TensorType, StringTensorType  # noqa: E402

FLOAT32 = {"rtol": 0, "atol": 2e-5}
SMALL = ARRAY / np.float32([1, 1, 50])
SMALL_ROWS = ROWS.assign(age=SMALL[:, 2])


@pytest.fixture
def save(tmp_path):
    def saved(graph, **options):
        onnx.save(graph, tmp_path / "model.onnx", **options)
        return tmp_path / "model.onnx"

    return saved


def forest():
    return RandomForestClassifier(3, max_depth=3, random_state=0)


@pytest.mark.parametrize("zipmap", [True, False])
@pytest.mark.parametrize("y", [LABELS, ROWS.late * 5 + 2, ROWS.region], ids=["text", "numbers", "three"])
@pytest.mark.parametrize("make", [forest, lambda: CalibratedClassifierCV(LogisticRegression(), cv=2)])
def test_classifiers(save, make, y, zipmap):
    fitted = make().fit(SMALL, y)
    path = save(skl2onnx.to_onnx(fitted, SMALL[:1], options={"zipmap": zipmap}))
    inputs = opened(
        path, SMALL_ROWS, NUMBERS, positive_class=fitted.classes_[1] if len(fitted.classes_) == 2 else None
    )
    expected = fitted.predict_proba(SMALL)
    assert inputs.model.classes == tuple(map(str, fitted.classes_))
    np.testing.assert_allclose(
        scores(inputs), expected[:, 1] if expected.shape[1] == 2 else expected, **FLOAT32
    )
    assert (fitted.classes_[inputs.model.decide(inputs.test.X)] == fitted.predict(SMALL)).all()


@pytest.mark.parametrize("fitted", [SVC(), LinearSVC(dual=False)])
@pytest.mark.parametrize("y", [ROWS.late, 1 - ROWS.late], ids=["late", "paid"])
def test_margins_are_not_probabilities_and_keep_their_sign(save, fitted, y):
    inputs = opened(save(skl2onnx.to_onnx(fitted.fit(SMALL, y), SMALL[:1])), SMALL_ROWS, NUMBERS)
    assert inputs.model.units == "margin"
    np.testing.assert_allclose(scores(inputs), fitted.decision_function(SMALL), **FLOAT32)


@pytest.mark.parametrize(("library", "batch"), [("xgboost", 1), ("lightgbm", None), ("lightgbm", 7)])
def test_boosters_with_blanks_and_fixed_batches(save, library, batch):
    module, tools = pytest.importorskip(library), pytest.importorskip("onnxmltools")
    rows = ROWS.assign(income=ROWS.income.mask(ROWS.index % 9 == 0))
    X = rows[NUMBERS].to_numpy(np.float32)
    kind = module.XGBClassifier if library == "xgboost" else module.LGBMClassifier
    fitted = kind(n_estimators=3, verbosity=0 if library == "xgboost" else -1).fit(X, ROWS.late)
    declared = [("x", tools.convert.common.data_types.FloatTensorType([batch, 3]))]
    path = save(getattr(tools, f"convert_{library}")(fitted, initial_types=declared))
    np.testing.assert_allclose(scores(opened(path, rows, NUMBERS)), fitted.predict_proba(X)[:, 1], **FLOAT32)


def test_an_input_for_each_column_through_init(save, tmp_path):
    X = ROWS[[*NUMBERS, "region", "branch", "account"]].astype(dict.fromkeys(NUMBERS, np.float32))
    steps = make_column_transformer(
        (StandardScaler(), NUMBERS), (OneHotEncoder(handle_unknown="ignore"), ["region", "branch"])
    )
    fitted = make_pipeline(steps, LogisticRegression()).fit(X, ROWS.late)
    ROWS.to_csv(tmp_path / "rows.csv", index=False)
    write_starter(save(skl2onnx.to_onnx(fitted, X[:1])), tmp_path / "rows.csv", out=tmp_path / "a.yaml")
    inputs = load_inputs(read_config(tmp_path / "a.yaml"))
    assert inputs.config.data.target == "late"
    assert [(each.name, each.levels) for each in inputs.model.features] == [
        *((name, ()) for name in NUMBERS),
        ("region", ("north", "south", "west")),
        ("branch", ("01", "02")),
    ]
    assert inputs.model.libraries == ("onnxruntime",)
    np.testing.assert_allclose(scores(inputs), fitted.predict_proba(X)[:, 1], **FLOAT32)


def test_a_fraction_is_never_cut_to_fit_an_integer_input(save):
    fitted = LinearRegression().fit(ROWS[["age"]].to_numpy(), ROWS.income)
    path = save(skl2onnx.convert_sklearn(fitted, initial_types=[("x", Int64TensorType([None, 1]))]))
    np.testing.assert_allclose(
        scores(opened(path, features=["age"])), fitted.predict(ARRAY[:, 2:]), **FLOAT32
    )
    with pytest.raises(InputError, match="only whole numbers"):
        opened(path, ROWS.assign(age=ROWS.age + 0.5), ["age"])


def test_a_blank_that_was_a_level_in_training(save):
    rows = ROWS.assign(region=ROWS.region.astype(object).mask(ROWS.late * ROWS.age > 50))
    X = rows[["region", "income"]]
    steps = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["region"]), remainder="passthrough"
    )
    fitted = make_pipeline(steps, LogisticRegression()).fit(X, ROWS.late)
    declared = [("region", StringTensorType([None, 1])), ("income", FloatTensorType([None, 1]))]
    inputs = opened(save(skl2onnx.convert_sklearn(fitted, initial_types=declared)), rows)
    np.testing.assert_allclose(scores(inputs), fitted.predict_proba(X)[:, 1], **FLOAT32)


def test_an_outlier_detector_is_audited_on_its_score(save):
    fitted = IsolationForest(n_estimators=2, max_samples=16, random_state=0).fit(ARRAY)
    path = save(skl2onnx.to_onnx(fitted, ARRAY[:1], target_opset={"": 15, "ai.onnx.ml": 3}))
    np.testing.assert_allclose(
        scores(opened(path, features=NUMBERS)), fitted.decision_function(ARRAY), **FLOAT32
    )


def two_outputs():
    make, real = onnx.helper, onnx.TensorProto.FLOAT
    graph = make.make_graph(
        [make.make_node("MatMul", ["x", "w"], ["loss"]), make.make_node("Neg", ["loss"], ["profit"])],
        "made by hand",
        [make.make_tensor_value_info("x", real, [None, 3])],
        [make.make_tensor_value_info(name, real, [None, 1]) for name in ("loss", "profit")],
        [onnx.numpy_helper.from_array(np.float32([[1], [2], [0]]), "w")],
    )
    return make.make_model(graph, ir_version=8, opset_imports=[make.make_opsetid("", 15)])


def test_external_data_is_hashed_and_must_lie_beside_the_file(save, tmp_path):
    path = save(two_outputs(), save_as_external_data=True, location="weights", size_threshold=0)
    with pytest.raises(InputError, match=r"'loss' and 'profit'.*model\.output"):
        opened(path, features=NUMBERS)
    inputs = opened(path, features=NUMBERS, output="profit")
    np.testing.assert_allclose(scores(inputs), -ARRAY @ [1, 2, 0], **FLOAT32)
    on_disk = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in tmp_path.iterdir()}
    assert inputs.loaded.origin().files == on_disk and len(on_disk) == 2

    (tmp_path / "weights").write_bytes(np.float32([9, 9, 9]).tobytes())
    with pytest.raises(InputError, match="wasn't loaded"):
        opened(path, features=NUMBERS, output="profit", sha256=inputs.loaded.sha256)
    graph = onnx.load(path, load_external_data=False)
    graph.graph.initializer[0].external_data[0].value = "../weights"
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/model.onnx").write_bytes(graph.SerializeToString())
    with pytest.raises(InputError, match="outside its folder"):
        opened(tmp_path / "inner/model.onnx", features=NUMBERS, output="profit")


def test_the_same_bits_on_any_threads_after_pickling_and_from_a_session(save):
    fitted = RandomForestRegressor(5, max_depth=3, random_state=0).fit(ARRAY, ROWS.income)
    path = save(skl2onnx.convert_sklearn(fitted, initial_types=[("x", FloatTensorType([None, 3]))]))
    inputs = opened(path, features=NUMBERS)
    many = inputs.test.X.sample(20_000, replace=True, random_state=0)
    with threads.limited(1):
        alone = inputs.model.predict(many)
    with threads.limited(2):
        assert (pickle.loads(pickled(inputs.model)).predict(many) == alone).all()
    explained = audit.explain(runtime.InferenceSession(path), ROWS[NUMBERS][:6])
    np.testing.assert_allclose(explained.output, fitted.predict(ARRAY[:6]), **FLOAT32)


@pytest.mark.parametrize("module", ["onnx", "onnxruntime"])
def test_a_missing_package_names_the_extra(save, monkeypatch, module):
    path = save(two_outputs())
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=rf'needs {module},.*pip install "model-audit\[onnx\]"'):
        opened(path)
