"""The importance section's CSV tables."""

from collections.abc import Iterator

from audit.sections.results import Results
from audit.sections.tables import Row


def _importance(results: Results) -> Iterator[Row]:
    for kind in ("test", "train", "groups", "impurity", "shap", "shap_groups"):
        for item in getattr(results.importance, kind):
            yield {"kind": kind, **dict(item)}


def _ranks(results: Results) -> Iterator[Row]:
    return map(dict, results.importance.ranks)


def _correlations(results: Results) -> Iterator[Row]:
    for pair in results.evidence.correlations:
        yield {"first": pair.features[0], "second": pair.features[1], "correlation": pair.correlation}


TABLES = {"importance": _importance, "ranks": _ranks, "correlations": _correlations}
