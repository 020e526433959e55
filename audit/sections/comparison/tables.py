"""The comparison section's CSV tables."""

from collections.abc import Iterator

from audit.sections.results import Results
from audit.sections.segments.result import CROSS
from audit.sections.tables import Row, estimate_cells


def _measure_changes(results: Results) -> Iterator[Row]:
    for row in results.comparison.measures if results.comparison else []:
        estimates = (
            estimate_cells("old", row.old)
            | estimate_cells("new", row.new)
            | estimate_cells("change", row.change)
        )
        scenario = {"scenario": row.scenario} if row.scenario else {}
        yield {"measure": row.measure, **estimates, "verdict": row.verdict, **scenario}


def _ratio_changes(results: Results) -> Iterator[Row]:
    for row in results.comparison.ratios if results.comparison else []:
        names = row.model_dump(exclude={"old", "new"}) | {"segment": CROSS.join(row.segment)}
        yield names | estimate_cells("old", row.old) | estimate_cells("new", row.new)


def _contribution_changes(results: Results) -> Iterator[Row]:
    for example in results.comparison.examples if results.comparison else []:
        for change in example.contributions:
            yield {"id": example.name, "method": example.method, **dict(change)}


def _rank_changes(results: Results) -> Iterator[Row]:
    return map(dict, results.comparison.importance if results.comparison else [])


TABLES = {
    "measure_changes": _measure_changes,
    "ratio_changes": _ratio_changes,
    "contribution_changes": _contribution_changes,
    "rank_changes": _rank_changes,
}
