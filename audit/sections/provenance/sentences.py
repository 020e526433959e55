"""The sentences of the provenance section."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from audit.config.public_sources import MASK, source_settings
from audit.config.schema import SOURCE_KEYS
from audit.config.typed import is_registry_uri
from audit.errors import listing
from audit.results.inputs import SOURCE_NAMES
from audit.results.numbers import counted
from audit.results.origin import version_warning
from audit.sections.prose import is_or_are, joined
from audit.sections.results import Results

__all__ = [
    "config_note",
    "files_read",
    "min_group_note",
    "origin_note",
    "query_note",
    "redaction_note",
    "rendering_note",
    "repeatability",
    "replay_needs",
    "versions",
]


class FileRead(NamedTuple):
    what: str
    file: str | None  # None for an object handed over in Python
    sha256: str | None


def repeatability(results: Results) -> str:
    if results.model.unsteady == "random":
        return "The model's predictions are random, so another run can give other numbers."
    return "The same inputs and versions give the same numbers."


def rendering_note(results: Results) -> str:
    if not (origin := results.provenance.rendered_from):
        return ""
    return (
        f"This copy was drawn afterwards by model-audit {origin.version}, with the notes or templates listed below. "
        "Its numbers and checks are the original run's."
    )


def _model_and_data(results: Results) -> list[FileRead]:
    data = results.data.sources
    model = [] if results.model.absent else [FileRead("Model", results.model.file, results.model.sha256)]
    return [*model, *(FileRead(SOURCE_NAMES[role], each.file, each.sha256) for role, each in data.items())]


def _of_challengers(results: Results) -> Iterator[FileRead]:
    for each in results.challengers:
        if (source := each.source) and source.file:
            yield FileRead(f"Challenger {each.name}", source.file, source.sha256)
            if code := source.origin.code:
                yield FileRead(f"Code of {each.name}", listing(code, 4), source.origin.code_sha256)


def files_read(results: Results) -> list[FileRead]:
    made, origin, house = results.provenance, results.model.origin, results.presentation.word_template
    return [
        *_model_and_data(results),
        *([FileRead("Model's code", listing(origin.code, 4), origin.code_sha256)] if origin.code else []),
        *_of_challengers(results),
        FileRead("Config", made.config_file, made.config_sha256),
        FileRead("Templates", listing(results.presentation.templates) or "Built in", made.templates_sha256),
        *([FileRead("Reviewer's notes", notes.file, notes.sha256)] if (notes := results.notes) else []),
        *(
            [FileRead("Original run", "results.json", run.results_sha256)]
            if (run := made.rendered_from)
            else []
        ),
        *([FileRead("Word template", house.file, house.sha256)] if house else []),
    ]


def config_note(results: Results) -> str:
    keys = listing(results.provenance.overridden, 20)
    return keys and f"The command line set {keys} for this run. config.yaml holds the values in force."


def _has_query(results: Results) -> bool:
    return any(source.queried for source in results.data.sources.values())


def query_note(results: Results) -> str:
    note = (
        "A query's hash is of its rows that pass any filter, in any order. For outcomes, it is of the IDs and labels "
        "that were joined. The database's address isn't recorded."
    )
    return note if _has_query(results) else ""


def origin_note(results: Results) -> str:
    model = results.model
    asked = results.provenance.settings["model"].get("path") or ""
    resolved = asked != model.file and all(
        is_registry_uri(PurePath(name or "")) for name in (asked, model.file)
    )
    several = len(model.origin.files) > 1 or len(model.origin.code) > 1
    return joined(
        f"When it was read, {asked} was {model.file}." if resolved else "",
        "Where a hash covers several files, manifest.json lists each with its own." if several else "",
        version_warning(model.origin.other_versions),
    )


def replay_needs(results: Results) -> str:
    """The end of the sentence that says that a replay recomputes every number."""
    if all(each.file for each in _model_and_data(results)):
        others = "the model's registry, " if is_registry_uri(PurePath(results.model.file or "")) else ""
        others += "a database that still gives the same rows, " if _has_query(results) else ""
        others += (
            "the values that are masked in its filters and paths, " if _has_masked_source(results) else ""
        )
        return f": it needs {others and f'{others}and '}the files that config.yaml names, beside it."
    return ", but only once what was handed over in Python is saved in files that config.yaml names."


def _has_masked_source(results: Results) -> bool:
    sources = [source_settings(results.provenance.settings.get("data", {}), key) for key in SOURCE_KEYS]
    return any(
        MASK in (each.get("where") or {}).values() or f"={MASK}" in str(each.get("path")) for each in sources
    )


def _guards_individuals(results: Results) -> bool:
    """Runs of 0.1.0 masked only the values of redacted features. They store no averaged reconciliation."""
    return results.model.absent or bool(results.integrity.shap and results.integrity.shap.averaged)


def min_group_note(results: Results) -> str:
    if not _guards_individuals(results):
        return ""
    least = counted(results.min_group, "row")
    opening = "Outside the examples, no" if results.examples or results.comparison else "No"
    return f"{opening} level, extreme value or line stands for fewer than {least}."


def redaction_note(results: Results) -> str:
    redacted = results.presentation.redacted
    if not redacted:
        return ""
    places = results.examples[0].distribution if results.examples else {}
    cover = [name for name, place in places.items() if place.redacted and name not in redacted]
    derived = [name for name in cover if name in results.model.derived]
    cover = [name for name in cover if name not in derived]
    hidden = "value, separate contribution or reason" if _guards_individuals(results) else "value"
    also = f"so {listing(cover, 20)} {is_or_are(len(cover))} masked too"
    return joined(
        f"The examples show no {hidden} for {listing(redacted, 20)}.",
        f"A lone hidden contribution would follow from the rest, {also}." if cover else "",
        f"So is what the model derives from a masked feature: {listing(derived, 20)}." if derived else "",
    )


def versions(results: Results) -> str:
    libraries = results.provenance.libraries
    return ", ".join(f"{name}\N{NO-BREAK SPACE}{version}" for name, version in libraries.items())
