"""The drift section's CSV tables."""

from collections.abc import Iterator

from audit.sections.results import Results
from audit.sections.tables import Row, estimate_cells


def _drift(results: Results) -> Iterator[Row]:
    if drift := results.evidence.drift:
        for shift in [drift.score, *drift.features]:
            names = {"of": "score" if shift is drift.score else "feature", "feature": shift.feature}
            yield (
                names
                | estimate_cells("psi", shift.psi)
                | shift.model_dump(include={"noise", "p_value", "band"})
            )


TABLES = {"drift": _drift}
