"""A real scheduler and worker processes on loopback."""

import os
import pickle
import signal
import socket
import time

import pandas as pd
import psutil
import pytest
from arriving import NUMBERS, ROWS, card_project, write_config
from command_line import HTML_ONLY, QUICK, HangsOnLoading, call, contents, make_project, stored

from audit.runs import cluster, every_row

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    import dask

    keep_restarted_workers = dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"})
    with (
        keep_restarted_workers,
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            memory_limit=0,
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as local,
    ):
        yield local.scheduler_address


@pytest.fixture
def killed(monkeypatch):
    """Kills the first worker that is found at work."""
    killed = []

    def kill_then_wait(client, future, wait=cluster.outcome):
        while not (killed or future.done()):
            for worker in [worker for worker, tasks in client.processing().items() if tasks][:1]:
                killed.append(client.run(os.getpid, workers=[worker])[worker])
                os.kill(killed[0], signal.SIGKILL)
        return wait(client, future)

    monkeypatch.setattr(cluster, "outcome", kill_then_wait)
    return killed


def test_a_killed_worker_loses_nothing_and_each_worker_gets_the_model_once(address, tmp_path):
    class Counted:
        def __setstate__(self, state):
            self.__dict__.update(state)
            with (tmp_path / str(os.getpid())).open("a") as arrivals:
                arrivals.write("x")

    def work(shared, number):
        time.sleep(0.05)
        return shared.factor * number, os.getpid()

    def partitions():
        for number in range(40):
            taken.append(number)
            yield number

    shared, taken, values, workers = Counted(), [], [], set()
    shared.factor = 3
    for value, worker in cluster.ordered_map(work, shared, partitions(), address):
        values.append(value)
        workers.add(worker)
        assert len(taken) - len(values) <= 5
        if len(values) == 5:
            os.kill(worker, signal.SIGKILL)
    assert values == [3 * number for number in range(40)]
    assert len(workers) > 1 and {(tmp_path / str(worker)).read_text() for worker in workers} == {"x"}


@pytest.mark.slow
def test_time_limit_ends_hung_models_and_leaves_the_workers_usable(address, tmp_path):
    hung = [make_project(tmp_path / "hung", name, time_limit=0.3) for name in ("first", "second")]
    (tmp_path / "hung" / "model.joblib").write_bytes(pickle.dumps(HangsOnLoading()))
    sound = make_project(tmp_path, "sound", time_limit=600, **QUICK)
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2)
        workers = client.run(os.getpid)
        ended = call(
            "run", *hung, sound, "--set", "seed=5", "--out", tmp_path / "out", "--scheduler", address
        )
        assert client.run(os.getpid) == workers
    assert ended.status == 3 and ended.err.count("the time_limit of 0.3 s ran out") == 2
    assert stored(tmp_path / "out" / "sound")["provenance"]["seed"] == 5
    assert not any(psutil.Process(worker).children() for worker in workers.values())


@pytest.mark.slow
def test_a_portfolio_equals_the_local_runs_though_a_worker_dies(address, recorded, tmp_path, killed):
    other = make_project(tmp_path, "other", seed=1, report=HTML_ONLY)
    broken = make_project(tmp_path / "broken", "broken", data={"path": "test.csv", "target": "lat"})
    ended = call("run", recorded[0], broken, other, "--out", tmp_path / "far", "--scheduler", address)
    assert ended.status == 2 and "'late'" in ended.err and killed
    call("run", other, "--out", tmp_path / "near")
    assert contents(tmp_path / "far" / "tiny") == contents(recorded[1])
    assert contents(tmp_path / "far" / "other") == contents(tmp_path / "near")


def test_a_worker_gets_the_history_for_its_baseline_and_its_alarms(address, tmp_path):
    gates = [{"measure": "roc_auc", "min": 0.999}]
    config = make_project(tmp_path, baseline="reports/tiny/latest", gates=gates, **QUICK)
    call("run", config, cwd=tmp_path)
    ended = call("run", config, "--scheduler", address, cwd=tmp_path, SOURCE_DATE_EPOCH="1700086400")
    assert "0.999. [continuing since 2023-11-14]" in ended.out and "New:" not in ended.out, ended
    assert stored(tmp_path / "reports/tiny/latest")["comparison"]["old"]["created"] == "2023-11-14T22:13:20Z"


def test_explain_equals_the_local_file_though_a_worker_dies(address, recorded, tmp_path, killed, monkeypatch):
    monkeypatch.setattr(every_row, "_PARTITION_ROWS", 5)
    assert call("explain", recorded[0], "--out", "near.csv", cwd=tmp_path).status == 0
    assert call("explain", recorded[0], "--out", "far.csv", "--scheduler", address, cwd=tmp_path).status == 0
    assert killed and (tmp_path / "far.csv").read_bytes() == (tmp_path / "near.csv").read_bytes()


def test_a_scheduler_that_does_not_answer_is_bad_input(recorded, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        ended = call(
            "run", recorded[0], "--scheduler", f"tcp://127.0.0.1:{silent.getsockname()[1]}", cwd=tmp_path
        )
    assert ended.status == 2 and "--scheduler" in ended.err
    assert not list(tmp_path.glob("reports/*/2*"))


def test_workers_keep_apart_two_models_whose_modules_have_one_name(address, tmp_path):
    model = {"path": "card.pkl", "code": "src", "allow_pickle": True, "task": "regression"}
    for weight, column in ((2, "income"), (3, "age")):
        card_project(tmp_path / column, weight, column)
        config, out = write_config(tmp_path / column, model, features=NUMBERS), tmp_path / f"{column}.parquet"
        assert call("explain", config, "--out", out, "--scheduler", address).status == 0
        assert (pd.read_parquet(out)["prediction"] == weight * ROWS[column]).all()
