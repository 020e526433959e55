"""What a run may store of single rows, its own and those of its baseline."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from audit.config.public_sources import MASK, masked_file, masked_path, with_masked_values
from audit.config.schema import Config
from audit.data.dataset import Dataset
from audit.results.inputs import Source
from audit.sections.dependence.result import Dependence
from audit.sections.examples.result import Example
from audit.sections.privacy.redaction import hidden_features, redacted
from audit.sections.results import Results
from audit.sections.segments.relations import related_features
from audit.sections.subject import Subject
from audit.text import fold

_NOT_REPEATED = "See the baseline's own report."


def shown_id_columns(config: Config) -> list[str]:
    """The columns that identify examples. If the config asks for no examples, they go by row number instead."""
    return config.data.id if "examples" in config.model_fields_set else []


def safe_source(source: Source, redact: Sequence[str]) -> Source:
    """Without the values of redacted columns that files and folders name. Names that become alike are numbered."""
    files: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for name, sha256 in source.files.items():
        uses[shown := masked_file(name, redact)] += 1
        files[shown if uses[shown] == 1 else f"{shown} ({uses[shown]})"] = sha256
    listed = re.fullmatch(r"(.+)( and [\d,]+ more)", source.file or "")
    title = masked_file(listed[1], redact) + listed[2] if listed else source.file
    changes = {
        "file": title and masked_path(title, redact),
        "files": files,
        "outcomes": source.outcomes and safe_source(source.outcomes, redact),
    }
    return source.model_copy(update=changes)


def revealing_features(data: Dataset, redact: Sequence[str]) -> set[str]:
    """The redacted features, and the dummies, copies and bands of any redacted column."""
    frames = [frame for frame in (data.segments, data.X) if frame is not None]
    known = {name: frame[name] for frame in frames for name in redact if name in frame}
    found = {feature for feature, _, _ in related_features(data.X, known)} if known else set()
    # The values of a column that has no other role aren't read, so its dummies go by their names.
    unread = tuple(f"{fold(name)}{joint}" for name in redact if name not in known for joint in "_=")
    return found | {feature for feature in data.X if fold(feature).startswith(unread)}


def masked_columns(subject: Subject) -> set[str]:
    """The redacted columns, and the features that would give them away. Call it through `subject.once`."""
    redact = subject.config.report.redact
    return {*redact, *revealing_features(subject.test.data, redact)}


def safe_examples(examples: list[Example], results: Results, subject: Subject) -> list[Example]:
    """The examples without what `report.redact` hides.

    `results` must hold the data's profile and, unless it is skipped, the importance.
    """
    if not examples:
        return []
    hidden = secret_players(results.model_copy(update={"examples": examples}), subject)
    return [redacted(example, hidden, results.patterns.members) for example in examples]


def secret_players(results: Results, subject: Subject) -> set[str]:
    """The features and derived features whose contributions `report.redact` hides."""
    redact = subject.config.report.redact
    revealing = revealing_features(subject.test.data, redact)
    # The data may hold a column that the model derives again for itself, which its inputs would give away.
    revealing.update(each for name in redact for each in results.model.derived.get(name, ()))
    return hidden_features(results, revealing, subject.baseline)


def safe_baseline(baseline: Results, results: Results, config: Config) -> Results:
    """The baseline under this run's privacy rules, since the comparison copies parts of it."""
    hidden = set(map(fold, config.report.redact)) - set(map(fold, baseline.presentation.redacted))
    # Only the status of an old check is compared. Its sentences can name rows, values and small groups.
    unsaid: dict[str, Any] = {"message": _NOT_REPEATED, "cases": []} | (
        {"waiver": None, "waivers": []} if hidden else {}
    )
    checks = [
        check.model_copy(update=unsaid)
        if hidden or check.section in ("examples", "dependence", "segments")
        else check
        for check in baseline.checks
    ]
    now = {curve.feature: curve for curve in results.dependence}
    curves = [
        curve if curve.ice_rows >= config.report.min_group else _cut_to(curve, now[curve.feature])
        for curve in baseline.dependence
        if curve.feature in now
    ]
    settings = baseline.provenance.settings
    settings = settings | {"data": with_masked_values(settings.get("data", {}), config.report.redact)}
    named = settings.get("examples", {}).get("ids")
    if named and (config.report.redact or shown_id_columns(config) != baseline.data.id_columns):
        settings = settings | {"examples": settings["examples"] | {"ids": [MASK] * len(named)}}
    if hidden:
        settings = _without_levels(settings, hidden)
    changes = {
        "checks": checks,
        "dependence": [curve for curve in curves if curve.grid],
        "provenance": baseline.provenance.model_copy(update={"settings": settings}),
    }
    return baseline.model_copy(update=changes)


def _without_levels(settings: dict[str, Any], hidden: set[str]) -> dict[str, Any]:
    """An earlier run's settings, without what can name the levels of the columns that are redacted now."""
    names = {
        column: each
        for column, each in settings["data"].get("values", {}).items()
        if fold(column) not in hidden
    }
    segments = [
        each | {"reference": MASK} if each["reference"] and hidden & set(map(fold, each["column"])) else each
        for each in settings["segments"]
    ]
    waivers = [each | {"case": MASK} if each.get("case") else each for each in settings["waivers"]]
    return settings | {"data": settings["data"] | {"values": names}, "segments": segments, "waivers": waivers}


def _cut_to(old: Dependence, new: Dependence) -> Dependence:
    """The old curve without the points that may be one row's value.

    A point stays if the new curve has it too, or if it is part of an even grid inside the new curve's range.
    """
    before, now = ([point for point in curve.grid if isinstance(point, float)] for curve in (old, new))
    allowed = set(new.grid)
    if now and _evenly_spaced(before):
        allowed |= {point for point in before if now[0] <= point <= now[-1]}
    kept = [at for at, point in enumerate(old.grid) if point in allowed]
    return old.model_copy(
        update={"grid": [old.grid[at] for at in kept], "average": [old.average[at] for at in kept]}
    )


def _evenly_spaced(points: list[float]) -> bool:
    steps = np.diff(points)
    rounding = 1 if all(point.is_integer() for point in points) else 0
    return len(steps) > 1 and bool(np.ptp(steps) <= rounding + 1e-6 * steps[0])
