from pathlib import Path
from unittest import mock
from urllib.error import URLError

import numpy as np
import pandas as pd
import pytest
import yaml
from command_line import HTML_ONLY, call, finish, start, stored
from pypdf import PdfReader
from report_samples import pdf_pages
from sklearn import datasets
from sklearn.ensemble import RandomForestRegressor
from sklearn.utils import Bunch

from audit.runs.demos import CREDIT, DEMOS, HOUSING

CONFIGS = Path(__file__).parents[2] / "configs"
# Beside other tests, the threads of histogram boosting spend their time waiting for each other.
ONE_THREAD = ("--jobs", 1)


def made_up_housing():
    rows = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (160, 8)), columns=HOUSING)
    return Bunch(frame=rows.assign(MedHouseVal=rows.MedInc / 2))


def made_up_credit():
    """As OpenML serves it: columns x1 to x23, and a category of text for the target."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.integers(0, 4, (2000, 23)), columns=[f"x{n}" for n in range(1, 24)])
    rows = rows.assign(x1=rows.x1 + 1, x2=random.integers(1, 3, 2000), x5=random.integers(20, 75, 2000))
    return Bunch(data=rows, target=(rows.x6 > 2).astype(int).astype(str).astype("category"))


def assert_whole(folder, name):
    assert {path.name for path in folder.iterdir()} == {
        f"{name}.yaml",
        "model.joblib",
        "test.csv",
        "train.csv",
        "run",
        *(["challenger.joblib", "credit-notes.yaml"] if name == "credit" else []),
    }
    assert (folder / f"{name}.yaml").read_bytes() == (CONFIGS / f"{name}.yaml").read_bytes()
    assert call("verify", folder / "run").status == 0


def test_every_example_config_is_a_demo():
    assert {path.stem for path in CONFIGS.iterdir()} == {*DEMOS, "credit-notes"}


@pytest.mark.slow
def test_the_default_demo_is_archival_and_its_config_runs_again(tmp_path, verapdf):
    ended = call("demo", cwd=tmp_path)
    assert ended.status == 0, ended.out + ended.err
    run = tmp_path / ended.out.splitlines()[-1]
    assert_whole(run.parent, "cancer")
    assert call("verify", run, "--replay", run.parent / "cancer.yaml").status == 0
    assert len(PdfReader(run / "report.pdf").pages) <= 15
    verapdf(run / "report.pdf")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "loader", "served", "arguments"),
    [
        ("housing", "fetch_california_housing", made_up_housing, {}),
        ("credit", "fetch_openml", made_up_credit, {"data_id": 42477}),
    ],
)
def test_a_demo_that_downloads(tmp_path, name, loader, served, arguments):
    with mock.patch.object(datasets, loader, autospec=True, return_value=served()) as fetch:
        after_the_waiver = "2500000000"
        ended = call("demo", name, "--out", tmp_path, *ONE_THREAD, SOURCE_DATE_EPOCH=after_the_waiver)
    assert ended.status == 0, ended.out + ended.err
    fetch.assert_called_once_with(as_frame=True, **arguments)
    assert_whole(tmp_path, name)


@pytest.mark.parametrize("error", [URLError("no route"), ValueError("md5 checksum"), EOFError("cut short")])
def test_a_failed_download_names_the_way_round(tmp_path, error):
    with mock.patch.object(datasets, "fetch_openml", side_effect=error):
        ended = call("demo", "credit", cwd=tmp_path)
    assert ended.status == 2 and "--data" in ended.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "change", "named"),
    [
        ("cancer", lambda rows: rows, "init"),
        ("credit", lambda rows: rows, "LIMIT_BAL"),
        ("housing", lambda rows: rows[:5], "rows"),
        ("housing", lambda rows: rows.assign(MedInc=[1, 2, "high", *range(157)]), "line 4: 'MedInc'"),
    ],
)
def test_other_data_is_refused(tmp_path, name, change, named):
    change(made_up_housing().frame).to_csv(tmp_path / "rows.csv", index=False)
    ended = call("demo", name, "--data", "rows.csv", cwd=tmp_path)
    assert ended.status == 2 and named in ended.err
    assert not (tmp_path / "reports").exists()


@pytest.mark.parametrize("target", ["default.payment.next.month", "default payment next month", "default"])
def test_each_published_name_of_the_credit_target(tmp_path, target):
    rows = pd.DataFrame(np.arange(100 * 25).reshape(100, 25), columns=["ID", *CREDIT, "default"])
    rows.rename(columns={"default": target}).to_csv(tmp_path / "rows.csv", index=False)
    pd.testing.assert_frame_equal(DEMOS["credit"].rows(tmp_path / "rows.csv"), rows)


@pytest.mark.parametrize("file", ["taiwan_default.csv", "taiwan_default_export.csv", "taiwan_default.xlsx"])
def test_each_credit_file_gives_the_same_rows(public_data, file):
    clean = pd.read_csv(public_data / "taiwan_default.csv").set_axis(["ID", *CREDIT, "default"], axis=1)
    pd.testing.assert_frame_equal(DEMOS["credit"].rows(public_data / file), clean.astype("int64"))


@pytest.mark.slow
def test_the_housing_demo_gives_the_known_figures(public_data, tmp_path):
    # The whole demo runs above, on made-up rows. On the real forest, only these figures are worth the time.
    quick = {"skip": ["dependence", "interactions", "drivers", "stress"], "shap": {"max_rows": 20}}
    settings = yaml.safe_load((CONFIGS / "housing.yaml").read_bytes()) | quick | {"report": HTML_ONLY}
    (config := tmp_path / "housing.yaml").write_text(yaml.safe_dump(settings))
    first_trees = RandomForestRegressor(50)  # they give the figures of all 300, within these margins
    with (
        mock.patch("audit.runs.demos.example_config", return_value=config),
        mock.patch("audit.runs.demo_models.RandomForestRegressor", return_value=first_trees) as forest,
    ):
        ended = call("demo", "housing", "--data", public_data / "california.csv", "--out", tmp_path / "demo")
    assert ended.status == 0, ended.out + ended.err
    forest.assert_called_once_with(300)
    results = stored(tmp_path / "demo/run")
    assert results["performance"]["r2"]["value"] == pytest.approx(0.81, abs=0.01)
    top = {entry["feature"]: entry["mean"] for entry in results["importance"]["test"][:3]}
    assert top == pytest.approx({"MedInc": 0.75, "Latitude": 0.44, "Longitude": 0.33}, abs=0.02)
    assert results["examples"][0]["shap"]["base"] == pytest.approx(2.07, abs=0.01)


@pytest.mark.slow
def test_the_credit_demo_shows_a_whole_review(public_data, tmp_path, verapdf):
    ended = call(
        "demo", "credit", "--data", public_data / "taiwan_default.csv", "--out", tmp_path, *ONE_THREAD
    )
    assert ended.status == 0, ended.out + ended.err
    results = stored(tmp_path / "run")
    statuses = {check["code"]: check["status"] for check in results["checks"]}
    assert (statuses["gate.four_fifths"], statuses["protected.used"]) == ("pass", "warn")
    assert "waived" in statuses.values() and "expect.PAY_0" in statuses
    assert results["examples"][0]["reasons"][0]["code"] == "R01"
    assert results["model"]["derived"] == {"utilisation": ["LIMIT_BAL", "BILL_AMT1"]}
    assert len(results["specification"]["constraints"]) == 5 and results["evidence"]["uncalibrated"]
    assert results["grades"] and results["scenarios"] and results["challengers"][0]["kind"] == "model"
    assert results["evidence"]["segments"] and len(results["frameworks"]) == 4
    assert_the_notes_are_true(results)
    pages = pdf_pages((tmp_path / "run" / "report.pdf").read_bytes())
    assert "Whether the model is fit for its purpose" in " ".join(pages[:16])  # the sign-off ends the body
    assert "Model risk committee" in " ".join(pages[:16])
    verapdf(tmp_path / "run" / "report.pdf")
    validated = finish(start("validate", "credit.yaml", cwd=tmp_path))
    assert validated.status == 0, validated.err


def assert_the_notes_are_true(results):
    statuses = {check["code"]: check["status"] for check in results["checks"]}
    assert [status for code, status in statuses.items() if code.startswith("gate.")] == ["pass"] * 3
    assert statuses["performance.calibration"] == statuses["data.drift"] == "pass"
    assert results["importance"]["test"][0]["feature"] == "PAY_0"
    challenger = results["challengers"][0]
    loss = challenger["difference"]["roc_auc"]
    assert abs(loss["value"]) < 0.005 and loss["low"] < 0 < loss["high"]
    ratios = {(*each["columns"], each["group"]): each for each in challenger["swaps"]["ratios"]}
    men, young = ratios["SEX", "1"], ratios["AGE", "under 25"]
    assert men["model"]["value"] < men["challenger"]["value"] < 1
    assert young["challenger"]["value"] < young["model"]["value"] < 1
    assert all("example" in each["title"] for each in results["notes"]["findings"])
