"""The quality section's CSV table."""

from collections.abc import Iterator

from audit.sections.quality.result import Blanks, Contrast, Outliers, SpecialCode
from audit.sections.results import Results
from audit.sections.tables import Row, estimate_cells

_OWN = (
    "value",
    "declared",
    "meaning",
    "rows",
    "share",
    "new",
    "as_amount",
    "lean",
    "percentile",
    "times",
    "extrapolated",
)


def _row(kind: str, found: SpecialCode | Blanks | Outliers) -> Row:
    own = {name: getattr(found, name, None) for name in _OWN}
    return {"feature": found.feature, "kind": kind} | own | _contrast_cells(found.contrast)


def _contrast_cells(found: Contrast | None) -> Row:
    return {
        "class": found and found.label,
        **estimate_cells("outcome", found.outcome if found else None),
        **estimate_cells("other_outcome", found.other_outcome if found else None),
        **{name: getattr(found, name, None) for name in ("score", "other_score", "adverse")},
    }


def _quality(results: Results) -> Iterator[Row]:
    if quality := results.quality:
        yield from (_row("code", each) for each in quality.codes)
        yield from (_row("blank", each) for each in quality.blanks)
        yield from (_row("outliers", each) for each in quality.outliers)


TABLES = {"quality": _quality}
