"""The index from a framework's clauses to the evidence that a run holds, gaps included."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import yaml
from pydantic import ValidationError

from audit.errors import InputError, listing, suggest
from audit.results.base import Record
from audit.results.checks import SectionName
from audit.results.inputs import Clause, Framework
from audit.sections.results import Results
from audit.sections.segments.result import Segment

BUILT_IN = Path(__file__).with_name("clauses")


class Need(NamedTuple):
    what: str
    section: SectionName
    held: Callable[[Results], object]
    supplied: bool = False  # the owner's word, not a computation


def _has_gates(results: Results) -> bool:
    return any(check.kind == "gate" for check in results.checks)


def _gates_on_performance(results: Results) -> bool:
    gates = results.provenance.settings.get("gates", [])
    return any(gate["measure"] in results.performance for gate in gates)


def _performance_change(results: Results) -> bool:
    changes = results.comparison.measures if results.comparison else []
    return any(change.measure in results.performance for change in changes)


def _measured_groups(segment: Segment, measures: Sequence[str]) -> int:
    return sum(
        any(key in group.measures and group.measures[key].value is not None for key in measures)
        for group in segment.groups
    )


def _by_group(*measures: str, protected: bool = False) -> Callable[[Results], bool]:
    """Whether some segment has two groups to set side by side."""
    return lambda results: any(
        _measured_groups(segment, measures) > 1
        for segment in results.evidence.segments
        if segment.protected or not protected
    )


def _held_out(results: Results) -> bool:
    overlaps = any(c.code == "data.overlap" and c.status in ("warn", "waived") for c in results.checks)
    return results.data.sample in ("holdout", "out_of_time") and not overlaps


def _out_of_time(results: Results) -> bool:
    test, train = (profile and profile.period for profile in (results.evidence.test, results.evidence.train))
    earlier = test and train and test.first < train.last[: len(test.first)]  # either may be a month
    return results.data.sample == "out_of_time" and _held_out(results) and not earlier


def _hashed(results: Results) -> bool:
    return all(source.sha256 for source in (results.model, results.data.test, results.data.train) if source)


NEEDS = {
    "purpose": Need("the purpose (about.purpose)", "model", lambda r: r.about.purpose, True),
    "owner": Need("the owner (about.owner)", "model", lambda r: r.about.owner, True),
    "version": Need("the version (about.version)", "model", lambda r: r.about.version, True),
    "limitations": Need("limitations (about.limitations)", "model", lambda r: r.about.limitations, True),
    "data_profile": Need("a profile of the data", "data", lambda r: r.evidence.test),
    "performance": Need("performance (data.target)", "performance", lambda r: r.evidence.headline),
    "held_out": Need(
        "rows stated to be held out (data.sample), and not found in training", "data", _held_out, True
    ),
    "out_of_time": Need(
        "rows stated to be from a later period (data.sample), and not found to be otherwise",
        "data",
        _out_of_time,
        True,
    ),
    "drift": Need("drift (data.train)", "drift", lambda r: r.evidence.drift),
    "importance": Need("feature importance", "importance", lambda r: r.importance.test or r.importance.shap),
    "dependence": Need("dependence curves", "dependence", lambda r: r.dependence),
    "examples": Need("explained examples", "examples", lambda r: any(e.shap or e.lorax for e in r.examples)),
    "reconciliation": Need(
        "integrity checks that all hold",
        "reconciliation",
        lambda r: r.integrity.shap and not any(c.kind == "integrity" and c.fails_run for c in r.checks),
    ),
    "score_match": Need(
        "a comparison with stored scores (data.score)", "reconciliation", lambda r: r.integrity.score_match
    ),
    "group_performance": Need(
        "performance by group (segments)", "segments", _by_group("accuracy", "mae", "pinball_loss")
    ),
    "group_outcomes": Need(
        "favourable rates by group (segments, model.adverse)", "segments", _by_group("favourable_rate")
    ),
    "protected_outcomes": Need(
        "favourable rates by protected group (protected, model.adverse)",
        "segments",
        _by_group("favourable_rate", protected=True),
    ),
    "reasons": Need(
        "reasons for adverse decisions (reasons)", "reasons", lambda r: r.reasons and r.reasons.explained_rows
    ),
    "gates": Need("limits on measures (gates)", "checks", _has_gates),
    "performance_gates": Need("limits on measures of performance (gates)", "checks", _gates_on_performance),
    "findings": Need("findings and waivers", "checks", lambda r: r.checks),
    "comparison": Need("a comparison with an earlier run (baseline)", "comparison", lambda r: r.comparison),
    "performance_change": Need(
        "performance against an earlier run (baseline)", "comparison", _performance_change
    ),
    "provenance": Need("settings and software versions", "provenance", lambda r: r.provenance.libraries),
    "input_hashes": Need("hashes of the model and data files", "provenance", _hashed),
}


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
            if need not in NEEDS:
                raise InputError(
                    f"{path.name}, clause {clause.clause}: unknown need '{need}'.{suggest(need, NEEDS)}"
                )
    return path.stem, found


def _covered(clause: ClauseFile, results: Results) -> Clause:
    needs = [NEEDS[key] for key in clause.needs]
    held = [need for need in needs if need.held(results)]
    lacking = [need.what for need in needs if need not in held] + ([clause.lacks] if clause.lacks else [])
    stated = [need for need in held if need.supplied]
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
        sections=list(dict.fromkeys(need.section for need in held)),
        note=f"{remark} {clause.note}".strip(),
    )


def index(name: str, results: Results) -> Framework:
    key, found = read_framework(name)
    clauses = [_covered(clause, results) for clause in found.clauses]
    return Framework(key=key, title=found.title, as_of=found.as_of, clauses=clauses)
