"""The sentences of the reasons section."""

from audit.errors import listing
from audit.results.numbers import counted, percent
from audit.sections.results import Results

__all__ = ["commonest_reason"]


def commonest_reason(results: Results) -> str:
    reasons = results.reasons
    if not reasons or not reasons.counts:
        return ""
    share = max(count.first for count in reasons.counts)
    texts = [f"“{count.text}”" for count in reasons.counts if count.first == share]
    opening = f"reasons are {listing(texts)}, each" if texts[1:] else f"reason is {texts[0]},"
    weighted = ", by weight" if results.data.weight else ""
    explained = counted(reasons.explained_rows)
    return f"The commonest first {opening} in {percent(share, 0)} of the {explained} explained{weighted}."
