"""A changed copy of a config that has already been validated."""

from typing import Any


def with_settings(part: Any, settings: dict[str, Any]) -> Any:
    """A copy of a config, or of a part of one, as if those dotted keys had been typed."""
    for key, value in settings.items():
        name, _, rest = key.partition(".")
        changed = with_settings(getattr(part, name), {rest: value}) if rest else value
        part = part.model_copy(update={name: changed})
    return part
