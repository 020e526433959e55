"""The forms in which people type a config's values, and the one type that each becomes."""

import codecs
import re
from collections.abc import Callable
from datetime import date, datetime
from pathlib import Path, PurePath
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, GetJsonSchemaHandler, ValidationInfo, WrapSerializer


class AlsoTyped:
    """Adds shorthands to a type's JSON Schema, so that an editor accepts them."""

    def __init__(self, *forms: dict[str, Any]) -> None:
        self.forms = forms

    def __get_pydantic_json_schema__(self, core: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return {"anyOf": [handler(core), *self.forms]}


class ShellText(str):
    """Text from the command line. As a path, it starts at the working directory and not at the config."""


def as_text(value: Any) -> str:
    """A value as a person would type it: 17.0 is '17', and a date at midnight has no time."""
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(sep=" ").removesuffix(" 00:00:00")
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else repr(float(value))
    return str(value)


def _scalar(value: Any) -> Any:
    return as_text(value) if isinstance(value, int | float | date) else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple | dict) else [value]


def _as_in_shell(value: Any) -> Any:
    if not isinstance(value, ShellText) or is_registry_uri(path := Path(value)):
        return value
    return value if path.parts[:1] == ("~",) else str(path.absolute())


def one_alone(values: list[Any]) -> Any:
    """A list as it would be typed: one value stands alone, and no values are None."""
    return values[0] if len(values) == 1 else values or None


def _not_blank(path: Any) -> Any:
    if isinstance(path, str) and not path.strip():  # it would name the config's whole folder
        raise ValueError("The path is blank.")
    return path


def _located(path: Path, info: ValidationInfo) -> Path:
    if "\0" in str(path):
        raise ValueError("A path can't hold a null character.")
    if path.parts[:1] == ("~",):
        path = path.expanduser()
    return info.context["folder"] / path if info.context else path


def _without_credentials(value: Any) -> Any:
    """Refuses a URL with a user or a password, which the message about a missing file would repeat."""
    if isinstance(value, str) and re.match(r"[\w+]+://.*@", value):
        raise ValueError(
            "A path can't be a URL. For a database, use sql, with the URL in an environment variable."
        )
    return value


def is_registry_uri(path: PurePath) -> bool:
    """Whether it names a model in a registry, as models:/credit/3 does."""
    return path.as_posix().startswith("models:/")


def _located_model(path: Path, info: ValidationInfo) -> Path:
    return path if is_registry_uri(path) else _located(path, info)


def _framework(entry: Any, info: ValidationInfo) -> Any:
    is_file = isinstance(entry, str) and entry.lower().endswith((".yaml", ".yml"))
    return str(_located(Path(_as_in_shell(entry)), info)) if is_file else entry


def _regex(value: str) -> str:
    try:
        re.compile(value)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"'{value}' is not a regular expression: {error}.") from None
    return value


def regex_text(value: Any) -> Any:
    """A compiled regex as text that means the same."""
    if not isinstance(value, re.Pattern):
        return value
    extra = value.flags & ~re.compile(value.pattern).flags if not value.flags & re.X else value.flags
    flags = "".join(letter for letter in "aimsx" if extra & getattr(re, letter.upper()))
    return f"(?{flags}){value.pattern}" if flags else value.pattern


def _named_regexes(value: Any) -> Any:
    regexes = _listed(value)
    if isinstance(regexes, dict) or not all(isinstance(regex, str) for regex in regexes):
        return regexes
    return {regex: regex for regex in regexes}


def _encoding(name: str) -> str:
    try:
        codecs.lookup(name)
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"'{name}' is not an encoding. Common ones are utf-8, cp1252 and utf-16.") from None
    return name


def _separator(value: str) -> str:
    value = {"tab": "\t", "\\t": "\t", "space": " "}.get(value.lower(), value)
    if len(value) != 1 or not value.isascii() or value.isalnum() or value in '"\r\n\0':
        raise ValueError('Give one character in quotes, such as ";", or the word tab.')
    return value


def _digest(value: str) -> str:
    if not re.fullmatch(r"[0-9a-fA-F]{64}", value):
        raise ValueError("A SHA-256 is 64 hexadecimal digits, as sha256sum prints it.")
    return value.lower()


def _variable_name(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", value):
        # It isn't repeated, since it may be the secret itself.
        raise ValueError("Give only the name of an environment variable, such as WAREHOUSE_URL, and no $.")
    return value


def recased(change: Callable[[str], str]) -> BeforeValidator:
    return BeforeValidator(lambda value: change(value) if isinstance(value, str) else value)


SCALAR = {"type": ["string", "number", "boolean"]}
SCALARS = {"type": "array", "items": SCALAR}

Text = Annotated[str, BeforeValidator(_scalar), AlsoTyped(SCALAR)]
one_or_many = BeforeValidator(_listed)
Texts = Annotated[list[Text], one_or_many, AlsoTyped(SCALAR)]
Located = Annotated[Path, BeforeValidator(_as_in_shell), AfterValidator(_located)]
Paths = Annotated[
    list[Annotated[Located, BeforeValidator(_without_credentials), BeforeValidator(_not_blank)]],
    one_or_many,
    WrapSerializer(lambda paths, serialize: one_alone(serialize(paths))),
    AlsoTyped({"type": "string"}),
]
LocatedModel = Annotated[Path, BeforeValidator(_as_in_shell), AfterValidator(_located_model)]
Frameworks = Annotated[list[Annotated[str, BeforeValidator(_framework)]], one_or_many, AlsoTyped(SCALAR)]
Regexes = Annotated[
    dict[Text, Annotated[Text, AfterValidator(_regex)]],
    BeforeValidator(_named_regexes),
    AlsoTyped(SCALARS, SCALAR),
]
Encoding = Annotated[str, AfterValidator(_encoding)]
Separator = Annotated[str, AfterValidator(_separator)]
VariableName = Annotated[str, AfterValidator(_variable_name)]
Digest = Annotated[str, AfterValidator(_digest)]
Format = Annotated[
    Literal["html", "pdf", "docx"],
    recased(str.lower),
    AlsoTyped({"type": "string", "enum": ["HTML", "PDF", "DOCX"]}),
]
Paper = Annotated[
    Literal["A4", "Letter"],
    recased(str.capitalize),
    AlsoTyped({"type": "string", "enum": ["a4", "letter", "LETTER"]}),
]
