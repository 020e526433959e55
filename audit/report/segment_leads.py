"""The sentences of the segments section."""

from audit.errors import listing
from audit.report.wording import segment_name
from audit.results.run import Results
from audit.results.segments import Segment


def clearest_gap(results: Results) -> str:
    """What the check of gaps found, so that the two can't disagree."""
    names = listing(segment_name(results, segment) for segment in results.evidence.segments)
    found = [check.message for check in results.checks if check.code == "segments.gap"]
    return " ".join([f"The audited rows are divided by {names}.", *found])


def reference_note(segment: Segment) -> str:
    if segment.reference is None or segment.reference_by is None or len(segment.groups) < 2:
        return ""
    why = {
        "named": "as the config names",
        "most_favoured": "the most favoured group that is large enough",
        "largest": "the largest group",
    }[segment.reference_by]
    passed_over = segment.reference_by != "named" and any(g.blank or g.pooled for g in segment.groups)
    return f"The reference is {segment.reference}, {why}{', blanks and pools aside' if passed_over else ''}."
