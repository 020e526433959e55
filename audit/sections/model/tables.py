"""The model section's CSV tables."""

from collections.abc import Iterator

from audit.sections.results import Results
from audit.sections.tables import Row


def _patterns(results: Results) -> Iterator[Row]:
    for pattern, members in results.patterns.members.items():
        for feature in members:
            yield {"pattern": pattern, "regex": results.patterns.regexes.get(pattern), "feature": feature}


TABLES = {"patterns": _patterns}
