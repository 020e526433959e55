"""A run's settings as the provenance section lists them: one line for each top-level key."""

from collections.abc import Mapping
from typing import Any

# The report shows these elsewhere, in full or in use.
_NOT_LISTED = {
    ("title",),
    ("about",),
    ("patterns",),
    ("data", "labels"),
    ("data", "values"),
    ("reasons", "codes"),
}
_LONGEST, _SHORTENED = 700, 640  # characters


def settings(values: Mapping[str, Any], whole: bool = False) -> list[tuple[str, str]]:
    """Each key with its line. Long lines are cut short, unless `whole` is set."""
    lines = [(key, _flat(part, (key,))) for key, part in values.items() if (key,) not in _NOT_LISTED]
    return [(key, text if whole or len(text) < _LONGEST else f"{text[:_SHORTENED]}…") for key, text in lines]


def _flat(setting: Any, keys: tuple[str, ...]) -> str:
    """The setting at `keys` on one line, without the parts that are empty."""
    if isinstance(setting, list):
        items = (_flat(item, (*keys, str(at))) for at, item in enumerate(setting))
        return f"[{', '.join(items)}]" if setting else ""
    if isinstance(setting, Mapping):
        listed = [key for key in setting if (*keys, key) not in _NOT_LISTED]
        text = ", ".join(f"{key}: {part}" for key in listed if (part := _flat(setting[key], (*keys, key))))
        return f"{{{text}}}" if text and len(keys) > 1 else text
    if setting is None:
        return ""
    if keys[-2:] == ("sql", "query"):  # without its line breaks, a comment would seem to hide the rest
        return " ¶ ".join(str(setting).strip().splitlines())
    return str(setting).lower() if isinstance(setting, bool) else str(setting)
