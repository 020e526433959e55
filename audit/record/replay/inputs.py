"""Whether a replay had the recorded files and software."""

from audit.errors import listing
from audit.record.manifest import input_hashes
from audit.record.verifying import Verification
from audit.results.inputs import SOURCE_NAMES
from audit.results.numbers import counted
from audit.sections.results import Results

_INPUTS = {"model": "model", "code": "model's code"} | {
    role: name.lower() for role, name in SOURCE_NAMES.items()
}


def compare_inputs(recorded: Results, replayed: Results, found: Verification) -> None:
    """Another file is a problem, even if its numbers agree. Another library is only noted."""
    runs = input_hashes(recorded), input_hashes(replayed)
    before, now = ({role: entry["sha256"] for role, entry in run.items()} for run in runs)
    of_challengers = {role: role for role in before | now if "challenger " in role}
    for role, name in (_INPUTS | of_challengers).items():
        if role == "outcomes" and _was_queried(role, recorded) and _was_queried(role, replayed):
            _compare_queried_outcomes(recorded, replayed, found)
        elif role in before and before[role] is None:
            found.notes.append(f"Replay: the run recorded no hash of the {name}, only the numbers from it.")
        elif role == "code" and role in now and role not in before:
            found.notes.append(
                "Replay: the run recorded no hash of the model's code, only the numbers from it."
            )
        elif role == "code" and role in before and role not in now:
            found.problems.append(
                "Replay: the run imported modules from model.code, and this one imported none."
            )
        elif changed := _changed_files(*(run.get(role, {}).get("files", {}) for run in runs)):
            found.problems.append(
                f"Replay: the {name} isn't as recorded. These files differ: {listing(changed)}."
            )
        elif _was_queried(role, recorded) and _was_queried(role, replayed) and before[role] != now[role]:
            rows, recorded_rows = (run.data.sources[role].rows_read for run in (replayed, recorded))
            found.problems.append(
                f"Replay: the query for the {name} now gives other rows "
                f"({rows:,} with SHA-256 {now[role]}, recorded {recorded_rows:,} with {before[role]})."
            )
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


def _compare_queried_outcomes(recorded: Results, replayed: Results, found: Verification) -> None:
    old, new = recorded.data, replayed.data
    for name, before, now in [("audited", old.test, new.test), ("training", old.train, new.train)]:
        if not (before and now and before.outcomes and now.outcomes):
            continue
        if before.outcomes.sha256 != now.outcomes.sha256:
            advice = (
                " If some have come since, and not in the order of data.date, leave them out with "
                "data.outcomes.where."
            )
            found.problems.append(
                f"Replay: the {name} rows' outcomes aren't those that the run had."
                + (advice if before.unlabelled else "")
            )
        elif before.unlabelled:
            found.notes.append(
                f"Replay: {counted(before.unlabelled, f'{name} row')} had no outcome at the time, "
                "so any that have come since were left out."
            )


def _was_queried(role: str, run: Results) -> bool:
    return role in run.data.sources and run.data.sources[role].queried


def _changed_files(before: dict[str, str], now: dict[str, str]) -> list[str]:
    return [name for name in sorted(before | now) if before.get(name) != now.get(name)]
