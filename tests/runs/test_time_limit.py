"""A hung model is ended, with all that it started."""

import logging
import os
import pickle
import re
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from unittest import mock

import joblib
import pandas as pd
import psutil
import pytest
from command_line import QUICK, HangsOnLoading, call, contents, make_project

import audit
from audit.errors import InputError, TimeLimitError
from audit.progress import log, stage, watcher
from audit.record.folders import replacing
from audit.runs.child import Child, within

# One child leaves its process group, and one loses its parent. The last line waits without releasing the GIL.
HANG = """
import ctypes, os, pathlib, subprocess, tempfile
apart = subprocess.Popen(["sleep", "600"], start_new_session=True).pid
orphan = int(subprocess.check_output("sleep 600 >/dev/null & echo $!", shell=True))
pathlib.Path(file + ".new").write_text(f"{os.getpid()} {apart} {orphan} {tempfile.mkdtemp()}")
os.rename(file + ".new", file)
ctypes.PyDLL(None).sleep(600)
"""


def wait_until(done):
    for _ in range(6000):
        if done():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


def is_over(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    return True


def test_native_code_is_ended_with_its_children_and_files_and_the_next_call_works(tmp_path, request):
    def hang(code=HANG):
        with replacing(tmp_path / "rows.csv") as unfinished, stage("Scoring"):
            unfinished.touch()
            exec(code, {"file": str(tmp_path / "started")})

    # The deadline isn't looked at while a stage is being shown, so on a slow machine too it ends a hung call.
    shown = mock.Mock(**{"begin.side_effect": lambda _: wait_until((tmp_path / "started").exists)})
    request.addfinalizer(partial(watcher.reset, watcher.set(shown)))
    with closing(Child()) as child:
        first = child.call(os.getpid)
        with pytest.raises(TimeLimitError, match="time_limit of 2 s ran out in the stage 'Scoring'"):
            child.call(hang, 2)
        *started, scratch = (tmp_path / "started").read_text().split()
        wait_until(lambda: all(map(is_over, started)))
        assert started[0] == str(first) and not Path(scratch).exists()
        assert [path.name for path in tmp_path.iterdir()] == ["started"]
        shown.end.assert_called_once_with(False)
        assert child.call(os.getpid, 600) != first


def test_nothing_outlives_a_command_that_is_killed(tmp_path):
    work = f"functools.partial(exec, {HANG!r}, {{'file': 'started'}})"
    program = f"import functools; from audit.runs.child import within; within(600, {work})"
    with subprocess.Popen(
        [sys.executable, "-c", program], cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as command:
        try:
            wait_until((tmp_path / "started").exists)
        finally:
            command.kill()
    wait_until(lambda: all(map(is_over, (tmp_path / "started").read_text().split()[:3])))


def test_results_errors_and_the_log_cross_over(caplog):
    def chatter():
        print("noise")
        log.warning("%d%% done", 5)
        return sys.stdin.read()

    def refuse():
        raise InputError("one", "two")

    def break_down():
        raise type("OwnError", (Exception,), {})("odd")

    with closing(Child()) as child:
        assert child.call(chatter, 600) == ""
        assert caplog.record_tuples == [("audit", logging.WARNING, "5% done")]
        with pytest.raises(InputError) as refusal:
            child.call(refuse)
        assert refusal.value.problems == ("one", "two")
        with pytest.raises(RuntimeError, match=r"(?s)OwnError: odd.*in break_down"):
            child.call(break_down)
        with pytest.raises(ChildProcessError, match="died"):
            child.call(partial(os._exit, 1), 600)
    assert within(None, os.getpid) == os.getpid()
    with pytest.raises(InputError, match="Give them as paths"):
        within(600, threading.Lock().locked)


@pytest.fixture
def hung(tmp_path):
    config = make_project(tmp_path / "hung", "hung", time_limit=0.3, **QUICK)
    (config.parent / "model.joblib").write_bytes(pickle.dumps(HangsOnLoading()))
    return config


@pytest.mark.parametrize(
    "command", [["run", "--out", "out"], ["validate"], ["explain", "--out", "out.csv"], ["verify"]]
)
def test_each_command_ends_with_status_3_and_writes_nothing(hung, tmp_path, command, request):
    if command[0] == "verify":
        command = ["verify", request.getfixturevalue("recorded")[1], "--replay"]
    ended = call(*command, hung, cwd=tmp_path)
    assert ended.status == 3 and "Error: the time_limit of 0.3 s ran out" in ended.err
    assert "Traceback" not in ended.err and [path.name for path in tmp_path.iterdir()] == ["hung"]


def test_explain_refuses_a_limit_that_it_could_not_keep_on_a_cluster(hung, tmp_path):
    ended = call("explain", hung, "--out", tmp_path / "rows.csv", "--scheduler", "inproc://unused")
    assert ended.status == 2 and "--set time_limit=null" in ended.err


@pytest.mark.slow
def test_a_portfolio_goes_on_and_the_index_says_why(hung, tmp_path):
    sound = make_project(tmp_path / "sound", "sound", time_limit=600, **QUICK)
    ended = call("run", hung, sound, cwd=tmp_path)
    assert ended.status == 3 and f"{sound}: PASS" in ended.out
    assert f"{hung}: Error: the time_limit" in ended.err and re.search(
        r"Z \[sound\] Scoring$", ended.err, re.M
    )
    assert [path.name for path in (tmp_path / "reports" / "hung").iterdir()] == ["owner.txt"]
    assert "Error: over its time limit" in (tmp_path / "reports" / "index.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_in_python_it_covers_objects_and_changes_no_result(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    make_project(tmp_path)
    given = {"model": joblib.load(tmp_path / "model.joblib"), "data": pd.read_csv(tmp_path / "test.csv")}
    config = {"data": {"target": "late"}, **QUICK}
    free = audit.run(config, tmp_path / "free", **given)
    limited = audit.run(config | {"time_limit": 600}, tmp_path / "limited", **given)
    assert contents(limited.folder / "tables") == contents(free.folder / "tables")
    with pytest.raises(TimeoutError):
        audit.run(config | {"time_limit": 0.3}, tmp_path / "late", **given | {"model": HangsOnLoading()})
    assert not (tmp_path / "late").exists()
