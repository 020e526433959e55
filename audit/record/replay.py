"""Sets a recomputed run beside the recorded one."""

import math
import re
from collections.abc import Iterator
from typing import Any

from audit.errors import listing
from audit.record.manifest import input_hashes
from audit.record.verifying import Verification
from audit.sections.results import Results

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


def compare_replay(recorded: Results, replayed: Results, found: Verification, left_out: set[str]) -> None:
    """`left_out` names the parts of the results that couldn't be recomputed."""
    _compare_inputs(recorded, replayed, found)
    pairs = list(_leaves(_findings(recorded, left_out), _findings(replayed, left_out), ""))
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
        other = " other" * bool(left_out)
        found.notes.append(f"Replay: all {len(numbers):,}{other} numbers were reproduced {closeness}.")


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
    if recorded.comparison and replayed.comparison and recorded.comparison.old != replayed.comparison.old:
        found.problems.append("Replay: the config's baseline isn't the run that was compared with.")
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


def _findings(results: Results, left_out: set[str]) -> dict[str, Any]:
    findings = results.model_dump(
        mode="json", by_alias=True, exclude=_DESCRIPTIVE | dict.fromkeys(left_out, True)
    )
    findings["checks"] = [
        check for check in findings["checks"] if check["section"] not in left_out & {"comparison"}
    ]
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
