"""model.code, model.key, and plain functions."""

import hashlib
import importlib
import pickle
import shutil
import sys

import joblib
import numpy as np
import pytest
from arriving import ARRAY, LABELS, NUMBERS, QUICK, ROWS, card_project, opened, scores, write_config
from command_line import call, contents, stored
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import LabelEncoder, StandardScaler

import audit
from audit.config.reader import read_config
from audit.data.inputs import load_inputs
from audit.errors import InputError
from audit.models.own_code import pickled
from audit.runs.starter import write_starter


def test_two_models_keep_their_own_modules_and_the_users_stay(tmp_path, monkeypatch):
    (tmp_path / "features.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "features", None)
    del sys.modules["features"]
    mine = importlib.import_module("features")
    first, second = (
        opened(**card_project(tmp_path / "a", 2, "income")),
        opened(**card_project(tmp_path / "b", 3, "age")),
    )
    for _ in range(2):
        assert (scores(first) == 2 * ROWS.income).all() and (scores(second) == 3 * ROWS.age).all()
    assert sys.modules["features"] is mine and "risk" not in sys.modules
    assert not list(tmp_path.glob("[ab]/**/__pycache__"))


def test_the_code_travels_with_a_pickled_model(tmp_path):
    inputs = opened(**card_project(tmp_path / "a", 2, "income"))
    content = pickled(inputs.model)
    shutil.rmtree(tmp_path / "a")
    assert (pickle.loads(content).predict(inputs.test.X)[:, 0] == 2 * ROWS.income).all()


def test_code_needs_allow_pickle_and_a_folder(tmp_path):
    keys = card_project(tmp_path, 2, "income")
    with pytest.raises(InputError, match=r"model\.code is run.*allow_pickle: true"):
        opened(**keys | {"allow_pickle": False})
    with pytest.raises(InputError, match="isn't a folder"):
        opened(**keys | {"code": tmp_path / "src/features.py"})
    with pytest.raises(InputError, match=r"'risk'.*model\.code"):
        opened(**keys | {"code": None})


def test_imported_modules_are_hashed_and_a_replay_notices_a_change(tmp_path):
    card_project(tmp_path, -2, "income")
    model = {"path": "card.pkl", "code": "src", "allow_pickle": True, "task": "regression"}
    config, sources = write_config(tmp_path, model, features=NUMBERS), contents(tmp_path / "src")
    assert call("run", config, "--out", tmp_path / "run").status == 0
    del sources["train.py"]
    recorded = stored(tmp_path / "run", "manifest.json")["inputs"]["code"]
    assert recorded["files"] == {name: hashlib.sha256(text).hexdigest() for name, text in sources.items()}
    assert recorded["file"] == "src" and str(tmp_path) not in (tmp_path / "run/results.json").read_text()

    (tmp_path / "src/risk/units.py").write_text("WEIGHT = -2.0")
    ended = call("verify", tmp_path / "run", "--replay", config)
    assert ended.status == 1 and "These files differ: risk/units.py." in ended.out + ended.err
    config.write_text(config.read_text() + "baseline: run\n")
    assert "model's code" in audit.run(config, tmp_path / "next").comparison.summary


def test_init_keeps_only_the_columns_that_the_model_needs(tmp_path):
    card_project(tmp_path, 2, "income")
    rows = ROWS.drop(columns="late").assign(loss=ROWS.income * 2 + 1)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    ended = call(
        "init", "card.pkl", "rows.csv", "--allow-pickle", "--code", "src", "--target", "loss", cwd=tmp_path
    )
    assert ended.status == 0, ended.err
    inputs = load_inputs(read_config(tmp_path / "audit.yaml"))
    assert inputs.model.names == ["age", "income"] and (scores(inputs) == 2 * ROWS.income).all()


@pytest.fixture(scope="module")
def parts():
    scaler = StandardScaler().fit(X := ARRAY.astype(float).round(2))
    model = LogisticRegression().fit(scaler.transform(X), ROWS.late)
    return {
        "scaler": scaler,
        "model": model,
        "columns": NUMBERS,
        "labels": LabelEncoder().fit(LABELS),
        "auc": 0.7,
    }


def test_a_dictionary(parts, tmp_path):
    joblib.dump(parts | {"old": parts["model"]}, path := tmp_path / "all.pkl")
    X, model = ROWS[NUMBERS].to_numpy(), parts["model"]

    def scored(key):
        return scores(opened(path, features=NUMBERS, allow_pickle=True, key=key))

    refusals = {
        None: r"model\.key\. Candidates: 'model' and 'old'\.",
        "modle": "nearest is 'model'",
        "model": r"also holds 'scaler',.*model\.key: \[scaler, model\]",
        ("auc", "model"): "'auc' has no transform",
        ("auc",): "neither predict nor predict_proba",
    }
    for key, message in refusals.items():
        with pytest.raises(InputError, match=message):
            scored(key)
    np.testing.assert_allclose(scored(["model"]), model.predict_proba(X)[:, 1])
    np.testing.assert_allclose(
        scored(["scaler", "model"]), model.predict_proba(parts["scaler"].transform(X))[:, 1]
    )
    joblib.dump(model, path)
    with pytest.raises(InputError, match="holds no dictionary"):
        scored("model")


def test_init_finds_the_model_and_its_features_in_a_dictionary(parts, tmp_path):
    joblib.dump({key: part for key, part in parts.items() if key != "scaler"}, tmp_path / "all.pkl")
    ROWS.to_csv(tmp_path / "rows.csv", index=False)
    write_starter(tmp_path / "all.pkl", tmp_path / "rows.csv", allow_pickle=True, out=tmp_path / "a.yaml")
    config = read_config(tmp_path / "a.yaml").config
    assert (config.model.key, config.data.features, config.data.target) == ("model", NUMBERS, "late")


def risk(rows):
    return 1 / (1 + np.exp(rows["income"] - rows["debt.ratio"]))


def test_a_plain_function(tmp_path):
    config = QUICK | {"model": {"task": "binary"}, "data": {"target": "late", "features": NUMBERS}}
    results = audit.run(config, tmp_path / "run", model=risk, data=ROWS)
    assert (results.model.description, results.model.probabilistic) == ("Python function risk", True)

    X = ROWS[NUMBERS][:20]
    explained = audit.explain(lambda rows: 2 * rows["income"] - rows["age"], X)
    np.testing.assert_allclose(explained.values, (X - X.mean()) * [2, 0, -1], atol=1e-9)
    by_position = audit.explain(lambda values: values[:, 0], X)
    np.testing.assert_allclose(by_position.output, X.income)
    with pytest.raises(InputError, match="one answer for each row"):
        audit.explain(lambda rows: rows["income"].sum(), X)
