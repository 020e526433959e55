"""YAML in which every scalar is the text as typed, and every key knows its line."""

import io
import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from audit.config.encoding import encoding_of
from audit.config.ranges import NULLS
from audit.errors import InputError

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000  # with every alias counted in full

Keys = tuple[str | int, ...]

# Text copied from a web page has no-break spaces where YAML needs plain ones.
_PASTED_SPACE = re.compile(r"(?<=[:\n \xa0-])\xa0")
_HASH_IN_TEXT = re.compile(r" #[^\s#]")
_PLAIN_TAGS = {None, "!", *(f"tag:yaml.org,2002:{kind}" for kind in ("str", "int", "float", "bool"))}
_HINTS = {
    "escape": "Put text with backslashes in single quotes.",
    "'\\t'": "Indent with spaces, not tabs.",
    "'`'": "Remove the ``` lines.",
    "mapping values": "Check the indentation, and put text that holds ': ' in quotes.",
}


@dataclass
class ParsedYaml:
    content: Any = None
    lines: dict[Keys, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    cut_short: list[Keys] = field(default_factory=list)  # unquoted text that a comment ends, as in "see #12"

    def line_of(self, keys: Keys) -> int:
        """The key's line or, if the file lacks the key, that of the nearest one around it."""
        return self.lines[keys] if keys in self.lines else self.line_of(keys[:-1])


def parse(raw: bytes, file: str, at: Keys = ()) -> ParsedYaml:
    """A key left blank holds None, and a key set to null is left out. `at` is the place of a part of a config."""
    if len(raw) > MAX_BYTES:
        raise InputError(f"{file} is over the limit of {MAX_BYTES:,} bytes for a config.")
    try:
        text = raw.decode(encoding_of(io.BytesIO(raw)))
        return _Builder(_PASTED_SPACE.sub(" ", text), file).build(at)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}, line {line}: a character can't be read. Save the file as UTF-8.") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{file}, line {line}: remove the control character, or save as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_problem(error, file)) from None


def null_unsets(keys: Keys) -> bool:
    """Whether null unsets the key at this place. In a filter it stands for a blank cell instead."""
    return keys[-2:-1] != ("where",)


def _syntax_problem(error: yaml.MarkedYAMLError, file: str) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    began = error.context_mark.line + 1 if error.context_mark else line
    context = f" ({error.context} from line {began})" if began != line else ""
    hint = next(
        (hint for sign, hint in _HINTS.items() if sign in str(error.problem)),
        "Check the indentation, brackets and quotes.",
    )
    return f"{file}, line {line}: not valid YAML: {error.problem}{context}. {hint}"


class _Builder:
    """Builds the values one parser event at a time, so that a file over a limit is refused early."""

    def __init__(self, text: str, file: str) -> None:
        self.parser = yaml.BaseLoader(text)
        self.text, self.file = text, file
        self.document = ParsedYaml()
        self.anchors: dict[str, tuple[Any, int]] = {}  # each anchor's value, and how many values it holds
        self.values = 0

    def build(self, at: Keys) -> ParsedYaml:
        self.parser.get_event()
        while self.parser.check_event(yaml.DocumentStartEvent):
            start = self.parser.get_event()
            content = self._value(at)
            self.parser.get_event()
            if content is not None:
                if self.document.content is not None:
                    raise self._refusal(start, "a second document starts here. Remove the '---' line.")
                self.document.content = content
        return self.document

    def _refusal(self, event: Any, problem: str) -> InputError:
        return InputError(f"{self.file}, line {event.start_mark.line + 1}: {problem}")

    def _value(self, keys: Keys) -> Any:
        event = self.parser.get_event()
        self.document.lines.setdefault(keys, event.start_mark.line + 1)
        if len(keys) > MAX_DEPTH:
            raise self._refusal(event, f"nested deeper than the limit of {MAX_DEPTH} levels.")
        before = self.values
        self.values += 1
        value: Any
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self._refusal(event, f"no anchor '{event.anchor}'. Quote text that starts with *.")
            value, size = self.anchors[event.anchor]
            self.values += size
        elif event.tag not in _PLAIN_TAGS:
            raise self._refusal(event, "tags are not supported. Quote text that starts with !.")
        elif isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, keys)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not self.parser.check_event(yaml.SequenceEndEvent):
                value.append(self._value((*keys, len(value))))
            self.parser.get_event()
        else:
            value = self._mapping(keys)
        if self.values > MAX_VALUES:
            raise self._refusal(event, f"over the limit of {MAX_VALUES:,} values, counting aliases in full.")
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def _scalar(self, event: Any, keys: Keys) -> str | None:
        if keys[-2:] == ("sql", "query") and self._joins_lines_after_comment(event):
            raise self._refusal(
                event, "YAML joins these lines, so -- would hide the rest of the query. Write 'query: |'."
            )
        if not event.style and event.end_mark and _HASH_IN_TEXT.match(self.text, event.end_mark.index):
            self.document.cut_short.append(keys)
        return event.value if event.value or event.style else None

    def _joins_lines_after_comment(self, event: Any) -> bool:
        """Whether YAML folds the line after a SQL comment into that comment.

        It doesn't across a blank line. A line that ends in a backslash was meant to go on, so it doesn't count.
        """
        typed = self.text[event.start_mark.index : event.end_mark.index]
        return event.style != "|" and bool(re.search(r"--.*(?<!\\)\n[ \t]*\S", typed))

    def _mapping(self, keys: Keys) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        seen: dict[str, int] = {}  # the line of each key that is written here
        while not self.parser.check_event(yaml.MappingEndEvent):
            event = self.parser.get_event()
            if not isinstance(event, yaml.ScalarEvent):
                raise self._refusal(event, "a key must be text. Put it in quotes.")
            name, line = event.value, event.start_mark.line + 1  # type: ignore[union-attr]
            if name in seen:
                self.document.problems.append(
                    f"{self.file}, line {line}: the key '{name}' is already on line {seen[name]}. Keep one."
                )
            seen[name] = self.document.lines[(*keys, name)] = line
            ahead = self.parser.peek_event()
            is_null = isinstance(ahead, yaml.ScalarEvent) and not ahead.style and ahead.value in NULLS
            value = self._value((*keys, name))
            if name == "<<" and not event.style:
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise self._refusal(event, "'<<' merges mappings only.")
                    merged = source | merged
            elif not (is_null and null_unsets((*keys, name))):
                own[name] = value
        self.parser.get_event()
        # A key that is written here replaces a merged one, even if it is null and comes before the merge.
        return {name: value for name, value in merged.items() if name in own or name not in seen} | own
