"""The reasons section's CSV tables."""

from collections.abc import Iterator

from audit.sections.results import Results
from audit.sections.tables import Row


def _example_reasons(results: Results) -> Iterator[Row]:
    for example in results.examples:
        for rank, reason in enumerate(example.reasons, 1):
            yield {"id": example.name, "rank": rank, **dict(reason)}


def _reasons(results: Results) -> Iterator[Row]:
    for count in results.reasons.counts if results.reasons else []:
        yield count.model_dump(exclude={"features"})


TABLES = {"example_reasons": _example_reasons, "reasons": _reasons}
