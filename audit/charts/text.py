"""The charts' fonts, and fitting a text into the room that a chart has for it."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from io import BytesIO
from itertools import zip_longest
from math import ceil
from pathlib import Path

from audit.text import spelled

Label = Callable[[str], str]  # gives a column's readable name

FAMILY = "Audit Sans"
FACES = {"sans": (FAMILY, 400), "sans-bold": (FAMILY, 600), "serif": ("Audit Serif", 400)}


def one_line(text: str) -> str:
    return spelled(" ".join(text.split()))


def font_file(face: str) -> Path:
    return Path(__file__).parent / "fonts" / f"{face}.ttf"


@cache
def _advances(bold: bool) -> dict[str, int]:
    """The width, in thousandths of the size, of each character that the font can show without shaping."""
    from fontTools.ttLib import TTFont  # slow to import, and a run without a report has no use for it

    font = TTFont(BytesIO(font_file("sans-bold" if bold else "sans").read_bytes()))
    # Numbering the glyphs spares fontTools the slow work of naming them.
    font.setGlyphOrder([str(glyph) for glyph in range(font["maxp"].numGlyphs)])
    metrics = font["hmtx"]
    return {
        chr(code): metrics[name][0]
        for code, name in font["cmap"].getcmap(3, 1).cmap.items()
        if not unicodedata.combining(chr(code))
    }


def is_plain(text: str) -> bool:
    """Whether the charts' own font can show the text letter by letter."""
    return _advances(False).keys() >= set(text)


def width(text: str, size: float, bold: bool = False) -> float:
    known = _advances(bold)
    return sum(known[c] if c in known else _widest_in_any_font(c) for c in text) * size / 1000


def widest(texts: Sequence[str], size: float) -> float:
    return max((width(text, size) for text in texts), default=0)


def _widest_in_any_font(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 1100 if unicodedata.east_asian_width(character) in "WFA" else 800


def _head(text: str, room: float, size: float, bold: bool = False) -> str:
    """The longest start of the text that fits."""
    for end, character in enumerate(text):
        room -= width(character, size, bold)
        if room < 0:
            return text[:end]
    return text


def shorten(text: str, room: float, size: float, bold: bool = False) -> str:
    """The text, less its middle if it is too wide: related names tend to differ at their ends."""
    text = one_line(text)
    if width(text, size, bold) <= room:
        return text
    start = _head(text, 0.55 * room - size, size, bold).rstrip() + "…"
    return start + _head(text[::-1], room - width(start, size, bold), size, bold)[::-1].lstrip()


def wrap(text: str, room: float, size: float, lines: int, bold: bool = False) -> tuple[str, ...]:
    """The text on at most `lines` lines, broken between words where it can be. The last is shortened to fit."""
    text = one_line(text)
    if lines == 1 or width(text, size, bold) <= room:
        return (shorten(text, room, size, bold),)
    first = _head(text, room, size, bold)
    unsigned = first.replace(" -", " −")  # a minus sign stays with its number
    gap = max(unsigned.rfind(separator) for separator in " _-/") + 1
    if " ×" in first:  # a pair's second name is easier to read on a line of its own
        first = first[: first.rindex(" ×") + 2]
    elif gap > 0.6 * len(first):
        first = first[:gap]
    return (first.rstrip(), *wrap(text[len(first) :], room, size, lines - 1, bold))


def wrap_apart(names: Sequence[str], room: float, size: float, lines: int) -> list[tuple[str, ...]]:
    """Each name wrapped. Names that would then read alike show the part in which they differ."""
    wrapped = [wrap(name, room, size, lines) for name in names]
    for same, count in Counter(wrapped).items():
        alike = [position for position, label in enumerate(wrapped) if label == same]
        if count > 1 and len(texts := {names[position] for position in alike}) > 1:
            shared = next(at for at, column in enumerate(zip_longest(*texts)) if len(set(column)) > 1)
            for position in alike:
                rest = one_line(names[position][max(shared - 6, 0) :])
                kept = _head(rest, room - 2 * size, size)
                wrapped[position] = ("…" + kept + ("" if kept == rest else "…"),)
    return wrapped


def line_count(text: str, room: float, size: float) -> int:
    """How many lines a text takes at most, allowing for the space lost where they break."""
    return ceil(width(text, size) / (0.94 * room))
