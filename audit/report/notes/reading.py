"""A notes file, checked against the sections and the checks that it can refer to."""

import hashlib
from collections.abc import Collection, Iterator
from pathlib import Path

from audit.config.notes import FiledNotes, Notes
from audit.config.reader import read_yaml, validated
from audit.config.yaml_parsing import Keys
from audit.errors import InputError, listing, suggest
from audit.sections.listed import BY_NAME

_CUT_SHORT = "YAML takes ' #' to start a comment, so the rest of this text would be lost. Put it in quotes."


def read_notes(path: Path, codes: Collection[str]) -> FiledNotes:
    """`codes` are those of the run's checks. One InputError lists every problem."""
    raw, document = read_yaml(path, "notes")
    if not isinstance(document.content, dict):
        raise InputError(f"{path.name} holds no notes. Give it an opinion, sections or findings.")

    def where(keys: Keys) -> str:
        return f"{path.name}, line {document.line_of(keys)}"

    notes, problems, _ = validated(Notes, document, where, path.parent)
    # A finding that has been left out for a problem would shift the lines of those after it.
    whole = len(notes.findings) == len(document.content.get("findings") or ())
    found = [*_unknown_sections(notes), *(_finding_problems(notes, codes) if whole else ())]
    found += [(keys, _CUT_SHORT) for keys in document.cut_short]
    problems += [f"{where(keys)}: {message}" for keys, message in found]
    if problems:
        raise InputError(*problems)
    return FiledNotes(**dict(notes), file=path.name, sha256=hashlib.sha256(raw).hexdigest())


def _unknown_sections(notes: Notes) -> Iterator[tuple[Keys, str]]:
    return ((("sections", name), _no_section(name)) for name in notes.sections if name not in BY_NAME)


def _finding_problems(notes: Notes, codes: Collection[str]) -> Iterator[tuple[Keys, str]]:
    ids = [finding.id for finding in notes.findings]
    for at, finding in enumerate(notes.findings):
        if finding.id and ids.index(finding.id) < at:
            yield ("findings", at, "id"), f"Two findings have the id '{finding.id}'. Give each its own."
        if (code := finding.check) and code not in codes:
            yield (
                ("findings", at, "check"),
                f"No check of this run has the code '{code}'.{suggest(code, codes)}",
            )
        if finding.section and finding.section not in BY_NAME:
            yield ("findings", at, "section"), _no_section(finding.section)


def _no_section(name: str) -> str:
    titled = [section.name for section in BY_NAME.values() if section.title.casefold() == name.casefold()]
    nearest = suggest(name, titled or BY_NAME)
    return f"'{name}' isn't a section's name.{nearest} The names are {listing(BY_NAME, len(BY_NAME))}."
