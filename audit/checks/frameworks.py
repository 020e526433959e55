"""The index from a framework's clauses to the evidence that a run holds, gaps included."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import yaml
from pydantic import ValidationError

from audit.errors import InputError, listing, suggest
from audit.results.base import Record
from audit.results.checks import SectionName
from audit.results.inputs import Clause, Framework
from audit.results.run import Results

BUILT_IN = Path(__file__).with_name("clauses")


class Need(NamedTuple):
    what: str
    section: SectionName
    held: Callable[[Results], object]
    supplied: bool = False  # the owner's word, not a computation


def _has_gates(results: Results) -> bool:
    return any(check.kind == "gate" for check in results.checks)


def _by_group(*measures: str) -> Callable[[Results], bool]:
    return lambda results: any(set(measures) & set(segment.measures) for segment in results.evidence.segments)


NEEDS = {
    "purpose": Need("the purpose (about.purpose)", "model", lambda r: r.about.purpose, True),
    "owner": Need("the owner (about.owner)", "model", lambda r: r.about.owner, True),
    "version": Need("the version (about.version)", "model", lambda r: r.about.version, True),
    "limitations": Need("limitations (about.limitations)", "model", lambda r: r.about.limitations, True),
    "data_profile": Need("a profile of the data", "data", lambda r: r.evidence.test),
    "performance": Need("performance (data.target)", "performance", lambda r: r.evidence.headline),
    "held_out": Need(
        "rows stated to be held out (data.sample), and not found in training",
        "data",
        lambda r: (
            r.data.sample in ("holdout", "out_of_time")
            and not any(c.code == "data.overlap" and c.status in ("warn", "waived") for c in r.checks)
        ),
        True,
    ),
    "out_of_time": Need(
        "rows stated to be from a later period (data.sample)",
        "data",
        lambda r: r.data.sample == "out_of_time",
        True,
    ),
    "drift": Need("drift (data.train)", "drift", lambda r: r.evidence.drift),
    "importance": Need("feature importance", "importance", lambda r: r.importance.test or r.importance.shap),
    "dependence": Need("dependence curves", "dependence", lambda r: r.dependence),
    "examples": Need("explained examples", "examples", lambda r: any(e.shap or e.lorax for e in r.examples)),
    "reconciliation": Need(
        "explanations that reconcile with the model",
        "reconciliation",
        lambda r: r.integrity.shap and not any(c.kind == "integrity" and c.fails_run for c in r.checks),
    ),
    "score_match": Need(
        "a match with stored scores (data.score)", "reconciliation", lambda r: r.integrity.score_match
    ),
    "group_performance": Need("performance by group (segments)", "segments", _by_group("accuracy", "mae")),
    "group_outcomes": Need(
        "favourable rates by group (segments, model.adverse)", "segments", _by_group("favourable_rate")
    ),
    "reasons": Need(
        "reasons for adverse decisions (reasons)", "reasons", lambda r: r.reasons and r.reasons.explained_rows
    ),
    "gates": Need("limits on measures (gates)", "checks", _has_gates),
    "findings": Need("findings and waivers", "checks", lambda r: r.checks),
    "comparison": Need("a comparison with an earlier run (baseline)", "comparison", lambda r: r.comparison),
    "provenance": Need("settings and software versions", "provenance", lambda r: r.provenance.libraries),
    "input_hashes": Need(
        "hashes of the model and data files", "provenance", lambda r: r.model.sha256 and r.data.test.sha256
    ),
}


class ClauseFile(Record):
    clause: str
    asks: str
    needs: tuple[str, ...] = ()  # none: an audit can't supply it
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
            if need not in NEEDS:
                raise InputError(
                    f"{path.name}, clause {clause.clause}: unknown need '{need}'.{suggest(need, NEEDS)}"
                )
    return path.stem, found


def _covered(clause: ClauseFile, results: Results) -> Clause:
    needs = [NEEDS[key] for key in clause.needs]
    held = [need for need in needs if need.held(results)]
    lacking = [need.what for need in needs if need not in held]
    return Clause(
        clause=clause.clause,
        asks=clause.asks,
        coverage="missing"
        if lacking or not needs
        else "supplied"
        if all(n.supplied for n in held)
        else "computed",
        sections=list(dict.fromkeys(need.section for need in held)),
        note=f"{f'Lacks {listing(lacking)}.' if lacking else ''} {clause.note}".strip(),
    )


def index(name: str, results: Results) -> Framework:
    key, found = read_framework(name)
    clauses = [_covered(clause, results) for clause in found.clauses]
    return Framework(key=key, title=found.title, as_of=found.as_of, clauses=clauses)
