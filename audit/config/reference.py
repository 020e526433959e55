"""The config's reference page, from the schema: python -m audit.config.reference > docs/config.md"""

from collections.abc import Iterator
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from audit.config.messages import section_in
from audit.config.schema import Config, ConfigPart
from audit.config.yaml_parsing import MAX_BYTES, MAX_DEPTH, MAX_VALUES

_OPENING = f"""\
# Config reference

A config is a YAML file. This is the least that runs; `model-audit init` writes a fuller one.

```yaml
model: {{path: model.joblib, allow_pickle: true}}
data: {{path: test.csv, target: default}}
```

- Paths are relative to the config file. In a Python mapping, they are relative to the working directory.
- IDs, labels and column names are the text as typed: `010` stays `010`, and `no` stays `no`.
- Column names match despite letter case, stray spaces, and `_` in place of a space.
- One value can stand for a list of one: `protected: SEX`.
- A key that is blank or `null` takes its default. A repeated or unknown key is an error.
- Put regular expressions in single quotes: `'^PAY_\\d'`.
- The file is UTF-8. Its limits are {MAX_BYTES:,} bytes, {MAX_DEPTH} levels and {MAX_VALUES:,} values,
  with aliases counted in full.
- `model-audit schema` prints a JSON Schema for editors.

The report carries a copy of the config without its comments and with paths cut to file names. With
`report.redact`, `examples.ids` is masked there too.

This page is written by `python -m audit.config.reference > docs/config.md`.
"""


def reference() -> str:
    return "\n".join([_OPENING, *_tables(Config, "", set())])


def _tables(section: type[ConfigPart], prefix: str, listed: set[type]) -> Iterator[str]:
    """`listed` gathers the sections whose keys have been listed."""
    yield f"## {f'`{prefix[:-1]}`' if prefix else 'Top level'}\n"
    # A section that extends a listed one has only its further keys.
    parent = section.__mro__[1]
    inherited = parent.model_fields if parent in listed else {}  # type: ignore[attr-defined]
    listed |= {section, parent} - {ConfigPart}
    if inherited:
        yield f"{section.__doc__}\n"
    if len(inherited) == len(section.model_fields):
        return
    yield "| Key | Default | Meaning |\n|---|---|---|"
    for name, field in section.model_fields.items():
        if name not in inherited:
            yield f"| `{field.alias or name}` | {_default(field)} | {field.description}{_allowed(field)} |"
    yield ""
    for name, field in section.model_fields.items():
        if inner := section_in(field.annotation):
            yield from _tables(inner, f"{prefix}{name}.", listed)


def _default(field: FieldInfo) -> str:
    value = field.default
    if field.is_required():
        return "required"
    if value in (None, [], {}) or isinstance(value, ConfigPart):
        return ""
    text = f"[{', '.join(value)}]" if isinstance(value, list) else str(value)
    return f"`{text.lower() if isinstance(value, bool) else text}`"


def _allowed(field: FieldInfo) -> str:
    for kind in (field.annotation, *get_args(field.annotation)):
        if get_origin(kind) is Literal and get_origin(field.annotation) is not dict:
            choices = (f"`{choice}`" if choice.strip() else "a space" for choice in get_args(kind))
            return f" One of: {', '.join(choices)}."
    bounds = {
        end: getattr(rule, end) for rule in field.metadata for end in ("ge", "le") if hasattr(rule, end)
    }
    if "le" in bounds:
        return f" From {bounds['ge']:,} to {bounds['le']:,}."
    return f" At least {bounds['ge']:,}." if bounds else ""


if __name__ == "__main__":
    print(reference(), end="")
