"""`explain --id` gives what a full run and the full file give for those rows."""

import re

import joblib
import numpy as np
import pandas as pd
import pytest
import yaml
from command_line import HTML_ONLY, call, make_project
from pypdf import PdfReader
from sklearn.neighbors import KNeighborsClassifier
from small_audits import CREATED

from audit.config.reader import read_config
from audit.data import ids
from audit.data.dataset import Dataset
from audit.errors import InputError
from audit.explainers import fidelity
from audit.runs import every_row
from audit.runs.row_pages import row_results
from audit.runs.running import compute_results
from audit.sections.importance import compute as importance

WANTED = ["A391", "A252", "A300", "A253"]
SETTINGS = {
    "model": {"path": "model.joblib", "allow_pickle": True, "adverse": "high"},
    "reasons": {"reference": "near_threshold"},
    "shap": {"background_rows": 20},
    "skip": [
        "challengers",
        "stress",
        "dependence",
        "weak_spots",
        "interactions",
        "drivers",
        "drift",
        "quality",
    ],
    "report": HTML_ONLY,
}


def asking(*names):
    return [word for name in names for word in ("--id", name)]


def changed(config, **settings):
    path = config.with_name("changed.yaml")
    path.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | settings))
    return path


def on_request(config, names=WANTED):
    return row_results(read_config(config), config, names).examples


def audited(config):
    return compute_results(read_config(config), CREATED, None).examples


def figures(examples):
    return [example.model_dump(exclude={"why"}) for example in examples]


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return make_project(tmp_path_factory.mktemp("rows"), **SETTINGS)


@pytest.fixture(scope="module")
def called_only(tmp_path_factory):
    """A model whose SHAP values come from its predictions alone."""
    config = make_project(tmp_path_factory.mktemp("opaque"), **SETTINGS | {"shap": {"background_rows": 5}})
    rows = pd.read_csv(config.parent / "train.csv")
    model = KNeighborsClassifier().fit(rows[["income", "debt", "age"]], rows["late"])
    joblib.dump(model, config.parent / "model.joblib")
    pd.read_csv(config.parent / "test.csv").iloc[[*range(9), 50, 141]].to_csv(config.parent / "test.csv")
    return config


@pytest.mark.parametrize("project", ["config", "called_only"])
def test_the_rows_are_those_of_the_full_file_and_of_a_full_run(project, request, tmp_path, monkeypatch):
    config = request.getfixturevalue(project)
    monkeypatch.setattr(every_row, "_PARTITION_ROWS", 40)
    monkeypatch.setattr(every_row, "_SLOW_PARTITION_ROWS", 3)
    assert call("explain", config, "--out", tmp_path / "all.parquet").status == 0
    assert call("explain", config, *asking(*WANTED, "A252"), "--out", tmp_path / "some.parquet").status == 0
    everything, some = (pd.read_parquet(tmp_path / f"{name}.parquet") for name in ("all", "some"))
    expected = everything[everything["account"].isin(WANTED)].reset_index(drop=True)
    pd.testing.assert_frame_equal(some, expected, check_exact=True)

    pages = on_request(config)
    assert figures(pages) == figures(audited(changed(config, examples={"ids": WANTED})))
    assert {bool(page.reasons) for page in pages} == {True, False}
    for page in pages:
        row = some.set_index("account").loc[page.name]
        assert page.shap.contributions == {name: row[f"shap:{name}"] for name in page.shap.contributions}


def test_a_page_says_what_it_is_of_and_needs_no_audit(config, tmp_path, monkeypatch):
    monkeypatch.setattr(importance, "permute", None)
    ended = call("explain", config, *asking("A391"), "--out", tmp_path / "row.pdf")
    assert (ended.status, ended.out.splitlines()[-1]) == (0, str(tmp_path / "row.pdf"))
    first, second = (" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "row.pdf").pages)
    results = row_results(read_config(config), config, ["A391"])
    assert results.model.sha256 in first and results.data.test.sha256 in first
    assert "SHAP values equals the model's own output on 1 explained row" in first
    assert "Example A391" in second


def test_the_reports_own_cover_hides_a_redacted_feature(tmp_path):
    features = ("income", "debt", "age", "a", "b", "c")
    report = HTML_ONLY | {"redact": ["debt", "account"]}
    config = make_project(tmp_path, features=features, **SETTINGS | {"report": report})

    def masked(example):
        return {name for name, place in example.distribution.items() if place.redacted}

    (filed,) = audited(config)
    assert masked(filed) > {"debt"}
    for name in ("A252", "A300", "A391"):
        (page,) = on_request(config, [name])
        assert (page.name, masked(page)) == ("redacted-1", masked(filed))
        assert not masked(filed) & {*page.shap.contributions, *page.lorax.contributions}
    assert call("explain", config, *asking("A300"), "--out", tmp_path / "row.html").status == 0
    assert not re.search(
        r"\bA300\b", re.sub(r"base64,[^\"]*", "", (tmp_path / "row.html").read_text("utf-8"))
    )


def test_a_redacted_page_finds_a_baseline_of_latest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    report = HTML_ONLY | {"redact": ["debt"]}
    config = changed(make_project(tmp_path, **SETTINGS), report=report, baseline="reports/changed/latest")
    assert call("run", config).status == 0
    (page,) = on_request(config, ["A252"])
    assert page.distribution["debt"].redacted


def test_a_misreading_that_only_another_row_shows_still_counts(config, tmp_path, monkeypatch):
    monkeypatch.setattr(every_row, "_PARTITION_ROWS", 40)
    rebuilt, last = fidelity._rebuilt, pd.read_csv(config.parent / "test.csv").iloc[-1]

    def wrong_on_the_last_row(route, X):
        found = rebuilt(route, X)
        is_last = (X["income"] == last["income"]) & (X["debt"] == last["debt"])
        return found and (found[0] + is_last.to_numpy()[:, None], found[1])

    monkeypatch.setattr(fidelity, "_rebuilt", wrong_on_the_last_row)
    ended = call(
        "explain", changed(config, reasons={"top": 1}), *asking("A252"), "--out", tmp_path / "row.csv"
    )
    assert "warn model.fidelity" in ended.out
    assert "lorax_base" not in pd.read_csv(tmp_path / "row.csv")


@pytest.mark.parametrize(
    ("columns", "typed", "name"),
    [
        ([], "2", "2"),
        (["account", "late"], "A252,{}", "A252 / {}"),
        (["account", "late"], "A252 / {}", "A252 / {}"),
    ],
)
def test_rows_go_by_number_or_by_a_composite_id(config, tmp_path, columns, typed, name):
    late = pd.read_csv(config.parent / "test.csv")["late"][2]
    config = changed(config, data={"path": "test.csv", "id": columns}, examples=None, reasons={"top": 1})
    assert call("explain", config, *asking(typed.format(late)), "--out", tmp_path / "row.csv").status == 0
    assert list(pd.read_csv(tmp_path / "row.csv")["row"]) == [2]
    assert [page.name for page in on_request(config, [typed.format(late)])] == [name.format(late)]


@pytest.mark.parametrize("out", ["row.csv", "row.html"])
@pytest.mark.parametrize(
    ("columns", "typed", "message"),
    [
        ("account", "a2522", "No row has the ID 'a2522'. The nearest is 'A252'."),
        ([], "150", "rows are numbered from 0 to 149"),
        (["account", "late"], "A252", "needs one value for each of account and late. Put commas"),
    ],
)
def test_an_unknown_id_is_refused_and_nothing_is_written(config, tmp_path, out, columns, typed, message):
    config = changed(config, data={"path": "test.csv", "id": columns})
    ended = call("explain", config, *asking(typed), "--out", tmp_path / out)
    assert (ended.status, list(tmp_path.iterdir())) == (2, [])
    assert message in ended.err


def test_pages_need_an_id(config, tmp_path):
    ended = call("explain", config, "--out", tmp_path / "rows.html")
    assert (ended.status, "With --id" in ended.err) == (2, True)


def test_an_id_is_found_in_any_batch_and_must_name_one_row(monkeypatch):
    monkeypatch.setattr(ids, "_MOST_COMPARED", 2)
    names = np.array(["5", "6", "7", "8.0", "9", "7"], object)
    frames = [pd.DataFrame({"key": names[at : at + 2]}) for at in (0, 2, 4)]
    batches = [Dataset(frame, frame, None, start=2 * at) for at, frame in enumerate(frames)]
    assert ids.find_in_batches(batches, 6, [["9"], ["8"]]) == [4, 3]
    with pytest.raises(InputError, match="names rows 2 and 5"):
        ids.find_in_batches(batches, 6, [["7"]])
