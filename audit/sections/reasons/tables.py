"""The reasons section's CSV tables."""

from collections.abc import Iterator

from audit.sections.results import Results
from audit.sections.tables import Row


def _example_reasons(results: Results) -> Iterator[Row]:
    for example in results.examples:
        for rank, reason in enumerate(example.reasons, 1):
            yield {"id": example.name, "rank": rank, **dict(reason)}
