"""Whether a replay had the recorded files and software."""

from audit.record.manifest import input_hashes
from audit.record.verifying import Verification
from audit.sections.results import Results

_INPUTS = {"model": "model", "data": "audited data", "train": "training data"}


def compare_inputs(recorded: Results, replayed: Results, found: Verification) -> None:
    """Another file is a problem, even if its numbers agree. Another library is only noted."""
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
    old, new = recorded.provenance.libraries, replayed.provenance.libraries
    moved = [
        f"{name} {new.get(name, 'absent')} (recorded {old[name]})"
        for name in old
        if old[name] != new.get(name)
    ]
    if moved:
        found.notes.append(f"Replay: library versions differ: {', '.join(moved)}.")
