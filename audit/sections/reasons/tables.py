"""The reasons section's CSV tables."""

from collections.abc import Iterator

from audit.sections.reasons.proxy_marks import proxies_among, proxies_behind, proxy_cells
from audit.sections.results import Results
from audit.sections.tables import Row


def _example_reasons(results: Results) -> Iterator[Row]:
    for example in results.examples:
        for rank, reason in enumerate(example.reasons, 1):
            row = {"id": example.name, "rank": rank, **reason.model_dump(exclude={"error", "close_to"})}
            row |= proxy_cells(proxies_among(results, [reason.factor]))
            doubt = {"error": reason.error, "uncertain": reason.uncertain}
            yield row if reason.error is None else row | doubt


def _reasons(results: Results) -> Iterator[Row]:
    for count in results.reasons.counts if results.reasons else []:
        yield count.model_dump(exclude={"features"}) | proxy_cells(proxies_behind(results, count.features))


TABLES = {"example_reasons": _example_reasons, "reasons": _reasons}
