"""The importance section's CSV tables."""

from collections.abc import Iterator

from audit.sections.results import Results
from audit.sections.tables import Row, estimate_cells


def _importance(results: Results) -> Iterator[Row]:
    for kind in ("test", "train", "groups", "impurity", "shap", "shap_groups"):
        for item in getattr(results.importance, kind):
            yield {"kind": kind, **dict(item)}


def _ranks(results: Results) -> Iterator[Row]:
    return map(dict, results.importance.ranks)


def _correlations(results: Results) -> Iterator[Row]:
    for pair in results.evidence.correlations:
        yield {"first": pair.features[0], "second": pair.features[1], "correlation": pair.correlation}


def _alone(results: Results) -> Iterator[Row]:
    for each in results.importance.alone:
        yield {"feature": each.feature} | estimate_cells("gini", each.gini)


TABLES = {"importance": _importance, "alone": _alone, "ranks": _ranks, "correlations": _correlations}
