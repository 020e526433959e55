import gzip
import hashlib
import pickle
import sys

import joblib
import numpy as np
import pytest
import sklearn
from model_zoo import NAMES, case

from audit.config.schema import ModelConfig
from audit.errors import InputError
from audit.models.adapting import adapt
from audit.models.files.loading import load_model


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.bin"


def load(path, **settings):
    return load_model(ModelConfig(path=path, **{"allow_pickle": True} | settings))


def assert_same_scores(estimator, name):
    rows, expected, found = case(name).rows, adapt(case(name).estimator), adapt(estimator)
    assert (found.route.name, found.units, found.task) == (expected.route.name, expected.units, expected.task)
    assert found.features == expected.features
    np.testing.assert_allclose(found.predict(rows), expected.predict(rows), rtol=0, atol=1e-6)
    np.testing.assert_allclose(found.output(rows), expected.output(rows), rtol=0, atol=1e-6)
    if found.route.name == "trees":
        members = found.route.rebuilt(rows).outputs.reshape(len(rows), -1, found.outputs)
        np.testing.assert_allclose(members.mean(axis=1), expected.output(rows), rtol=0, atol=5e-6)
    return found


class Touches:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("compress", [0, "zlib", "gzip", "bz2", "xz", "lzma"])
def test_joblib_files(path, compress):
    joblib.dump(case("forest-binary").estimator, path, compress=compress)
    loaded = load(path)
    assert (loaded.file, loaded.sha256) == ("model.bin", hashlib.sha256(path.read_bytes()).hexdigest())
    assert_same_scores(loaded.estimator, "forest-binary")


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_plain_pickles(path, protocol):
    path.write_bytes(pickle.dumps(case("linear-binary").estimator, protocol))
    assert_same_scores(load(path).estimator, "linear-binary")


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [({"allow_pickle": False}, "allow_pickle: true"), ({"sha256": "0" * 64}, "wasn't loaded")],
)
def test_a_refused_pickle_runs_nothing(path, settings, remedy):
    witness = path.with_name("ran")
    path.write_bytes(pickle.dumps(Touches(witness)))
    with pytest.raises(InputError, match=remedy):
        load(path, **settings)
    assert not witness.exists()
    load(path, sha256=hashlib.sha256(path.read_bytes()).hexdigest().upper())
    assert witness.exists()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_a_pickle_from_another_scikit_learn_is_refused_even_if_it_cannot_load(
    path, monkeypatch, pack, protocol
):
    monkeypatch.setattr("sklearn.base.__version__", "1.3.2")
    content = pickle.dumps(case("linear-binary").estimator, protocol)
    monkeypatch.undo()
    path.write_bytes(pack(content.replace(b"_logistic", b"_vanished")))
    with pytest.raises(InputError, match=r"scikit-learn 1\.3\.2.*fit the model again") as refusal:
        load(path)
    assert "pip install" not in str(refusal.value)


def test_another_patch_version_loads_quietly(path, monkeypatch, recwarn):
    estimator = case("linear-binary").estimator
    monkeypatch.setattr("sklearn.base.__version__", ".".join([*sklearn.__version__.split(".")[:2], "99"]))
    joblib.dump(estimator, path)
    monkeypatch.undo()
    assert_same_scores(load(path).estimator, "linear-binary")
    assert not recwarn.list


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (b"crisk_team.scorecards\nCard\n.", "'risk_team'.*model.code"),
        (b"c__main__\nCard\n.", "needs Card.*script or notebook"),
        (b"csklearn.vanished\nCard\n.", "version that saved"),
        (b"", "isn't a model file"),
        (b"a,b\n1,2\n", "isn't a model file"),
        (gzip.compress(b'{"learner": {}}'), "Only joblib's files may be compressed"),
        (pickle.dumps(list(range(99)))[:50], "may be damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_cannot_load_get_a_remedy(path, content, remedy):
    path.write_bytes(content)
    with pytest.raises(InputError, match=remedy):
        load(path)


@pytest.mark.parametrize("content", [b"clightgbm.basic\nBooster\n.", b"tree\nversion=v4\n"])
def test_a_missing_library_is_named(path, monkeypatch, content):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    monkeypatch.delitem(sys.modules, "lightgbm.basic", raising=False)
    path.write_bytes(content)
    with pytest.raises(InputError, match="pip install lightgbm"):
        load(path)


def test_absent_and_oversized_files(path, monkeypatch):
    with pytest.raises(InputError, match="Check the path"):
        load(path)
    with pytest.raises(InputError, match="isn't a file"):
        load(path.parent)
    monkeypatch.setattr("audit.models.files.folder.MAX_FILE_BYTES", 10)
    path.write_bytes(b"x" * 11)
    with pytest.raises(InputError, match="the limit for a model is 10"):
        load(path)


def save_own_file(name, folder, form):
    estimator, path = case(name).estimator, folder / f"model.{form}"
    if name.startswith("catboost"):
        estimator.save_model(str(path), format=form)
    elif name.startswith("lightgbm"):
        estimator.booster_.save_model(path)
    else:
        estimator.get_booster().save_model(path)
    return path


# XGBoost's files don't keep `missing`.
OWN_FILES = [
    (name, form)
    for library, forms in (("xgboost", ["json", "ubj"]), ("lightgbm", ["txt"]), ("catboost", ["cbm", "json"]))
    for form in forms
    for name in NAMES
    if name.startswith(library) and not name.startswith("xgboost_missing")
]


@pytest.mark.parametrize(("name", "form"), OWN_FILES)
def test_a_librarys_own_file_scores_as_its_wrapper(tmp_path, name, form, capfd):
    path = save_own_file(name, tmp_path, form).rename(tmp_path / "no extension")
    capfd.readouterr()
    model = assert_same_scores(load(path, allow_pickle=False).estimator, name)
    assert capfd.readouterr() == ("", "")
    if model.decide and "logitraw" not in name:
        rows = case(name).rows
        assert (model.decide(rows) == adapt(case(name).estimator).decide(rows)).all()


@pytest.mark.parametrize(
    ("name", "form"), [("xgboost-binary", "json"), ("lightgbm-binary", "txt"), ("catboost-binary", "cbm")]
)
def test_a_truncated_file_is_refused(tmp_path, name, form):
    path = save_own_file(name, tmp_path, form)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    with pytest.raises(InputError, match="may be damaged"):
        load(path)


def test_a_lightgbm_file_with_windows_line_ends(tmp_path):
    path = save_own_file("lightgbm-binary", tmp_path, "txt")
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert_same_scores(load(path).estimator, "lightgbm-binary")


@pytest.fixture
def skops():
    return pytest.importorskip("skops.io")


@pytest.mark.parametrize(
    "name",
    [
        *(
            f"{family}-binary"
            for family in ("forest", "histogram_categories", "xgboost", "lightgbm", "catboost")
        ),
        *(f"{family}-binary" for family in ("search", "calibrated", "stacked", "network")),
        "poisson-regression",
        "pipeline_target-regression",
    ],
)
def test_skops_files_need_no_trust_for_reviewed_types(skops, path, name):
    skops.dump(case(name).estimator, path)
    assert_same_scores(load(path, allow_pickle=False).estimator, name)


def test_other_types_in_a_skops_file_must_be_listed(skops, path):
    skops.dump(case("own_class-binary").estimator, path)
    with pytest.raises(InputError, match=r"model_zoo\.Scorecard.*model\.trusted"):
        load(path)
    assert_same_scores(load(path, trusted=["model_zoo.Scorecard"]).estimator, "own_class-binary")


def test_a_skops_file_from_another_scikit_learn_is_refused(skops, path, monkeypatch):
    estimator = case("forest-binary").estimator
    monkeypatch.setattr("sklearn.base.__version__", "1.3.2")
    skops.dump(estimator, path)
    monkeypatch.undo()
    with pytest.raises(InputError, match=r"scikit-learn 1\.3\.2"):
        load(path)


@pytest.mark.parametrize(("field", "value"), [("left_child", 10**6), ("right_child", 0), ("feature", 99)])
def test_a_skops_tree_that_points_outside_itself_is_refused(skops, path, field, value):
    estimator = pickle.loads(pickle.dumps(case("forest-binary").estimator))
    estimator.estimators_[2].tree_.__getstate__()["nodes"][field][0] = value
    skops.dump(estimator, path)
    with pytest.raises(InputError, match="points outside"):
        load(path)
