"""The index over a year of 50 models: `python -m benchmarks.monitoring RUN`, where RUN is a run to copy."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from audit.record.folders import folder_stamp
from audit.record.history import refresh_history
from audit.record.latest import past_runs
from audit.record.manifest import MANIFEST, manifest_bytes
from audit.record.stored import read_results
from audit.runs.joining import in_history
from audit.sections.results import Results

_MODELS, _NIGHTS = 50, 365


@contextmanager
def _timed(what: str) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{what}: {time.process_time() - start:.2f} s of CPU")


def _add_night(history: Path, results: Results, night: int) -> Results:
    assert results.evidence.test
    created = results.provenance.created + timedelta(night)
    profile = results.evidence.test.model_copy(update={"data_date": created.date()})
    changes = {
        "provenance": results.provenance.model_copy(update={"created": created}),
        "evidence": results.evidence.model_copy(update={"test": profile}),
    }
    results = results.model_copy(update=changes)
    (run := history / folder_stamp(created)).mkdir(parents=True)
    (run / MANIFEST).write_bytes(manifest_bytes(results, {}))
    return results


def main(run: Path, root: Path) -> None:
    results, first = read_results(run), root / "model-0"
    for night in range(_NIGHTS):
        _add_night(first, results, night)
    for model in range(1, _MODELS):
        shutil.copytree(first, root / f"model-{model}")
    with _timed("The index from nothing"):
        refresh_history(root)
    with _timed("Again, with no new run"):
        refresh_history(root)
    tonight = _add_night(first, results, _NIGHTS)
    with _timed("After one more run"):
        refresh_history(root)
    with _timed("That run's alarms"):
        in_history(tonight, past_runs(first, tonight.provenance.created))
    for name in ("index.html", "index.csv"):
        print(f"{name}: {(root / name).stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
