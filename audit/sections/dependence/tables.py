"""The dependence section's CSV tables."""

from collections.abc import Iterator

from audit.sections.results import Results
from audit.sections.tables import Row


def _dependence(results: Results) -> Iterator[Row]:
    for curve in results.dependence:
        for label, averages in curve.by_class.items() or [(curve.label, curve.average)]:
            for at, average, share in zip(curve.grid, averages, curve.share, strict=True):
                yield {
                    "feature": curve.feature,
                    "class": label,
                    "value": at,
                    "average": average,
                    "share": share,
                }


def _local_effects(results: Results) -> Iterator[Row]:
    for curve in results.dependence:
        for at, effect in zip(curve.ale.grid, curve.ale.effect, strict=True) if curve.ale else []:
            yield {"feature": curve.feature, "class": curve.label, "value": at, "effect": effect}


def _pairs(results: Results) -> Iterator[Row]:
    for pair in results.pairs:
        names = {"first": pair.features[0], "second": pair.features[1], "class": pair.label}
        for first, averages in zip(pair.grids[0], pair.average, strict=True):
            for second, average in zip(pair.grids[1], averages, strict=True):
                yield names | {"first_value": first, "second_value": second, "average": average}


TABLES = {"dependence": _dependence, "local_effects": _local_effects, "pairs": _pairs}
