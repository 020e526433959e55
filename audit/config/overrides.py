"""`--set KEY=VALUE`: changes to a config's content, made before it is validated."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from audit.config.ranges import NULLS
from audit.config.schema import Config, ConfigPart
from audit.config.typed import ShellText
from audit.config.yaml_parsing import MAX_DEPTH, Keys, ParsedYaml, null_unsets, parse
from audit.errors import InputError

# One part of a dotted key: a quoted name, or text up to the next dot, bracket or equals sign.
_STEP = r"""(?:"[^"]*"|'[^']*'|(?!["'])[^.=\[\]]+)"""
_ASSIGNMENT = re.compile(
    rf"\s*(?P<key>(?=[\w.\"']+[.=\[ ]){_STEP}(?:\.{_STEP}|\[\d+\])*)=(?P<value>.*)", re.S
)


@dataclass(frozen=True)
class Override:
    key: str  # as it was typed
    keys: Keys  # the place in the config that it led to


def apply_overrides(document: ParsedYaml, assignments: Sequence[str]) -> tuple[Override, ...]:
    """Changes the document, in order. No message repeats a value, which may be a secret typed by mistake."""
    overrides = []
    problems: list[str] = []
    for number, assignment in enumerate(assignments, 1):
        try:
            key, text = _split(assignment, number)
            steps = [step.strip() for step in re.findall(_STEP, key)]
            if len(steps) > MAX_DEPTH:
                raise InputError(f"--set {key}: nested deeper than the limit of {MAX_DEPTH} levels.")
            change = _Change(key, text, document)
            document.content = change.applied(document.content, [Config], steps)
            overrides.append(Override(key, change.keys))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return tuple(overrides)


def _split(assignment: str, number: int) -> tuple[str, str]:
    found = _ASSIGNMENT.fullmatch(assignment)
    if not found:
        named = assignment if re.fullmatch(r"[\w.]+", assignment) else f"number {number}"
        raise InputError(f"--set {named}: write KEY=VALUE, as in --set data.path=june.csv.")
    return found["key"].strip(), found["value"].strip()


def _value(text: str, key: str, keys: Keys) -> Any:
    """None unsets the key."""
    try:
        raw = text.encode()
    except UnicodeError:
        raise InputError(f"--set {key}: a character can't be read. Type the value as UTF-8.") from None
    if not text:  # most often a shell variable that wasn't set, which mustn't drop a filter or a baseline
        meaning = "To unset the key" if null_unsets(keys) else "For blank cells"
        raise InputError(f"--set {key}: the value is empty. {meaning}, write {key}=null.")
    if not text.startswith(("[", "{", "'", '"')):
        # The shell has taken the quotes away, so *.csv, 'Q1: cards' and 'pilot #2' must count as text.
        return None if text in NULLS and null_unsets(keys) else ShellText(text)
    try:
        parsed = parse(raw, "", keys)
        problems = parsed.problems
    except InputError as error:
        problems = list(error.problems)
    if problems:
        hint = f""" Text that starts with a bracket needs its own quotes, as in --set "{key}='[a-z]+'"."""
        problem = re.sub(r"^, line \d+: ", "", problems[0])
        raise InputError(f"--set {key}: {problem}{hint * text.startswith('[')}")
    return _from_shell(parsed.content)


def _from_shell(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _from_shell(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_from_shell(item) for item in value]
    return value if value is None else ShellText(value)


class _Change:
    """Follows one key through the content and the schema together."""

    def __init__(self, key: str, text: str, document: ParsedYaml) -> None:
        self.key, self.text, self.document = key, text, document
        self.keys: Keys = ()

    def applied(self, content: Any, kinds: list[Any], steps: list[str]) -> Any:
        """A changed copy, since a YAML alias may share the original. `kinds` are the types that it may have."""
        if not steps:
            return _value(self.text, self.key, self.keys)
        if _is_in_list(steps[0], content, kinds):
            items = content if isinstance(content, list) else [] if content is None else [content]
            return self._in_list(list(items), kinds, steps)
        return self._in_mapping(content, kinds, steps)

    def _in_list(self, items: list[Any], kinds: list[Any], steps: list[str]) -> list[Any] | None:
        if not steps[0].isdecimal() or int(steps[0]) > len(items):
            raise InputError(
                f"--set {self.key}: {'.'.join(map(str, self.keys))} is a list of {len(items)}. "
                f"Number its items from 0, and add one as {len(items)}."
            )
        at = int(steps[0])
        self.keys += (at,)
        inner = [each for kind in kinds if get_origin(kind) in (list, tuple) for each in _within(kind)]
        item = self.applied(items[at] if at < len(items) else None, inner, steps[1:])
        items[at : at + 1] = [] if item is None else [item]
        if item is None:  # the later items have moved up, so their lines are no longer known
            depth, lines = len(self.keys) - 1, self.document.lines
            for keys in [keys for keys in lines if keys[:depth] == self.keys[:depth] and keys[depth:]]:
                del lines[keys]
        return items or None

    def _in_mapping(self, content: Any, kinds: list[Any], steps: list[str]) -> Any:
        fields = {
            field.alias or name: field.annotation
            for kind in kinds
            if _is_section(kind)
            for name, field in kind.model_fields.items()
        }
        values = [each for kind in kinds if get_origin(kind) is dict for each in _within(kind)]
        if isinstance(content, dict):
            mapping = dict(content)
        elif content is not None and fields:
            mapping = {next(iter(fields)): content}  # a bare value is short for a section's first key
        elif isinstance(content, list):
            mapping = {str(item): item for item in content}  # and a list of patterns for their own names
        else:
            mapping = {}
        ends_here = bool(values) and not any(map(_has_parts, values))
        name, rest = _name(steps, mapping, ends_here)
        self.keys += (name,)
        inner = list(_forms(fields[name])) if name in fields else values
        value = self.applied(mapping.get(name), inner, rest)
        if value is not None or not (inner or name in mapping):  # an unknown key stays, to be refused
            return mapping | {name: value}
        if name not in mapping:
            return content
        del mapping[name]
        return mapping


def _name(steps: list[str], mapping: dict[str, Any], ends_here: bool) -> tuple[str, list[str]]:
    """The next key's name, and the steps that are left after it.

    A name may hold dots if it is quoted, if the config has it already, or if no key can come below it (`ends_here`).
    """
    bare = [step[1:-1] if step.startswith(("'", '"')) else step for step in steps]
    present = (length for length in range(len(bare), 1, -1) if ".".join(bare[:length]) in mapping)
    length = len(bare) if ends_here else next(present, 1)
    return ".".join(bare[:length]), steps[length:]


def _forms(annotation: Any) -> Iterator[Any]:
    """The plain types that an annotation allows."""
    if get_origin(annotation) is Annotated:
        yield from _forms(get_args(annotation)[0])
    elif get_origin(annotation) in (Union, UnionType):
        for each in get_args(annotation):
            yield from _forms(each)
    elif annotation is not NoneType:
        yield annotation


def _within(container: Any) -> Iterator[Any]:
    """The types of a list's items, or of a mapping's values."""
    return _forms(get_args(container)[1 if get_origin(container) is dict else 0])


def _is_section(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, ConfigPart)


def _is_in_list(step: str, content: Any, kinds: list[Any]) -> bool:
    """Whether the step goes into a list. The content can't say alone, as one value or a list may be a shorthand."""
    if step.isdecimal():
        return isinstance(content, list) or any(get_origin(kind) in (list, tuple) for kind in kinds)
    return isinstance(content, list) and not any(
        _is_section(kind) or get_origin(kind) is dict for kind in kinds
    )


def _has_parts(kind: Any) -> bool:
    return _is_section(kind) or get_origin(kind) in (dict, list, tuple)
