"""The drift section's CSV tables."""

from collections.abc import Iterator

from audit.sections.results import Results
from audit.sections.tables import Row, _estimate


def _drift(results: Results) -> Iterator[Row]:
    if drift := results.evidence.drift:
        for shift in [drift.score, *drift.features]:
            names = {"of": "score" if shift is drift.score else "feature", "feature": shift.feature}
            yield names | _estimate("psi", shift.psi) | shift.model_dump(include={"noise", "p_value", "band"})
