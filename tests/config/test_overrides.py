"""--set, from the content that it changes to the run that records it."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml
from command_line import QUICK, call, make_project, stored

from audit.config.reader import read_config
from audit.errors import InputError

CONFIG = """\
title: Cards
data:
  {id: account, train: [a.csv, b.csv], where: {region: [N, S]},
  labels: {bill.amount: Bill}}
protected: SEX
segments: [AGE, [SEX, REGION]]
scenarios: {v1.2: {income: {times: 0.8}}}
gates:
  - &floor {measure: roc_auc, min: 0.7}
  - *floor
  - {measure: psi, max: 0.2}
seed: 7
"""


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "models" / "cards.yaml"
    path.parent.mkdir()
    path.write_text(CONFIG)
    for name in ("a.csv", "b.csv"):
        (path.parent / name).touch()
    return path


@pytest.mark.parametrize(
    ("assignments", "old", "new"),
    [
        (["seed=010"], "seed: 7", "seed: 010"),
        (["seed=1", "seed=2"], "seed: 7", "seed: 2"),
        (["seed=null"], "seed: 7", ""),
        (["seed=null"], "seed: 7", ""),
        (["title=no"], "Cards", "no"),
        (["title='null'"], "Cards", "'null'"),
        (["title=Q1: pilot #2, a=b"], "Cards", "'Q1: pilot #2, a=b'"),
        (["data.id=[007, day]"], "id: account", "id: [007, day]"),
        (["data.id.1=day"], "id: account", "id: [account, day]"),
        (["data.labels.bill.amount=Due"], ": Bill", ": Due"),
        (["data.labels.a.b c=New"], ": Bill", ": Bill, a.b c: New"),
        (["data.labels.1=One"], ": Bill", ": Bill, 1: One"),
        (["scenarios.v1.2.income.times=2"], "0.8", "2"),
        (['scenarios."v1.2"."x.y=z".plus=1'], "0.8}", "0.8}, x.y=z: {plus: 1}"),
        (["gates.1.min=0.9"], "*floor", "{measure: roc_auc, min: 0.9}"),
        (["gates[2].max=0.3"], "max: 0.2", "max: 0.3"),
        (["gates.1=null"], "  - *floor\n", ""),
        (["gates.3={measure: ks, min: 0.1}"], "seed", "  - {measure: ks, min: 0.1}\nseed"),
        (["segments.0.bins=[30, 60]"], "[AGE,", "[{column: AGE, bins: [30, 60]},"),
        (["segments.1.reference=F"], "[SEX, REGION]", "{column: [SEX, REGION], reference: F}"),
        (["dependence.pairs.0=[a, b]"], "seed", "dependence: {pairs: [[a, b]]}\nseed"),
        (["data.where.region.1=E"], "[N, S]", "[N, E]"),
        (["data.where.region=null"], "[N, S]", "null"),
        (["data.where={region: null}"], "[N, S]", "null"),
        (["data.where.region.in=W"], "[N, S]", "W"),
        (["data.train.0=null"], "a.csv, ", ""),
        (["data.train.where.split=train"], "[a.csv, b.csv]", "{path: [a.csv, b.csv], where: {split: train}}"),
        (["reasons={}"], "seed", "reasons:\nseed"),
        (["reasons.top=null", "reasons=null", "waivers.0.owner=null"], "seed", "seed"),
        (["model.allow_pickle=true"], "seed", "model: {allow_pickle: true}\nseed"),
    ],
)
def test_it_equals_the_same_edit_to_the_file(config, assignments, old, new):
    changed = read_config(config, overrides=assignments)
    config.write_text(CONFIG.replace(old, new))
    assert changed.config == read_config(config).config
    assert yaml.safe_load(changed.public_yaml()) == yaml.safe_load(read_config(config).public_yaml())


def test_a_path_starts_at_the_working_directory(config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config.write_text("model: {code: src}\nreport: {logo: logo.png}")
    assignments = [
        "baseline=~/approved",
        "model.path=models:/cards/3",
        "challengers={old: {path: old.skops}}",
        "report.frameworks=[sr-11-7, own.yaml]",
    ]
    changed = read_config(config, overrides=assignments).config
    assert changed.baseline == Path.home() / "approved"
    assert changed.model.path == Path("models:/cards/3")
    assert changed.challengers["old"].path == tmp_path / "old.skops"
    assert changed.report.frameworks == ["sr-11-7", str(tmp_path / "own.yaml")]
    assert changed.model.code == config.parent / "src"


@pytest.mark.parametrize(
    ("assignments", "message"),
    [
        (["seed=many"], "--set seed: seed must be a whole number, not 'many'."),
        (["sed=1"], "--set sed: unknown key 'sed'. The nearest is 'seed'."),
        (["data.where.region="], "--set data.where.region: the value is empty."),
        (["baseline= "], "--set baseline: the value is empty. To unset the key, write baseline=null."),
        (["data.pth=null"], "--set data.pth: unknown key 'data.pth'."),
        (["dta.path=x"], "--set dta.path: unknown key 'dta'."),
        (
            ["seed.low=1"],
            "cards.yaml, line 12 and --set seed.low: seed must be a whole number, not a mapping.",
        ),
        (["shap={max_rows: 0}"], "--set shap: shap.max_rows must be at least 1"),
        (["gates.2.min=0.5"], "cards.yaml, line 11 and --set gates.2.min: gates: Nothing can pass"),
        (
            ["gates.4.min=1"],
            "--set gates.4.min: gates is a list of 3. Number its items from 0, and add one as 3.",
        ),
        (["gates.min=1"], "--set gates.min: gates is a list of 3."),
        (["data.id=[a"], "--set data.id: not valid YAML"),
        (["shap={of: inner, of: inner}"], "--set shap: the key 'of' is already"),
        (["seed"], "--set seed: write KEY=VALUE"),
        (["seed=1", "db://me:secret@host/db?ssl=1"], "--set number 2: write KEY=VALUE"),
    ],
)
def test_an_error_names_the_option(config, assignments, message):
    with pytest.raises(InputError) as refusal:
        read_config(config, overrides=assignments)
    assert str(refusal.value).startswith(message)


def test_the_files_own_mistake_keeps_its_line(config):
    config.write_text(CONFIG.replace("seed: 7", "seed: many"))
    with pytest.raises(InputError, match=r"^cards.yaml, line 12: seed must"):
        read_config(config, overrides=["title=Loans"])
    assert read_config(config, overrides=["seed=3"]).config.seed == 3


def test_a_run_records_the_values_stays_in_its_history_and_replays(tmp_path):
    config = make_project(tmp_path / "models", **QUICK)
    rows = pd.read_csv(config.parent / "test.csv")
    rows[:120].rename(columns={"late": "overdue"}).to_csv(tmp_path / "june.csv", index=False)
    changes = [
        "--set=data.path=june.csv",
        "--set=data.target=overdue",
        "--set=title=June",
        "--set=data.train=null",
    ]
    assert call("run", config, cwd=tmp_path).status == 0
    ended = call("run", config, *changes, cwd=tmp_path, SOURCE_DATE_EPOCH="1700000100")
    run = tmp_path / ended.out.splitlines()[-1]
    assert run.parent == tmp_path / "reports" / "tiny"
    assert stored(run)["data"]["test"]["rows_used"] == 120 and stored(run)["data"]["train"] is None
    assert "data.path, data.target, title and data.train" in (run / "report.html").read_text(encoding="utf-8")

    forgotten = call("verify", run, "--replay", config, cwd=tmp_path)
    assert forgotten.status == 2 and "made with --set data.path, --set data.target" in forgotten.err
    assert call("verify", run, "--replay", config, *changes, cwd=tmp_path).status == 0
    for file in (run / "config.yaml", config.parent / "model.joblib"):
        shutil.copy(file, tmp_path)
    assert call("verify", run, "--replay", "config.yaml", cwd=tmp_path).status == 0


def test_validate_explain_and_a_portfolio_take_it(tmp_path):
    configs = [make_project(tmp_path, name, **QUICK) for name in ("first", "second")]
    ended = call("validate", configs[0], "--set", "data.target=lat")
    assert ended.status == 2 and "--set data.target" in ended.err and "'late'" in ended.err
    call("explain", configs[0], "--out", "rows.csv", "--set", "data.path=train.csv", cwd=tmp_path)
    assert len(pd.read_csv(tmp_path / "rows.csv")) == 250
    ended = call("run", *configs, "--set", "seed=many", cwd=tmp_path)
    assert ended.status == 2 and ended.err.count("--set seed: seed must be") == 2
