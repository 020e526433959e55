"""Names from users' files, shown so that they can't disturb the text around them."""

import re
import unicodedata

# Control characters, separators of lines, characters that set a direction, and those that XML forbids.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LEFT_TO_RIGHT_MARK = "\u200e"
# Unicode's right-to-left blocks, and its right-to-left mark.
_RTL = r"\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_OTHER_LETTER = re.compile(rf"[^\W\d_{_RTL}]")
_WORDS = rf"""[{_RTL}](?:[{_RTL}\d _/'’"\u200c\u200d-]*[{_RTL}])?"""
# What is kept in one piece within a sentence, in order of preference.
_PIECES = (
    rf"(?<!\w)'[^'{_RTL}]*[{_RTL}][^']*'(?!\w)",  # a quoted name or pattern, which may be copied into a config
    rf"“[^”{_RTL}]*[{_RTL}][^”]*”",
    rf"[{_RTL}][{_RTL} ,.]*[{_RTL}](?=\.?$)",  # prose that ends the text, such as a waiver's reason
    rf"{_WORDS}(?: \({_WORDS}\)|[_-]?\d+)?",  # a name, perhaps with its unit or its number
)
_NAME = re.compile("|".join(_PIECES))
_FIRST_TO_LAST = re.compile(rf"[{_RTL}](?:.*[{_RTL}])?(?:\)|[ _-]?\d+(?:\.\d+)*$)?", re.DOTALL)
_RIGHT_TO_LEFT_PART = re.compile(
    rf"([{_RTL}](?:(?:(?!{_OTHER_LETTER.pattern})[^{_LEFT_TO_RIGHT_MARK}])*[{_RTL}])?)"
)


def fold(name: str) -> str:
    """The name in a form that ignores letter case, stray spaces, and _ in place of a space."""
    bare = re.sub("[\u200e\u200f]", "", name)  # a report puts these marks around right-to-left names
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", bare).strip().casefold())


def escaped(text: str) -> str:
    """One line for a terminal or a log, with control characters written as in Python."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def spelled(text: str) -> str:
    """Text for a document, with control characters as code points. Tabs and line breaks become spaces."""
    return _CONTROL.sub(lambda found: " " if found[0] in "\t\n\r" else f"[U+{ord(found[0]):04X}]", text)


def fenced(text: str) -> str:
    """The text with an invisible left-to-right mark on each side of every right-to-left name.

    Without the marks, such a name pulls the numbers and names that follow it into its own direction.
    Unicode's isolates would do the same, but WeasyPrint loses them at a line break and many terminals lack them.
    """
    if text.isascii():
        return text
    # Text that is wholly right to left, such as a model's purpose, has to stay in one piece.
    pattern = _NAME if _OTHER_LETTER.search(text) else _FIRST_TO_LAST
    return pattern.sub(rf"{_LEFT_TO_RIGHT_MARK}\g<0>{_LEFT_TO_RIGHT_MARK}", text)


def shown(text: str) -> str:
    """Text as every document shows it."""
    return fenced(spelled(text))


def right_to_left_parts(text: str) -> list[tuple[str, bool]]:
    """The text in parts, each with whether it reads from right to left, which Word has to be told."""
    parts = _RIGHT_TO_LEFT_PART.split(text)
    return [(part, bool(place % 2)) for place, part in enumerate(parts) if part]
