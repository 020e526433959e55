"""Whose history a run joins, which run is its baseline, and what the index says of an audit without a run."""

import shutil
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
import yaml
from command_line import HTML_ONLY, QUICK, STAMP, call, make_project, stored
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline

import audit
from audit.config.reader import read_config
from audit.errors import InputError
from audit.record.owners import claim_history, owner_of
from audit.runs import cluster, running

DAYS = [STAMP, "20231115T221320Z", "20231116T221320Z", "20231117T221320Z"]
REPORTS = Path("reports")


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    (tmp_path / "checkout").mkdir()
    monkeypatch.chdir(tmp_path / "checkout")


def night(day, *configs):
    return call("run", *configs, SOURCE_DATE_EPOCH=str(1_700_000_000 + 86_400 * day))


def project(folder=".", **settings):
    return make_project(Path(folder), **QUICK | settings)


def index():
    return (REPORTS / "index.html").read_text(encoding="utf-8")


def history(path, title="Tiny model", target="late"):
    """The history that a config with this title and target is given."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(yaml.safe_dump({"title": title, "data": {"target": target}}))
    return claim_history(REPORTS, owner_of(path, read_config(path))).name


@pytest.fixture
def old_history():
    """As release 0.1.0 left it: a run of tiny.yaml, and no owner."""
    shutil.copytree(Path(__file__).parent / "format-1", REPORTS / "tiny" / STAMP)


def test_configs_of_one_name_keep_apart_in_any_order():
    paths = ["cards/audit.yaml", "loans/audit.yaml", "eu/loans/audit.yaml", "audit.yaml", "audit.yml"]
    names = ["audit", "loans-audit", "loans-audit-2", "audit-2", "audit-3"]
    assert [history(path) for path in paths] == names
    assert [history(Path(path).absolute()) for path in reversed(paths)] == names[::-1]


def test_an_old_history_carries_on_when_retitled_or_moved(old_history, tmp_path, monkeypatch):
    assert history("models/tiny.yaml", title="New title") == "tiny"
    monkeypatch.chdir(shutil.copytree(Path.cwd(), tmp_path / "fresh workspace"))
    assert history("other/tiny.yaml") == "other-tiny"
    assert history("models/tiny.yaml", title="Third title") == "tiny"
    shutil.rmtree("models")
    assert history("renamed/tiny.yaml") == "tiny"


def test_an_old_history_is_drawn_and_compared_with(old_history):
    gates = [{"measure": "roc_auc", "min": 0.5}]
    assert night(1, make_project(Path(), baseline="reports/tiny/latest", gates=gates, **QUICK)).status == 0
    assert stored(REPORTS / "tiny" / "latest")["comparison"]["old"]["created"] == "2023-11-14T22:13:20Z"
    assert "2 runs" in index() and "14 November 2023: 0.87; 15 November 2023: " in index()
    assert "importance.impurity_bias" in index() and "Last judged on 2023-11-14" in index()


def test_a_namesake_does_not_take_an_old_history(old_history):
    Path("cards").mkdir()
    Path("cards/tiny.yaml").touch()
    assert history("loans/tiny.yaml", title="Loans") == "loans-tiny"
    assert history("cards/tiny.yaml") == "tiny"


def test_another_model_does_not_take_the_history_of_a_config_that_is_gone(old_history):
    assert history("cards/tiny.yaml") == "tiny"
    assert history("cards/tiny.yaml", title="Churn", target="left") == "cards-tiny"
    shutil.rmtree("cards")
    assert history("loans/tiny.yaml", title="Loans") != "tiny"


def test_mappings_go_by_the_models_file_or_else_the_title_or_else_the_object():
    def of(mapping, *features):
        model = SimpleNamespace(feature_names_in_=features) if features else None
        return claim_history(REPORTS, owner_of(mapping, read_config(mapping), model)).name

    for name in ("a.json", "b.json"):
        Path(name).touch()
    assert of({"model": {"path": "a.json"}}) == of({"title": "A", "model": {"path": "a.json"}}) == "audit"
    assert of({"model": {"path": "b.json"}}) == "audit-2"
    assert of({"title": "Cards"}, "age") == of({"title": "Cards"}, "age", "debt") == "audit-3"
    assert of({"title": "Loans"}, "age") == "audit-4"
    assert [of({}, "age"), of({}, "debt"), of({}, "age")] == ["audit-5", "audit-6", "audit-5"]


@pytest.mark.slow
def test_a_namesake_compares_with_its_own_runs_and_replays(tmp_path):
    cards, loans = (
        project(name, title=name, baseline="../reports/tiny/latest", skip=[]) for name in ("cards", "loans")
    )
    night(0, cards)
    assert "no earlier run" in night(1, loans).err
    assert night(2, loans, cards).status == 0
    run = REPORTS / "loans-tiny" / DAYS[2]
    assert stored(run)["comparison"]["old"]["title"] == "loans"
    assert "4 runs" in index() and "2 models" in index()
    ended = call("verify", run, "--replay", loans)
    assert ended.status == 0 and "isn't here" not in ended.out, ended
    assert not any(tmp_path.name.encode() in file.read_bytes() for file in REPORTS.rglob("?*.*"))


@pytest.mark.slow
def test_latest_is_the_newest_run_that_passed_or_else_the_oldest():
    def baseline_of(day, passes):
        gates = [{"measure": "roc_auc", "min": 0.1 if passes else 0.999}]
        ended = night(day, project(baseline="reports/tiny/latest", gates=gates))
        assert ended.status == (not passes)
        old = (stored(REPORTS / "tiny" / "latest")["comparison"] or {}).get("old")
        return old and int(old["created"][8:10]) - 14, ended.err

    found = [baseline_of(day, passes) for day, passes in enumerate([False, False, True, False, False])]
    assert [day for day, _ in found] == [None, 0, 0, 2, 2]
    assert "no run has passed" in found[2][1] and f"{DAYS[2]}, the newest run that passed" in found[4][1]
    assert stored(REPORTS / "tiny" / "latest")["provenance"]["settings"]["baseline"] == "latest"
    ended = call("verify", REPORTS / "tiny" / "latest", "--replay", "tiny.yaml")
    assert ended.status == 0 and "isn't here" not in ended.out, ended


def test_each_kind_of_error_shows_in_the_index_until_a_run_clears_it(monkeypatch, tmp_path):
    night(0, config := project())
    breakages = {config: "title: [secret", Path("test.csv"): "income,debt,age,late,account\nsecret,1,1,1,A\n"}
    for file, text in breakages.items():
        file.write_text(text)
        assert night(1, config).status == 2
        assert "Error: bad input" in index() and "No model's latest run failed" not in index()
        assert "secret" not in index() + (REPORTS / "tiny.error.json").read_text()
        project()
    with monkeypatch.context() as patch:
        patch.setattr(running, "build_run", lambda *_, **__: 1 / 0)
        assert night(2, config).status == 3
    assert "Error: broke down" in index() and tmp_path.name not in index()
    assert night(3, "mistyped.yaml").status == 2
    assert night(3, config).status == 0
    assert "No model's latest run failed" in index()
    assert sorted(path.name for path in REPORTS.iterdir()) == [".index", "index.csv", "index.html", "tiny"]
    assert "2 earlier audits without a report" in index()


def test_a_cluster_that_cannot_be_reached_shows_for_every_config(monkeypatch):
    monkeypatch.setattr(cluster, "connected", mock.Mock(side_effect=InputError("no scheduler answers")))
    assert night(0, project(name="cards"), project(name="loans"), "--scheduler", "unused").status == 2
    assert "no report for cards and loans" in index() and "Unfinished" not in index()


def test_an_error_in_python_shows_too():
    with pytest.raises(InputError):
        audit.run({"model": {"path": "absent.json"}, "report": HTML_ONLY})
    assert "Error: bad input" in index() and "0 runs" in index()


def test_other_model_objects_get_other_histories_and_a_retrained_one_keeps_its_own():
    def of(model, **mapping):
        return claim_history(REPORTS, owner_of(mapping, read_config(mapping), model)).name

    titled = of(LogisticRegression(), title="PD")
    assert of(LogisticRegression(C=0.1), title="PD") == titled != of(RidgeClassifier(), title="PD")
    champion = of(LogisticRegression(C=0.1))
    assert of(LogisticRegression(C=0.1, random_state=1)) == champion != of(LogisticRegression(C=0.01))
    assert of(make_pipeline(LogisticRegression())) != of(make_pipeline(RidgeClassifier()))
