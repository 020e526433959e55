"""The comparison section's CSV tables."""

from collections.abc import Iterator

from audit.sections.results import Results
from audit.sections.tables import Row, _estimate


def _measure_changes(results: Results) -> Iterator[Row]:
    for row in results.comparison.measures if results.comparison else []:
        estimates = _estimate("old", row.old) | _estimate("new", row.new) | _estimate("change", row.change)
        yield {"measure": row.measure, **estimates, "verdict": row.verdict}


def _contribution_changes(results: Results) -> Iterator[Row]:
    for example in results.comparison.examples if results.comparison else []:
        for change in example.contributions:
            yield {"id": example.name, "method": example.method, **dict(change)}
