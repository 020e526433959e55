"""The index from a framework's clauses to the evidence that a run holds, gaps included."""

from pathlib import Path
from typing import Literal

import yaml
from pydantic import ValidationError

from audit.errors import InputError, listing, suggest
from audit.results.base import Record
from audit.results.inputs import Clause, Framework
from audit.sections.listed import SECTIONS
from audit.sections.results import Results

BUILT_IN = Path(__file__).with_name("clauses")


# What a clause's `needs` can name, each with the section that shows it.
SUPPLIES = {key: (section.name, supply) for section in SECTIONS for key, supply in section.supplies.items()}


class ClauseFile(Record):
    clause: str
    asks: str
    needs: tuple[str, ...] = ()  # none: an audit can't supply it
    lacks: str = ""  # a part that no audit supplies, so the clause is missing whatever the run holds
    note: str = ""


class FrameworkFile(Record):
    title: str
    as_of: str
    clauses: list[ClauseFile]


def read_framework(name: str) -> tuple[str, FrameworkFile]:
    """A built-in framework by its key, or a user's by its path."""
    path = Path(name)
    if path.suffix.lower() not in (".yaml", ".yml"):
        keys = sorted(file.stem for file in BUILT_IN.glob("*.yaml"))
        if name not in keys:
            raise InputError(
                f"'{name}' is neither a built-in framework nor a .yaml file.{suggest(name, keys)}"
            )
        path = BUILT_IN / f"{name}.yaml"
    try:
        # BaseLoader keeps every value as typed: clause 3.10 isn't the number 3.1.
        found = FrameworkFile.model_validate(yaml.load(path.read_bytes(), yaml.BaseLoader))
    except OSError as error:
        raise InputError(f"{path.name} can't be read: {error.strerror}. Check the path.") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path.name} isn't valid YAML: {' '.join(str(error).split())}") from error
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"])) or "top level"
        raise InputError(f"{path.name}, {key}: {first['msg']}. It takes title, as_of and clauses.") from error
    for clause in found.clauses:
        for need in clause.needs:
            if need not in SUPPLIES:
                raise InputError(
                    f"{path.name}, clause {clause.clause}: unknown need '{need}'.{suggest(need, SUPPLIES)}"
                )
    return path.stem, found


def _covered(clause: ClauseFile, results: Results) -> Clause:
    needs = [SUPPLIES[key] for key in clause.needs]
    held = [(section, supply) for section, supply in needs if supply.held(results)]
    lacking = [supply.what for _, supply in needs if not supply.held(results)] + (
        [clause.lacks] if clause.lacks else []
    )
    stated = [supply for _, supply in held if supply.by_owner]
    coverage: Literal["computed", "supplied", "missing"]
    if lacking or not needs:
        coverage, remark = "missing", f"Lacks {listing(lacking)}." if lacking else ""
    elif len(stated) == len(held):
        coverage, remark = "supplied", ""
    else:
        coverage, remark = "computed", "Part of that is the owner's word." if stated else ""
    return Clause(
        clause=clause.clause,
        asks=clause.asks,
        coverage=coverage,
        sections=list(dict.fromkeys(section for section, _ in held)),
        note=f"{remark} {clause.note}".strip(),
    )


def index(name: str, results: Results) -> Framework:
    key, found = read_framework(name)
    clauses = [_covered(clause, results) for clause in found.clauses]
    return Framework(key=key, title=found.title, as_of=found.as_of, clauses=clauses)
