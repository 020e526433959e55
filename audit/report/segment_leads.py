"""The sentence that opens the segments section."""

from audit.errors import listing
from audit.report.wording import measure_name, segment_name
from audit.results.numbers import counted, with_interval
from audit.results.run import Results


def clearest_gap(results: Results) -> str:
    """The group that most surely fares worse than its reference: by favourable decisions, or else by errors."""
    segments = results.evidence.segments
    text = (
        f"The audited rows are divided by {listing(segment_name(results, segment) for segment in segments)}."
    )
    for key in ("favourable_ratio", "error_ratio", "false_negative_ratio", "false_positive_ratio"):
        # How far the whole interval lies on the bad side of 1, so that a tiny group doesn't lead by chance.
        gaps = [
            (1 - ratio.high if key == "favourable_ratio" else ratio.low - 1, group, segment)
            for segment in segments
            for group in segment.groups
            if (ratio := group.measures.get(key)) and ratio.low is not None and ratio.high is not None
        ]
        if gaps:
            gap, group, segment = max(gaps, key=lambda found: found[0])
            if gap <= 0:
                return f"{text} By its {measure_name(key)}, no group fares clearly worse than its reference."
            return (
                f"{text} The clearest gap is where {segment_name(results, segment)} is {group.name} "
                f"({counted(group.rows, 'row')}) rather than {segment.reference}: "
                f"the {measure_name(key)} is {with_interval(group.measures[key])}."
            )
    return text
