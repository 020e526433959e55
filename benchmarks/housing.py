"""The housing demo's audit beside a plain script, and what the sections since the first release add to it."""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import yaml

from audit.sections.listed import SECTIONS
from benchmarks import avx2
from benchmarks.commands import demo_folder, timed_audit
from benchmarks.timing import Timed, line, process

# Those of version 0.1.0, besides the ones that can't be skipped.
_FIRST_SECTIONS = {
    "performance",
    "importance",
    "dependence",
    "examples",
    "segments",
    "drift",
    "reasons",
    "comparison",
    "frameworks",
    "signoff",
}


def _audit(folder: Path, config: str, out: str, tries: int) -> Timed:
    """The answer is the run's results."""
    took = timed_audit(folder, "run", config, out=out, tries=tries)
    return replace(took, answer=json.loads((folder / out / "results.json").read_bytes()))


def _numbers(run: Timed, point_step: int) -> Timed:
    """With the figures that the plain script computes as its answer."""
    results = run.answer
    numbers = [
        results["performance"]["r2"]["value"],
        *(entry["mean"] for side in ("test", "train") for entry in results["importance"][side]),
        *(value for curve in results["dependence"] for value in curve["average"][::point_step]),
        *(value for example in results["examples"] for value in example["shap"]["contributions"].values()),
    ]
    return replace(run, answer=numbers, with_avx2=run.with_avx2 and _numbers(run.with_avx2, point_step))


def housing(name: str) -> Iterator[str]:
    folder = demo_folder(name)
    later = [each.name for each in SECTIONS if not each.required and each.name not in _FIRST_SECTIONS]
    config = yaml.safe_load((folder / "housing.yaml").read_bytes()) | {"skip": later}
    (folder / "first.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
    first, whole = (
        _audit(folder, "first.yaml", "first", tries=2),
        _audit(folder, "housing.yaml", "run", tries=2),
    )
    first = replace(first, with_avx2=avx2.result_of(partial(_audit, folder, "first.yaml", "first", tries=1)))
    script = process([sys.executable, Path(__file__).with_name("plain_audit.py")], folder)
    plain = json.loads((folder / "plain.json").read_bytes())
    theirs = Timed(script.seconds + plain["untimed_seconds"], plain["numbers"])
    added = f"every section, {whole.seconds / first.seconds - 1:.0%} longer"
    for sections, ours in [("the sections of version 0.1.0", first), (added, whole)]:
        subject = f"housing forest, {sections} (peak memory {ours.megabytes / 1024:.1f} GB)"
        numbers = _numbers(ours, plain["point_step"])
        yield line("`run`, PDF included", subject, numbers, "a plain script", theirs)


CASES = {"housing": [(housing, "housing")]}
