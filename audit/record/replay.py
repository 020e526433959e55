"""Sets a recomputed run beside the recorded one."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from audit.config.reader import ConfigFile
from audit.errors import listing
from audit.record.folders import folder_stamp, run_order
from audit.record.manifest import input_hashes
from audit.record.verifying import Verification
from audit.results.run import Results

# Another processor or library build may round differently.
RELATIVE, ABSOLUTE = 1e-9, 1e-12
SHOWN = 3  # differences in each part of the results
_INPUTS = {"model": "model", "data": "audited data", "train": "training data"}
# What describes the run rather than finds anything. The inputs are compared by their hashes.
_SOURCE = {"file", "sha256", "notes"}
_DESCRIPTIVE: dict[str, Any] = {
    "provenance": True,
    "presentation": True,
    "model": {"file", "sha256"},
    "data": {"test": _SOURCE, "train": _SOURCE},
    "comparison": {"inputs", "settings", "libraries", "summary", "new"},
}
_ABSENT = "nothing"

Pair = tuple[str, Any, Any]  # a path in results.json, the recorded value and the replayed one


def with_recorded_baseline(config_file: ConfigFile, recorded: Results) -> ConfigFile:
    """A baseline such as `latest` has moved on since. The run that it meant then is among its neighbours."""
    baseline = config_file.config.baseline
    if not (baseline and recorded.comparison):
        return config_file
    folder = (baseline if baseline.is_dir() else baseline.parent).resolve()
    meant = folder.with_name(folder_stamp(recorded.comparison.old.created))
    if not run_order(folder.name) or folder.name.startswith(meant.name) or not meant.is_dir():
        return config_file
    return replace(config_file, config=config_file.config.model_copy(update={"baseline": meant}))


def compare_replay(recorded: Results, replayed: Results, found: Verification) -> None:
    _compare_inputs(recorded, replayed, found)
    pairs = list(_leaves(_findings(recorded), _findings(replayed), ""))
    by_part: dict[str, list[str]] = {}
    for path, old, new in _differing(pairs, replayed):
        line = f"{path}: recorded {old!s:.100}, replayed {new!s:.100}"
        by_part.setdefault(re.split(r"[.[]", path)[0], []).append(line)
    if by_part:
        count = sum(map(len, by_part.values()))
        found.problems.append(
            f"Replay: {count:,} of {len(pairs):,} values differ, in {listing(by_part, 20)}."
        )
        found.problems += [line for lines in by_part.values() for line in lines[:SHOWN]]
    else:
        numbers = [old == new for _, old, new in pairs if type(old) in (int, float)]
        closeness = "exactly" if all(numbers) else "but for rounding"
        found.notes.append(f"Replay: all {len(numbers):,} numbers were reproduced {closeness}.")


def _compare_inputs(recorded: Results, replayed: Results, found: Verification) -> None:
    before, now = (
        {role: entry["sha256"] for role, entry in input_hashes(run).items()} for run in (recorded, replayed)
    )
    for role, name in _INPUTS.items():
        if role in before and before[role] is None:
            found.notes.append(f"Replay: the run recorded no hash of the {name}, only the numbers from it.")
        elif before.get(role) != now.get(role):
            found.problems.append(
                f"Replay: the {name} isn't the recorded file "
                f"(SHA-256 {now.get(role) or 'none'}, recorded {before.get(role) or 'none'})."
            )
    baselines = [run.comparison and run.comparison.old for run in (recorded, replayed)]
    if baselines[0] != baselines[1]:
        found.problems.append("Replay: the config's baseline isn't the run that was compared with.")
    if before["config"] != now["config"]:
        same = recorded.provenance.settings == replayed.provenance.settings
        settings = "but its settings are the same" if same else "and its settings differ"
        found.notes.append(f"Replay: the config isn't the recorded file, {settings}.")
    old, new = (
        {"model-audit": run.provenance.version, **run.provenance.libraries} for run in (recorded, replayed)
    )
    moved = [
        f"{name} {new.get(name, 'absent')} (recorded {old[name]})"
        for name in old
        if old[name] != new.get(name)
    ]
    if moved:
        found.notes.append(f"Replay: library versions differ: {', '.join(moved)}.")


def _findings(results: Results) -> dict[str, Any]:
    findings = results.model_dump(mode="json", by_alias=True, exclude=_DESCRIPTIVE)
    for check in findings["checks"]:
        if check["kind"] == "integrity":
            del check["message"]  # quotes a residual, which is compared as a number
    return findings


def _leaves(old: Any, new: Any, path: str) -> Iterator[Pair]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _leaves(old.get(key, _ABSENT), new.get(key, _ABSENT), f"{path}.{key}" if path else key)
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield path, f"{len(old)} entries", f"{len(new)} entries"
        for position, (first, second) in enumerate(zip(old, new, strict=False)):
            yield from _leaves(first, second, f"{path}[{position}]")
    else:
        yield path, old, new


def _differing(pairs: list[Pair], replayed: Results) -> Iterator[Pair]:
    unequal = {path: (old, new) for path, old, new in pairs if old != new}
    scale = max([1.0, *(abs(example.output) for example in replayed.examples)])
    for path, (old, new) in unequal.items():
        if isinstance(old, float) and isinstance(new, float):
            holder, _, name = path.rpartition(".")
            # A reconciliation quotes its worst row, and other rounding makes another row the worst.
            if (
                name in ("base", "total", "output")
                and path.startswith("integrity")
                and f"{holder}.residual" in unequal
            ):
                continue
            absolute = ABSOLUTE * (scale if path.startswith(("examples", "integrity")) else 1)
            if math.isclose(old, new, rel_tol=RELATIVE, abs_tol=absolute):
                continue
        yield path, old, new
