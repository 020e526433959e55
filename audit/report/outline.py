"""Which sections a report has, in what order, and what it only lists."""

from collections.abc import Mapping
from itertools import combinations_with_replacement, count
from string import ascii_uppercase

from audit.results.absence import Cause
from audit.sections.listed import BY_NAME, SECTIONS
from audit.sections.results import Results
from audit.sections.section import Section

# Each section's number or appendix letter, and its title, by name and in the order shown.
Numbered = Mapping[str, tuple[int | str, str]]

_SOUND, _WORKS, _APPENDICES = "Is the data sound?", "Does it work, and where not?", "Appendices"
# A reviewer's questions, and the sections that answer them. One that isn't named here helps to answer _WORKS.
_PARTS = {
    "What is it?": "model",
    _SOUND: "data quality drift",
    _WORKS: "performance rates grades periods weak_spots challengers stress comparison",
    "What drives it?": "importance dependence interactions",
    "Whom does it treat differently?": "segments drivers cut_offs",
    "What does it say of individuals?": "reasons examples",
    "What is decided?": "signoff",
    _APPENDICES: "reconciliation checks frameworks methods provenance",
}
_PART_OF = {name: part for part, names in _PARTS.items() for name in names.split()}
_WHY_ABSENT: dict[Cause, str] = {
    "no_labels": "Without outcomes",
    "no_training_rows": "Without training rows",
    "no_dates": "Without dates",
    "not_asked": "Not asked for",
    "not_applicable": "Not applicable",
    "withheld": "Withheld to protect individuals",
    "unrecorded": "Not computed",
}


def _of_the_run(results: Results) -> list[Section]:
    """In the order shown. A stored run lacks the sections that were added after it."""
    order = [*_PART_OF, *BY_NAME]
    known = [section for section in SECTIONS if section.name in results.provenance.revisions]
    return sorted(
        known, key=lambda each: (list(_PARTS).index(_part(each.name, results)), order.index(each.name))
    )


def _part(name: str, results: Results) -> str:
    """The question that a section answers. Two of them move to another if no groups of people are compared."""
    if name == "drivers" and not any(gap.column for gap in results.drivers):
        return _SOUND
    if name == "cut_offs" and not any(each.lowest_ratio for each in results.cut_offs):
        return _WORKS
    return _PART_OF.get(name, _WORKS)


def _is_shown(section: Section, results: Results) -> bool:
    absence = results.absence(section.name)
    if absence and absence.cause in ("skipped", "no_model"):
        return False
    if any(check.section == section.name and check.status != "not_applicable" for check in results.checks):
        return True
    overridden = f"{section.name}.html" in results.presentation.templates
    return bool(section.shown(results)) and (overridden or not absence)


def numbered(results: Results) -> Numbered:
    """The sections that the report has."""
    numbers, letters = count(1), iter(ascii_uppercase)
    return {
        section.name: (
            next(letters) if _part(section.name, results) == _APPENDICES else next(numbers),
            section.title,
        )
        for section in _of_the_run(results)
        if _is_shown(section, results)
    }


def parts(results: Results, sections: Numbered) -> dict[str, list[str]]:
    """The sections' names under each question, and then under "Appendices"."""
    found: dict[str, list[str]] = {}
    for name in sections:
        found.setdefault(_part(name, results), []).append(name)
    return found


def only_listed(results: Results, sections: Numbered) -> dict[str, list[str]]:
    """The titles of the sections that the report doesn't have, by the reason.

    Page one names those that are skipped or need the model.
    """
    absent = [
        (absence.cause, section.title)
        for section in _of_the_run(results)
        if section.name not in sections and (absence := results.absence(section.name))
    ]
    return {
        why: titles
        for key, why in _WHY_ABSENT.items()
        if (titles := [title for cause, title in absent if cause == key])
    }


def in_columns(by_part: Mapping[str, list[str]]) -> list[list[tuple[str, list[str]]]]:
    """The parts of the contents, in three columns that are as even in height as they can be."""
    items = list(by_part.items())
    cuts = combinations_with_replacement(range(len(items) + 1), 2)
    return min(
        ([items[:first], items[first:second], items[second:]] for first, second in cuts),
        key=lambda columns: max(sum(1.3 + len(names) for _, names in column) for column in columns),
    )
