"""Small helpers for putting sentences together."""


def joined(*sentences: str | None) -> str:
    """A paragraph of those sentences that aren't empty."""
    return " ".join(filter(None, sentences))


def ended(text: str) -> str:
    """With a full stop, unless it ends as a sentence already."""
    return text if text.endswith((".", "?", "!", "…")) else f"{text}."


def is_or_are(count: int) -> str:
    return "is" if count == 1 else "are"
