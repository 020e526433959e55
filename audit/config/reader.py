"""A config from a file or a mapping, and the form of it that may travel with a report."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError

from audit.config.messages import describe
from audit.config.overrides import Override, apply_overrides
from audit.config.paths import split_path
from audit.config.public_sources import MASK, with_masked_values, with_short_paths
from audit.config.schema import SOURCE_KEYS, Config, ConfigPart
from audit.config.typed import as_text, is_registry_uri, regex_text
from audit.config.yaml_parsing import MAX_BYTES, MAX_DEPTH, Keys, ParsedYaml, parse
from audit.errors import InputError, listing
from audit.text import fold

Validated = TypeVar("Validated", bound=ConfigPart)

_PATH_KEYS = (
    "model.path",
    "model.code",
    "baseline",
    "notes",
    "report.logo",
    "report.templates",
    "report.word_template",
)


@dataclass(frozen=True)
class ConfigFile:
    config: Config
    name: str = "audit"
    file: str | None = None  # a bare name; None for a mapping
    sha256: str | None = None
    lines: Mapping[Keys, int] = field(default_factory=dict)
    overrides: tuple[Override, ...] = ()
    # Only with `keep_going`: what is wrong, and the keys that were left out of `config` for it.
    problems: tuple[str, ...] = ()
    dropped: tuple[Keys, ...] = ()
    folder: Path | None = None  # what its paths are relative to

    def where(self, key: str = "", *within: str | int) -> str:
        """A key's place, such as 'credit.yaml, line 12' or '--set seed'.

        A key that the config lacks gets the place of the section that would hold it.
        `key` is dotted, as in 'gates.0.min'. `within` adds further steps, which may hold dots themselves.
        """
        keys = (*(int(part) if part.isdecimal() else part for part in key.split(".") if part), *within)
        if covering := [each for each in self.overrides if _starts_with(keys, each.keys)]:
            return f"--set {covering[-1].key}"
        section = keys[:1]
        while keys and keys not in self.lines:
            keys = keys[:-1]
        inside = [each for each in self.overrides if section and _starts_with(each.keys, keys or section)]
        places = [f"{self.file}, line {self.lines[keys]}"] if keys else []
        places += dict.fromkeys(f"--set {each.key}" for each in inside)
        return listing(places) or self.file or "the config"

    def public_settings(self) -> dict[str, Any]:
        """Every setting in force, with paths cut to file names and, under `report.redact`, IDs masked."""
        return self._public(exclude_unset=False)

    def public_yaml(self) -> str:
        """Only the keys that were given, masked likewise. The file isn't copied, as its comments may be private."""
        settings = self._public(exclude_unset=True)
        return yaml.dump(
            settings, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None
        )

    def _public(self, exclude_unset: bool) -> dict[str, Any]:
        settings = self.config.model_dump(mode="json", by_alias=True, exclude_unset=exclude_unset)
        for _, section, name in _paths(settings):
            section[name] = _bare(section[name])
        if "data" in settings:
            data = with_short_paths(settings["data"], self.config.data, self.folder)
            settings["data"] = with_masked_values(data, self.config.report.redact)
        if self.config.report.frameworks:
            settings["report"]["frameworks"] = [_bare(entry) for entry in self.config.report.frameworks]
        if self.config.report.redact:
            _mask_redacted(settings, self.config)
        return settings


def _mask_redacted(settings: dict[str, Any], config: Config) -> None:
    """Takes the examples' IDs, and the levels of redacted columns, out of `settings`."""
    # These names are still as they were typed, so one column may be spelled in two ways.
    redacted = {fold(column) for column in config.report.redact}
    if config.examples.ids:
        settings["examples"]["ids"] = [MASK] * len(config.examples.ids)
    for column in config.data.values:
        if fold(column) in redacted:  # the names, in their order, would tell which masked group is which
            del settings["data"]["values"][column]
    for segment in settings.get("segments", []):
        if segment.get("reference") and redacted.intersection(map(fold, segment["column"])):
            segment["reference"] = MASK


class _Dumper(yaml.SafeDumper):
    def represent_mapping(self, tag: str, mapping: Any, flow_style: bool | None = None) -> yaml.MappingNode:
        """A query keeps its lines as they were typed."""
        node = super().represent_mapping(tag, mapping, flow_style)
        for name, value in node.value:
            if name.value == "query" and "url_env" in mapping:
                value.style, node.flow_style = "|", False
        return node


def _starts_with(keys: Keys, start: Keys) -> bool:
    return [*map(str, keys[: len(start)])] == [*map(str, start)]


def read_config(
    source: str | Path | Mapping[str, Any], *, overrides: Sequence[str] = (), keep_going: bool = False
) -> ConfigFile:
    """`overrides` are the command line's KEY=VALUE changes.

    With `keep_going`, bad keys are left out, and `load_inputs` lists their problems along with its own.
    """
    if isinstance(source, Mapping):
        folder, document, origin = Path.cwd(), ParsedYaml(_plain(source)), ConfigFile(Config())
    else:
        path = Path(source).absolute()
        folder, (raw, document) = path.parent, read_yaml(Path(source), "config")
        origin = ConfigFile(Config(), path.stem, path.name, hashlib.sha256(raw).hexdigest(), document.lines)
    if not isinstance(document.content, dict):
        raise InputError(f"{origin.file} is not a config. It needs at least model.path and data.path.")
    origin = replace(origin, overrides=apply_overrides(document, overrides))
    found = _validate(document, origin, folder)
    if found.problems and not keep_going:
        raise InputError(*found.problems, *_absent_files(found))
    return found


def read_yaml(path: Path, what: str) -> tuple[bytes, ParsedYaml]:
    try:
        with path.open("rb") as stream:
            raw = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Can't read the {what} {path}: {error.strerror}. Check the path.") from None
    return raw, parse(raw, path.name)


def _validate(document: ParsedYaml, origin: ConfigFile, folder: Path) -> ConfigFile:
    if document.content.get("reasons", "") is None:
        document = replace(document, content=document.content | {"reasons": {}})
    config, problems, dropped = validated(Config, document, lambda keys: origin.where("", *keys), folder)
    if document.problems:
        dropped += [("model",), ("data",)]  # with a repeated key, which files are meant is in doubt
    return replace(origin, config=config, problems=tuple(problems), dropped=tuple(dropped), folder=folder)


def validated(
    schema: type[Validated], document: ParsedYaml, where: Callable[[Keys], str], folder: Path
) -> tuple[Validated, list[str], list[Keys]]:
    """The valid part of the document, its problems, and the keys that were left out to make it valid.

    Pydantic skips a section's own validators while one of its keys is bad. So the bad keys are dropped and the
    rest is validated again, until it passes, and one mistake doesn't hide another.
    """
    content = document.content
    problems: list[tuple[Keys, str]] = []
    dropped: list[Keys] = []
    while True:
        try:
            valid = schema.model_validate(content, context={"folder": folder})
        except ValidationError as failure:
            errors = failure.errors()
        else:
            break
        for error in _own_errors(errors, dropped):
            problems.append((error["loc"], f"{where(error['loc'])}: {describe(error, schema)}"))
        bad = {_present(content, error["loc"]) for error in errors}
        dropped += bad
        content = _without(content, bad)
    problems.sort(key=lambda problem: document.lines.get(_present(document.content, problem[0]), 0))
    return valid, [*document.problems, *dict.fromkeys(message for _, message in problems)], dropped


def _own_errors(errors: Iterable[Mapping[str, Any]], dropped: list[Keys]) -> Iterator[Mapping[str, Any]]:
    """Those that can't have been caused by dropping a key, or by the renumbering of a list that lost an item."""
    touched = {keys[:length] for keys in dropped for length in range(1, len(keys) + 1)}
    lists = {keys[:place] for keys in dropped for place, key in enumerate(keys) if isinstance(key, int)}
    for error in errors:
        keys = error["loc"]
        if keys not in touched and not any(keys[:length] in lists for length in range(len(keys))):
            yield error


def _present(content: Any, keys: Keys) -> Keys:
    """As much of `keys` as leads to something."""
    for length, key in enumerate(keys):
        in_list = isinstance(content, list) and isinstance(key, int) and key < len(content)
        if not (in_list or (isinstance(content, dict) and key in content)):
            return keys[:length]
        content = content[key]
    return keys


def _without(content: Any, bad: set[Keys], keys: Keys = ()) -> Any:
    """A copy that lacks the `bad` keys. `keys` is the place of `content` in the whole document."""
    if not isinstance(content, dict | list) or len(keys) > MAX_DEPTH:
        return content
    items = content.items() if isinstance(content, dict) else enumerate(content)
    kept = {key: _without(value, bad, (*keys, key)) for key, value in items if (*keys, key) not in bad}
    return kept if isinstance(content, dict) else list(kept.values())


def _absent_files(found: ConfigFile) -> Iterable[str]:
    paths = [(key, section[name]) for key, section, name in _paths(found.config.model_dump())]
    for source in SOURCE_KEYS:
        paths += [
            (f"data.{source}", split_path(path).start) for path in found.config.data.source(source).path
        ]
    for key, path in paths:
        if not (is_registry_uri(path) or path.exists()):
            start = "the working directory" if found.where(key).startswith("--set") else "the config"
            yield f"{found.where(key)}: {key}: there is no {path}. Paths are relative to {start}."


def _paths(settings: dict[str, Any]) -> list[tuple[str, dict[str, Any], str]]:
    """For each path that is set: its dotted key, the section that holds it, and its name there."""
    places = [(key, *_holder(settings, key)) for key in _PATH_KEYS]
    for challenger, section in settings.get("challengers", {}).items():
        places += [(f"challengers.{challenger}.{name}", section, name) for name in ("path", "code")]
    return [(key, section, name) for key, section, name in places if section.get(name)]


def _holder(settings: dict[str, Any], key: str) -> tuple[dict[str, Any], str]:
    section, _, name = key.rpartition(".")
    return settings.get(section, {}) if section else settings, name


def _bare(path: str) -> str:
    # A Windows path splits at both kinds of slash, so this works for either system's paths.
    place = PureWindowsPath(path)
    return place.as_posix() if is_registry_uri(place) else place.name


def _plain(value: Any, depth: int = 0) -> Any:
    """A mapping's values, converted to the plain types that a YAML file would give."""
    if depth > MAX_DEPTH:
        raise InputError(f"The config is nested deeper than the limit of {MAX_DEPTH} levels.")
    if hasattr(value, "tolist"):  # NumPy's and pandas' arrays and scalars
        value = value.tolist()
    if isinstance(value, Mapping):
        if isinstance(where := value.get("where"), Mapping):  # there None stands for a blank cell
            value = {**value, "where": {key: "null" if item is None else item for key, item in where.items()}}
        return {as_text(key): _plain(item, depth + 1) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple | range):
        return [_plain(item, depth + 1) for item in value]
    return regex_text(value) if isinstance(value, re.Pattern) else value
