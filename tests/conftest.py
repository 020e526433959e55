import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Both libraries read these when they are imported, and would otherwise report their use.
os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", ORT_DISABLE_TELEMETRY="1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Where .ci/run installs veraPDF. It goes last, since it brings its own copies of common programs.
VERAPDF_BIN = Path(__file__).parents[1] / ".tools" / "verapdf" / "bin"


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
    path = os.pathsep.join([os.environ["PATH"], str(VERAPDF_BIN)])  # for its Java

    def validate(*files):
        done = subprocess.run(
            [*command, *files], capture_output=True, text=True, env={**os.environ, "PATH": path}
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
