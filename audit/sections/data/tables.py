"""The data section's CSV tables."""

from collections.abc import Iterator

from audit.sections.results import Results
from audit.sections.tables import Row


def _features(results: Results) -> Iterator[Row]:
    for data, profile in [("test", results.evidence.test), ("train", results.evidence.train)]:
        for feature in profile.features if profile else []:
            yield {"data": data, **feature.model_dump(exclude={"levels"})}


TABLES = {"features": _features}
