"""The performance section's CSV tables."""

from collections.abc import Iterator

from audit.sections.results import Results
from audit.sections.tables import Row, estimate_cells


def _performance(results: Results) -> Iterator[Row]:
    evidence, before = results.evidence, results.evidence.uncalibrated
    for measure, estimate in results.performance.items():
        yield (
            {"measure": measure}
            | estimate_cells("test", estimate)
            | estimate_cells("train", evidence.train_performance.get(measure))
            | estimate_cells("trivial", evidence.trivial_performance.get(measure))
            | (estimate_cells("uncalibrated", before.measures.get(measure)) if before else {})
        )


def _classes(results: Results) -> Iterator[Row]:
    for one in results.evidence.classes:
        for measure, estimate in one.measures.items():
            yield {"class": one.name, "rows": one.rows, "measure": measure, **dict(estimate)}


def _deciles(results: Results) -> Iterator[Row]:
    for band in results.evidence.calibration.bands if results.evidence.calibration else []:
        yield (
            band.model_dump(exclude={"actual", "actual_expected"})
            | estimate_cells("actual", band.actual)
            | estimate_cells("actual_expected", band.actual_expected)
        )


def _confusion(results: Results) -> Iterator[Row]:
    if confusion := results.evidence.confusion:
        for actual, counts, shares in zip(confusion.classes, confusion.rows, confusion.shares, strict=True):
            for decided, rows, share in zip(confusion.classes, counts, shares, strict=True):
                yield {"actual": actual, "decided": decided, "rows": rows, "share": share}


TABLES = {"performance": _performance, "classes": _classes, "deciles": _deciles, "confusion": _confusion}
