import errno
import os
import shutil
import signal
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import pytest
from command_line import QUICK, STAMP, call, contents, finish, make_project, start, stored

import audit
from audit.errors import InputError
from audit.record.folders import Destination

NOW = datetime(2023, 11, 14, 22, 13, 20, tzinfo=UTC)
ONE_RUN = [STAMP, "latest", "owner.txt"]
FILES = {"results.json": b"results", "tables/a.csv": b"a", "manifest.json": b"manifest"}


def visible(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


@pytest.fixture
def earlier(recorded, tmp_path):
    """An earlier run from the same second, which must survive whatever happens to the next."""
    folder = shutil.copytree(recorded[1], tmp_path / "reports" / "tiny" / STAMP)
    yield folder
    assert contents(folder) == contents(recorded[1])


@pytest.mark.slow
@pytest.mark.parametrize(("lines", "blow"), [(1, signal.SIGKILL), (3, signal.SIGTERM), (99, signal.SIGKILL)])
def test_a_kill_at_any_stage_leaves_no_run(recorded, earlier, tmp_path, lines, blow):
    process = start("run", recorded[0], cwd=tmp_path)
    for number, line in enumerate(process.stderr, 1):
        if number == lines or line.endswith("PDF\n"):
            process.send_signal(blow)
            break
    assert finish(process).status == (3 if blow == signal.SIGTERM else -signal.SIGKILL)
    assert {path.name for path in earlier.parent.iterdir()} == set(ONE_RUN)
    index = (tmp_path / "reports" / "index.html").read_text(encoding="utf-8")
    assert ("stopped early" if blow == signal.SIGTERM else "or killed") in index


@pytest.mark.slow
def test_a_kill_while_writing_leaves_no_run_and_the_next_is_unharmed(earlier, tmp_path):
    config = make_project(tmp_path, **QUICK)
    die_at_third_file = (
        "import glob, os\n"
        "os.fsync = lambda _: len(glob.glob('reports/tiny/.*.partial/*')) < 3 or os.kill(os.getpid(), 9)"
    )
    assert finish(start("run", config, cwd=tmp_path, first=die_at_third_file)).status == -9
    assert visible(earlier.parent) == ONE_RUN and list(earlier.parent.glob(".*.partial"))
    assert call("run", config, cwd=tmp_path).status == 0
    assert call("verify", earlier.parent / "latest").status == 0


@pytest.mark.slow
@pytest.mark.parametrize(("formats", "full"), [(["html"], "reports/tiny"), (["pdf"], "scratch")])
def test_a_disk_that_takes_no_more_is_named_and_nothing_is_left(earlier, tmp_path, formats, full):
    config = make_project(tmp_path, **QUICK | {"report": {"formats": formats}})
    (tmp_path / "scratch").mkdir()
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"
    ended = finish(start("run", config, cwd=tmp_path, first=limit, TMPDIR=str(tmp_path / "scratch")))
    assert (ended.status, ended.out) == (3, "") and "Traceback" not in ended.err
    assert ended.err.endswith(f"{full}).\n")
    assert {path.name for path in earlier.parent.iterdir()} == set(ONE_RUN)


@pytest.mark.slow
@pytest.mark.parametrize(("streams", "status"), [([2], 0), ([1, 2], 3)])
def test_a_log_on_a_full_disk_stops_no_audit_and_passes_for_no_failed_check(tmp_path, streams, status):
    configs = [make_project(tmp_path, name, **QUICK) for name in ("first", "second")]
    fill = f"import os\nfor stream in {streams}: os.dup2(os.open('/dev/full', os.O_WRONLY), stream)"
    assert finish(start("run", *configs, "--out", "out", cwd=tmp_path, first=fill)).status == status
    assert [call("verify", tmp_path / "out" / config.stem).status for config in configs] == [0, 0]


@pytest.mark.parametrize("place", ["new", "empty", "working directory"])
def test_a_full_disk_at_any_step_leaves_all_or_nothing(tmp_path, monkeypatch, place):
    for failing in count():
        folder = tmp_path / str(failing) / "out"
        (folder.parent if place == "new" else folder).mkdir(parents=True)
        monkeypatch.chdir(folder if place == "working directory" else tmp_path)

        def fsync(_, calls=count(), failing=failing):  # noqa: B008
            if next(calls) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", fsync)
        try:
            Destination(folder).publish(FILES, NOW)
        except OSError:
            assert contents(folder.parent) in ({}, {f"out/{name}": FILES[name] for name in FILES})
        else:
            break
    assert failing > len(FILES) and contents(folder) == FILES


@pytest.mark.slow
def test_two_runs_in_the_same_second_both_land_with_the_same_bytes_anywhere(recorded, earlier, tmp_path):
    config, run = recorded
    here, moved = (shutil.copytree(config.parent, tmp_path / name) for name in ("here", "élsewhere"))
    for checkout in (here, moved):
        (checkout / "reports").symlink_to(tmp_path / "reports")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    processes = [
        start("run", config.name, "--jobs", "1", cwd=here, TZ="Asia/Tokyo", PYTHONHASHSEED="1", **ascii_only),
        start(
            "run",
            config.name,
            "--jobs",
            "2",
            cwd=moved,
            TZ="America/Lima",
            PYTHONHASHSEED="2",
            LC_ALL="C.UTF-8",
        ),
    ]
    assert [finish(process).status for process in processes] == [0, 0]
    assert visible(earlier.parent) == [STAMP, f"{STAMP}-2", f"{STAMP}-3", "latest", "owner.txt"]
    assert contents(earlier.parent / f"{STAMP}-2") == contents(earlier.parent / f"{STAMP}-3")
    # A run outside a history differs only in what it can't know.
    joined, outside = stored(earlier.parent / "latest"), dict.fromkeys(["alarm", "since", "news"])
    assert joined | {"checks": [check | outside for check in joined["checks"]]} == stored(run)
    assert contents(earlier.parent / "latest")["report.html"] == contents(run)["report.html"]
    assert (earlier.parent / "latest").readlink() == Path(f"{STAMP}-3")
    assert f"{STAMP}-2/" in (tmp_path / "reports" / "index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("place", ["new", "empty", "working directory"])
def test_of_many_writers_to_one_folder_exactly_one_wins(tmp_path, monkeypatch, place):
    folder = tmp_path / "out"
    if place != "new":
        folder.mkdir()
    monkeypatch.chdir(folder if place == "working directory" else tmp_path)

    def write(number):
        try:
            Destination(folder).publish(dict.fromkeys(FILES, bytes([number])), NOW)
        except InputError:
            return None
        return number

    with ThreadPoolExecutor(8) as pool:
        (winner,) = set(pool.map(write, range(8))) - {None}
    assert contents(tmp_path) == {f"out/{name}": bytes([winner]) for name in FILES}


def test_an_empty_folder_keeps_its_privacy_and_its_links(tmp_path):
    (tmp_path / "private").mkdir(mode=0o700)
    (tmp_path / "link").symlink_to("private")
    Destination(tmp_path / "link").publish(FILES, NOW)
    assert contents(tmp_path / "private") == FILES and (tmp_path / "link").is_symlink()
    assert stat.S_IMODE((tmp_path / "private").stat().st_mode) == 0o700


@pytest.mark.slow
def test_a_read_only_install_and_home(recorded, tmp_path, program):
    locked, package = tmp_path / "locked", Path(audit.__file__).parent
    shutil.copytree(package, locked / "audit", ignore=shutil.ignore_patterns("__pycache__"))
    if not (package / "templates").exists():
        shutil.copytree(package.parent / "templates", locked / "audit" / "templates")
    folders = [locked, *(path for path in locked.rglob("*") if path.is_dir())]
    for folder in folders:
        folder.chmod(0o555)
    # Permissions bind root only once it has given up its right to ignore them.
    under = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "PYTHONPATH"], str(locked))
    before = sorted(locked.rglob("*"))
    try:
        refused = finish(start("run", recorded[0], cwd=locked, under=under, **homes))
        ended = finish(start("run", recorded[0], "--out", "out", cwd=tmp_path, under=under, **homes))
    finally:
        for folder in folders:
            folder.chmod(0o755)
    assert refused.status == 2 and "--out" in refused.err
    assert ended.status == 0, ended.out + ended.err
    assert contents(tmp_path / "out") == contents(recorded[1])
    assert sorted(locked.rglob("*")) == before
