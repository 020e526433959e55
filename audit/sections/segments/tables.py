"""The segments section's CSV tables."""

from collections.abc import Iterator

from audit.sections.results import Results
from audit.sections.tables import Row, estimate_cells


def _segments(results: Results) -> Iterator[Row]:
    for segment in results.evidence.segments:
        for group in segment.groups:
            row: Row = {
                "segment": segment.name,
                "group": group.name,
                "reference": group.name == segment.reference,
            }
            row |= group.model_dump(include={"rows", "share", "withheld"})
            for measure in segment.measures:
                row |= estimate_cells(measure, group.measures.get(measure))
            yield row | group.model_dump(include={"pooled", "labels"}) | {"events": group.events}


def _proxies(results: Results) -> Iterator[Row]:
    for proxy in results.evidence.proxies:
        yield proxy.model_dump(exclude={"auc"}) | estimate_cells("auc", proxy.auc)


TABLES = {"segments": _segments, "proxies": _proxies}
