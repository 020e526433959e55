"""The sentences of the segments section."""

from audit.errors import listing
from audit.sections.naming import labeller
from audit.sections.results import Results
from audit.sections.segments.result import CROSS, Segment, is_clear

__all__ = [
    "clearest_gap",
    "divided_by",
    "proxies_to_print",
    "reference_note",
    "segment_measures",
    "segment_name",
    "segment_title",
]


def segment_name(results: Results, segment: Segment) -> str:
    labels = labeller(results.data.labels)
    plain = segment.name == CROSS.join(segment.columns)
    return CROSS.join(labels.get(column, column) for column in segment.columns) if plain else segment.name


def divided_by(results: Results) -> str:
    names = listing(segment_name(results, segment) for segment in results.evidence.segments)
    return f"The audited rows are divided by {names}."


def clearest_gap(results: Results) -> str:
    """`divided_by`, with what the check of gaps found. Templates of 0.1.0 call it."""
    found = [check.message for check in results.checks if check.code == "segments.gap"]
    return " ".join([divided_by(results), *found])


def proxies_to_print(results: Results) -> int:
    """The strongest come first: every clear one, and at least three."""
    return max([3, *(at for at, each in enumerate(results.evidence.proxies, 1) if is_clear(each))])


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


_SECONDARY = ("mean_prediction", "selection_rate", "accuracy")
_SECONDARY_FOR_RATES = ("bias", "r2", "rmse", "mae")


def segment_measures(segment: Segment, of_rates: bool = False) -> list[str]:
    """As many measures as a page's width holds. The ratios have a chart of their own."""
    keys = [key for key in segment.measures if not key.endswith("_ratio")]
    if of_rates:
        return [key for key in keys if key not in _SECONDARY_FOR_RATES][:6]
    kept = sorted(keys, key=lambda key: key in _SECONDARY)[:6]
    return [key for key in keys if key in kept]


def segment_title(results: Results, segment: Segment) -> str:
    protected = ", which has a protected column" if len(segment.columns) > 1 else ", which is protected"
    return f"By {segment_name(results, segment)}{protected if segment.protected else ''}, with 95% intervals"
