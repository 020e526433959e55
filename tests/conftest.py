import gc
import os
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Both libraries read these when they are imported, and would otherwise report their use.
os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", ORT_DISABLE_TELEMETRY="1")
# Idle threads of OpenMP and BLAS sleep at once. By default they spin, on the core that the other worker needs.
os.environ.update(OMP_WAIT_POLICY="passive", OPENBLAS_THREAD_TIMEOUT="4")
# The libraries make millions of objects that live to the end, so searching for garbage is slow.
gc.set_threshold(50_000)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

TESTS = Path(__file__).parent
# Where .ci/run installs veraPDF. It goes last, since it brings its own copies of common programs.
VERAPDF_BIN = TESTS.parent / ".tools" / "verapdf" / "bin"
# Tests that share sample reports or fitted models go to one worker, which then makes each once.
SHARING = {"report/": "reports", "models/test_zoo.py": "zoo", "api/test_every_family.py": "zoo"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keeps each file on one worker, and starts with the long ones, so that the workers finish together."""
    groups = defaultdict(list)
    for item in items:
        file = item.path.relative_to(TESTS).as_posix()
        group = next((name for start, name in SHARING.items() if file.startswith(start)), file)
        item.add_marker(pytest.mark.xdist_group(group))
        groups[group].append(item)

    def length(group):
        return group in SHARING.values(), any(item.get_closest_marker("slow") for item in groups[group])

    items[:] = [item for group in sorted(groups, key=length, reverse=True) for item in groups[group]]


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets that MODEL_AUDIT_DATA names."""
    folder = os.environ.get("MODEL_AUDIT_DATA")
    if not folder:
        pytest.skip("MODEL_AUDIT_DATA names no folder of public data sets")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def program():
    """Finds a program. Without it a test is skipped, or fails where CI is set."""

    def find(name):
        found = shutil.which(name) or shutil.which(name, path=VERAPDF_BIN)
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} isn't installed")
        return found

    return find


@pytest.fixture(scope="session")
def verapdf(program):
    """Asserts that each of the files is valid PDF/A-3a."""
    command = [program("verapdf"), "--flavour", "3a", "--format", "text", "--verbose"]
    environment = {
        "PATH": os.pathsep.join([os.environ["PATH"], str(VERAPDF_BIN)]),  # for its Java
        "JAVA_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # halves the cost of so short a run
    }

    def validate(*files):
        done = subprocess.run(
            [*command, *files], capture_output=True, text=True, env=os.environ | environment
        )
        passed = [line for line in done.stdout.splitlines() if line.startswith("PASS")]
        assert len(passed) == len(files), done.stdout + done.stderr

    return validate


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """A tiny model's config and its run, which no test may change."""
    from command_line import call, make_project

    folder = tmp_path_factory.mktemp("recorded")
    config = make_project(folder / "project")
    ended = call("run", config, "--out", folder / "run")
    assert ended.status == 0, ended.out + ended.err
    return config, folder / "run"


@pytest.fixture
def run(recorded, tmp_path):
    """A copy of that run."""
    return shutil.copytree(recorded[1], tmp_path / "run")
