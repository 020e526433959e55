"""The schema's complaints, in the user's terms."""

from collections.abc import Iterator, Mapping
from typing import Any, get_args

from audit.config.schema import ConfigPart
from audit.config.yaml_parsing import Keys
from audit.errors import suggest

_EXPECTED = {
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number, such as 0.25",
    "finite": "a finite number",
    "date": "a date, such as 2027-06-30",
    "string": "text",
    "path": "a path",
    "list": "a list",
    "tuple": "a pair, as in [[income, age]]",
    "too": "a pair, as in [[income, age]]",
    "dict": "lines of 'key: value'",
    "model": "lines of 'key: value'",
}


def dotted(keys: Keys) -> str:
    return ".".join(key for key in keys if isinstance(key, str))


def section_in(annotation: Any) -> type[ConfigPart] | None:
    """The section that a key holds, alone or in a list or mapping."""
    if inner := get_args(annotation):
        return next(filter(None, map(section_in, inner)), None)
    return annotation if isinstance(annotation, type) and issubclass(annotation, ConfigPart) else None


def _all_keys(section: type[ConfigPart], above: Keys = ()) -> Iterator[Keys]:
    for name, field in section.model_fields.items():
        keys = (*above, field.alias or name)
        yield keys
        if inner := section_in(field.annotation):
            yield from _all_keys(inner, keys)


def _unknown(keys: Keys, schema: type[ConfigPart]) -> str:
    """The message for an unknown key, with the nearest key beside it and any other place where it belongs."""
    *above, name = (key for key in keys if isinstance(key, str))
    # Below these keys come names of the user's own, which the schema doesn't have.
    if above[:2] == ["reasons", "codes"]:
        above = above[:2]
    if above[:1] in (["challengers"], ["scenarios"]):
        above = above[:1]
    if "where" in above:
        return f"{dotted(keys[:-1])} has no '{name}'. Give a value, a list of values, or from and to."
    known = list(_all_keys(schema))
    nearest = suggest(name, (str(valid[-1]) for valid in known if list(valid[:-1]) == above))
    homes = [dotted(valid) for valid in known if name in (valid[-1], dotted(valid))]
    # These repeat the keys of `model` and `data`, so they are offered only if nothing else is.
    repeats = ("challengers.", "data.train.", "data.outcomes.")
    homes = [home for home in homes if not home.startswith(repeats)] or homes
    moved = f" If you meant {' or '.join(homes)}, check the indentation." if homes else ""
    return f"unknown key '{dotted(keys)}'.{nearest}{moved}"


def describe(error: Mapping[str, Any], schema: type[ConfigPart]) -> str:
    """One of Pydantic's errors as a sentence."""
    kind, keys, given, context = error["type"], error["loc"], error["input"], error.get("ctx", {})
    name = dotted(keys)
    if kind == "extra_forbidden":
        return _unknown(keys, schema)
    if kind == "value_error":
        return f"{name}: {context['error']}"
    if kind == "missing":
        return (
            f"{name} is required." if isinstance(keys[-1], str) else f"{name} must be {_EXPECTED['tuple']}."
        )
    if keys[0] == "scenarios" and kind in ("too_short", "dict_type", "model_type"):
        return f"{name} needs changes in the form scenarios: {{recession: {{income: {{times: 0.8}}}}}}."
    if kind == "literal_error":
        expected = context["expected"]
    elif kind == "greater_than_equal":
        expected = f"at least {context['ge']:,}"
    elif kind == "less_than_equal":
        expected = f"at most {context['le']:,}"
    else:
        expected = _EXPECTED.get(kind.partition("_")[0], "something else")
    found = {type(None): "blank", list: "a list", dict: "a mapping"}.get(type(given), f"'{given!s:.60}'")
    hint = " Put text that holds ': ' or starts with a bracket in quotes." if kind == "string_type" else ""
    return f"{name} must be {expected}, not {found}.{hint}"


Problems = Iterator[tuple[str, str]]  # the config's key, and what is wrong
