"""Which rows of a long table are printed. A screen opens the whole table."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

from audit.results.checks import Check
from audit.sections.naming import group_label, label
from audit.sections.prose import joined
from audit.sections.results import Results

MOST_CASES = 5  # of one check, in print
_NAMING_CASES = 2 * MOST_CASES  # not all, or a finding on every feature would print every table whole
# A name that is a number could be any count or figure, so it needs one of these before it.
_INTRODUCED = r"(?:^|(?<=: )|(?<=\b[Cc]lass ))"


class Cut(NamedTuple):
    """What `ui.table` takes as `cut`."""

    shown: list[Any]
    every: list[Any]
    what: str  # the whole table, as it reads after "Show"
    sentence: str  # says which rows are shown; empty if all are

    @classmethod
    def of(cls, shown: list[Any], every: list[Any], plural: str) -> Self:
        """For a table whose printed rows aren't simply its first ones."""
        sentence = f"These are {len(shown):,} of {len(every):,} {plural}." if len(shown) < len(every) else ""
        return cls(shown, every, f"all {len(every):,} {plural}", sentence)


def cut(results: Results, items: Iterable[Any], most: int, what: str, by: str | int | None = None) -> Cut:
    """The first `most` items, and after them any that a finding names.

    `what` is the items' plural noun. `by` is the attribute or the position that holds an item's name, or its
    list of names.
    """

    def names(item: Any) -> list[str]:
        held = [] if by is None else item[by] if isinstance(by, int) else getattr(item, by)
        return [held] if isinstance(held, str) else list(held)

    return _cut(results, list(items), most, what, names)


def cut_groups(results: Results, columns: Sequence[str], groups: Iterable[Any], most: int) -> Cut:
    """As `cut`, for the groups of the segment with these columns."""
    return _cut(
        results, list(groups), most, "groups", lambda each: [group_label(results, columns, each.name)]
    )


def cut_ratios(results: Results, ratios: Iterable[Any], most: int) -> Cut:
    """As `cut`, for items that each have a segment's `columns` and one `group` of it."""
    return _cut(
        results, list(ratios), most, "groups", lambda each: [group_label(results, each.columns, each.group)]
    )


def cut_cases(checks: Sequence[Check]) -> Cut:
    """Each check with its cases."""
    sentences = [first_of(MOST_CASES, len(check.cases), f"cases of {check.code}") for check in checks]
    return Cut(
        [(check, check.cases[:MOST_CASES]) for check in checks],
        [(check, check.cases) for check in checks],
        f"all {sum(len(check.cases) for check in checks):,} cases",
        joined(*sentences),
    )


def _cut(results: Results, every: list[Any], most: int, what: str, names: Callable[[Any], list[str]]) -> Cut:
    named = named_by_findings(results, (name for item in every for name in names(item)))
    shown = []
    for position, item in enumerate(every):
        # A name that has many items, as a feature has coefficients, needs only one of them.
        if position < most or named.intersection(names(item)):
            shown.append(item)
            named.difference_update(names(item))
    sentence = first_of(most, len(every), what, named=max(len(shown) - most, 0))
    return Cut(shown, every, f"all {len(every):,} {what}", sentence)


def first_of(first: int, total: int, what: str, named: int = 0) -> str:
    """Empty if nothing is left out."""
    more = f", and {named:,} more that findings name" if named else ""
    return f"The first {first:,} of {total:,} {what}{more}." if first + named < total else ""


def named_by_findings(results: Results, names: Iterable[str]) -> set[str]:
    """Those of the names that are in a check that needs attention, or in one of the reviewer's findings."""
    text = "\n".join(_findings(results))
    spellings = {name: {name, label(results, name)} for name in names}
    # The longest match wins, so that "income" isn't found inside "income ratio".
    known = {label(results, name) for name in results.model.features}.union(*spellings.values())
    present = sorted((each for each in known if each and each in text), key=len, reverse=True)
    found = set(re.findall("|".join(map(_whole, present)), text, re.MULTILINE))
    return {name for name, spelt in spellings.items() if spelt & found}


def _findings(results: Results) -> Iterator[str]:
    for check in results.checks:
        if check.needs_attention:
            yield check.message
            for case in filter(None, [*check.cases[:_NAMING_CASES], check.gravest_left]):
                yield from (case.name, case.message)
    for finding in results.notes.findings if results.notes else ():
        yield from (finding.title, finding.text or "", finding.response or "")


def _whole(name: str) -> str:
    before = _INTRODUCED if re.fullmatch(r"[\d.]+", name) else r"(?<!\w)"
    return rf"{before}{re.escape(name)}(?![\w%]|[.,]\d)"
