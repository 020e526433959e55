import re

import joblib
import numpy as np
import pandas as pd
import pytest
from command_line import call
from data_files import loan_model, loans
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, r2_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from small_audits import FEATURES, population

import audit
from audit.config.reader import read_config
from audit.data.inputs import load_inputs
from audit.data.patterns import propose_patterns
from audit.errors import InputError
from audit.runs.starter import write_starter


def start(folder, model, data, **options):
    joblib.dump(model, folder / "m.joblib")
    if isinstance(data, pd.DataFrame):
        data.to_csv(folder / "rows.csv", index=False)
        data = folder / "rows.csv"
    out = folder / "configs" / "audit.yaml"
    return write_starter(folder / "m.joblib", data, **{"allow_pickle": True, "out": out} | options), out


def test_guesses_are_returned_and_written(tmp_path):
    guesses, out = start(tmp_path, loan_model(), loans())
    inputs = load_inputs(read_config(out))
    assert (inputs.config.data.id, inputs.config.data.target) == (["id"], "default")
    assert inputs.model.classes[inputs.positive] == "yes"
    written = " ".join(out.read_text().replace("#", "").split())
    assert len(guesses) == 3
    assert all(f"Guess: {guess}" in written for guess in guesses)
    assert "path: ../m.joblib" in written


def test_no_target_is_guessed_among_several(tmp_path):
    guesses, out = start(tmp_path, loan_model(), loans().assign(approved="yes"))
    assert read_config(out).config.data.target is None
    assert any("No column was taken" in guess for guess in guesses)


def test_awkward_names_and_a_model_without_any(tmp_path):
    names = ["010", "no", "a: b #c", "{x} (1", "{x} (2", "null", "it's"]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 7)), columns=names)
    _, out = start(tmp_path, LinearRegression().fit(frame.to_numpy()[:, :-1], frame["it's"]), frame)
    inputs = load_inputs(read_config(out))
    assert (inputs.model.names, inputs.config.data.target) == (names[:-1], "it's")
    assert inputs.patterns.members["{x} ("] == ["{x} (1", "{x} (2"]


def test_nothing_is_overwritten_or_written_on_failure(tmp_path):
    with pytest.raises(InputError, match="add --allow-pickle"):
        start(tmp_path, loan_model(), loans(), allow_pickle=False)
    with pytest.raises(InputError, match=r"^--target: .*nearest is 'default'"):
        start(tmp_path, loan_model(), loans(), target="defualt")
    assert not (tmp_path / "configs").exists()
    _, out = start(tmp_path, loan_model(), loans())
    out.write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        start(tmp_path, loan_model(), loans())
    assert out.read_text() == "mine"


def test_proposed_patterns():
    features = ["PAY_0", "PAY_2", "PAY_AMT1", "PAY_AMT2", "mean radius", "mean area", "AGE"]
    assert propose_patterns(features) == {"PAY": r"^PAY_\d+$", "PAY_AMT": r"^PAY_AMT\d+$", "mean": "^mean "}
    assert propose_patterns(["x0", "x1"]) == {}


def init_then_run(folder, model, data, target):
    folder.mkdir()
    _, out = start(folder, model, data, target=target)
    out.write_text(out.read_text() + "report: {formats: [html]}\nimportance: {repeats: 2}\n")
    results = audit.run(out, out=folder / "run")
    assert results.status == "pass"
    assert (folder / "run" / "report.html").stat().st_size
    return results


def small_forest(kind, X, y):
    text = make_column_selector(dtype_exclude="number")
    steps = make_column_transformer((OneHotEncoder(sparse_output=False), text), remainder="passthrough")
    return make_pipeline(steps, kind(4, max_depth=4, random_state=0)).fit(X, y)


@pytest.mark.parametrize(
    ("file", "separator", "target", "measure"),
    [
        ("california.csv", ",", "MedHouseVal", "r2"),
        ("german_credit_readable.csv", ",", "default", "roc_auc"),
        ("bank-additional.csv", ";", "y", "roc_auc"),
        ("winequality-white.csv", ";", "quality", "accuracy"),
        ("penguins.csv", ",", "species", "accuracy"),
    ],
)
def test_init_then_run_on_public_data(tmp_path, public_data, file, separator, target, measure):
    X = pd.read_csv(public_data / file, sep=separator)
    y = X.pop(target)
    model = small_forest(RandomForestRegressor if measure == "r2" else RandomForestClassifier, X, y)
    results = init_then_run(tmp_path / "audit", model, public_data / file, None)
    if measure == "roc_auc":
        expected = roc_auc_score(y, model.predict_proba(X)[:, 1].round(12))
    else:
        expected = {"r2": r2_score, "accuracy": accuracy_score}[measure](y, model.predict(X))
    assert (results.data.target, results.data.test.rows_used) == (target, len(X))
    assert results.performance[measure].value == pytest.approx(expected, abs=1e-12)


def test_the_three_taiwan_files_give_equal_numbers(tmp_path, public_data):
    X = pd.read_csv(public_data / "taiwan_default.csv", index_col="ID")
    y = X.pop("default_payment_next_month")
    model = RandomForestClassifier(4, max_depth=4, random_state=0).fit(X, y)
    first, *others = (
        init_then_run(tmp_path / file, model, public_data / file, y.name).model_dump(
            include={"importance", "dependence", "examples", "performance", "patterns"}
        )
        for file in ("taiwan_default.csv", "taiwan_default_export.csv", "taiwan_default.xlsx")
    )
    assert others == [first, first]
    assert len(first["patterns"]["members"]["BILL_AMT"]) == 6
    expected = roc_auc_score(y, model.predict_proba(X)[:, 1].round(12))
    assert first["performance"]["roc_auc"]["value"] == pytest.approx(expected, abs=1e-12)


def test_scores_alone(tmp_path):
    rows = loans()
    rows.assign(pd=np.where(rows["default"] == "yes", 0.7, 0.2)).to_csv(tmp_path / "rows.csv", index=False)
    assert call("init", "rows.csv", cwd=tmp_path).status == 2
    assert call("init", "rows.csv", "--score", "pd", "--target", "default", cwd=tmp_path).status == 0
    config = read_config(tmp_path / "audit.yaml").config
    assert (config.model.path, config.model.positive_class, config.data.features) == (None, "yes", None)
    assert "# features: [" in (tmp_path / "audit.yaml").read_text()
    assert call("validate", tmp_path / "audit.yaml").status == 0


def test_a_vendors_points_keep_their_direction_for_rows_without_labels(tmp_path):
    points = np.arange(400, 800)
    rows = pd.DataFrame({"points": points, "bad": (points % 7 + points / 50 < 13).astype(int)})
    rows.to_csv(tmp_path / "rows.csv", index=False)
    assert call("init", "rows.csv", "--score", "points", "--target", "bad", cwd=tmp_path).status == 0
    text = (tmp_path / "audit.yaml").read_text()
    assert "\n  scores: falling_points" in text and "# threshold: 533 " in text and "# adverse: low" in text
    rows.assign(bad=None).to_csv(tmp_path / "rows.csv", index=False)
    assert call("validate", tmp_path / "audit.yaml").status == 0
    unlabelled = call("init", "rows.csv", "--score", "points", "--out", "other.yaml", cwd=tmp_path)
    assert "set model.scores" in unlabelled.out


def test_a_model_that_needs_an_exposure_names_the_option(tmp_path):
    formulas = pytest.importorskip("statsmodels.formula.api")
    rows = pd.DataFrame({"age": np.arange(20.0), "years": 0.5, "claims": np.arange(20) % 3})
    model = formulas.poisson("claims ~ age", rows, exposure=rows.years).fit(disp=0)
    with pytest.raises(InputError, match="Set --exposure to the column"):
        start(tmp_path, model, rows, target="claims")


def uncommented(out, *keys):
    """The config with the hints for these keys taken up."""
    out.write_text(re.sub(rf"# ({'|'.join(keys)}):", r"\1:", out.read_text()))
    return load_inputs(read_config(out))


def test_the_hints_name_the_users_own_columns_and_training_file(tmp_path):
    rows = loans().assign(Gender="F", MARITAL_STATUS="single", account_age=1)
    for name in ("cards_test.csv", "cards_train.csv"):
        rows.to_csv(tmp_path / name, index=False)
    _, out = start(tmp_path, loan_model(), tmp_path / "cards_test.csv")
    inputs = uncommented(out, "train", "protected", "grades")
    assert inputs.train.source.file == "cards_train.csv"
    assert inputs.config.protected == ["sex", "Gender", "MARITAL_STATUS"]


def test_a_scorecards_hints_are_in_its_points(tmp_path):
    optbinning, rows = pytest.importorskip("optbinning"), population()
    steps, scale = optbinning.BinningProcess(FEATURES, max_n_prebins=4), {"min": 300, "max": 850}
    card = optbinning.Scorecard(steps, LogisticRegression(), "min_max", scale).fit(rows[FEATURES], rows.y)
    _, out = start(tmp_path, card, rows)
    config, points = uncommented(out, "threshold", "adverse", "grades").config, card.score(rows[FEATURES])
    assert config.model.adverse == "low"
    assert (points < config.model.threshold).mean() == pytest.approx(1 / 3, abs=0.03)
    assert config.grades.highest["A"] == np.ceil(points.max())
