"""Other versions of the libraries, and formats that aren't supported."""

import bz2
import copy
import gzip
import pickle
import re
import sys

import joblib
import numpy as np
import pytest
from model_zoo import case

from audit.config.schema import ModelConfig
from audit.errors import InputError
from audit.models.adapting import adapt
from audit.models.files.loading import load_model


def load(path):
    return load_model(ModelConfig(path=path, allow_pickle=True)).estimator


def save(library, form, path):
    estimator = case(f"{library}-binary").estimator
    if form == "joblib":
        joblib.dump(estimator, path, compress=3)
    elif form == "skops":
        pytest.importorskip("skops.io").dump(estimator, path)
    elif library == "catboost":
        estimator.save_model(str(path), format=form)
    else:
        (estimator.booster_ if library == "lightgbm" else estimator.get_booster()).save_model(path)


OWN_FORMS = {"xgboost": ["json", "ubj"], "lightgbm": ["txt"], "catboost": ["cbm", "json"]}


@pytest.mark.parametrize(
    ("library", "form"),
    [(library, form) for library, own in OWN_FORMS.items() for form in [*own, "joblib", "skops"]],
)
def test_a_file_from_a_later_booster_is_refused(library, form, tmp_path, monkeypatch):
    path = tmp_path / f"model.{form}"
    save(library, form, path)
    assert adapt(load(path)).route.name == "trees"
    monkeypatch.setattr(f"{library}.__version__", "1.0.0")
    with pytest.raises(
        InputError, match=f'installed 1.0.0 may score it wrongly. Run: pip install "{library}>='
    ):
        load(path)


@pytest.mark.parametrize(("saved", "wanted"), [("99.1.2", "==99.1.2"), ("99.1.dev0", "==99.1.*")])
def test_the_remedy_is_a_version_that_can_be_installed(saved, wanted, tmp_path, monkeypatch):
    estimator = case("linear-binary").estimator
    monkeypatch.setattr("sklearn.base.__version__", saved)
    joblib.dump(estimator, tmp_path / "model")
    monkeypatch.undo()
    with pytest.raises(InputError, match=re.escape(wanted)):
        load(tmp_path / "model")


@pytest.mark.parametrize("mark", [b"binf", b""])
def test_xgboosts_old_binary_format_is_named(mark, tmp_path):
    pytest.importorskip("xgboost", minversion="3.1")
    names = b"".join(len(name).to_bytes(8, "little") + name for name in (b"binary:logistic", b"gbtree"))
    (tmp_path / "model").write_bytes(mark + b"\0\0\0?" + bytes(132) + names + bytes(200))
    with pytest.raises(InputError, match="old binary format"):
        load(tmp_path / "model")


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b'<?xml version="1.0"?>\n<PMML version="4.4">', "PMML"),
        (b"\x89HDF\r\n\x1a\n", "HDF5"),
        (gzip.compress(b"X\n\0\0\0\x03\0\x04"), "R file"),
        (bz2.compress(b"RDX3\nX\n\0\0\0\x03"), "R file"),
        (b"PK\x03\x04" + bytes(26) + b"archive/data.pkl", "PyTorch"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_named(content, name, tmp_path):
    (tmp_path / "model").write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*isn't supported"):
        load(tmp_path / "model")


def test_a_pickle_that_mentions_another_format_loads(tmp_path):
    (tmp_path / "model").write_bytes(pickle.dumps("<PMML>\nflavors:"))
    assert load(tmp_path / "model") == "<PMML>\nflavors:"


def hide_from_the_audit(monkeypatch, estimator, attribute):
    """As a rename does: the library's own code still finds it."""
    kind = type(estimator)
    usual = kind.__getattribute__

    def getattribute(self, name):
        if name == attribute and sys._getframe(1).f_globals["__name__"].startswith("audit."):
            raise AttributeError(name)
        return usual(self, name)

    monkeypatch.setattr(kind, "__getattribute__", getattribute)


@pytest.mark.parametrize(
    "attribute", ["_predictors", "_baseline_prediction", "_preprocess_X", "_preprocessor"]
)
def test_histogram_boosting_falls_back_and_says_why(attribute, monkeypatch):
    zoo = case("histogram_categories-binary")
    hide_from_the_audit(monkeypatch, zoo.estimator, attribute)
    model = adapt(zoo.estimator)
    assert (model.route.name, model.units, attribute in model.why_opaque) == ("agnostic", "probability", True)
    np.testing.assert_array_equal(model.output(zoo.rows)[:, 0], zoo.estimator.predict_proba(zoo.X)[:, 1])


@pytest.mark.parametrize(
    ("name", "attribute"),
    [
        ("boosting-multiclass", "_loss"),
        ("boosting-multiclass", "_raw_predict_init"),
        ("histogram_poisson-regression", "_raw_predict"),
        ("poisson-regression", "_base_loss"),
        ("poisson-regression", "_linear_predictor"),
        ("catboost_poisson-regression", "_object"),
        ("lightgbm-binary", "_other_params"),
        ("xgboost-binary", "_Booster"),
    ],
)
def test_other_models_need_no_private_name(name, attribute, monkeypatch):
    zoo = case(name)
    expected = adapt(zoo.estimator).output(zoo.rows)
    hide_from_the_audit(monkeypatch, getattr(zoo.estimator, "_final_estimator", zoo.estimator), attribute)
    model = adapt(zoo.estimator)
    assert (model.route.name, model.units) == (zoo.route, zoo.units)
    np.testing.assert_array_equal(model.output(zoo.rows), expected)


def test_the_users_lightgbm_keeps_its_settings():
    estimator = case("lightgbm-binary").estimator
    before = copy.deepcopy(estimator.get_params())
    adapt(estimator)
    assert estimator.get_params() == before


@pytest.mark.parametrize("error", [EOFError, ValueError])
def test_the_audits_own_error_is_no_reason_to_fall_back(error, monkeypatch):
    def broken(*_):
        raise error

    zoo = case("forest-binary")
    model = adapt(zoo.estimator)
    monkeypatch.setattr("audit.models.routes.shap_reference._for_shap", broken)
    with pytest.raises(error):
        model.route.reference(zoo.rows[:3], 0, zoo.rows[:9])
    monkeypatch.setattr("audit.models.routes.choosing.flatten", broken)
    with pytest.raises(error):
        adapt(zoo.estimator)
