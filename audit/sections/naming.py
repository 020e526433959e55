"""What columns, levels and classes are called where a person reads them.

The results hold them as the data does.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from operator import countOf

from audit.config.typed import as_text
from audit.results.base import Value
from audit.results.numbers import value
from audit.sections.results import Results
from audit.sections.segments.result import CROSS, WITH_SMALL_GROUPS
from audit.stats.special_codes import code_name

Names = Mapping[str, Mapping[str, str]]  # by column and level, as in `DataInfo.values`

_FLAGS = (("0", "1"), ("False", "True"))


def labeller(labels: Mapping[str, str]) -> dict[str, str]:
    """Readable names, each with its column where two columns share one."""
    uses = Counter(labels.values())
    return {name: f"{text} ({name})" if uses[text] > 1 else text for name, text in labels.items()}


def label(results: Results, column: str) -> str:
    """The column's readable name from `data.labels`, or else its own. A shared one is told apart as by `labeller`."""
    labels = results.data.labels
    if column not in labels:
        return column
    return f"{labels[column]} ({column})" if countOf(labels.values(), labels[column]) > 1 else labels[column]


def segment_label(results: Results, columns: Sequence[str]) -> str:
    return CROSS.join(label(results, column) for column in columns)


def group_label(results: Results, columns: Sequence[str], group: str) -> str:
    """A bare code means nothing in a sentence, so it gets its column: 'Sex = 2'."""
    parts = group.split(CROSS)
    if len(parts) != len(columns):
        return group
    return CROSS.join(
        f"{label(results, column)} = {part}" if re.fullmatch(r"-?[\d.]+( \(.*)?", part) else part
        for column, part in zip(columns, parts, strict=True)
    )


def level_name(names: Names, column: str | None, level: Value) -> str | None:
    """The name that `data.values` gives a level, if any. A number may come as the report prints it."""
    of_column = names.get(column or "", {})
    if level is None or (text := as_text(level)) in of_column:
        return None if level is None else of_column[text]
    for known, name in of_column.items() if isinstance(level, str) else ():
        with suppress(ValueError, OverflowError):
            if level in (value(float(known)), value(float(known), 10), code_name(float(known))):
                return name
    return None


def group_name(names: Names, columns: Sequence[str], group: str) -> str:
    """'Female × Single' for '2 × 2'."""

    def named(column: str, part: str) -> str:
        level = part.removesuffix(WITH_SMALL_GROUPS)
        return (level_name(names, column, level) or level) + part.removeprefix(level)

    parts = group.split(CROSS) if len(columns) > 1 else [group]
    return CROSS.join(map(named, columns, parts)) if len(parts) == len(columns) else group


def _class_names(results: Results) -> dict[str, str]:
    model, data = results.model, results.data
    return class_names(model.classes, model.positive_class, data.target, data.values, data.labels)


def class_names(
    classes: Sequence[str], positive: str | None, target: str | None, names: Names, labels: Mapping[str, str]
) -> dict[str, str]:
    """0 and 1 say nothing to a reader, so unless they are named they go by the target: 'default', 'not default'."""
    given = {each: name for each in classes if (name := level_name(names, target, each))}
    if (flags := tuple(sorted(classes))) not in _FLAGS:
        return given
    if not target:
        return {each: "positive" if each == positive else "negative" for each in flags}
    no, yes = flags
    event = given.get(yes) or (f"not {given[no]}" if given else labels.get(target, target))
    return {yes: event, no: given.get(no, f"not {event}")}


def class_name(results: Results, label: str | None) -> str:
    """A class as it stands alone, in a cell or on an axis."""
    return _class_names(results).get(str(label), str(label))


def class_phrase(results: Results, label: str | None) -> str:
    """A class within a sentence. The quotation marks keep the sentence sound, whatever the name."""
    name = class_name(results, label)
    if name not in _class_names(results).values():
        return f"class {name}"
    return f"“{name}”" if results.data.target else f"the {name} class"


def class_share(results: Results, label: str | None = None) -> str:
    """What the share of rows in a class is called. By default the class is the positive one."""
    phrase = class_phrase(results, label or results.model.positive_class)
    return f"{phrase} rate" if phrase.startswith("“") else f"share of {phrase}"


def class_definition(results: Results, label: str | None) -> str:
    """A class's name with its value in the data, so that a reader can check the one against the other."""
    name, target = class_name(results, label), results.data.target
    return f"{name} (where {target} is {label})" if target and name != label else str(label)
