"""The interactions section's CSV table."""

from collections.abc import Iterator

from audit.sections.results import Results
from audit.sections.tables import Row


def _interactions(results: Results) -> Iterator[Row]:
    if not (found := results.interactions):
        return
    for pair in found.pairs:
        first, second = pair.features
        yield {
            "first": first,
            "second": second,
            "class": found.label,
            "mean": pair.mean,
            "error": pair.error,
            "first_alone": found.main_effects[first],
            "second_alone": found.main_effects[second],
        }


TABLES = {"interactions": _interactions}
