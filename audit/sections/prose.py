"""Small helpers for putting sentences together."""

from collections.abc import Sequence

# Page one has room for a sentence, not a table.
MOST_NAMED = 3


def joined(*sentences: str | None) -> str:
    """A paragraph of those sentences that aren't empty."""
    return " ".join(filter(None, sentences))


def ended(text: str) -> str:
    """With a full stop, unless it ends as a sentence already."""
    return text if text.endswith((".", "?", "!", "…")) else f"{text}."


def is_or_are(count: int) -> str:
    return "is" if count == 1 else "are"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def first_few(cases: Sequence[str], most: int = MOST_NAMED) -> str:
    """'a; b; c; and 4 more'."""
    rest = f"; and {len(cases) - most:,} more" if len(cases) > most else ""
    return "; ".join(cases[:most]) + rest


def from_to(first: str, last: str) -> str:
    """How a figure changes. Both are given as printed, so that it never "goes from 0.5 to 0.5"."""
    return f"stays at {last}" if first == last else f"goes from {first} to {last}"
