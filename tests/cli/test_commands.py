import hashlib
import json
import os
import pickle
import sys
from xml.etree import ElementTree

import pandas as pd
import pytest
from command_line import HTML_ONLY, call, contents, finish, make_project, start, stored

HEAVY = ["numpy", "pandas", "scipy", "sklearn", "numba", "pyarrow", "matplotlib", "weasyprint", "shap"]


def list_imports(names):
    loaded = f"[name for name in {names} if name in sys.modules]"
    return f"import atexit, sys; atexit.register(lambda: print('loaded:', {loaded}))"


def test_a_run_holds_every_file_and_the_hashes_of_its_inputs(recorded):
    config, run = recorded
    files = contents(run)
    assert {"report.html", "report.pdf", "results.json", "checks.xml", "summary.md", "config.yaml"} < set(
        files
    )
    assert any(name.startswith("tables/") for name in files)
    manifest = json.loads(files.pop("manifest.json"))
    assert manifest["files"] == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    for role, name in {
        "model": "model.joblib",
        "data": "test.csv",
        "train": "train.csv",
        "config": "tiny.yaml",
    }.items():
        digest = hashlib.sha256((config.parent / name).read_bytes()).hexdigest()
        assert manifest["inputs"][role] == {"file": name, "sha256": digest}
    assert (manifest["created"], manifest["seed"]) == ("2023-11-14T22:13:20Z", 42)
    assert manifest["settings"]["importance"]["repeats"] == 2
    assert "scikit-learn" in manifest["libraries"]
    assert not [name for name, content in contents(run).items() if str(config.parent).encode() in content]


def test_results_are_strict_json_under_the_public_names(recorded):
    results = json.loads((recorded[1] / "results.json").read_bytes(), parse_constant=pytest.fail)
    assert (results["format"], results["status"], results["examples"][0]["class"]) == (2, "pass", "1")


def test_a_failed_gate_exits_1_and_still_writes_the_report(tmp_path):
    config = make_project(tmp_path, gates=[{"measure": "roc_auc", "min": 0.999}], report=HTML_ONLY)
    ended = call("run", config, "--out", tmp_path / "out")
    assert ended.status == 1
    assert ended.out.startswith("FAIL") and "gate.roc_auc" in ended.out
    assert ended.out.splitlines()[-1] == str(tmp_path / "out")
    assert "Charts and tables" in ended.err and "\x1b" not in ended.err
    assert stored(tmp_path / "out")["status"] == "fail"
    assert len(ElementTree.parse(tmp_path / "out" / "checks.xml").findall(".//failure")) == 1
    assert not (tmp_path / "out" / "report.pdf").exists()


@pytest.mark.parametrize(
    ("settings", "environment", "named"),
    [
        ({"titel": "x"}, {}, "'title'"),
        ({"data": {"path": "test.csv", "target": "lat"}}, {}, "'late'"),
        ({"model": {"path": "model.joblib"}}, {}, "allow_pickle"),
        ({}, {"SOURCE_DATE_EPOCH": "yesterday"}, "SOURCE_DATE_EPOCH"),
    ],
)
def test_bad_input_exits_2_and_writes_no_run(tmp_path, settings, environment, named):
    config = make_project(tmp_path, **settings)
    before = sorted(tmp_path.rglob("*"))
    ended = call("run", config, cwd=tmp_path, **environment)
    assert (ended.status, ended.out) == (2, "")
    assert named in ended.err and "Traceback" not in ended.err
    written = {path.name for path in tmp_path.rglob("*.*") if path not in before}
    assert written <= {
        "index.html",
        "index.csv",
        "owner.txt",
        "tiny.error.json",
        ".lock",
    }  # the index shows the error


@pytest.mark.parametrize("out", ["run", "run/results.json", "run/results.json/below"])
def test_an_unusable_out_is_refused_before_any_work(recorded, run, out):
    before = contents(run)
    ended = call("run", recorded[0], "--out", run.parent / out)
    assert ended.status == 2 and ended.err.startswith("Error:") and "--out" in ended.err
    assert contents(run) == before


def test_missing_pango_is_found_before_any_work(recorded, tmp_path):
    (tmp_path / "weasyprint.py").write_text("raise OSError('cannot load library libpango')")
    ended = finish(start("run", recorded[0], "--out", "out", cwd=tmp_path))
    assert ended.status == 2 and ended.err.startswith("Error:") and "Pango" in ended.err
    assert not (tmp_path / "out").exists()


def test_a_model_that_exits_cannot_make_the_command_succeed(tmp_path):
    class Leaves:
        def __reduce__(self):
            return sys.exit, (0,)

    config = make_project(tmp_path)
    (tmp_path / "model.joblib").write_bytes(pickle.dumps(Leaves()))
    assert call("run", config, cwd=tmp_path).status in (2, 3)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["--help"], 0),
        (["run", "bad.yaml"], 2),
        (["explain", "bad.yaml", "--out", "e.csv"], 2),
        (["schema"], 0),
    ],
)
def test_help_and_config_errors_load_no_scientific_library(tmp_path, arguments, status):
    (tmp_path / "bad.yaml").write_text("titel: x\n")
    ended = finish(start(*arguments, cwd=tmp_path, first=list_imports(HEAVY)))
    assert ended.status == status
    assert ended.out.endswith("loaded: []\n")


@pytest.mark.slow
def test_one_job_means_one_thread_in_every_pool_and_no_dask(tmp_path):
    config = make_project(tmp_path, report=HTML_ONLY)
    probe = """
from audit.cli.console import _Lines
def begin(self, name, begin=_Lines.begin):
    import joblib, pyarrow, threadpoolctl
    from audit import threads
    pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
    print("threads:", max(*pools, joblib.cpu_count(), pyarrow.cpu_count(), threads.jobs()))
    begin(self, name)
_Lines.begin = begin
"""
    first = probe + list_imports(["dask", "distributed"])
    ended = finish(start("run", config, "--jobs", "1", cwd=tmp_path, first=first))
    assert ended.status == 0 and ended.out.endswith("loaded: []\n")
    assert {line for line in ended.out.splitlines() if line.startswith("threads:")} == {"threads: 1"}


def test_a_terminal_gets_bars_and_text_cannot_steer_it(monkeypatch):
    from audit import progress
    from audit.cli.console import watching

    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = os.openpty()
    with os.fdopen(terminal, "w", encoding="utf-8") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stream)
        with watching(), progress.stage("[bold]Stage"):
            progress.advance(1, 2)
            progress.watcher.get().progress.refresh()
            progress.log.warning("a name \x1b]0;title\x07")
        stream.flush()
        shown = ""
        while not shown.endswith("s  [bold]Stage\r\n"):
            shown += os.read(screen, 1 << 16).decode(errors="replace")
    os.close(screen)
    assert "50%" in shown and "\\x1b]0;title\\x07" in shown


def test_validate_lists_problems_of_the_config_and_the_data_together(recorded, tmp_path):
    assert call("validate", recorded[0]).status == 0
    config = make_project(tmp_path, titel="x", data={"path": "test.csv", "target": "lat"})
    ended = call("validate", config)
    assert ended.status == 2 and "'title'" in ended.err and "'late'" in ended.err


def test_init_then_run(tmp_path):
    make_project(tmp_path)
    arguments = ["model.joblib", "test.csv", "--target", "late", "--id", "account", "--allow-pickle"]
    assert call("init", *arguments, cwd=tmp_path).status == 0
    assert call("run", "audit.yaml", "--out", "out", cwd=tmp_path).status == 0
    assert stored(tmp_path / "out")["data"]["id_columns"] == ["account"]


def test_explain_writes_every_row(recorded, tmp_path):
    ended = call("explain", recorded[0], "--out", tmp_path / "rows.parquet")
    assert ended.status == 0 and ended.out.startswith("PASS")
    assert len(pd.read_parquet(tmp_path / "rows.parquet")) == 150


def test_schema_is_json():
    assert "waivers" in json.loads(call("schema").out)["properties"]


def test_a_reader_that_leaves_early_is_no_error(tmp_path):
    process = start(
        "schema", cwd=tmp_path, first="import os; pipe = os.pipe(); os.close(pipe[0]); os.dup2(pipe[1], 1)"
    )
    assert finish(process) == (0, "", "")


def test_diff_says_what_changed(recorded, tmp_path):
    config = make_project(tmp_path, seed=1, report=HTML_ONLY)
    call("run", config, "--out", tmp_path / "new")
    ended = call("diff", recorded[1] / "report.pdf", tmp_path / "new", "--out", tmp_path / "diff")
    assert ended.status == 0
    assert "Model: changed" in ended.out and "Audited data: the same" in ended.out and "AUC: " in ended.out
    assert set(contents(tmp_path / "diff")) == {"diff.html", "diff.pdf", "diff.json"}
    assert "Model: the same" in call("diff", recorded[1], recorded[1]).out


def test_a_pyarrow_too_new_for_numpy_gets_the_remedy(tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise ImportError("pyarrow requires NumPy 2.0 or newer, found 1.26.4")

    monkeypatch.setattr("audit.runs.starter.write_starter", refuse)
    ended = call("init", "model.joblib", "test.csv", cwd=tmp_path)
    assert ended.status == 3
    assert ended.err.strip().endswith('pip install "pyarrow<26"')
    assert "Traceback" not in ended.err
