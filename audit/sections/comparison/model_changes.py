"""How the model's parts and hyperparameters differ between two runs."""

from collections.abc import Iterator

from audit.sections.comparison.result import SettingChange
from audit.sections.results import Results


def hyperparameter_changes(old: Results, new: Results) -> Iterator[SettingChange]:
    """None where the old run lacks them, or may show values that the new run's privacy rules withhold."""
    before, now = (run.provenance.settings["report"] for run in (old, new))
    if not (old.specification and new.specification):
        return
    if before["min_group"] < now["min_group"] or set(now["redact"]) - set(before["redact"]):
        return
    was, has = (run.parts for run in (old.specification, new.specification))
    kinds = [", ".join(part.kind for part in parts) for parts in (was, has)]
    if kinds[0] != kinds[1]:
        yield SettingChange(key="Parts", old=kinds[0], new=kinds[1])
    # A part whose note has changed may no longer keep its settings.
    earlier = {(part.name, part.kind, part.note): part.hyperparameters for part in was}
    for part in has:
        first = earlier.get((part.name, part.kind, part.note), part.hyperparameters)
        for name in part.hyperparameters | first:
            if (pair := (first.get(name), part.hyperparameters.get(name)))[0] != pair[1]:
                yield SettingChange(key=f"{part.name or part.kind}: {name}", old=pair[0], new=pair[1])
    bound = [
        ", ".join(f"{each.name} {each.direction}" for each in run.constraints) or None
        for run in (old.specification, new.specification)
    ]
    if bound[0] != bound[1] and [part.note for part in was] == [part.note for part in has]:
        yield SettingChange(key="Monotone constraints", old=bound[0], new=bound[1])
