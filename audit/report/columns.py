"""What the report's tables and figures hold, where that takes a choice."""

from collections.abc import Mapping, Sequence
from typing import Any

from audit.charts.style import PANEL
from audit.report.pictures import Picture
from audit.sections.prose import capital
from audit.sections.wording import measure_name

_WORDS = ("labels", "values", "codes")  # settings that only word the report, which shows them in use
_TALLEST = 400  # a figure's rows, so that moving it to the next page leaves less than half a page empty


def columns(headings: Sequence[str], room: float) -> list[tuple[str, float]]:
    """Columns of figures that share a width, in the form that the table macro takes."""
    return [(heading, -room / len(headings)) for heading in headings]


def measure_columns(keys: Sequence[str], room: float) -> list[tuple[str, float]]:
    return columns([capital(measure_name(key)) for key in keys], room)


def figure_parts(drawings: Sequence[Picture]) -> list[list[Picture]]:
    """A figure's panels, in parts that each keep to one page."""
    across = 3 if drawings[0].width < PANEL else 2
    parts: list[list[Picture]] = []
    height = 0.0
    for start in range(0, len(drawings), across):
        row = drawings[start : start + across]
        tallest = max(panel.height for panel in row)
        if not parts or height + tallest > _TALLEST:
            parts.append([])
            height = 0
        parts[-1] += row
        height += tallest
    return parts


def settings(values: Mapping[str, Any], whole: bool = False) -> list[tuple[str, str]]:
    """A line for each section of the config, but those that the report shows in full elsewhere."""
    lines = [(key, _flat(part)) for key, part in values.items() if key not in ("title", "about", "patterns")]
    return [(key, text if whole or len(text) < 700 else f"{text[:640]}…") for key, text in lines]


def _flat(setting: Any, nested: bool = False) -> str:
    if isinstance(setting, Mapping):
        if "url_env" in setting and "query" in setting:  # on one line, a comment would seem to hide the rest
            setting = {**setting, "query": " ¶ ".join(str(setting["query"]).strip().splitlines())}
        parts = [(key, _flat(part, nested=True)) for key, part in setting.items() if key not in _WORDS]
        text = ", ".join(f"{key}: {part}" for key, part in parts if part)
        return f"{{{text}}}" if nested and text else text
    if isinstance(setting, list):
        return f"[{', '.join(_flat(part, nested=True) for part in setting)}]" if setting else ""
    return "" if setting is None else str(setting).lower() if isinstance(setting, bool) else str(setting)
