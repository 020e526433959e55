"""Folders that MLflow itself wrote, and a registry in a local database."""

import hashlib
import importlib
import os
import pickle
import shutil
import sys
import warnings
from contextlib import chdir
from importlib.util import find_spec

import joblib
import numpy as np
import pandas as pd
import pytest
import yaml
from arriving import ARRAY, NUMBERS, ROWS, opened, scores, write_config
from command_line import call, contents, stored
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import audit
from audit.config.reader import read_config
from audit.data.inputs import load_inputs
from audit.errors import InputError
from audit.models.own_code import pickled
from audit.runs.starter import write_starter

mlflow = pytest.importorskip("mlflow")
pytestmark = pytest.mark.filterwarnings("ignore")

X = ROWS[NUMBERS]
FOREST = RandomForestClassifier(3, max_depth=3, random_state=0).fit(ARRAY, ROWS.late)
EXPECTED = FOREST.predict_proba(ARRAY)[:, 1]
# Listing them spares MLflow a process that would work them out.
SAVING = {"pip_requirements": ["pandas==1.0.5"]}
SCRIPT = """
import joblib, mlflow, pandas as pd

class Scorer(mlflow.pyfunc.PythonModel):
    def load_context(self, context):
        self.forest = joblib.load(context.artifacts["forest"])
        open(context.artifacts["forest"] + ".log", "w").close()

    def predict(self, context, model_input, params=None):
        from team_rules import capped
        risk = capped(self.forest.predict_proba(model_input.to_numpy("float32"))[:, 1])
        return pd.DataFrame({"risk": risk, "band": model_input["age"].map("{:d}".format)})

mlflow.models.set_model(Scorer())
"""


def signature():
    with warnings.catch_warnings(action="ignore"):
        return mlflow.models.infer_signature(X.astype({"income": np.float32}))


def fit(flavour):
    """A model without names where the library allows it, and its own scores."""
    if flavour == "statsmodels":
        fitted = pytest.importorskip("statsmodels.formula.api").logit("late ~ income + age", ROWS).fit(disp=0)
        return fitted, fitted.predict(ROWS)
    if flavour == "onnx":
        pytest.importorskip("onnxruntime")
        return pytest.importorskip("skl2onnx").to_onnx(FOREST, ARRAY[:1]), EXPECTED
    if flavour == "sklearn":
        return FOREST, EXPECTED
    library = pytest.importorskip(flavour)
    make = {
        "xgboost": lambda: library.XGBClassifier(n_estimators=3),
        "lightgbm": lambda: library.LGBMClassifier(n_estimators=3, verbosity=-1),
        "catboost": lambda: library.CatBoostClassifier(3, verbose=0, allow_writing_files=False),
    }
    fitted = make[flavour]().fit(X.to_numpy(), ROWS.late)
    return fitted.booster_ if flavour == "lightgbm" else fitted, fitted.predict_proba(X.to_numpy())[:, 1]


@pytest.fixture(scope="module")
def forest_folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("mlflow") / "forest"
    mlflow.sklearn.save_model(
        FOREST, path, serialization_format="cloudpickle", signature=signature(), **SAVING
    )
    return path


@pytest.fixture(scope="module")
def pyfunc_folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("pyfunc")
    (root / "scorer.py").write_text(SCRIPT)
    (root / "team_rules.py").write_text("def capped(risk): return risk.clip(max=0.6)")
    joblib.dump(FOREST, root / "forest.joblib")
    mlflow.pyfunc.save_model(
        root / "model",
        python_model=str(root / "scorer.py"),
        artifacts={"forest": str(root / "forest.joblib")},
        code_paths=[str(root / "team_rules.py")],
        signature=signature(),
        **SAVING,
    )
    return root / "model"


def edited(folder, to, change):
    shutil.copytree(folder, to)
    description = yaml.safe_load((to / "MLmodel").read_text())
    change(description["flavors"])
    (to / "MLmodel").write_text(yaml.safe_dump(description))
    return to


@pytest.mark.parametrize(
    ("flavour", "form", "runs_code"),
    [
        ("sklearn", "pickle", True),
        ("sklearn", "cloudpickle", True),
        ("sklearn", "skops", False),
        ("xgboost", None, False),
        ("lightgbm", None, False),
        ("catboost", None, False),
        ("statsmodels", None, True),
        ("onnx", None, False),
    ],
)
def test_native_flavours_load_without_mlflow(tmp_path, monkeypatch, flavour, form, runs_code):
    fitted, expected = fit(flavour)
    options = {"serialization_format": form} if form else {}
    if form == "skops":
        if form not in mlflow.sklearn.SUPPORTED_SERIALIZATION_FORMATS or not find_spec("skops"):
            pytest.skip("needs skops, and an MLflow that writes it")
        options["skops_trusted_types"] = ["sklearn.tree._tree.Tree"]
    saver = importlib.import_module(f"mlflow.{flavour}")
    saver.save_model(fitted, str(tmp_path / "m"), signature=signature(), **options, **SAVING)
    monkeypatch.setitem(sys.modules, "mlflow", None)
    if runs_code:
        with pytest.raises(InputError, match="allow_pickle: true"):
            opened(tmp_path / "m")
    inputs = opened(tmp_path / "m", allow_pickle=runs_code)
    assert inputs.model.names == (["income", "age"] if flavour == "statsmodels" else NUMBERS)
    assert (inputs.model.route.name == "trees") == (flavour not in ("statsmodels", "onnx"))
    np.testing.assert_allclose(scores(inputs), expected, rtol=0, atol=1e-6)


def test_a_folder_is_recorded_pinned_and_replayed(forest_folder, tmp_path):
    folder = shutil.copytree(forest_folder, tmp_path / "forest")
    hashes = {
        name: hashlib.sha256((folder / name).read_bytes()).hexdigest()
        for name in ("MLmodel", "model.pkl", "requirements.txt")
    }
    whole = hashlib.sha256("".join(f"{each}  {name}\n" for name, each in hashes.items()).encode()).hexdigest()
    config = write_config(tmp_path, {"path": "forest", "allow_pickle": True, "sha256": whole})
    ended = call("run", config, "--out", tmp_path / "run")
    assert ended.status == 0, ended.err
    recorded = stored(tmp_path / "run", "manifest.json")["inputs"]["model"]
    assert recorded == {"file": "forest", "sha256": whole, "files": hashes}
    for shown in (ended.err, (tmp_path / "run/report.html").read_text()):
        assert f"pandas 1.0.5 (here {pd.__version__})" in " ".join(shown.split())

    (folder / "requirements.txt").write_text("")
    assert "wasn't loaded" in call("validate", config).err
    write_config(tmp_path, {"path": "forest", "allow_pickle": True})
    ended = call("verify", tmp_path / "run", "--replay", config)
    assert ended.status == 1
    assert "These files differ: requirements.txt." in ended.out + ended.err


def test_a_pipeline_with_its_code(tmp_path, monkeypatch):
    (tmp_path / "team_steps.py").write_text("def doubled(rows): return rows * 2")
    with monkeypatch.context() as patched:
        patched.syspath_prepend(tmp_path)
        step = FunctionTransformer(importlib.import_module("team_steps").doubled)
        fitted = make_pipeline(step, LogisticRegression()).fit(X, ROWS.late)
        code = [str(tmp_path / "team_steps.py")]
        mlflow.sklearn.save_model(
            fitted, tmp_path / "m", serialization_format="pickle", code_paths=code, **SAVING
        )
        del sys.modules["team_steps"]
    before = contents(tmp_path / "m")
    inputs = opened(tmp_path / "m", allow_pickle=True)
    np.testing.assert_allclose(scores(inputs), fitted.predict_proba(X)[:, 1])
    assert "code/team_steps.py" in inputs.loaded.origin().files
    assert contents(tmp_path / "m") == before and "team_steps" not in sys.modules


def test_pyfunc(pyfunc_folder, tmp_path, monkeypatch):
    before, path = contents(pyfunc_folder), list(sys.path)
    ROWS.to_csv(tmp_path / "rows.csv", index=False)
    start = {
        "model": pyfunc_folder,
        "data": tmp_path / "rows.csv",
        "out": tmp_path / "a.yaml",
        "target": "late",
    }
    with pytest.raises(InputError, match=r"runs its code.*add --allow-pickle"):
        write_starter(**start)
    with pytest.raises(InputError, match=r"'risk' and 'band'.*--output"):
        write_starter(**start, allow_pickle=True)
    write_starter(**start, allow_pickle=True, output="risk")
    inputs = load_inputs(read_config(tmp_path / "a.yaml"))
    assert (inputs.model.task, inputs.model.names) == ("binary", NUMBERS)
    assert set(inputs.loaded.origin().files) == set(before)
    for model in (inputs.model, pickle.loads(pickled(inputs.model))):
        assert (model.predict(inputs.test.X)[:, 0] == EXPECTED.clip(max=0.6)).all()
    assert contents(pyfunc_folder) == before and sys.path == path

    monkeypatch.setitem(sys.modules, "mlflow", None)
    with pytest.raises(InputError, match=r'pip install "model-audit\[mlflow\]"'):
        opened(pyfunc_folder, allow_pickle=True)


def test_a_model_that_mlflow_loaded_in_python(tmp_path):
    fitted = RandomForestClassifier(2, max_depth=2, random_state=0).fit(X, ROWS.late)
    mlflow.sklearn.save_model(fitted, tmp_path / "m", serialization_format="pickle", **SAVING)
    explained = audit.explain(mlflow.pyfunc.load_model(str(tmp_path / "m")), ROWS[:5])
    np.testing.assert_allclose(explained.output, fitted.predict_proba(X[:5])[:, 1])


def test_files_must_lie_inside_the_folder(forest_folder, pyfunc_folder, tmp_path):
    shutil.copy(forest_folder / "model.pkl", tmp_path)
    changes = [
        (forest_folder, lambda flavours: flavours["sklearn"].update(pickled_model="../model.pkl")),
        (
            forest_folder,
            lambda flavours: flavours["sklearn"].update(pickled_model=str(tmp_path / "model.pkl")),
        ),
        (forest_folder, lambda flavours: flavours["sklearn"].update(code="..")),
        (
            pyfunc_folder,
            lambda all: all["python_function"]["artifacts"]["forest"].update(path="../model.pkl"),
        ),
    ]
    folders = [edited(folder, tmp_path / str(at), change) for at, (folder, change) in enumerate(changes)]
    linked = shutil.copytree(forest_folder, tmp_path / "linked", ignore=shutil.ignore_patterns("model.pkl"))
    (linked / "model.pkl").symlink_to(tmp_path / "model.pkl")
    for folder in [*folders, linked]:
        with pytest.raises(InputError, match="outside its folder"):
            opened(folder, allow_pickle=True)


def test_bytecode_from_another_python_is_refused(forest_folder, tmp_path):
    def older(flavours):
        flavours["python_function"]["python_version"] = "3.9.1"

    plain = opened(edited(forest_folder, tmp_path / "plain", older), allow_pickle=True)
    assert any(each.startswith("python 3.9.1") for each in plain.loaded.other_versions)
    fitted = make_pipeline(FunctionTransformer(lambda rows: rows), LogisticRegression()).fit(X, ROWS.late)
    mlflow.sklearn.save_model(fitted, tmp_path / "m", serialization_format="cloudpickle", **SAVING)
    with pytest.raises(InputError, match=r"Audit it with Python 3\.9"):
        opened(edited(tmp_path / "m", tmp_path / "lambda", older), allow_pickle=True)


def test_near_misses_of_the_path(forest_folder):
    with pytest.raises(InputError, match="one in its folder 'forest'"):
        opened(forest_folder.parent)
    with pytest.raises(InputError, match="the folder that holds it"):
        opened(forest_folder / "MLmodel")


@pytest.fixture
def working_folder(tmp_path, monkeypatch):
    for name in ("MLFLOW_TRACKING_URI", "MLFLOW_REGISTRY_URI"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


def test_no_registry_is_made_up_and_telemetry_is_off(working_folder, monkeypatch):
    for name in ("MLFLOW_DISABLE_TELEMETRY", "ORT_DISABLE_TELEMETRY"):
        monkeypatch.delenv(name)
    with pytest.raises(InputError, match="Set MLFLOW_TRACKING_URI"):
        opened("models:/credit/1")
    assert not list(working_folder.iterdir())
    assert (os.environ["MLFLOW_DISABLE_TELEMETRY"], os.environ["ORT_DISABLE_TELEMETRY"]) == ("true", "1")


@pytest.mark.slow
def test_a_registry(forest_folder, tmp_path, working_folder, monkeypatch):
    pytest.importorskip("alembic")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path / 'registry.db'}")
    retrained = LogisticRegression().fit(X, ROWS.late)
    with chdir(tmp_path):
        client = mlflow.MlflowClient()
        client.create_registered_model("credit")
        client.create_model_version("credit", forest_folder.as_uri())
        with mlflow.start_run():
            options = {"serialization_format": "pickle", "registered_model_name": "credit", **SAVING}
            mlflow.sklearn.log_model(retrained, "model", **options)
    client.set_registered_model_alias("credit", "champion", "1")
    before = contents(forest_folder)

    config = write_config(tmp_path / "project", {"path": "models:/credit@champion", "allow_pickle": True})
    assert call("run", config, "--out", tmp_path / "run").status == 0
    recorded = stored(tmp_path / "run")["model"]
    assert recorded["file"] == "models:/credit/1"
    assert recorded["sha256"] == opened(forest_folder, allow_pickle=True).loaded.sha256
    assert "models:/credit@champion was models:/credit/1" in (tmp_path / "run/report.html").read_text()

    client.set_registered_model_alias("credit", "champion", "2")
    ended = call("verify", tmp_path / "run", "--replay", tmp_path / "project/audit.yaml")
    assert ended.status == 0, ended.out + ended.err
    for uri in ("models:/credit@champion", "models:/credit/2", "models:/credit/latest"):
        inputs = opened(uri, allow_pickle=True)
        assert inputs.loaded.file == "models:/credit/2"
        np.testing.assert_allclose(scores(inputs), retrained.predict_proba(X)[:, 1])
    for uri in ("models:/credit@nobody", "models:/credit/3", "models:/credit", "models:/credit/Staging"):
        with pytest.raises(InputError, match=r"can't be fetched|names no version"):
            opened(uri, allow_pickle=True)
    arguments = [
        "models:/credit/1",
        config.with_name("rows.csv"),
        "--allow-pickle",
        "--out",
        tmp_path / "b.yaml",
    ]
    assert call("init", *arguments).status == 0
    assert "path: 'models:/credit/1'" in (tmp_path / "b.yaml").read_text()
    assert not list(working_folder.iterdir()) and contents(forest_folder) == before


def test_a_pyfunc_gets_dates_booleans_and_optional_codes_as_its_signature_has_them(tmp_path):
    def score(model_input):
        rows = model_input
        return rows["opened"].dt.month * rows["owner"] + rows["branch"].map({"01": 0.5, "02": 1}).fillna(9)

    rows = pd.DataFrame(
        {
            "opened": pd.date_range("2026-01-01", periods=len(ROWS)),
            "owner": ROWS.age > 40,
            "branch": ROWS.branch.astype(object).mask(ROWS.age > 60),
        }
    )
    mlflow.pyfunc.save_model(
        tmp_path / "m", python_model=score, signature=mlflow.models.infer_signature(rows), **SAVING
    )
    rows.to_csv(tmp_path / "rows.csv", index=False)
    assert (scores(opened(tmp_path / "m", tmp_path / "rows.csv", allow_pickle=True)) == score(rows)).all()
