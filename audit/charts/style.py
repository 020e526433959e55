"""The charts' colours, sizes and Matplotlib settings. Sizes are points, and a point is a pixel of the page."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import RLock
from typing import Any

import matplotlib
from matplotlib.colors import to_hex, to_rgb
from matplotlib.font_manager import FontEntry, fontManager

from audit.charts.text import FAMILY, font_file, is_plain

INK, MUTED, GREY, RULE, WHITE = "#1c232b", "#59636e", "#8e98a3", "#dde2e7", "#ffffff"
ACCENT, SOFT, PALE, ORANGE = "#16477a", "#8fb0d1", "#d3e0ee", "#d96c06"
# These differ in lightness as well as hue, so that they can be told apart in grey.
RAISES, LOWERS = ACCENT, "#e8a04c"

# Two panels or three thirds fill a page's width, and one panel a phone's.
PANEL, THIRD = 316, 204
SMALL, SIZE, TITLE = 9, 10, 10.5

_SETTINGS: dict[Any, Any] = {
    **{key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"},
    "font.family": FAMILY,
    "font.size": SMALL,
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": MUTED,
    "axes.linewidth": 0.6,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "lines.solid_capstyle": "round",
    "svg.fonttype": "none",
    "svg.hashsalt": "model-audit",
}
_ONE_AT_A_TIME = RLock()  # Matplotlib's settings belong to the whole process


@contextmanager
def styled() -> Iterator[None]:
    """Charts are made inside this. The user's own settings don't apply there, and are put back afterwards."""
    with _ONE_AT_A_TIME, matplotlib.rc_context(_SETTINGS):
        _register_fonts()
        yield


@cache
def _register_fonts() -> None:
    for face, weight in [("sans", 400), ("sans-bold", 700)]:
        entry = FontEntry(fname=str(font_file(face)), name=FAMILY, weight=weight, size="scalable")
        fontManager.ttflist.append(entry)


def families_for(text: str) -> list[str]:
    """The fonts that can show a text. Matplotlib falls back only on those that it is given by name."""
    if is_plain(text.replace("\n", "")):
        return [FAMILY]
    wide = ("CJK", "PingFang", "Hiragino Sans", "YaHei", "Malgun", "Arial Unicode", "Droid Sans Fallback")
    installed = {font.name for font in fontManager.ttflist if any(word in font.name for word in wide)}
    return [FAMILY, "DejaVu Sans", *sorted(installed)]


def shade(depth: float) -> str:
    """From nearly white at 0 to the accent at 1."""
    red, green, blue = (1 - (1 - channel) * (0.06 + 0.94 * depth) for channel in to_rgb(ACCENT))
    return to_hex((red, green, blue))
