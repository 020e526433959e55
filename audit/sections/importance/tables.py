"""The importance section's CSV tables."""

from collections.abc import Iterator

from audit.sections.results import Results
from audit.sections.tables import Row


def _importance(results: Results) -> Iterator[Row]:
    for kind in ("test", "train", "groups", "impurity", "shap", "shap_groups"):
        for item in getattr(results.importance, kind):
            yield {"kind": kind, **dict(item)}
